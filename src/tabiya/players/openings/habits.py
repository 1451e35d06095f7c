"""The chance of each move of one person in the opening: by their games, and else by their peers."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.turns import Turns
from tabiya.games.pool_context import PoolContext
from tabiya.human.model import MoveModel
from tabiya.players.openings.lines import Line, board_after, position_after

# Both were chosen on validation players: docs/players-results.md.
HALF_LIFE = 4  # A game counts half once the position has come up so many times since.
PEERS_WEIGHT = 1.0  # In games.


@dataclass(frozen=True)
class Habits:
    """A Dirichlet posterior in each position, with the peers as its prior."""

    weights: dict[str, dict[str, float]]  # Of each move, by position.
    side: pa.RecordBatch  # One row, whose ratings, pool and speed the peers have.
    peers: MoveModel

    @classmethod
    def of(
        cls,
        moves: pd.DataFrame,
        side: pa.RecordBatch,
        peers: MoveModel,
        half_life: float = HALF_LIFE,
    ) -> Self:
        """Count rows of `opening_moves`, which come newest first."""
        recency = 0.5 ** (moves.groupby("before").cumcount() / half_life)
        weights: dict[str, dict[str, float]] = {}
        for position, move, weight in zip(moves["before"], moves["move"], recency, strict=True):
            weights.setdefault(position, defaultdict(float))[move] += weight
        return cls(weights, side, peers)

    def chances(self, line: Line) -> dict[str, float]:
        """Give the chance of each move after a line, the likeliest first."""
        prior = self._peers_chances(line)
        own = self.weights.get(position_after(line), {})
        total = sum(own.values()) + PEERS_WEIGHT
        chances = {move: (own.get(move, 0) + PEERS_WEIGHT * p) / total for move, p in prior.items()}
        return dict(sorted(chances.items(), key=lambda item: -item[1]))

    def _peers_chances(self, line: Line) -> dict[str, float]:
        if (board := board_after(line)).is_game_over():
            return {}
        turns = Turns.of_boards([board], np.full((1, 2), self.side["rating"][0].as_py()))
        [chances] = self.peers(replace(turns, context=PoolContext.of(self.side)))
        moves = (move.uci() for move in turns.moves_on(board, 0))
        return dict(zip(moves, chances.tolist(), strict=True))
