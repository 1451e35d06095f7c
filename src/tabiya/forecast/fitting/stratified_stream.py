"""Read rounds of games in which every library has a fixed share.

Left to chance, a round might hold no game of a small library, and the model would drift from one
pool to another.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from tabiya.training.stream import BLOCKS_PER_ROUND, GameStream

# A library's share grows with its games only up to so many, or one pool would drown out the rest.
FULL_SHARE_GAMES = 40_000


@dataclass(frozen=True)
class StratifiedStream:
    strata: Sequence[GameStream]

    @classmethod
    def of(cls, whole: GameStream) -> Self:
        """Divide a stream's rounds among its libraries."""
        weights = np.minimum(whole.games_by_set, FULL_SHARE_GAMES)
        blocks = np.ceil(whole.block_size * weights / weights.sum()).astype(int).tolist()
        sized = zip(whole.game_sets, blocks, strict=True)
        return cls([GameStream.of([s], whole.seed, n * BLOCKS_PER_ROUND) for s, n in sized if n])

    @property
    def rounds_per_pass(self) -> int:
        """The rounds after which every game has been read."""
        return max(each.rounds_per_pass for each in self.strata)

    def random(self, number: int) -> np.random.Generator:
        return self.strata[0].random(number)

    def round(self, number: int) -> pa.RecordBatch:
        return pa.concat_batches([each.round(number) for each in self.strata])
