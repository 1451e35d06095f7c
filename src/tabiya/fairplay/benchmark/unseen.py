"""Help that no system was trained on: other advice, another strategy, and whole games replayed."""

from collections.abc import Iterator

import chess
import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.engines.analysis import Analyst, Method
from tabiya.engines.limits import Limit
from tabiya.engines.query import Query
from tabiya.fairplay.benchmark.examples import examples_of, joined
from tabiya.fairplay.benchmark.measures import auc_rows, conditions, with_scores
from tabiya.fairplay.benchmark.systems import Systems, without_strategy
from tabiya.fairplay.evidence import LEAST_DECISIONS, Choices, Evidence, People
from tabiya.fairplay.norms import Norms
from tabiya.fairplay.substitution import ORIGINAL, RANDOM, STRATEGIES, Variant, substituted
from tabiya.human.decisions import FIRST_PLY, examine, move_values
from tabiya.human.imitation import play_on
from tabiya.human.model import MoveModel
from tabiya.report.tables import Row
from tabiya.runtime.progress import progress
from tabiya.runtime.seeds import hashed

LEVELS = (0.2, 0.4)
DEEPER_BY = 4
REPLAYED_PLIES = 100
SHOWN = ("A0", "D", "E")


def deeper(method: Method) -> Method:
    depth = (method.limit.depth or 0) + DEEPER_BY
    return Method.prepare(method.program.command, 1, Limit(depth=depth))


def other_advice(
    evidence: Evidence, norms: Norms, systems: Systems, analyst: Analyst, adviser: Method, seed: int
) -> Iterator[Row]:
    """Substitute at random, with the best moves of `adviser`. The analysis stays the same."""
    queries = evidence.decisions.queries
    name = f"{adviser.engine_name} at depth {adviser.limit.depth}"
    with progress(f"Asking {name}", len(queries), "decisions") as advance:
        moves = [str(lines[0].move) for lines in analyst.using(adviser).analyse(queries, advance)]
    advice = Choices(
        evidence.decisions.turns.columns_named(moves),
        np.array(move_values(queries, analyst.analyse(queries), moves, analyst)),
    )
    order = np.random.default_rng(hashed(seed, "advice")).random(len(evidence))
    versions = [
        Variant(RANDOM, level, substituted(evidence, advice, order, level)) for level in LEVELS
    ]
    examples = joined(
        [
            examples_of(evidence, norms, each)
            for each in (Variant(ORIGINAL, 0, evidence.played), *versions)
        ]
    )
    return _rows(with_scores(examples.games, systems), f"moves of {name}", seed)


def left_out_strategies(training: pd.DataFrame, scored: pd.DataFrame, seed: int) -> Iterator[Row]:
    for strategy in STRATEGIES:
        games = scored[
            scored["strategy"].isin([ORIGINAL, strategy]) & scored["level"].isin([0, *LEVELS])
        ]
        yield from _rows(
            with_scores(games, without_strategy(training, strategy, seed)),
            f"{strategy}, left out of training",
            seed,
        )


def replayed_games(
    sides: pa.RecordBatch,
    player: MoveModel,
    people: People,
    norms: Norms,
    systems: Systems,
    analyst: Analyst,
    seed: int,
) -> Iterator[Row]:
    """Let a model play both sides on from real openings, one side at times asking the engine."""
    parts = []
    for level in (0, *LEVELS):
        games = _replay(sides, player, level, analyst, hashed(seed, "replay"))
        evidence = Evidence.of(examine(games, analyst), people).at_least(LEAST_DECISIONS)
        parts.append(examples_of(evidence, norms, Variant(RANDOM, level, evidence.played)))
    return _rows(
        with_scores(joined(parts).games, systems), f"games replayed by {player.name}", seed
    )


def _replay(
    sides: pa.RecordBatch, player: MoveModel, level: float, analyst: Analyst, seed: int
) -> pa.RecordBatch:
    boards = [
        Query(chess.STARTING_FEN, tuple(moves[:FIRST_PLY])).board()
        for moves in sides["moves"].to_pylist()
    ]
    about = sides.select(["is_white", "rating", "opponent_rating"]).to_pandas()
    is_own = np.column_stack([about["is_white"], ~about["is_white"]])
    ratings = np.where(is_own, about[["rating"]], about[["opponent_rating"]])
    play_on(boards, ratings, level * is_own, player, analyst, REPLAYED_PLIES - FIRST_PLY, seed)
    moves = pa.array([[move.uci() for move in board.move_stack] for board in boards])
    return sides.set_column(sides.schema.get_field_index("moves"), "moves", moves)


def _rows(games: pd.DataFrame, kind: str, seed: int) -> Iterator[Row]:
    for label, pairs in conditions(games):
        yield from auc_rows(pairs, SHOWN, seed, help=kind, level=label["level"])
