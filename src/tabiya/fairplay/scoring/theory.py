"""Opening theory: positions that have been reached in several earlier games."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.decisions.turns import Turns
from tabiya.fairplay.scoring.predicted_decisions import SCREENED_DECISIONS
from tabiya.games.library.positions import unfolded

LAST_PLY = 50  # A later position that recurs is an ending, which is still played out.
MIN_GAMES = 3
_STORED = np.dtype("<u4")  # Half of a position's key. A chance match is about 1 in 50,000.


@dataclass(frozen=True)
class OpeningTheory:
    keys: NDArray[np.uint32]  # Sorted.

    @classmethod
    def of(cls, games: pa.RecordBatch) -> Self:
        positions = unfolded(games)
        game = np.repeat(np.arange(len(games)), np.diff(positions.offsets))
        ply = np.arange(len(game)) - positions.offsets[game]
        rows = (ply >= SCREENED_DECISIONS.first_ply) & (ply <= LAST_PLY)
        visits = np.unique(np.column_stack([positions.keys[rows], game[rows]]), axis=0)
        keys, counts = np.unique(visits[:, 0], return_counts=True)
        return cls(np.unique(keys[counts >= MIN_GAMES].astype(_STORED)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(np.frombuffer(data, _STORED))

    def to_bytes(self) -> bytes:
        return self.keys.tobytes()

    def knows(self, turns: Turns) -> NDArray[np.bool_]:
        """Say which turns are in a known position, whatever was played there."""
        return np.isin(turns.games.keys[turns.rows].astype(_STORED), self.keys)
