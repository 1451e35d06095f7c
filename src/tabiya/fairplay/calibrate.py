"""Build a calibration from the user's own games and engine."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from tabiya.engines.analysis import analyst
from tabiya.fairplay import NOT_A_VERDICT
from tabiya.fairplay.alarms import alarms_table, false_alarms
from tabiya.fairplay.calibration import FORMAT, Calibration
from tabiya.fairplay.roster import Roster
from tabiya.fairplay.sample import Sample
from tabiya.fairplay.setup import Setup
from tabiya.games.library import UNLESS_RATED, open_games
from tabiya.human.sides import Protocol
from tabiya.report.page import Finding, Page, Section
from tabiya.report.result import Report
from tabiya.runtime.errors import check_choice, check_count
from tabiya.runtime.files import PathName
from tabiya.training.bundle import command_line, folder_for

LEAST_GAMES = 30


def calibrate_screen(
    games: PathName,
    out: PathName,
    *,
    ratings: PathName | None = None,
    part: Literal["all", "calibration"] | None = None,
    protocol: Protocol = "all",
    sample: int = 1600,
    regulars: int = 100,
    model: str | None = None,
    scorer: PathName | None = None,
    engine: str | Sequence[str] = "stockfish",
    depth: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
) -> Report:
    """Make a `sample` of games, and the latest games of some `regulars`, the reference of a screen.

    Their players are presumed honest. Games are scored as in the calibration `scorer`, by default
    the shipped one. With the calibration `part` alone, the test players check the result;
    that is the default for the games that the models were trained on.
    """
    check_choice("part", part or "all", ("all", "calibration"))
    for name, value in (("sample", sample), ("regulars", regulars or None), ("workers", workers)):
        check_count(name, value)
    setup, folder = Setup.prepare(engine, depth, model, scorer), folder_for(out, FORMAT)
    scoring, name = setup.calibration.scorer, Path(games).name
    with (
        open_games(Path(games), workers) as library,
        analyst(setup.method, workers, cluster) as running,
    ):
        drawn = Sample.draw(library, protocol, Roster.read(ratings), sample, regulars, seed)
        cautions = library.omissions() + (library.left_out(UNLESS_RATED) if ratings is None else [])
        part = part or (
            "calibration" if library.fingerprint() in setup.people.blended.met else "all"
        )
        sides = drawn.sides(part, "singles", "regulars")
        scored = scoring.score(
            drawn.evidence(sides, "reference players", LEAST_GAMES, running, setup.people)
        )
        options = {"part": part, "protocol": protocol, "sample": sample, "regulars": regulars}
        model, method = setup.people.name, setup.method
        given = {"ratings": ratings, "scorer": scorer, "engine": engine, "depth": depth}
        command = command_line(FORMAT.command, [name], **options, model=model, **given, seed=seed)
        calibration = Calibration.fit(
            scoring, scored, method, command=command, data=name, model=model
        )
        calibration.save(folder)
        reference = calibration.reference
        tables = {
            "reference": scored[["game", "rating", "decisions"]].assign(
                score=reference.game_scores(scored)
            )
        }
        if part == "calibration":
            tested = scoring.score(
                drawn.evidence(
                    drawn.sides("test", "singles"), "test players", 0, running, setup.people
                )
            )
            tables["false_alarms"] = pd.DataFrame(
                false_alarms("single games", reference.game_scores(tested), reference)
            )
    finding = Finding(
        f"The calibration holds {calibration}.",
        [f"Use it: `tabiya fairplay screen GAMES --calibration {shlex.quote(str(folder))}`"],
    )
    shown = [alarms_table(tables["false_alarms"])] if "false_alarms" in tables else []
    section = Section(
        "The calibration", facts=replace(setup, calibration=calibration).facts(), tables=shown
    )
    page = Page(
        "A fair-play calibration",
        "",
        [finding],
        [NOT_A_VERDICT, *cautions, *calibration.weaknesses()],
        [section],
    )
    return Report.write(page, tables, folder, list(reversed(tables)))
