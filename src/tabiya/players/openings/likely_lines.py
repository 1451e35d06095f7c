"""Find the lines that a game between two sets of habits most likely follows."""

import heapq
from collections.abc import Callable, Iterator
from math import prod
from typing import NamedTuple

from tabiya.players.openings.habits import Habits
from tabiya.players.openings.lines import Line, position_after

LEAST_PLIES, MOST_PLIES = 4, 12
LEAST_CHANCE = 0.01  # Of reaching the point where a line branches off.


class LikelyLine(NamedTuple):
    moves: Line
    chances: tuple[float, ...]  # Of each move, given those before it.

    def then(self, move: str, chance: float) -> "LikelyLine":
        return LikelyLine((*self.moves, move), (*self.chances, chance))


def likely_lines(
    white: Habits, black: Habits, is_known: Callable[[Line], bool]
) -> Iterator[LikelyLine]:
    """Yield the main line, and then always the likeliest branch off those yielded so far.

    A line follows the likeliest move for as long as that leads to a position which `is_known`.
    One that transposes into an earlier line ends there.
    """
    branches, seen = [(-1.0, LikelyLine((), ()))], set[str]()
    while branches:
        line = heapq.heappop(branches)[1]
        while len(line.moves) < MOST_PLIES and position_after(line.moves) not in seen:
            seen.add(position_after(line.moves))
            chances = (black if len(line.moves) % 2 else white).chances(line.moves)
            followed = [line.then(*each) for each in chances.items()]
            followed = [f for f in followed if len(f.moves) <= LEAST_PLIES or is_known(f.moves)]
            if not followed:
                break
            line, *others = followed
            for other in others:
                if prod(other.chances) >= LEAST_CHANCE:
                    heapq.heappush(branches, (-prod(other.chances), other))
        yield line
