"""Deal games out in shuffled rounds, in memory that does not grow with their number."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.games.library import Library
from tabiya.runtime.seeds import hashed

GAMES_PER_ROUND = 8_000
BLOCKS_PER_ROUND = 32  # A block is a run of neighbouring games, which is quick to read.


class Pile(NamedTuple):
    """The games of a library that meet an SQL condition. `columns` may add to the library's own."""

    library: Library
    where: str
    columns: str = "*"

    def query(self, wanted: str = "* EXCLUDE (tags)", where: str = "true") -> str:
        games = f"(SELECT {self.columns} FROM games)"
        return f"SELECT {wanted} FROM {games} WHERE ({self.where}) AND ({where})"


@dataclass(frozen=True)
class Stream:
    piles: Sequence[Pile]
    blocks: Sequence[tuple[int, int]]  # The pile, and the number of the block in it.
    block_size: int
    games_by_pile: Sequence[int]
    seed: int

    @classmethod
    def of(cls, piles: Sequence[Pile], seed: int, per_round: int = GAMES_PER_ROUND) -> "Stream":
        size = per_round // BLOCKS_PER_ROUND
        counts: dict[tuple[int, int], int] = {}
        for number, pile in enumerate(piles):
            with pile.library.connect() as connection:
                query = pile.query(f"game // {size}, count(*)") + " GROUP BY ALL"
                counts |= {(number, block): n for block, n in connection.sql(query).fetchall()}
        totals = [sum(n for (of, _), n in counts.items() if of == at) for at in range(len(piles))]
        return cls(piles, sorted(counts), size, totals, seed)

    @property
    def games(self) -> int:
        return sum(self.games_by_pile)

    @property
    def rounds_per_pass(self) -> int:
        return max(1, math.ceil(self.games / (self.block_size * BLOCKS_PER_ROUND)))

    def random(self, number: int) -> np.random.Generator:
        return np.random.default_rng(hashed(self.seed, "stream", number))

    def round(self, number: int) -> pa.RecordBatch:
        """Read a round's games. Each pass holds every game once."""
        lap, place = divmod(number, self.rounds_per_pass)
        order = np.random.default_rng(hashed(self.seed, "pass", lap)).permutation(len(self.blocks))
        chosen = [self.blocks[index] for index in order[place :: self.rounds_per_pass]]
        tables = []
        for index, pile in enumerate(self.piles):
            firsts = [block * self.block_size for of, block in chosen if of == index]
            spans = [f"game BETWEEN {first} AND {first + self.block_size - 1}" for first in firsts]
            tables.append(pile.library.read(pile.query(where=" OR ".join(spans) or "false")))
        return pa.concat_batches(tables)


def minibatches(
    arrays: Mapping[str, NDArray[Any]], size: int, random: np.random.Generator | None = None
) -> Iterator[dict[str, NDArray[Any]]]:
    """Cut arrays of equal length into batches, shuffled if `random` is given."""
    count = len(next(iter(arrays.values())))
    order = random.permutation(count) if random else np.arange(count)
    for start in range(0, count, size):
        yield {name: values[order[start : start + size]] for name, values in arrays.items()}
