"""Train a model of people's moves on the training players, and write it with its card."""

import json
import shlex
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from tabiya.engines.analysis import Analyst, analyst
from tabiya.games.library import RATED, Library, open_games
from tabiya.human.blend import Opinions
from tabiya.human.builtin import NETWORK_FILE
from tabiya.human.decisions import DEFAULT_DEPTH, Decisions, examine, prepare_method
from tabiya.human.model import FORMAT, Setting
from tabiya.human.projection import Projection
from tabiya.human.regan import Regan, fit_curve, reference_of
from tabiya.human.registry import PROJECTION, REFERENCE_FILE, lasting_name, opinions_for
from tabiya.human.sides import Protocol, sampled_sides, with_moves
from tabiya.report.page import Finding, Page, Section
from tabiya.report.result import Report
from tabiya.report.tables import PRECISE, WHOLE, Column, Table
from tabiya.runtime.errors import InputError, check_choice, check_count
from tabiya.runtime.extras import require
from tabiya.runtime.files import PathName, as_paths, sole_writer
from tabiya.runtime.words import listed
from tabiya.stats.scoring import log_losses
from tabiya.training.bundle import Bundle, command_line, folder_for
from tabiya.training.curves import best_round, learning_section
from tabiya.training.run import Run
from tabiya.training.schedule import Round
from tabiya.training.stream import Pile

Kind = Literal["builtin", "blend", "regan"]
Trained = tuple[Bundle, Section]

DEFAULT_GAMES, LEAST_DECISIONS = 1600, 50
LIMITS = (
    "It knows people of a rating in the pool and at the speeds of its games, and no one person. "
    "It sees no clock, and was not trained on Chess960 or odds."
)


def train_moves(
    games: PathName | Iterable[PathName],
    out: PathName,
    *,
    kind: Kind = "builtin",
    base: str = "builtin",
    protocol: Protocol = "all",
    sample: int = DEFAULT_GAMES,
    engine: str | Sequence[str] = "stockfish",
    depth: int = DEFAULT_DEPTH,
    rounds: int | None = None,
    seed: int = 0,
    device: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> Report:
    """Learn from the training players' moves, and choose on the validation players'.

    A `blend` of the model `base`, and `regan`, read the engine's lines, so they learn from a
    `sample` of one library's games. After a kill, the same call goes on.
    """
    check_choice("kind", kind, get_args(Kind))
    for name, value in (("sample", sample), ("rounds", rounds), ("workers", workers)):
        check_count(name, value)
    paths = as_paths(games)
    if kind != "builtin" and len(paths) != 1:
        raise InputError(f"A {kind} model learns from one library. Import the games into one.")
    if kind != "regan":
        require("train")
    base = lasting_name(base)
    options: dict[str, Any] = {"kind": kind, "rounds": rounds}
    with ExitStack() as stack:
        libraries = [stack.enter_context(open_games(path, workers)) for path in paths]
        stack.enter_context(sole_writer(folder := folder_for(out, FORMAT, kind)))
        data = [
            {"name": p.name, "fingerprint": each.fingerprint()}
            for p, each in zip(paths, libraries, strict=True)
        ]
        identity = {"games": [each["fingerprint"] for each in data]}
        if kind == "builtin":
            bundle, section = _builtin(libraries, Run(folder, rounds, seed, device, identity))
        else:
            options |= {
                "base": base if kind == "blend" else None,
                "protocol": protocol,
                "sample": sample,
                "depth": depth,
            }
            opinions, method = opinions_for(base), prepare_method(engine, depth)
            sides = sampled_sides(libraries[0], protocol, seed)[: 2 * sample]
            with analyst(method, workers, cluster) as running:
                parts = [
                    _decisions(libraries[0], sides, part, running)
                    for part in ("training", "validation")
                ]
            run = Run(
                folder, rounds, seed, device, identity | options | {"engine": method.engine_name}
            )
            bundle, section = _regan(*parts) if kind == "regan" else _blend(opinions, run, *parts)
            bundle.card.update(
                setting=Setting.of(method), decisions=len(parts[0]), base=options["base"]
            )
            options["engine"] = engine
        command = command_line(FORMAT.command, (path.name for path in paths), **options, seed=seed)
        card = {"kind": kind, "command": command, "data": data, **bundle.card, "limits": LIMITS}
        Bundle(card, bundle.files).save(folder, FORMAT)
        tables = {str(table.source): table.frame for table in section.tables}
        return Report.write(_page(card, folder, section), tables, folder, list(tables))


def _decisions(library: Library, sides: pd.DataFrame, part: str, engine: Analyst) -> Decisions:
    decisions = examine(with_moves(library, sides[sides["part"] == part]), engine)
    if len(decisions) < LEAST_DECISIONS:
        raise InputError(
            f"The {part} players have {len(decisions)} decisions here, and {LEAST_DECISIONS} are "
            "the least to work with. Give more games, of more players."
        )
    return decisions


def _builtin(libraries: Sequence[Library], run: Run) -> Trained:
    from tabiya.human.lessons import train_builtin

    return _learnt(*train_builtin([Pile(library, RATED) for library in libraries], run))


def _blend(opinions: Opinions, run: Run, training: Decisions, validation: Decisions) -> Trained:
    from tabiya.human.lessons import train_blend

    return _learnt(*train_blend(training, validation, opinions, run))


def _learnt(network: bytes, history: list[Round]) -> Trained:
    best = best_round(history)
    card = {"validation": {"nll": best.validation_loss, "top1": best.validation_accuracy}}
    section = learning_section("Learning", "The loss is the played move's.", history, "rounds")
    return Bundle(card, {NETWORK_FILE: network}), section


def _regan(training: Decisions, validation: Decisions) -> Trained:
    fresh = training[np.array([not query.moves for query in training.queries])]  # No repetitions.
    curve, reference = fit_curve(fresh.turns, fresh.played), reference_of(fresh.turns)
    card = {"curve": asdict(curve), PROJECTION: Projection.fit(training).weights}
    chances = Regan(curve, reference)(validation.turns)
    card["validation"] = {
        "nll": log_losses(chances, validation.played).mean(),
        "top1": np.mean(
            validation.turns.analysis.ranks[range(len(chances)), validation.played] == 1
        ),
    }
    ratings = np.arange(1000, 2700, 200)
    frame = pd.DataFrame(
        dict(zip(("rating", "s", "c"), (ratings, *curve.parameters(ratings)), strict=True))
    )
    columns = [
        Column("Rating", "rating", WHOLE),
        Column("Sensitivity s", "s", PRECISE),
        Column("Consistency c", "c", PRECISE),
    ]
    table = Table("The fit by rating", "", frame, columns, "parameters", expanded=True)
    section = Section(
        "Parameters",
        "A reconstruction of Regan's published model, not his analyser.",
        tables=[table],
    )
    files = {REFERENCE_FILE: json.dumps(reference, separators=(",", ":")).encode()}
    return Bundle(card, files), section


def _page(card: dict[str, Any], folder: Path, section: Section) -> Page:
    headline = (
        "On validation players it names the move {top1:.1%} of the time, "
        "with a negative log-likelihood of {nll:.3f}."
    ).format(**card["validation"])
    use = f"Use it: `tabiya moves compare GAMES --model {shlex.quote(str(folder))}`"
    subtitle = f"From the training players of {listed([each['name'] for each in card['data']])}."
    return Page(
        f"A move model: {card['kind']}", subtitle, [Finding(headline, [use])], [], [section]
    )
