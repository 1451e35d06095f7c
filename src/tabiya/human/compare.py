"""Compare models of people's moves on the same decisions."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pandas as pd

from tabiya.engines.analysis import analyst
from tabiya.games.library import open_games
from tabiya.human.comparison_page import comparison_page
from tabiya.human.decisions import DEFAULT_DEPTH, Decisions, examine, prepare_method
from tabiya.human.maia1 import Maia1
from tabiya.human.metrics import event_scores, move_scores, summarise
from tabiya.human.regan import Regan
from tabiya.human.registry import PROJECTION, load_model, load_projection, load_regan
from tabiya.human.sides import Protocol, band_of, omissions, sampled_sides, with_moves
from tabiya.human.turns import picked
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_choice, check_count
from tabiya.runtime.files import PathName
from tabiya.runtime.words import counted
from tabiya.stats.intervals import with_interval
from tabiya.training.splits import Part

DEFAULT_DECISIONS, MOST_DECISIONS = 12_000, 500_000
SURE_GAMES = 30  # Resampling fewer gives intervals that are too narrow.


def compare_moves(
    games: PathName,
    out: PathName | None = None,
    *,
    models: str | Iterable[str] = (),
    part: Part | Literal["all"] | None = None,
    protocol: Protocol = "all",
    decisions: int = DEFAULT_DECISIONS,
    engine: str | Sequence[str] = "stockfish",
    depth: int = DEFAULT_DEPTH,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
) -> Report:
    """Score `models`, by default all that are at hand, on games drawn until `decisions` are found.

    Without a `part`, games that a model was trained on give their test players, and others all.
    """
    check_choice("part", part or "all", (*get_args(Part), "all"))
    check_count("decisions", decisions, MOST_DECISIONS)
    check_count("workers", workers)
    names = (
        list(dict.fromkeys([models] if isinstance(models, str) else map(str, models))) or _at_hand()
    )
    loaded = {name: load_model(name) for name in names if name != PROJECTION}
    fitted = [*loaded.values(), *([load_regan()] if PROJECTION in names else [])]
    method = prepare_method(engine, depth)
    with open_games(Path(games), workers) as library, analyst(method, workers, cluster) as running:
        fingerprint = library.fingerprint()
        is_met = any(fingerprint in model.met for model in fitted)
        part, sides = part or ("test" if is_met else "all"), sampled_sides(library, protocol, seed)
        sides = sides[(sides["part"] == part) | (part == "all")][:decisions]
        found = examine(with_moves(library, sides), running, decisions)
        cautions = omissions(library, protocol)
    if not len(found):
        raise InputError(
            f"{games}: there is no decision to score. One needs a rated game of standard chess, a "
            f"balanced position from move 9 on, and a mover among {part} players. "
            f"{' '.join(cautions)}"
        )
    scores = {
        name: move_scores(loaded[name](found.turns), found)
        if name in loaded
        else event_scores(load_projection().chances(found), found)
        for name in names
    }
    tables = _tables(found, scores, seed)
    if regan := next((model for model in loaded.values() if isinstance(model, Regan)), None):
        tables["intrinsic_ratings"] = _intrinsic_ratings(regan, found)
    cautions += dict.fromkeys(caution for model in fitted for caution in model.cautions(method))
    if is_met and part in ("training", "validation", "all"):
        cautions.append("A model was trained or chosen on some of these moves, which flatters it.")
    if (count := len(np.unique(found.of_side("game")))) < SURE_GAMES:
        cautions.append(f"With only {counted(count, 'game')}, the intervals are too narrow.")
    subtitle = (
        f"{counted(len(found), 'decision')} of {part} players in {counted(count, 'game')} of "
        f"{Path(games).name}. Five lines from {method.engine_name} at depth {depth}."
    )
    return Report.write(
        comparison_page(subtitle, tables, cautions),
        tables,
        out,
        ["models", "differences", "by_rating"],
    )


def _at_hand() -> list[str]:
    return [
        PROJECTION,
        "regan",
        "builtin",
        "blend:builtin",
        *(["maia1", "blend:maia1"] * Maia1.is_here()),
    ]


def _tables(
    found: Decisions, scores: Mapping[str, pd.DataFrame], seed: int
) -> dict[str, pd.DataFrame]:
    games, bands = found.of_side("number"), band_of(pd.Series(found.turns.ratings[:, 0]))
    models, differences = summarise(scores, games, seed)
    by_rating = []
    for band in bands.sort_values().unique():
        rows = (bands == band).to_numpy()
        table, _ = summarise({name: each[rows] for name, each in scores.items()}, games[rows], seed)
        by_rating.append(table.assign(rating=band)[["rating", *table.columns]])
    each = pd.DataFrame(
        {"game": games, "player": found.of_side("player"), "ply": found.turns.ply + 1}
    )
    each["engine_rank"] = picked(found.turns.analysis.ranks, found.played)
    for name in (name for name in scores if name != PROJECTION):
        each[f"p {name}"] = np.exp(-scores[name]["nll"])
    tables = {
        "models": models,
        "differences": differences,
        "by_rating": pd.concat(by_rating),
        "decisions": each,
    }
    return {name: table for name, table in tables.items() if len(table)}


def _intrinsic_ratings(regan: Regan, found: Decisions) -> pd.DataFrame:
    ratings = pd.Series(found.turns.ratings[:, 0], dtype=float)
    groups = ratings.groupby(band_of(ratings), observed=True)
    estimates = regan.intrinsic_ratings(found.turns, found.played, groups.ngroup().to_numpy())
    return pd.DataFrame(
        {"rating": band, "decisions": len(group), "mean_rating": group.mean()}
        | with_interval("intrinsic_rating", estimate)
        for (band, group), estimate in zip(groups, estimates, strict=True)
    )
