"""Evaluate every legal move of a player's turns, from the first move of a game to the last.

One search values all the moves, so the move played is measured exactly as those of peers are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import chess
import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.turns import FloatArray, GameTurns, IntArray, picked
from tabiya.engines.analysis import AnalysisSettings, Analyst
from tabiya.engines.limits import Limit
from tabiya.engines.query import Query
from tabiya.engines.search import EngineLine
from tabiya.rules.scores import for_mover
from tabiya.runtime.errors import InputError
from tabiya.runtime.progress import progress

DEPTH = 7  # The model of peers is fitted to it. Each further ply more than doubles the time.
MOST_LEGAL_MOVES = 218  # No position has more.
MAX_VALUE_CP = 2000  # A mate counts as this.
GAMES_PER_WORKER = 5  # In one batch.


def prepare_valuing(engine: str | Sequence[str]) -> AnalysisSettings:
    """Check the engine, and set it to give a line for every legal move."""
    return AnalysisSettings.prepare(engine, MOST_LEGAL_MOVES, Limit(depth=DEPTH))


@dataclass(frozen=True)
class ValuedTurns:
    """The turns with a choice of moves. `turns.game` is the row of `sides` that each is from."""

    sides: pa.RecordBatch
    turns: GameTurns
    mover_cp: FloatArray  # Of each legal move. Padding has the worst one's. (turns, width)
    played: IntArray  # The column of the move. (turns,)

    @classmethod
    def of(cls, sides: pa.RecordBatch, analyst: Analyst) -> Self:
        found = list(_own_turns(sides))
        side, ply = (np.array([each[field] for each in found], int) for field in range(2))
        ratings = np.column_stack([sides[name] for name in ("rating", "opponent_rating")])
        turns = GameTurns.in_batch(sides, side, ply, ratings[side].astype(np.float32))
        has_choice = np.flatnonzero(turns.is_legal.sum(1) > 1)
        turns, queries = turns[has_choice], [found[row][2] for row in has_choice]
        values = _values_by_column(turns, analyst.analyse(queries))
        if len(unvalued := np.flatnonzero((np.isnan(values) & turns.is_legal).any(1))):
            raise InputError(
                f"{analyst.method.engine_name} did not score every legal move in "
                f"{queries[unvalued[0]]}. Use an engine that does, such as Stockfish."
            )
        worst = np.fmin.reduce(values, axis=1, keepdims=True)
        return cls(sides, turns, np.where(turns.is_legal, values, worst), turns.played())

    @property
    def best_cp(self) -> FloatArray:
        return np.asarray(self.mover_cp.max(1))

    @property
    def loss_cp(self) -> FloatArray:
        """How much worse each move is than the best. (turns, width)"""
        return self.best_cp[:, None] - self.mover_cp

    @property
    def gift_cp(self) -> FloatArray:
        """How much better the position is than the mover's last choice left it."""
        left = pd.Series(picked(self.mover_cp, self.played)).groupby(self.turns.game).shift()
        return np.nan_to_num(self.best_cp - left.to_numpy())


def valued_batches(
    sides: pa.RecordBatch, analyst: Analyst, label: str = "Analysing"
) -> Iterator[ValuedTurns]:
    """Analyse the sides in order, a few at a time."""
    size = GAMES_PER_WORKER * analyst.workers
    with progress(label, len(sides), "games") as advance:
        for start in range(0, len(sides), size):
            yield (valued := ValuedTurns.of(sides.slice(start, size), analyst))
            advance(len(valued.sides))


def _own_turns(sides: pa.RecordBatch) -> Iterator[tuple[int, int, Query]]:
    for row, side in enumerate(sides.select(["is_white", "moves"]).to_pylist()):
        board = chess.Board()
        for ply, move in enumerate(side["moves"]):
            if board.turn == side["is_white"]:
                yield row, ply, Query.of(board)
            board.push(chess.Move.from_uci(move))


def _values_by_column(turns: GameTurns, analyses: list[list[EngineLine]]) -> FloatArray:
    rows = np.repeat(np.arange(len(turns)), [len(lines) for lines in analyses])
    lines = [line for each in analyses for line in each]
    values = np.full(turns.legal.shape, np.nan)
    columns = turns[rows].columns_named([str(line.move) for line in lines])
    values[rows, columns] = [for_mover(line.score, MAX_VALUE_CP) for line in lines]
    return values
