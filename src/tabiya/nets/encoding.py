"""Chess as Lc0's networks see it: the classical input planes, and the 1,858 moves of the policy.

Both are seen from the side to move ("our" side), so for Black the ranks are mirrored.

>>> from tabiya.rules.batches import uci_name
>>> len(POLICY_MOVES), uci_name(POLICY_MOVES[0]), uci_name(POLICY_MOVES[-1])
(1858, 'a1b1', 'h7h8b')
"""

import numpy as np
from numpy.typing import NDArray

from tabiya.rules.batches import all_moves
from tabiya.rules.bitboards import SIDE, lowest_square, rank_of, without_lowest
from tabiya.rules.colours import BLACK
from tabiya.rules.endings import occurrences
from tabiya.rules.moves import NO_PROMOTION, decode_move, encode_move
from tabiya.rules.position import (
    KING,
    KNIGHT,
    NO_PIECE,
    NO_SQUARE,
    PAWN,
    STANDARD_START,
    Position,
    Positions,
    opponent,
    position_key,
    seen_by,
)
from tabiya.runtime.compiled import inlined, subroutine

Keys = NDArray[np.int64]
Planes = NDArray[np.float32]

LC0_BOARDS = 8
REPEATED = 2 * NO_PIECE  # A board's last plane, after our pieces' and theirs.
PLANES_PER_BOARD = REPEATED + 1
# After the boards come our long and short castling rights and theirs, and then these.
BLACK_TO_MOVE, QUIET_PLIES, _ZEROS, _ONES, _LAST_PLANES = range(4, 9)


def _policy_moves() -> list[int]:
    parts = list(map(decode_move, all_moves()))
    plain = [move for move in parts if move[2] == NO_PROMOTION]
    promoting = [move for move in parts if move[2] > KNIGHT and move[1] > move[0]]
    promoting.sort(key=lambda move: (move[0], move[1], -move[2]))
    return [encode_move(*move) for move in plain + promoting]


POLICY_MOVES = _policy_moves()
_POLICY_INDEX = np.full(max(POLICY_MOVES) + 1, -1, np.int16)
_POLICY_INDEX[POLICY_MOVES] = range(len(POLICY_MOVES))


def plane_count(boards: int) -> int:
    return boards * PLANES_PER_BOARD + _LAST_PLANES


@inlined
def policy_index(turn: int, move: int) -> int:
    """Find a move in the policy, where the plain move stands for a promotion to a knight."""
    origin, target, promotion = decode_move(move)
    promotion = NO_PROMOTION if promotion == KNIGHT else promotion
    return int(_POLICY_INDEX[encode_move(seen_by(turn, origin), seen_by(turn, target), promotion)])


@subroutine
def encode_chess(positions: Positions, keys: Keys, planes: Planes) -> None:
    """Fill `planes` [planes, squares], which are zero, for the last of a game's positions.

    Their number says how many boards of history the network takes.
    """
    now, last_planes = positions[-1], planes[len(planes) - _LAST_PLANES :]
    for age in range(len(planes) // PLANES_PER_BOARD):
        ply, board = len(positions) - 1 - age, planes[age * PLANES_PER_BOARD :]
        if ply >= 0:
            _draw_pieces(positions[ply], now.turn, board)
            if occurrences(keys[: ply + 1], positions[ply].halfmove_clock) > 1:
                board[REPEATED] = 1
        elif keys[0] != position_key(STANDARD_START[0]):
            _draw_pieces(positions[0], now.turn, board)
            _take_back_double_step(positions[0], now.turn, board)
    for side, colour in enumerate((now.turn, opponent(now.turn))):
        king = lowest_square(now.pieces[KING] & now.colours[colour])
        rooks = now.castling_rooks & now.colours[colour]
        while rooks:
            last_planes[2 * side + (lowest_square(rooks) > king)] = 1
            rooks = without_lowest(rooks)
    last_planes[BLACK_TO_MOVE] = now.turn == BLACK
    last_planes[QUIET_PLIES] = now.halfmove_clock
    last_planes[_ONES] = 1


@subroutine
def _draw_pieces(position: Position, viewer: int, board: Planes) -> None:
    for plane in range(REPEATED):
        squares = position.pieces[plane % NO_PIECE] & position.colours[viewer ^ plane // NO_PIECE]
        while squares:
            board[plane, seen_by(viewer, lowest_square(squares))] = 1
            squares = without_lowest(squares)


@subroutine
def _take_back_double_step(position: Position, viewer: int, board: Planes) -> None:
    """Undo the pawn's double step that a FEN's en passant square implies."""
    if position.en_passant != NO_SQUARE:
        passed = seen_by(viewer, position.en_passant)
        is_ours = rank_of(passed) < SIDE // 2
        plane, forward = (PAWN, SIDE) if is_ours else (NO_PIECE + PAWN, -SIDE)
        board[plane, passed + forward] = 0
        board[plane, passed - forward] = 1
