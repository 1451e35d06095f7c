"""What a network learns from: a position, its search's policy, and how the game went on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabiya.nets.encoding import plane_count
from tabiya.nets.search.boards import BOARD_SHAPES, CHESS, CONNECT_FOUR_PLANES, OUTCOME_VALUES
from tabiya.rules.results import LOSS, UNDECIDED

Examples = NDArray[Any]

KEPT_MOVES = 64  # Of a position with more legal moves, only the likeliest are kept.
NO_ACTION = -1
NO_RESULT = -1  # What stored examples have in place of `UNDECIDED`.

_POLICY = [("actions", np.int16, KEPT_MOVES), ("policy", np.float16, KEPT_MOVES)]
SEARCHED = np.dtype([*_POLICY, ("value", np.float64), ("move", np.int16)])


def input_shape(game: int) -> tuple[int, int, int]:
    """One board is enough: Lc0's eight would nearly double a small network's cost."""
    return (plane_count(boards=1) if game == CHESS else CONNECT_FOUR_PLANES, *BOARD_SHAPES[game])


def example_type(game: int) -> np.dtype[Any]:
    planes = ("planes", np.uint8, input_shape(game))
    return np.dtype([planes, *_POLICY, ("value", np.float32), ("result", np.int8)])


def targets(values: Sequence[float], outcome: int, horizon: float) -> tuple[list[float], list[int]]:
    """Give each ply's value and result, for its mover, from the searches' `values`.

    `outcome` is for the side to move after the last ply. A value blends the later searches and the
    end, as in TD(λ). A game that was cut has no result, so its last search's value is used.

    >>> targets([0.0, 0.0, 1.0], outcome=LOSS, horizon=0.5)
    ([0.25, -0.5, 1.0], [0, 2, 0])
    """
    is_cut = outcome == UNDECIDED
    blended, results = [], []
    later, result = (-values[-1] if is_cut else OUTCOME_VALUES[outcome]), outcome
    for value in reversed(values):
        later, result = (1 - horizon) * value - horizon * later, LOSS - result
        blended.append(later)
        results.append(NO_RESULT if is_cut else result)
    return blended[::-1], results[::-1]
