"""One position with each legal move's probability, beside the engine's view of that move."""

from collections.abc import Mapping
from typing import NamedTuple

import chess
import numpy as np
import pandas as pd

from tabiya.decisions.turns import UNLISTED, FloatArray, Turns

LIKELY_MOVES = 5  # How many of the likeliest are shown.


class PredictedPosition(NamedTuple):
    board: chess.Board
    moves: pd.DataFrame  # The likeliest first. A move's index is its column in `Turns`.
    played: int | None  # The index of the move that the game went on with.

    @staticmethod
    def of(
        turns: Turns, turn: int, board: chess.Board, chances: FloatArray, played: int | None
    ) -> "PredictedPosition":
        moves, lines = turns.moves_on(board, turn), turns.analysis
        ranks = pd.Series(lines.ranks[turn, : len(moves)])
        table = pd.DataFrame(
            {
                "move": [board.san(move) for move in moves],
                "uci": [board.uci(move) for move in moves],
                "probability": chances[turn, : len(moves)],
                "engine_rank": ranks.where(ranks < UNLISTED).astype("Int64"),
                "value_cp": np.append(lines.mover_cp[turn], np.nan)[ranks - 1],
            }
        ).sort_values("probability", ascending=False, kind="stable")
        return PredictedPosition(board.copy(stack=False), table, played)

    def with_values(self, mover_cp: Mapping[int, float]) -> "PredictedPosition":
        """Add the evaluations of moves outside the engine's lines, by their indexes."""
        values = self.moves["value_cp"].fillna(pd.Series(mover_cp, dtype=float))
        return self._replace(moves=self.moves.assign(value_cp=values))

    @property
    def engines_first(self) -> int:
        return int(self.moves.sort_values("engine_rank").index[0])

    def move(self, index: int) -> chess.Move:
        return chess.Move.from_uci(self.moves["uci"][index])
