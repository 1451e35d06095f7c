"""Compare models of people's moves on the same decisions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pandas as pd

from tabiya.decisions.examine import Decisions, examine, prepare_analysis
from tabiya.decisions.sides import SamplingProtocol, band_of, omissions, sampled_sides, with_moves
from tabiya.decisions.turns import picked
from tabiya.engines.analysis import open_analyst
from tabiya.games.library.pool_notes import pool_assumptions, pools_in_words
from tabiya.games.library.reader import RATED, open_games
from tabiya.games.splits import DataPart
from tabiya.human.decision_filter import MOVELENS_DECISIONS
from tabiya.human.metrics import event_scores, move_scores, summarise, think_time_coverage
from tabiya.human.model import FittedAnalysis
from tabiya.human.models.maia1 import Maia1
from tabiya.human.models.regan import Regan
from tabiya.human.pages.comparison import comparison_page
from tabiya.human.registry import (
    PROJECTION,
    AnyMoveModel,
    load_move_model,
    load_projection,
    load_regan,
)
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_choice, check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.words import counted
from tabiya.stats.intervals import with_interval

GivenModels = AnyMoveModel | Iterable[AnyMoveModel] | Mapping[str, AnyMoveModel]

MAX_DECISIONS = 500_000
MIN_GAMES_FOR_INTERVALS = 30  # Resampling fewer gives intervals that are too narrow.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MoveComparison(Report):
    """How well models predict the same decisions. Its frame has a row for each model.

    The tables are `models`, `differences` (paired), `by_rating`, `decisions` (with each model's
    probability of the move played), with Regan's model `intrinsic_ratings`, and with clocks
    `think_times` (how often the time taken lies in a model's intervals).

    Attributes:
        source: The name of the file or library.
        setting: Its rating pools and speeds, in words.
        part: Which players' moves were scored.
        analysis: The engine and its depth.
        cautions: What limits the result.
    """

    main_tables = ("models", "differences", "by_rating")
    other_tables = ("decisions", "intrinsic_ratings", "think_times")

    source: str
    setting: str
    part: str
    analysis: FittedAnalysis
    cautions: list[str]

    def _page(self) -> Page:
        return comparison_page(
            self.tables, f"{self.source} ({self.setting})", self.part, self.analysis, self.cautions
        )


@takes_numpy_numbers
def compare_moves(
    games: PathName,
    out: PathName | None = None,
    *,
    models: GivenModels = (),
    part: DataPart | Literal["all"] | None = None,
    protocol: SamplingProtocol = "all",
    decisions: int = defaults.COMPARED_DECISIONS,
    engine: str | Sequence[str] = defaults.ENGINE,
    depth: int = defaults.ANALYSIS_DEPTH,
    seed: int = 0,
    workers: int | Workers | None = None,
    cluster: str | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> MoveComparison:
    """Score models of people's moves on the same decisions, overall and by rating.

    A decision is a move from the ninth on, with a choice, within three pawns of level. Intervals
    are 95%, and come from resampling whole games.

    Args:
        games: A PGN file, which may be compressed, or a library.
        out: A folder for the page, its tables and its figures. By default, nothing is written.
        models: Anything that `load_move_model` takes, such as a name, a function of a board and a
            rating, or a `MoveModel`; also "projection". Give a dict to choose their names. By
            default, all shipped models that can run here.
        part: Whose moves to score: "training", "validation", "calibration", "test" or "all". By
            default, the test players if a model was trained on these games, and else all.
        protocol: How games are drawn. "all" takes any rated game without a bot. "movelens" follows
            MoveLens: slow games of 50 plies or more, one for each player, evenly by rating.
        decisions: Games are drawn until they hold this many decisions.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the engine searches.
        seed: The seed of all random choices.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, to analyse there.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.

    Returns:
        Each model's accuracy and log-loss, and the paired differences between models.

    Example:
        >>> import tabiya
        >>> def uniform(board, rating):
        ...     moves = list(board.legal_moves)
        ...     return {move: 1 / len(moves) for move in moves}
        >>> result = tabiya.compare_moves("club.pgn", models=["builtin", uniform])  # doctest: +SKIP
        >>> result.to_frame()[["model", "top1", "nll"]]  # doctest: +SKIP
    """
    workers = Workers.of(workers, cluster)
    MoveComparison.check_out(out, games)
    check_choice("part", part or "all", (*get_args(DataPart), "all"))
    check_count("decisions", decisions, MAX_DECISIONS)
    given = _by_name(models)
    loaded = {name: load_move_model(each) for name, each in given.items() if each != PROJECTION}
    fitted = [*loaded.values(), *([load_regan()] if len(loaded) < len(given) else [])]
    settings = prepare_analysis(engine, depth)
    with (
        open_games(Path(games), workers, encoding, time_control, pool) as library,
        open_analyst(settings, workers, positions=min(decisions, library.plies())) as analyst,
    ):
        fingerprint = library.fingerprint()
        was_trained_on = any(fingerprint in model.trained_on for model in fitted)
        part = part or ("test" if was_trained_on else "all")
        sides = sampled_sides(library, protocol, seed)
        sides = sides[(sides["part"] == part) | (part == "all")][:decisions]
        found = examine(with_moves(library, sides), analyst, MOVELENS_DECISIONS, decisions)
        cautions = omissions(library, protocol) + pool_assumptions(library, RATED)
        setting = pools_in_words(library, RATED)
    if not len(found):
        raise InputError(
            f"{games}: there is no decision to score. One needs a rated game of standard chess, a "
            f"balanced position from move 9 on, and a mover among {part} players. "
            f"{' '.join(cautions)}"
        )
    chances = {name: model(found.turns) for name, model in loaded.items()}
    scores = {
        name: move_scores(chances[name], found)
        if name in loaded
        else event_scores(load_projection().chances(found), found)
        for name in given
    }
    tables = _tables(found, scores, seed)
    if len(coverage := think_time_coverage(loaded, found, seed)):
        tables["think_times"] = coverage
    if regan := next((model for model in loaded.values() if isinstance(model, Regan)), None):
        tables["intrinsic_ratings"] = _intrinsic_ratings(regan, found)
    cautions += dict.fromkeys(caution for model in fitted for caution in model.cautions(settings))
    pairs = found.side_frame()[["rating", "opponent_rating"]].to_numpy()
    cautions += dict.fromkeys(
        each for model in fitted for each in model.pool_cautions(found.sides, pairs, "player-game")
    )
    if was_trained_on and part in ("training", "validation", "all"):
        cautions.append("A model was trained or chosen on some of these moves, which flatters it.")
    if (count := len(np.unique(found.of_side("game")))) < MIN_GAMES_FOR_INTERVALS:
        cautions.append(f"With only {counted(count, 'game')}, the intervals are too narrow.")
    cautions += [
        f"{name} gave {counted(zeros, 'played move')} no chance at all. Its log-loss is then "
        "infinite, and the figure here rests on a floor. Give every legal move some probability."
        for name, each in chances.items()
        if (zeros := int(np.sum(picked(each, found.played) == 0)))
    ]
    source, analysis = Path(games).name, FittedAnalysis.of(settings)
    return MoveComparison(
        tables=tables,
        source=source,
        setting=setting,
        part=part,
        analysis=analysis,
        cautions=cautions,
    ).save(out)


def _by_name(models: GivenModels) -> Mapping[str, AnyMoveModel]:
    """Give each model the name that the tables will show."""
    if isinstance(models, Mapping) and models:
        return models
    listed = [models] if isinstance(models, str) or not isinstance(models, Iterable) else models
    named: dict[str, AnyMoveModel] = {}
    for each in list(listed) or _installed_models():
        model = str(each) if isinstance(each, PathLike) else each
        name = model if isinstance(model, str) else str(load_move_model(model))
        if named.setdefault(name, model) != model:
            raise InputError(
                f'Two models are called "{name}". Give {parameter("models")} a dict of names.'
            )
    return named


def _installed_models() -> list[str]:
    with_maia = ["maia1", "blend:maia1"] if Maia1.is_installed() else []
    return [PROJECTION, "regan", "builtin", "blend:builtin", *with_maia]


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
    for name in (name for name in scores if scores[name]["nll"].notna().any()):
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
