"""Whether a game is over, and why."""

import numpy as np
from numpy.typing import NDArray

from tabiya.rules.bitboards import LIGHT_SQUARES, count_squares
from tabiya.rules.colours import BLACK, WHITE
from tabiya.rules.moves import has_legal_move
from tabiya.rules.position import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Position,
    in_check,
    opponent,
)
from tabiya.runtime.compiled import subroutine

IN_PLAY, CHECKMATE, STALEMATE, INSUFFICIENT_MATERIAL, MOVE_RULE, REPETITION = range(6)

# Plies without a capture or a pawn move, and occurrences of one position, that draw a game.
CLAIMED_DRAWS = (100, 3)
AUTOMATIC_DRAWS = (150, 5)


@subroutine
def can_mate(position: Position, colour: int) -> bool:
    """Tell whether a side has the material to mate, with any help from its opponent."""
    pieces, own = position.pieces, position.colours[colour]
    if own & (pieces[PAWN] | pieces[ROOK] | pieces[QUEEN]):
        return True
    if own & pieces[KNIGHT]:
        # A lone knight needs a piece to hem the other king in, and a queen would take it.
        hemming = position.colours[opponent(colour)] & ~(pieces[KING] | pieces[QUEEN])
        return count_squares(own & ~pieces[KING]) > 1 or bool(hemming)
    if own & pieces[BISHOP]:
        on_light, on_dark = pieces[BISHOP] & LIGHT_SQUARES, pieces[BISHOP] & ~LIGHT_SQUARES
        return bool(on_light and on_dark) or bool(pieces[PAWN] | pieces[KNIGHT])
    return False


@subroutine
def board_ending(position: Position) -> int:
    """Return the ending that the board shows, whatever came before."""
    stuck = not has_legal_move(position)
    if stuck and in_check(position):
        return CHECKMATE
    if not (can_mate(position, WHITE) or can_mate(position, BLACK)):
        return INSUFFICIENT_MATERIAL
    return STALEMATE if stuck else IN_PLAY


@subroutine
def occurrences(keys: NDArray[np.int64], halfmove_clock: int) -> int:
    """Count how often the last of a game's position keys has stood, this time included."""
    last = len(keys) - 1
    count = 0
    for ply in range(last, max(last - halfmove_clock, 0) - 1, -2):
        count += keys[ply] == keys[last]
    return count


@subroutine
def game_ending(position: Position, keys: NDArray[np.int64], draws: tuple[int, int]) -> int:
    """Return how the game has ended. A draw that the next move would bring is not yet one.

    `keys` has the key of every position so far, ending with this one. Shape: (plies + 1,).
    `draws` is `CLAIMED_DRAWS` or `AUTOMATIC_DRAWS`.
    """
    quiet_plies, repeats = draws
    ending = board_ending(position)
    if ending != IN_PLAY:
        return ending
    if position.halfmove_clock >= quiet_plies:
        return MOVE_RULE
    return REPETITION if occurrences(keys, position.halfmove_clock) >= repeats else IN_PLAY
