"""The sizes of a survey that refines its search for the fairest handicap.

It first plays a few handicaps from along the list, to find how the score falls. Each later stage
gives more games to fewer: those that then seem nearest to even, whether played yet or not.
"""

import math
from typing import NamedTuple

MOST_PLAYED_AT_FIRST = 10


class Refinement(NamedTuple):
    """A stage that plays so many `handicaps`, each for a `multiple` of the first stage's games."""

    handicaps: int
    multiple: int


def first_stage(handicaps: int) -> list[int]:
    """List the places of the handicaps that are played first."""
    return list(range(0, handicaps, math.ceil(handicaps / MOST_PLAYED_AT_FIRST)))


def refinements(handicaps: int) -> list[Refinement]:
    return [
        Refinement(min(8, handicaps), 1),
        Refinement(min(4, handicaps), 2),
        Refinement(min(2, handicaps), 4),
    ]


def cells_worth(handicaps: int) -> int:
    """Count the survey's games under one condition, as a multiple of its games a cell."""
    later = sum(stage.handicaps * stage.multiple for stage in refinements(handicaps))
    return len(first_stage(handicaps)) + later
