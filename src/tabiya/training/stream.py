"""Read training games in shuffled rounds, in memory that does not grow with their number."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.games.library.reader import Library
from tabiya.runtime.seeds import seed_from

GAMES_PER_ROUND = 8_000
BLOCKS_PER_ROUND = 32  # A block is a run of neighbouring games, which is quick to read.


class GameSet(NamedTuple):
    """The games of a library that meet an SQL condition. `columns` may add to the library's own."""

    library: Library
    where: str
    columns: str = "*"

    def query(self, wanted: str = "* EXCLUDE (tags)", where: str = "true") -> str:
        games = f"(SELECT {self.columns} FROM games)"
        return f"SELECT {wanted} FROM {games} WHERE ({self.where}) AND ({where})"


@dataclass(frozen=True)
class GameStream:
    """Shuffles blocks of games anew for each pass (epoch), and reads a few for each round."""

    game_sets: Sequence[GameSet]
    blocks: Sequence[tuple[int, int]]  # The index of a set, and the number of a block in it.
    block_size: int
    games_by_set: Sequence[int]
    seed: int

    @classmethod
    def of(
        cls, game_sets: Sequence[GameSet], seed: int, per_round: int = GAMES_PER_ROUND
    ) -> "GameStream":
        size = per_round // BLOCKS_PER_ROUND
        blocks, totals = [], []
        for index, game_set in enumerate(game_sets):
            with game_set.library.connect() as connection:
                query = game_set.query(f"game // {size}, count(*)") + " GROUP BY ALL"
                counts = dict(connection.sql(query).fetchall())
            blocks += [(index, block) for block in sorted(counts)]
            totals.append(sum(counts.values()))
        return cls(game_sets, blocks, size, totals, seed)

    @property
    def games(self) -> int:
        return sum(self.games_by_set)

    @property
    def rounds_per_pass(self) -> int:
        return max(1, math.ceil(self.games / (self.block_size * BLOCKS_PER_ROUND)))

    def random(self, number: int) -> np.random.Generator:
        return np.random.default_rng(seed_from(self.seed, "stream", number))

    def round(self, number: int) -> pa.RecordBatch:
        """Read a round's games. Each pass holds every game once."""
        epoch, place = divmod(number, self.rounds_per_pass)
        random = np.random.default_rng(seed_from(self.seed, "pass", epoch))
        order = random.permutation(len(self.blocks))
        chosen = [self.blocks[index] for index in order[place :: self.rounds_per_pass]]
        tables = []
        for index, game_set in enumerate(self.game_sets):
            firsts = [block * self.block_size for of, block in chosen if of == index]
            spans = [f"game BETWEEN {first} AND {first + self.block_size - 1}" for first in firsts]
            query = game_set.query(where=" OR ".join(spans) or "false")
            tables.append(game_set.library.read(query))
        return pa.concat_batches(tables)


def minibatches(
    arrays: Mapping[str, NDArray[Any]], size: int, random: np.random.Generator | None = None
) -> Iterator[dict[str, NDArray[Any]]]:
    """Cut arrays of equal length into batches, shuffled if `random` is given."""
    count = len(next(iter(arrays.values())))
    order = random.permutation(count) if random else np.arange(count)
    for start in range(0, count, size):
        yield {name: values[order[start : start + size]] for name, values in arrays.items()}
