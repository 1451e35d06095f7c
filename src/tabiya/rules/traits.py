"""Hand-made features of a position, such as mobility and king safety, as small counts.

The forecast and move models are trained on these, so a change to one invalidates stored models.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabiya.rules.bitboards import (
    FILES,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    RANKS,
    SIDE,
    SQUARES,
    as_bitboards,
    bit,
    count_squares,
    file_of,
    lowest_square,
    rank_of,
    without_lowest,
)
from tabiya.rules.colours import BLACK, WHITE
from tabiya.rules.position import (
    BACK_RANKS,
    BISHOP,
    KING,
    KNIGHT,
    NO_PIECE,
    PAWN,
    POSITION,
    QUEEN,
    ROOK,
    Position,
    Positions,
    occupied_squares,
    opponent,
    own_pieces,
    seen_by,
)
from tabiya.rules.tactics import (
    BY_ANY,
    BY_TWO,
    MAP_SIZE,
    AttackMap,
    attacks_from,
    can_mate_at_once,
    distance,
    king_square,
    map_attacks,
    pass_turn,
    winning_captures,
)
from tabiya.runtime.compiled import subroutine

Counts = NDArray[np.int8]
Placements = NDArray[np.int16]

# One side's traits. Each of the first five groups has a count for every piece but the king.
MEN, MOBILITY, ATTACKED, KING_PRESSURE, SAFE_CHECKS = range(0, 5 * KING, KING)
BEST_GAIN, SECOND_GAIN, MATE_IN_ONE, CHECKING, OTHER_CHECKS, FORKS, PINS, LOOSE_PREY = range(25, 33)
TRAPPED, WEAK_SQUARES, FLIGHTS, SHIELD, OPEN_KING_FILES, CASTLING, BISHOP_PAIR = range(33, 40)
UNDEVELOPED, SPACE, OPEN_ROOKS, ISOLATED, DOUBLED, PASSED, FREE_PASSER_RANK = range(40, 47)
PASSER_RANK, PASSER_LEAD, TRAITS = range(47, 50)

MAX_MEN = 32
NO_MAN = 2 * NO_PIECE * SQUARES  # After the placements of our pieces and of theirs.

_NEIGHBOURS = np.append(FILES[1:], 0) | np.insert(FILES[:-1], 0, 0)  # By file.
_AHEAD = np.stack(  # By colour and rank.
    [
        as_bitboards(2 ** (SIDE * rank) - 1 for rank in range(SIDE)),
        as_bitboards(2**SQUARES - 2 ** (SIDE * (rank + 1)) for rank in range(SIDE)),
    ]
)
_FAR_HALVES = np.array([_AHEAD[BLACK, 4], _AHEAD[WHITE, 3]])


class Scratch(NamedTuple):
    """Room for compiled code, which never allocates."""

    passed: Positions
    tried: Positions
    attacks: AttackMap

    @staticmethod
    def new() -> "Scratch":
        attacks = np.zeros((2, MAP_SIZE), np.int64)
        return Scratch(np.zeros(1, POSITION), np.zeros(1, POSITION), attacks)


@subroutine
def place_men(position: Position, viewer: int, flip: int, out: Placements) -> None:
    """Fill `out` [MAX_MEN] with a number for each piece on its square. `flip` 7 mirrors files."""
    count = 0
    for kind in range(2 * NO_PIECE):
        squares = position.pieces[kind % NO_PIECE] & position.colours[viewer ^ kind // NO_PIECE]
        while squares and count < MAX_MEN:
            out[count] = kind * SQUARES + (seen_by(viewer, lowest_square(squares)) ^ flip)
            squares, count = without_lowest(squares), count + 1
    for rest in range(count, MAX_MEN):
        out[rest] = NO_MAN


@subroutine
def describe(position: Position, viewer: int, scratch: Scratch, out: Counts) -> None:
    """Fill `out` [2, TRAITS], which is zero, with the viewer's traits and the other side's."""
    map_attacks(position, scratch.attacks)
    scratch.passed[0] = position
    side = scratch.passed[0]
    for _ in range(2):
        own = out[side.turn ^ viewer]
        _pieces(side, scratch.attacks, own)
        _threats(side, scratch, own)
        _kings(side, scratch.attacks, own)
        _pawns(side, own)
        pass_turn(side)


@subroutine
def _pieces(position: Position, attacks: AttackMap, out: Counts) -> None:
    us, them, occupied = position.turn, opponent(position.turn), occupied_squares(position)
    king, prey = king_square(position, them), position.colours[them]
    unguarded = ~attacks[them, BY_ANY] | attacks[us, BY_TWO] & ~attacks[them, BY_TWO]
    safe = ~position.colours[us] & ~attacks[them, PAWN] & unguarded
    for piece in range(KING):
        origins, checking = own_pieces(position, piece), attacks_from(them, piece, king, occupied)
        out[MEN + piece] = count_squares(origins)
        out[ATTACKED + piece] = count_squares(attacks[us, BY_ANY] & prey & position.pieces[piece])
        while origins:
            origin = lowest_square(origins)
            seen = attacks_from(us, piece, origin, occupied)
            out[MOBILITY + piece] += count_squares(seen & safe)
            out[KING_PRESSURE + piece] += count_squares(seen & KING_ATTACKS[king])
            if piece != PAWN:
                out[SAFE_CHECKS + piece] += count_squares(seen & checking & safe)
                out[OTHER_CHECKS] += count_squares(seen & checking & ~safe & ~position.colours[us])
                out[TRAPPED] += not seen & safe and bool(attacks[them, BY_ANY] & bit(origin))
            if BISHOP <= piece <= QUEEN:
                behind = attacks_from(us, piece, origin, occupied ^ (seen & prey)) & ~seen & prey
                dearer = position.pieces[KING] | (position.pieces[QUEEN] if piece < QUEEN else 0)
                out[PINS] += count_squares(behind & dearer)
            origins = without_lowest(origins)
    minors = own_pieces(position, KNIGHT) | own_pieces(position, BISHOP)
    out[BISHOP_PAIR] = out[MEN + BISHOP] > 1
    out[UNDEVELOPED] = count_squares(minors & BACK_RANKS[us])
    out[SPACE] = count_squares(attacks[us, BY_ANY] & _FAR_HALVES[us])


@subroutine
def _threats(position: Position, scratch: Scratch, out: Counts) -> None:
    us, them, attacks = position.turn, opponent(position.turn), scratch.attacks
    pieces, prey = position.pieces, position.colours[them]
    _, out[BEST_GAIN], out[SECOND_GAIN] = winning_captures(position, attacks[us, BY_ANY])
    out[CHECKING] = bool(attacks[us, BY_ANY] & prey & pieces[KING])
    out[MATE_IN_ONE] = can_mate_at_once(position, scratch.tried)
    loose = prey & ~attacks[them, BY_ANY] & ~pieces[PAWN] & ~pieces[KING]
    out[LOOSE_PREY] = count_squares(loose)
    forked = prey & (pieces[ROOK] | pieces[QUEEN] | pieces[KING]) | loose & pieces[BISHOP]
    posts = attacks[us, KNIGHT] & ~position.colours[us] & ~attacks[them, BY_ANY]
    while posts:
        out[FORKS] += count_squares(KNIGHT_ATTACKS[lowest_square(posts)] & forked) > 1
        posts = without_lowest(posts)


@subroutine
def _kings(position: Position, attacks: AttackMap, out: Counts) -> None:
    us, them, pawns = position.turn, opponent(position.turn), own_pieces(position, PAWN)
    king, zone = king_square(position, us), KING_ATTACKS[king_square(position, them)]
    out[WEAK_SQUARES] = count_squares(zone & attacks[us, BY_ANY] & ~attacks[them, BY_TWO])
    out[FLIGHTS] = count_squares(
        KING_ATTACKS[king] & ~position.colours[us] & ~attacks[them, BY_ANY]
    )
    out[SHIELD] = count_squares(KING_ATTACKS[king] & pawns)
    for file in range(max(file_of(king) - 1, 0), min(file_of(king) + 2, SIDE)):
        out[OPEN_KING_FILES] += not FILES[file] & pawns
    out[CASTLING] = count_squares(position.castling_rooks & position.colours[us])


@subroutine
def _pawns(position: Position, out: Counts) -> None:
    us, them, pawns = position.turn, opponent(position.turn), own_pieces(position, PAWN)
    for file in range(SIDE):
        on_file = count_squares(FILES[file] & pawns)
        out[DOUBLED] += max(on_file - 1, 0)
        out[ISOLATED] += 0 if _NEIGHBOURS[file] & pawns else on_file
        out[OPEN_ROOKS] += 0 if on_file else count_squares(FILES[file] & own_pieces(position, ROOK))
    while pawns:
        square = lowest_square(pawns)
        file, ahead = file_of(square), _AHEAD[us, rank_of(square)]
        rank, path = rank_of(seen_by(us, square)), FILES[file] & ahead
        stoppers = position.pieces[PAWN] & position.colours[them]
        if not stoppers & (path | _NEIGHBOURS[file] & ahead):
            out[PASSED] += 1
            out[PASSER_RANK] = max(out[PASSER_RANK], rank)
            if not path & occupied_squares(position):
                goal = lowest_square(path & (RANKS[0] | RANKS[SIDE - 1]))
                lead = distance(king_square(position, them), goal) - distance(square, goal)
                out[FREE_PASSER_RANK] = max(out[FREE_PASSER_RANK], rank)
                out[PASSER_LEAD] = max(out[PASSER_LEAD], lead)
        pawns = without_lowest(pawns)
