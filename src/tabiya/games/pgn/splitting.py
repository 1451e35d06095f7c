"""Cut a stream of PGN text into batches of whole games."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabiya.games.pgn.boundaries import find_games
from tabiya.games.pgn.limits import MAX_GAME_BYTES, MAX_UNBROKEN_BYTES, MIB
from tabiya.rules.text import as_text
from tabiya.runtime.errors import InputError, TabiyaError

BATCH_BYTES = 6 * MIB
BATCH_GAMES = 16_384
BATCH_WAIT_S = 2.0  # A slow download hands over what it has, so that a limit can stop it.


class Bookmark(NamedTuple):
    """A place between two games of a text."""

    offset: int = 0
    line: int = 1
    entries: int = 0  # The games before it, and the stretches of other text between them.


@dataclass(frozen=True)
class PgnBatch:
    """Entries of a PGN text, nearly all of which are games."""

    source: str
    text: bytes
    bounds: NDArray[np.int64]  # Offsets into the text. (entries + 1,)
    lines: NDArray[np.int64]  # The line of the source on which each begins. (entries,)
    end: Bookmark
    is_last: bool = False
    cut_short: bool = False  # The source broke off in, or just after, the last entry.

    def __len__(self) -> int:
        return len(self.lines)

    def entry(self, index: int) -> bytes:
        return self.text[self.bounds[index] : self.bounds[index + 1]]


def split_games(
    source: str,
    blocks: Iterable[bytes],
    start: Bookmark | None = None,
    batch_bytes: int = BATCH_BYTES,
) -> Iterator[PgnBatch]:
    """Yield the games from `start` on. If the blocks fail, the whole games come out first."""
    splitter = _Splitter(source, start or Bookmark())
    handed_over = time.monotonic()
    try:
        for block in _without_first(splitter.bookmark.offset, blocks):
            splitter.add(block)
            if splitter.new_bytes >= batch_bytes or time.monotonic() - handed_over > BATCH_WAIT_S:
                yield from splitter.batches(is_complete=False)
                splitter.check_remainder()
                handed_over = time.monotonic()
    except EOFError:
        yield from splitter.batches(is_complete=True, cut_short=True)
    except TabiyaError:
        yield from splitter.batches(is_complete=False)
        raise
    else:
        yield from splitter.batches(is_complete=True)


def _without_first(count: int, blocks: Iterable[bytes]) -> Iterator[bytes]:
    for block in blocks:
        if count < len(block):
            yield block[count:]
        count = max(count - len(block), 0)


class _Splitter:
    """The text that has been read, but not yet handed over."""

    def __init__(self, source: str, bookmark: Bookmark) -> None:
        self.source, self.bookmark = source, bookmark
        self.blocks: list[bytes] = []
        self.new_bytes = 0  # Bytes added since the last search for games.

    def add(self, block: bytes) -> None:
        self.blocks.append(block)
        self.new_bytes += len(block)

    def batches(self, is_complete: bool, cut_short: bool = False) -> Iterator[PgnBatch]:
        text = b"".join(self.blocks)
        more = True
        while more:
            bounds, line_breaks = find_games(as_text(text), is_complete, BATCH_GAMES)
            count, used = len(bounds) - 1, int(bounds[-1])
            more = count == BATCH_GAMES and used < len(text)
            # Leading space is kept until a game follows, so that it counts towards the size limit.
            if count or cut_short:
                offset, line, entries = self.bookmark
                lines = line + line_breaks
                self.bookmark = Bookmark(offset + used, int(lines[-1]), entries + count)
                ending = is_complete and not more, cut_short and not more
                yield PgnBatch(self.source, text, bounds, lines[:-1], self.bookmark, *ending)
                text = text[used:]
        self.blocks, self.new_bytes = [text], 0

    def check_remainder(self) -> None:
        if len(self.blocks[0]) > MAX_UNBROKEN_BYTES:
            raise InputError(
                f"{self.source}, line {self.bookmark.line}: no new game begins in the next "
                f"{MAX_UNBROKEN_BYTES // MIB} MiB, and the limit for one game is "
                f"{MAX_GAME_BYTES // MIB} MiB. Check that it is PGN, or remove that game."
            )
