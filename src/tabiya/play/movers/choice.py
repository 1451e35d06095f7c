"""A chosen move, and the seeded draws by which players choose one."""

import math
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple, TypeVar

import chess

from tabiya.engines.search import SearchOutput

ItemT = TypeVar("ItemT")


def pick(items: Sequence[ItemT], random: Random) -> ItemT:
    """Choose at random. Python keeps `random()` the same in every version, but not `choice`."""
    return items[int(random.random() * len(items))]


def pick_by_softmax(scores: Sequence[float], temperature: float, random: Random) -> int:
    """Choose an index, with the weight exp((score − best) / temperature)."""
    best = max(scores)
    bounds = list(accumulate(math.exp((score - best) / temperature) for score in scores))
    return bisect(bounds, random.random() * bounds[-1], hi=len(bounds) - 1)


class Choice(NamedTuple):
    move: str  # In UCI, or the number of a column.
    seconds: float = 0.0
    search: SearchOutput | None = None


def legal_uci(text: str, board: chess.Board) -> str | None:
    """Return a move in its standard UCI spelling, or None if it is not legal."""
    try:
        move = board.parse_uci(text)
    except ValueError:
        return None
    return move.uci() if move else None
