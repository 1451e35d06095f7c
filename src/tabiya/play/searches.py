"""What an engine said of each of its moves, packed for a run and written for a PGN file.

>>> search = MoveSearch(ply=3, centipawns=31, depth=12, nodes=3000, microseconds=52_000)
>>> unpacked(packed([search])) == [search], search.as_comment()
(True, '+0.31/12 0.052s, n=3000')
>>> unpacked(zlib.compress(b"cut short"))
Traceback (most recent call last):
ValueError: 9 bytes are no whole number of searches
"""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from tabiya.engines.search import SearchOutput
from tabiya.rules.scores import MATE_CP, for_mover

NO_SCORE = -(2**31)
LONGEST_MATE = 1000  # In moves. A score this near to `MATE_CP` is a mate.
_ROW = struct.Struct("<5q")  # Not NumPy, which would slow the start of every worker.


class MoveSearch(NamedTuple):
    """The search for the move at this `ply`, counted from 1. The score is the mover's."""

    ply: int
    centipawns: int
    depth: int
    nodes: int
    microseconds: int

    @classmethod
    def of(cls, ply: int, move: str, search: SearchOutput) -> "MoveSearch":
        line = search.line_of(move)
        centipawns, depth = (for_mover(line.score), line.depth) if line else (NO_SCORE, 0)
        return cls(ply, centipawns, depth, search.nodes, round(search.seconds * 1e6))

    @property
    def mate(self) -> int | None:
        """The moves until mate, which are negative if the mover is mated."""
        distance = MATE_CP - abs(self.centipawns)
        if not 0 <= distance <= LONGEST_MATE:
            return None
        return distance if self.centipawns > 0 else -distance

    def as_comment(self) -> str:
        """Write it as fastchess and Cute Chess do, who count a mate in plies."""
        time_and_nodes = f"{self.microseconds / 1e6:.3f}s, n={self.nodes}"
        if self.centipawns == NO_SCORE:
            return time_and_nodes
        if (mate := self.mate) is None:
            return f"{self.centipawns / 100:+.2f}/{self.depth} {time_and_nodes}"
        score = f"+M{2 * mate - 1}" if mate > 0 else f"-M{-2 * mate}"
        return f"{score}/{self.depth} {time_and_nodes}"


def packed(searches: Sequence[MoveSearch]) -> bytes | None:
    """Put like bytes of like numbers together, as most are then runs of zeros that compress."""
    if not searches:
        return None
    rows = b"".join(_ROW.pack(*search) for search in searches)
    return zlib.compress(_transposed(rows, _ROW.size))


def unpacked(data: bytes | None) -> list[MoveSearch]:
    if data is None:
        return []
    columns = zlib.decompress(data)
    count, left_over = divmod(len(columns), _ROW.size)
    if left_over:
        raise ValueError(f"{len(columns)} bytes are no whole number of searches")
    return list(map(MoveSearch._make, _ROW.iter_unpack(_transposed(columns, count))))


def _transposed(table: bytes, width: int) -> bytes:
    return b"".join(table[column::width] for column in range(width))
