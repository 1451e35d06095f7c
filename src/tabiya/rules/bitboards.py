"""Sets of squares as 64-bit integers, and the squares that each piece attacks.

Square 0 is a1, 7 is h1 and 63 is h8. The integers are signed, because Numba turns a sum of a
signed and an unsigned one into a float. So never shift a bitboard to the right.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from tabiya.runtime.compiled import inlined

Step = tuple[int, int]  # Files to the right, ranks up.

_leading_zeros: Any = numbers.leading_zeros
_trailing_zeros: Any = numbers.trailing_zeros

SIDE = 8
SQUARES = SIDE * SIDE
A1, H8 = 0, SQUARES - 1
FILE_C, FILE_D, FILE_E, FILE_F, FILE_G = range(2, 7)

# The first four lead to higher squares, and the last four are their opposites.
NORTH, EAST, NORTH_EAST, NORTH_WEST, SOUTH, WEST, SOUTH_WEST, SOUTH_EAST = range(8)
_KING_STEPS = [(0, 1), (1, 0), (1, 1), (-1, 1), (0, -1), (-1, 0), (-1, -1), (1, -1)]
_KNIGHT_STEPS = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]


def as_bitboards(masks: Iterable[int]) -> NDArray[np.int64]:
    """Turn Python's unsigned masks into an array of bitboards."""
    return np.array(list(masks), np.uint64).view(np.int64)


def _reach(steps: list[Step], distance: int = 1) -> NDArray[np.int64]:
    """Tabulate where the steps lead from each square of an empty board. Shape: (64,)."""
    return as_bitboards(
        sum(
            1 << (rank + up * count) * SIDE + file + right * count
            for right, up in steps
            for count in range(1, distance + 1)
            if 0 <= file + right * count < SIDE and 0 <= rank + up * count < SIDE
        )
        for rank in range(SIDE)
        for file in range(SIDE)
    )


FILES = as_bitboards(0x0101_0101_0101_0101 << file for file in range(SIDE))
RANKS = as_bitboards(0xFF << SIDE * rank for rank in range(SIDE))
LIGHT_SQUARES = 0x55AA_55AA_55AA_55AA
ALL_SQUARES = -1

KING_ATTACKS = _reach(_KING_STEPS)
KNIGHT_ATTACKS = _reach(_KNIGHT_STEPS)
PAWN_ATTACKS = np.stack([_reach([(-1, up), (1, up)]) for up in (-1, 1)])  # (colour, square)
RAYS = np.stack([_reach([step], SIDE - 1) for step in _KING_STEPS])  # (direction, square)


@inlined
def bit(square: int) -> int:
    return 1 << square


@inlined
def file_of(square: int) -> int:
    return square & (SIDE - 1)


@inlined
def rank_of(square: int) -> int:
    return square // SIDE


@inlined
def lowest_square(squares: int) -> int:
    """Return the lowest square of a set that is not empty."""
    return int(_trailing_zeros(squares))


@inlined
def without_lowest(squares: int) -> int:
    return squares & (squares - 1)


@inlined
def count_squares(squares: int) -> int:
    count = 0
    while squares:  # The compiler knows this loop, and makes it one instruction.
        squares = without_lowest(squares)
        count += 1
    return count


@inlined
def span(one: int, other: int) -> int:
    """Return the squares from one to the other on the same rank, with both ends."""
    return (bit(max(one, other)) << 1) - bit(min(one, other))


@inlined
def _line_attacks(square: int, occupied: int, rising: int, falling: int) -> int:
    up, down = RAYS[rising, square], RAYS[falling, square]
    # No ray goes on from the far corner, so the corner can stand in where nothing blocks.
    first_above = lowest_square(up & occupied | bit(H8))
    first_below = H8 - _leading_zeros(down & occupied | bit(A1))
    return int((up ^ RAYS[rising, first_above]) | (down ^ RAYS[falling, first_below]))


@inlined
def rook_attacks(square: int, occupied: int) -> int:
    along_file = _line_attacks(square, occupied, NORTH, SOUTH)
    return along_file | _line_attacks(square, occupied, EAST, WEST)


@inlined
def bishop_attacks(square: int, occupied: int) -> int:
    along_diagonal = _line_attacks(square, occupied, NORTH_EAST, SOUTH_WEST)
    return along_diagonal | _line_attacks(square, occupied, NORTH_WEST, SOUTH_EAST)
