"""Rewrite a live source so that every game in it can be imported.

An import sets aside a game with an illegal move. A live one must keep its board and its result, so
it is cut back to the moves that can be read, and a tag says why.

>>> mend(b'[White "A"]\\n\\n1. e4 e5 2. Ke4 1-0', None).pgn.splitlines()[-1]
b'e4 e5 1-0'
"""

import io
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tabiya.games.filters import GameFilter
from tabiya.games.importing.batch import NOT_A_GAME, SET_ASIDE, ReadBatch, read_batch
from tabiya.games.pgn.sources import PgnStream, read_blocks
from tabiya.games.pgn.spellings import decode, is_forfeit
from tabiya.games.pgn.splitting import PgnBatch, split_games
from tabiya.games.pgn.tidying import tidy
from tabiya.games.pgn.writer import SEVEN_TAG_ROSTER

FAULT_TAG = "TabiyaFault"
_CUT_TAG = re.compile(rb"\n\[[^\]\n]*\Z")  # The reader passes over it as stray text.
_PAIRING_TAGS = {*SEVEN_TAG_ROSTER, "Board", "WhiteElo", "BlackElo", "WhiteTeam", "BlackTeam"}


class MendedText(NamedTuple):
    pgn: bytes  # It needs no encoding to be named.
    is_whole: bool  # Whether the source ends as a game does.


def mend(text: bytes, encoding: str | None) -> MendedText:
    entries, last_game = [], b""
    for batch, read in _batches(text, encoding):
        reasons = iter(read.set_aside["reason"].to_pylist())
        for index, status in enumerate(read.statuses):
            entry = batch.entry(index)
            entries.append(_cut_back(entry, next(reasons)) if status == SET_ASIDE else entry)
            if status != NOT_A_GAME:
                last_game = entry
    pgn = b"".join(entries)
    return MendedText(pgn, _has_ended(last_game) and not _CUT_TAG.search(pgn))


def _batches(text: bytes, encoding: str | None) -> Iterator[tuple[PgnBatch, ReadBatch]]:
    source = PgnStream.of("The source", io.BytesIO(text), on_read=lambda count: None)
    for batch in split_games(source.name, read_blocks(source, encoding)):
        if len(batch):
            yield batch, read_batch(batch, GameFilter())


def _has_ended(entry: bytes) -> bool:
    game = tidy(entry)
    # To the reader, a forfeit's mark, such as +/- or 0-0, is no result.
    mark = game.tags.get("Result", "")
    return game.result is not None or (is_forfeit(mark) and decode(entry).rstrip().endswith(mark))


@lru_cache(maxsize=1024)  # A faulty game comes again at each change of any other.
def _cut_back(entry: bytes, reason: str) -> bytes:
    game, fault = tidy(entry), {FAULT_TAG: reason}

    def up_to(plies: int) -> bytes:
        return replace(game, tags=game.tags | fault, moves=game.words[:plies]).regular_pgn()

    def is_unreadable(plies: int) -> bool:
        return any(len(read.set_aside) for _, read in _batches(up_to(plies), None))

    first_unreadable = bisect_left(range(len(game.words) + 1), True, key=is_unreadable)
    if first_unreadable > 0:
        return up_to(first_unreadable - 1)
    # The fault is in a tag, such as the FEN.
    game.tags = {name: value for name, value in game.tags.items() if name in _PAIRING_TAGS}
    return up_to(0)
