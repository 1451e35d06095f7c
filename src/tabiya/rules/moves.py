"""Which moves are legal, and what they do.

A move is an integer of 15 bits: origin, target and promotion. Castling is the king taking its
own rook, which means the same in Chess960.
"""

import numpy as np
from numpy.typing import NDArray

from tabiya.rules.bitboards import (
    FILE_C,
    FILE_D,
    FILE_F,
    FILE_G,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    SIDE,
    SQUARES,
    bishop_attacks,
    bit,
    file_of,
    lowest_square,
    rook_attacks,
    span,
    without_lowest,
)
from tabiya.rules.colours import WHITE
from tabiya.rules.position import (
    BACK_RANKS,
    BISHOP,
    KING,
    KNIGHT,
    NO_SQUARE,
    PAWN,
    PAWN_RANKS,
    QUEEN,
    ROOK,
    Position,
    attackers,
    occupied_squares,
    opponent,
    own_pieces,
    piece_at,
)
from tabiya.runtime.compiled import inlined, subroutine

Moves = NDArray[np.int16]

MAX_MOVES = 320  # A real game has at most 218; the record with unlimited material is 271.
NO_PROMOTION = PAWN
SQUARE_BITS = 6


@inlined
def encode_move(origin: int, target: int, promotion: int) -> int:
    return origin | target << SQUARE_BITS | promotion << 2 * SQUARE_BITS


@inlined
def decode_move(move: int) -> tuple[int, int, int]:
    """Return the origin, the target and the promotion."""
    return move & (SQUARES - 1), move >> SQUARE_BITS & (SQUARES - 1), move >> 2 * SQUARE_BITS


@inlined
def _forward(colour: int) -> int:
    return SIDE if colour == WHITE else -SIDE


@inlined
def is_castling(position: Position, target: int) -> bool:
    return bool(position.colours[position.turn] & bit(target))


@inlined
def must_promote(position: Position, piece: int, target: int) -> bool:
    return piece == PAWN and bool(BACK_RANKS[opponent(position.turn)] & bit(target))


@inlined
def castled_squares(king: int, rook: int) -> tuple[int, int]:
    """Return where the king and the rook stand after they castle."""
    corner = king - file_of(king)
    return (corner + FILE_G, corner + FILE_F) if rook > king else (corner + FILE_C, corner + FILE_D)


@subroutine
def reachable(position: Position, piece: int, origin: int) -> int:
    """Return the targets of a piece of the side to move, whether or not they expose its king."""
    occupied, own = occupied_squares(position), position.colours[position.turn]
    if piece == PAWN:
        ahead = origin + _forward(position.turn)
        pushes = bit(ahead) & ~occupied
        if pushes and PAWN_RANKS[position.turn] & bit(origin):
            pushes |= bit(ahead + _forward(position.turn)) & ~occupied
        prey = occupied & ~own
        if position.en_passant != NO_SQUARE:
            prey |= bit(position.en_passant)
        return int(pushes | PAWN_ATTACKS[position.turn, origin] & prey)
    if piece == KING:
        return int(KING_ATTACKS[origin] & ~own | position.castling_rooks & own)
    targets = KNIGHT_ATTACKS[origin] if piece == KNIGHT else 0
    if piece in (BISHOP, QUEEN):
        targets |= bishop_attacks(origin, occupied)
    if piece in (ROOK, QUEEN):
        targets |= rook_attacks(origin, occupied)
    return int(targets & ~own)


@subroutine
def _may_castle(position: Position, king: int, rook: int) -> bool:
    king_after, rook_after = castled_squares(king, rook)
    others = occupied_squares(position) & ~(bit(king) | bit(rook))
    path = span(king, king_after)
    if others & (path | span(rook, rook_after)):
        return False
    while path:
        if attackers(position, lowest_square(path), others | bit(rook)):
            return False
        path = without_lowest(path)
    # In Chess960 the rook may have been shielding the square that the king lands on.
    return not attackers(position, king_after, others | bit(rook_after))


