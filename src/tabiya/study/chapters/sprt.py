"""A match's sequential test: its verdict, and the path of its likelihood ratio."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.figures import ACCENT, CONTRAST, Chart
from tabiya.report.page import Finding, Gallery, Section
from tabiya.report.tables import DECIMAL, GAMES, Column, Table
from tabiya.stats.sprt import bounds
from tabiya.study.chapters import Chapter
from tabiya.study.design.questions import Sprt
from tabiya.study.design.schedule import cells_of
from tabiya.study.runs.course import SPRT_DECISION
from tabiya.study.runs.records import Records
from tabiya.study.runs.results import empty_results, unblocked
from tabiya.study.runs.sprt import Decision, ratio_of

POINTS_DRAWN = 200
_SHOWN = [
    Column("Verdict", "verdict"),
    GAMES,
    Column("LLR", "llr", DECIMAL),
    Column("Lower", "lower", DECIMAL),
    Column("Upper", "upper", DECIMAL),
]


def sprt_chapter(records: Records, sprt: Sprt) -> Iterator[Chapter]:
    decision: Decision | None = records.decision(SPRT_DECISION)
    path = pd.DataFrame(_path(records, sprt, decision), columns=["games", "llr"])
    games, llr = int(path["games"].iloc[-1]), float(path["llr"].iloc[-1])
    lower, upper = bounds(sprt.alpha, sprt.beta)
    verdict = decision["verdict"] if decision else "undecided"
    player, opponent = records.spec.conditions[0].players
    unit = "normalised Elo" if sprt.scale == "normalised" else "Elo"
    headline = {
        "H1": f"SPRT passed: {player} leads {opponent} by more than {sprt.elo0:g} {unit}.",
        "H0": f"SPRT failed: {player} does not lead {opponent} by {sprt.elo1:g} {unit}.",
        "copies": "SPRT undecided: the players only repeat their games. Give a larger book.",
        "undecided": "SPRT undecided so far. More games may be played without harm to the test.",
    }[verdict]
    detail = (
        f"After {games:,} games the log-likelihood ratio of {sprt.elo1:g} against {sprt.elo0:g} is "
        f"{DECIMAL(llr)}, with bounds at {DECIMAL(lower)} and {DECIMAL(upper)}."
    )
    row = {"verdict": verdict, "games": games, "llr": llr, "lower": lower, "upper": upper}
    chart = Chart("SPRT", "Log-likelihood ratio", 3.2, partial(_draw, path, lower, upper))
    section = Section(
        "Sequential test",
        galleries=[Gallery("The path to the verdict", "The test ends at either line.", [chart])],
        tables=[
            Table(
                "SPRT",
                "Games that were under way at the verdict count in the other tables.",
                pd.DataFrame([row | sprt.model_dump()]),
                _SHOWN,
                "sprt",
            )
        ],
    )
    yield Chapter(section, [Finding(headline, [detail])], leads=True)


def _path(records: Records, sprt: Sprt, decision: Decision | None) -> Iterator[tuple[int, float]]:
    results, read = empty_results(records, cells_of(records.spec)[0]), 0
    last = decision["games"] if decision else records.game_count()
    step = 2 * math.ceil(max(last, 1) / POINTS_DRAWN / 2)
    yield 0, 0.0
    for game in records.games():
        if game.number > min(read + 1, last):
            break
        results.observe([unblocked(game)])
        if (read := game.number) % step == 0:
            yield read, ratio_of(results, sprt)
    if read % step:
        yield read, ratio_of(results, sprt)


def _draw(path: pd.DataFrame, lower: float, upper: float, axes: Axes) -> None:
    for bound in (lower, upper):
        axes.axhline(bound, color=CONTRAST, lw=1)
    axes.plot(path["games"], path["llr"], color=ACCENT)
    axes.set_xlabel("Games")
    axes.grid(axis="y")
