"""What the search needs to know of a game, for chess and for Connect Four.

Both use the `POSITION` record. Connect Four keeps its discs in `colours`, and a move is a column.
"""

import numpy as np

from tabiya.nets.encoding import POLICY_MOVES, Keys, Planes, encode_chess, policy_index
from tabiya.rules import connect_four
from tabiya.rules.bitboards import SIDE, count_squares
from tabiya.rules.connect_four import COLUMNS, ROWS
from tabiya.rules.endings import CHECKMATE, IN_PLAY, game_ending
from tabiya.rules.moves import Moves, legal_moves, make_move
from tabiya.rules.position import Position, Positions, occupied_squares, opponent, position_key
from tabiya.rules.results import DRAW, LOSS, UNDECIDED
from tabiya.runtime.compiled import inlined, subroutine

CHESS, CONNECT_FOUR = range(2)
GAME_NAMES = ("chess", "Connect Four")
BOARD_SHAPES = ((SIDE, SIDE), (ROWS, COLUMNS))
POLICY_SIZES = (len(POLICY_MOVES), COLUMNS)
CONNECT_FOUR_PLANES = 3  # The mover's discs, the opponent's, and a plane of ones.

OUTCOME_VALUES = (1, 0, -1)  # What a network's value is for `WIN`, `DRAW` and `LOSS`.

_landing, _has_four = inlined(connect_four.landing), inlined(connect_four.has_four)
_disc_at = inlined(connect_four.disc_at)


@subroutine
def list_moves(game: int, position: Position, moves: Moves) -> int:
    """Fill the start of `moves`, and return how many there are."""
    if game == CHESS:
        return legal_moves(position, moves)
    count = 0
    for column in range(COLUMNS):
        if _landing(occupied_squares(position), column):
            moves[count] = column
            count += 1
    return count


@subroutine
def advance(game: int, positions: Positions, keys: Keys, ply: int, move: int) -> None:
    """Write the position that a move leads to after the one at `ply`."""
    positions[ply + 1] = positions[ply]
    position = positions[ply + 1]
    if game == CHESS:
        make_move(position, move)
    else:
        position.colours[position.turn] |= _landing(occupied_squares(position), move)
        position.turn = opponent(position.turn)
    keys[ply + 1] = position_key(position)


@subroutine
def outcome(game: int, position: Position, keys: Keys, draws: tuple[int, int]) -> int:
    """Return the outcome for the side to move: `LOSS`, `DRAW` or `UNDECIDED`."""
    if game == CHESS:
        ending = game_ending(position, keys, draws)
        return UNDECIDED if ending == IN_PLAY else LOSS if ending == CHECKMATE else DRAW
    if _has_four(position.colours[opponent(position.turn)]):
        return LOSS
    return DRAW if count_squares(occupied_squares(position)) == ROWS * COLUMNS else UNDECIDED


@inlined
def action_of(game: int, position: Position, move: int) -> int:
    """Return a move's index in the network's policy."""
    return policy_index(position.turn, move) if game == CHESS else int(np.int64(move))


@subroutine
def encode(game: int, positions: Positions, keys: Keys, planes: Planes) -> None:
    """Fill `planes` [planes, squares] for the last of a game's positions."""
    for plane in range(len(planes)):  # Numba compiles this to a faster fill than `[:] = 0`.
        for square in range(planes.shape[1]):
            planes[plane, square] = 0
    if game == CHESS:
        encode_chess(positions, keys, planes)
        return
    position = positions[-1]
    for square in range(ROWS * COLUMNS):
        disc = _disc_at(square % COLUMNS, square // COLUMNS)
        planes[0, square] = position.colours[position.turn] & disc != 0
        planes[1, square] = position.colours[opponent(position.turn)] & disc != 0
        planes[2, square] = 1
