"""Simple tactics without search: attack maps, static exchange evaluation, and mate in one."""

import numpy as np
from numpy.typing import NDArray

from tabiya.rules.bitboards import (
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    bishop_attacks,
    bit,
    file_of,
    lowest_square,
    rank_of,
    rook_attacks,
    without_lowest,
)
from tabiya.rules.colours import BLACK, WHITE
from tabiya.rules.moves import (
    NO_PROMOTION,
    encode_move,
    has_legal_move,
    is_safe,
    make_move,
    must_promote,
    reachable,
)
from tabiya.rules.position import (
    BISHOP,
    KING,
    KNIGHT,
    NO_PIECE,
    NO_SQUARE,
    PAWN,
    QUEEN,
    ROOK,
    Position,
    Positions,
    attackers,
    occupied_squares,
    opponent,
    own_pieces,
    piece_at,
)
from tabiya.runtime.compiled import inlined, subroutine

AttackMap = NDArray[np.int64]  # By colour: what each kind of piece attacks, and then these two.
BY_ANY, BY_TWO, MAP_SIZE = range(NO_PIECE, NO_PIECE + 3)

VALUES = np.array([1, 3, 3, 5, 9, 50, 0])  # In pawns, by piece. A king outweighs any gain.


@inlined
def distance(one: int, other: int) -> int:
    return max(abs(file_of(one) - file_of(other)), abs(rank_of(one) - rank_of(other)))


@inlined
def king_square(position: Position, colour: int) -> int:
    return lowest_square(position.pieces[KING] & position.colours[colour])


@inlined
def pass_turn(position: Position) -> None:
    """Let the other side move, to see what it threatens."""
    position.turn, position.en_passant = opponent(position.turn), NO_SQUARE


@subroutine
def attacks_from(colour: int, piece: int, square: int, occupied: int) -> int:
    if piece == PAWN:
        return int(PAWN_ATTACKS[colour, square])
    if piece == KNIGHT:
        return int(KNIGHT_ATTACKS[square])
    if piece == KING:
        return int(KING_ATTACKS[square])
    straight = rook_attacks(square, occupied) if piece != BISHOP else 0
    return straight | (bishop_attacks(square, occupied) if piece != ROOK else 0)


@subroutine
def map_attacks(position: Position, attacks: AttackMap) -> None:
    """Fill `attacks`, of shape (2, MAP_SIZE)."""
    for colour in (WHITE, BLACK):
        attacks[colour, BY_ANY] = attacks[colour, BY_TWO] = 0
        for piece in range(NO_PIECE):
            attacks[colour, piece] = 0
            origins = position.pieces[piece] & position.colours[colour]
            while origins:
                seen = attacks_from(
                    colour, piece, lowest_square(origins), occupied_squares(position)
                )
                attacks[colour, BY_TWO] |= attacks[colour, BY_ANY] & seen
                attacks[colour, BY_ANY] |= seen
                attacks[colour, piece] |= seen
                origins = without_lowest(origins)


@subroutine
def bearing_on(position: Position, square: int, occupied: int) -> int:
    """Return the pieces of both sides, among the `occupied` squares, that attack a square."""
    pieces = position.pieces
    pawns = PAWN_ATTACKS[WHITE, square] & position.colours[BLACK]
    pawns |= PAWN_ATTACKS[BLACK, square] & position.colours[WHITE]
    return int(
        occupied
        & (
            pawns & pieces[PAWN]
            | KNIGHT_ATTACKS[square] & pieces[KNIGHT]
            | bishop_attacks(square, occupied) & (pieces[BISHOP] | pieces[QUEEN])
            | rook_attacks(square, occupied) & (pieces[ROOK] | pieces[QUEEN])
            | KING_ATTACKS[square] & pieces[KING]
        )
    )


@inlined
def _cheapest(position: Position, squares: int) -> tuple[int, int]:
    """Return the kind and the square of the cheapest piece in a set that is not empty."""
    piece = PAWN
    while not position.pieces[piece] & squares:
        piece += 1
    return piece, lowest_square(position.pieces[piece] & squares)


@subroutine
def exchange(position: Position, origin: int, target: int) -> int:
    """Static exchange evaluation: the pawns that a move wins if both sides may recapture."""
    balance = at_most = int(VALUES[piece_at(position, target)])
    at_least, at_stake = -int(VALUES[KING]), int(VALUES[piece_at(position, origin)])
    occupied, colour = occupied_squares(position) ^ bit(origin), opponent(position.turn)
    while at_least < at_most:
        takers = bearing_on(position, target, occupied) & position.colours[colour]
        if not takers:
            break
        piece, square = _cheapest(position, takers)
        if colour == position.turn:
            balance += at_stake
            at_most = max(at_least, min(at_most, balance))
        else:
            balance -= at_stake
            at_least = min(at_most, max(at_least, balance))
        at_stake, occupied, colour = int(VALUES[piece]), occupied ^ bit(square), opponent(colour)
    return at_least if colour == position.turn else at_most


@inlined
def _plain_move(position: Position, piece: int, origin: int, target: int) -> int:
    promotion = QUEEN if must_promote(position, piece, target) else NO_PROMOTION
    return encode_move(origin, target, promotion)


@subroutine
def winning_captures(position: Position, attacked: int) -> tuple[int, int, int]:
    """Return the best capture on an `attacked` square, its gain, and the best gain elsewhere."""
    best_move, best, second = 0, 0, 0
    prey = attacked & position.colours[opponent(position.turn)] & ~position.pieces[KING]
    while prey:
        target = lowest_square(prey)
        takers = bearing_on(position, target, occupied_squares(position))
        takers &= position.colours[position.turn]
        while takers:
            piece, origin = _cheapest(position, takers)
            if is_safe(position, piece, origin, target):
                gain = exchange(position, origin, target)
                second = max(second, min(best, gain))
                if gain > best:
                    best_move, best = _plain_move(position, piece, origin, target), gain
                break
            takers ^= bit(origin)
        prey = without_lowest(prey)
    return best_move, best, second


@subroutine
def can_mate_at_once(position: Position, scratch: Positions) -> bool:
    """Look for a mate by a direct check. One by discovery or promotion is missed."""
    them, occupied = opponent(position.turn), occupied_squares(position)
    king = king_square(position, them)
    for piece in range(KING):
        checking = attacks_from(them, piece, king, occupied) & ~position.colours[position.turn]
        origins = own_pieces(position, piece) if checking else 0
        while origins:
            origin = lowest_square(origins)
            targets = reachable(position, piece, origin) & checking
            while targets:
                target = lowest_square(targets)
                if is_safe(position, piece, origin, target):
                    scratch[0] = position
                    make_move(scratch[0], _plain_move(position, piece, origin, target))
                    if _is_mated(scratch[0], king):
                        return True
                targets = without_lowest(targets)
            origins = without_lowest(origins)
    return False


@subroutine
def _is_mated(position: Position, king: int) -> bool:
    """The king's own flights are tried first, as they answer most checks."""
    flights = KING_ATTACKS[king] & ~position.colours[position.turn]
    while flights:
        if not attackers(position, lowest_square(flights), occupied_squares(position) ^ bit(king)):
            return False
        flights = without_lowest(flights)
    return not has_legal_move(position)
