"""A position is one record of a NumPy array, so a batch of them is an array.

>>> import chess
>>> positions = from_boards([chess.Board()])
>>> bool(positions == STANDARD_START), int(positions["turn"][0]) == WHITE
(True, True)
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tabiya.rules.bitboards import (
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    RANKS,
    SIDE,
    SQUARES,
    as_bitboards,
    bishop_attacks,
    bit,
    lowest_square,
    rook_attacks,
)
from tabiya.rules.colours import BLACK, WHITE
from tabiya.runtime.compiled import inlined, subroutine

if TYPE_CHECKING:
    import chess

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, NO_PIECE = range(7)
NO_SQUARE = -1

BACK_RANKS = RANKS[[7, 0]]  # By colour.
PAWN_RANKS = RANKS[[6, 1]]


class Position(Protocol):
    """The fields of a `POSITION` record, as compiled code sees them."""

    pieces: NDArray[np.int64]  # A bitboard for each kind of piece. Shape: (6,).
    colours: NDArray[np.int64]  # A bitboard for each colour. Shape: (2,).
    castling_rooks: int  # The rooks that may still castle, which serves Chess960 too.
    turn: int
    en_passant: int  # Set only if the capture is legal, so that equal positions are equal.
    halfmove_clock: int


POSITION = np.dtype(
    [
        ("pieces", np.int64, NO_PIECE),
        ("colours", np.int64, 2),
        ("castling_rooks", np.int64),
        ("turn", np.int64),
        ("en_passant", np.int64),
        ("halfmove_clock", np.int64),
    ],
    align=True,
)
Positions = NDArray[Any]

# Written out, because most imports have no other need to load python-chess.
STANDARD_FEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_BOTH_BACK_RANKS = 1 << 56 | 1
_PAWNS, _ARMIES = 0x00FF_0000_0000_FF00, as_bitboards([0xFFFF << 48, 0xFFFF])
_OFFICERS = as_bitboards(files * _BOTH_BACK_RANKS for files in (0x42, 0x24, 0x81, 0x08, 0x10))
STANDARD_START = np.array(
    [([_PAWNS, *_OFFICERS], _ARMIES, _OFFICERS[ROOK - KNIGHT], WHITE, NO_SQUARE, 0)], POSITION
)

_MIXER = np.uint64(0x9E37_79B9_7F4A_7C15)  # 2⁶⁴ over the golden ratio, as in SplitMix64.
_HALF_WORD = np.uint64(32)


def from_boards(boards: Sequence["chess.Board"]) -> Positions:
    """Convert python-chess boards, each of which must have both kings. Shape: (boards,)."""
    return np.array(
        [
            (
                as_bitboards([b.pawns, b.knights, b.bishops, b.rooks, b.queens, b.kings]),
                as_bitboards(b.occupied_co),
                as_bitboards([b.clean_castling_rights()])[0],
                b.turn,
                b.ep_square if b.has_legal_en_passant() else NO_SQUARE,
                b.halfmove_clock,
            )
            for b in boards
        ],
        POSITION,
    )


def to_board(position: Any) -> "chess.Board":
    """Convert one `POSITION` record to a python-chess board."""
    import chess

    board = chess.Board(None)
    pieces, colours = (position[name].view(np.uint64).tolist() for name in ("pieces", "colours"))
    for kind, squares in enumerate(pieces, chess.PAWN):
        for square in chess.SquareSet(squares):
            board.set_piece_at(square, chess.Piece(kind, bool(colours[WHITE] >> square & 1)))
    board.turn = bool(position["turn"] == WHITE)
    board.halfmove_clock = int(position["halfmove_clock"])
    board.castling_rights = int(position["castling_rooks"].view(np.uint64))
    board.ep_square = None if position["en_passant"] == NO_SQUARE else int(position["en_passant"])
    return board


@inlined
def opponent(colour: int) -> int:
    return colour ^ 1


@inlined
def seen_by(colour: int, square: int) -> int:
    """Return a square as that colour sees it: for Black, the ranks are turned over."""
    return square ^ (SQUARES - SIDE) * (colour == BLACK)


@inlined
def occupied_squares(position: Position) -> int:
    return int(position.colours[WHITE] | position.colours[BLACK])


@inlined
def own_pieces(position: Position, piece: int) -> int:
    """Return the squares where the side to move has that kind of piece."""
    return int(position.pieces[piece] & position.colours[position.turn])


@inlined
def piece_at(position: Position, square: int) -> int:
    piece = PAWN
    while piece < NO_PIECE and not position.pieces[piece] & bit(square):
        piece += 1
    return piece


@subroutine
def attackers(position: Position, square: int, occupied: int) -> int:
    """Return the waiting side's pieces that would attack `square` if `occupied` were the blocks."""
    pieces = position.pieces
    return int(
        position.colours[opponent(position.turn)]
        & (
            PAWN_ATTACKS[position.turn, square] & pieces[PAWN]
            | KNIGHT_ATTACKS[square] & pieces[KNIGHT]
            | bishop_attacks(square, occupied) & (pieces[BISHOP] | pieces[QUEEN])
            | rook_attacks(square, occupied) & (pieces[ROOK] | pieces[QUEEN])
            | KING_ATTACKS[square] & pieces[KING]
        )
    )


@subroutine
def in_check(position: Position) -> bool:
    king = lowest_square(own_pieces(position, KING))
    return attackers(position, king, occupied_squares(position)) != 0


@inlined
def mix(key: int, value: int) -> int:
    """Fold a value into a 64-bit hash. Two rounds let every bit of it reach every other."""
    mixed = np.uint64(key ^ value) * _MIXER
    mixed = (mixed ^ mixed >> _HALF_WORD) * _MIXER
    return int(np.int64(mixed ^ mixed >> _HALF_WORD))


@subroutine
def position_key(position: Position) -> int:
    """Hash all that makes two positions the same under the rule of repetition."""
    key = mix(mix(position.turn, 0), position.en_passant)
    key = mix(mix(key, position.castling_rooks), position.colours[WHITE])
    for piece in range(NO_PIECE):
        key = mix(key, position.pieces[piece])
    return key
