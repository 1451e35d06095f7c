"""Where each legal move goes, relative to the kings, the last move and the pawns around it.

A pattern that is learnt in one part of the board then holds in all. Stored models read these
features, so none may change its meaning.
"""

import numpy as np
from numpy.typing import NDArray

from tabiya.human.models.move_traits import PIECE_SQUARES, TurnFeatures
from tabiya.rules.bitboards import SIDE, SQUARES
from tabiya.rules.position import KING, NO_PIECE, PAWN
from tabiya.rules.traits import NO_MAN

_SPAN = 2 * SIDE - 1
_NO_OFFSET = _SPAN**2
_RANKS, _FILES = np.divmod(np.arange(SQUARES), SIDE)
_RANKS_AHEAD, _FILES_ASIDE = _RANKS - _RANKS[:, None], _FILES - _FILES[:, None]  # [from, to]
# The number of the offset from one square to another. The last row is for no square at all.
_OFFSETS = np.vstack(
    [(_RANKS_AHEAD + SIDE - 1) * _SPAN + _FILES_ASIDE + SIDE - 1, np.full(SQUARES, _NO_OFFSET)]
).astype(np.int16)
_SIZES = [NO_PIECE * _NO_OFFSET] * 3 + [_NO_OFFSET + 1] * 3
OFFSET_FEATURES = sum(_SIZES)

_NEAR = [(ahead, aside) for ahead in (-1, 1, 2) for aside in (-1, 0, 1)] + [(0, -1), (0, 1)]
# For each square, the groups of squares in which pawns are counted. [pawn, square, group]
_PAWN_ZONES = (
    np.stack(
        [
            *((ahead == _RANKS_AHEAD) & (aside == _FILES_ASIDE) for ahead, aside in _NEAR),
            *(
                (np.sign(_RANKS_AHEAD) == way) & (abs(_FILES_ASIDE) == aside)
                for way in (-1, 1)
                for aside in (0, 1)
            ),
        ],
        axis=2,
    )
    .transpose(1, 0, 2)
    .astype(np.float32, order="C")
)
_FILE_ZONES = slice(len(_NEAR), None)
PAWN_FEATURES = 2 * (_PAWN_ZONES.shape[2] + 4)


def move_offsets(described: TurnFeatures, owners: NDArray[np.int64]) -> NDArray[np.int16]:
    """Number each move's offsets from its origin, the kings and the last moves. (moves, 6)"""
    piece, origin, target = _parts(described)
    ours, theirs = (_squares_of(described, kind).argmax(1) for kind in (KING, NO_PIECE + KING))
    their_last, our_last = described.last_moves[owners, 1], described.last_moves[owners, 3]
    columns = [
        *(
            piece * _NO_OFFSET + _OFFSETS[start, target]
            for start in (origin, ours[owners], theirs[owners])
        ),
        _OFFSETS[their_last, origin],
        _OFFSETS[their_last, target],
        _OFFSETS[our_last, target],
    ]
    return np.asarray(np.column_stack(columns) + np.cumsum([0, *_SIZES[:-1]]), np.int16)


def nearby_pawns(described: TurnFeatures, owners: NDArray[np.int64]) -> NDArray[np.int8]:
    """Count each side's pawns around a move's target, and on the files at its origin."""
    _, origin, target = _parts(described)
    columns = []
    for kind in (PAWN, NO_PIECE + PAWN):
        counts = np.tensordot(_squares_of(described, kind), _PAWN_ZONES, 1).astype(np.int8)
        columns += [counts[owners, target], counts[owners, origin, _FILE_ZONES]]
    return np.hstack(columns)


def _parts(described: TurnFeatures) -> tuple[NDArray[np.int16], ...]:
    """Give each move's piece, origin and target, as the mover sees the board."""
    piece, origin = np.divmod(described.move_squares[:, 0], SQUARES)
    return piece, origin, (described.move_squares[:, 1] - PIECE_SQUARES) % SQUARES


def _squares_of(described: TurnFeatures, kind: int) -> NDArray[np.float32]:
    """Mark the squares of one kind of man. The opponent's follow ours. (turns, squares)"""
    marks = np.zeros((len(described.men), NO_MAN + 1), np.float32)
    np.put_along_axis(marks, described.men, 1, axis=1)
    return marks[:, kind * SQUARES : (kind + 1) * SQUARES]