@subroutine
def is_safe(position: Position, piece: int, origin: int, target: int) -> bool:
    """Tell whether a move to a `reachable` target is legal."""
    if is_castling(position, target):
        return _may_castle(position, origin, target)
    en_passant = piece == PAWN and target == position.en_passant
    captured = bit(target - _forward(position.turn) if en_passant else target)
    occupied = occupied_squares(position) & ~(bit(origin) | captured) | bit(target)
    king = target if piece == KING else lowest_square(own_pieces(position, KING))
    return not attackers(position, king, occupied) & ~captured


@subroutine
def legal_origins(position: Position, piece: int, candidates: int, target: int) -> int:
    """Return those of the `candidates` squares from which such a piece can move to `target`."""
    origins = 0
    candidates &= own_pieces(position, piece)
    while candidates:
        origin = lowest_square(candidates)
        reaches = reachable(position, piece, origin) & bit(target)
        if reaches and is_safe(position, piece, origin, target):
            origins |= bit(origin)
        candidates = without_lowest(candidates)
    return origins


@subroutine
def _legal_targets(position: Position, piece: int, origin: int) -> int:
    targets = unchecked = reachable(position, piece, origin)
    while unchecked:
        if not is_safe(position, piece, origin, lowest_square(unchecked)):
            targets ^= bit(lowest_square(unchecked))
        unchecked = without_lowest(unchecked)
    return targets


@subroutine
def has_legal_move(position: Position) -> bool:
    origins = position.colours[position.turn]
    while origins:
        origin = lowest_square(origins)
        if _legal_targets(position, piece_at(position, origin), origin):
            return True
        origins = without_lowest(origins)
    return False


@subroutine
def legal_moves(position: Position, moves: Moves) -> int:
    """Fill the start of `moves`, of shape (MAX_MOVES,), and return how many there are."""
    count = 0
    origins = position.colours[position.turn]
    while origins:
        origin = lowest_square(origins)
        piece = piece_at(position, origin)
        targets = _legal_targets(position, piece, origin)
        while targets:
            target = lowest_square(targets)
            promotes = must_promote(position, piece, target)
            least, most = (KNIGHT, QUEEN) if promotes else (NO_PROMOTION, NO_PROMOTION)
            for promotion in range(least, most + 1):
                moves[count] = encode_move(origin, target, promotion)
                count += 1
            targets = without_lowest(targets)
        origins = without_lowest(origins)
    return count


@inlined
def _toggle(position: Position, colour: int, piece: int, square: int) -> None:
    position.pieces[piece] ^= bit(square)
    position.colours[colour] ^= bit(square)


@subroutine
def make_move(position: Position, move: int) -> None:
    """Play a legal move in place. To keep the position before it, copy the record first."""
    origin, target, promotion = decode_move(move)
    us, them = position.turn, opponent(position.turn)
    piece = piece_at(position, origin)
    position.halfmove_clock = 0 if piece == PAWN else position.halfmove_clock + 1
    position.castling_rooks &= ~(BACK_RANKS[us] if piece == KING else bit(origin))
    position.castling_rooks &= ~bit(target)

    _toggle(position, us, piece, origin)
    if is_castling(position, target):
        _toggle(position, us, ROOK, target)
        target, rook_after = castled_squares(origin, target)
        _toggle(position, us, ROOK, rook_after)
    elif piece == PAWN and target == position.en_passant:
        _toggle(position, them, PAWN, target - _forward(us))
    elif position.colours[them] & bit(target):
        _toggle(position, them, piece_at(position, target), target)
        position.halfmove_clock = 0
    _toggle(position, us, piece if promotion == NO_PROMOTION else promotion, target)

    position.turn = them
    position.en_passant = NO_SQUARE
    if piece == PAWN and target - origin == 2 * _forward(us):
        position.en_passant = passed = origin + _forward(us)
        if not legal_origins(position, PAWN, PAWN_ATTACKS[us, passed], passed):
            position.en_passant = NO_SQUARE
