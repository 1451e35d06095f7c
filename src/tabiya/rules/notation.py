"""Moves as text: SAN, long algebraic notation and UCI.

Reading takes two steps. `read_pattern` needs no board: it packs what the text says into one
integer. `resolve` then finds the legal move that fits.
"""

from tabiya.rules.bitboards import (
    ALL_SQUARES,
    FILE_C,
    FILE_E,
    FILE_G,
    FILES,
    RANKS,
    SIDE,
    bit,
    file_of,
    lowest_square,
    rank_of,
    without_lowest,
)
from tabiya.rules.moves import (
    NO_PROMOTION,
    castled_squares,
    decode_move,
    encode_move,
    has_legal_move,
    is_castling,
    legal_origins,
    make_move,
    must_promote,
)
from tabiya.rules.position import (
    KING,
    KNIGHT,
    NO_PIECE,
    PAWN,
    Position,
    in_check,
    own_pieces,
    piece_at,
)
from tabiya.rules.text import Text, as_text, byte_at, byte_values, put, starts_with
from tabiya.runtime.compiled import inlined, subroutine

NOT_A_MOVE, CASTLE_SHORT, CASTLE_LONG = -1, -2, -3  # Patterns. All others are positive.
ILLEGAL, AMBIGUOUS = -1, -2  # What `resolve` gives instead of a move.
MAX_SAN_BYTES = len("Qa1xb2#")

_UNSAID = -1
_FIELD_BITS = 4
_FIELD = (1 << _FIELD_BITS) - 1

_FILE_LETTERS, _RANK_DIGITS = as_text(b"abcdefgh"), as_text(b"12345678")
_PIECE_LETTERS = as_text(b"PNBRQK")
_FILE, _RANK = byte_values(b"abcdefgh"), byte_values(b"12345678")
_PIECE = byte_values(b"NBRQK", KNIGHT)
_PROMOTION = byte_values(b"NBRQ", KNIGHT).clip(byte_values(b"nbrq", KNIGHT))
_SHORT, _LONG = as_text(b"O-O"), as_text(b"O-O-O")
_TAKES, _DASH, _EQUALS, _CHECK, _MATE = b"x-=+#"


@inlined
def _pack(piece: int, file: int, rank: int, target: int, promotion: int) -> int:
    pattern = target << _FIELD_BITS | promotion
    pattern = pattern << _FIELD_BITS | piece
    pattern = pattern << _FIELD_BITS | file - _UNSAID
    return pattern << _FIELD_BITS | rank - _UNSAID


@inlined
def _unpack(pattern: int) -> tuple[int, int, int, int, int]:
    rank, file = (pattern & _FIELD) + _UNSAID, (pattern >> _FIELD_BITS & _FIELD) + _UNSAID
    piece, promotion = pattern >> 2 * _FIELD_BITS & _FIELD, pattern >> 3 * _FIELD_BITS & _FIELD
    return piece, file, rank, pattern >> 4 * _FIELD_BITS, promotion


@inlined
def _read_coordinates(text: Text, at: int) -> tuple[int, int, int]:
    """Read a file and a rank, either of which may be unsaid, and return the place after them."""
    file = int(_FILE[byte_at(text, at)])
    at += file != _UNSAID
    rank = int(_RANK[byte_at(text, at)])
    return file, rank, at + (rank != _UNSAID)


@inlined
def read_pattern(text: Text, at: int) -> tuple[int, int]:
    """Read `Nbd2`, `exd8=Q`, `O-O`, `Ng1-f3` or `e7e8q`. Return it and the place after it."""
    if starts_with(text, at, _SHORT):
        long = starts_with(text, at, _LONG)
        return (CASTLE_LONG, at + len(_LONG)) if long else (CASTLE_SHORT, at + len(_SHORT))
    piece = int(_PIECE[byte_at(text, at)])
    file, rank, at = _read_coordinates(text, at + (piece != _UNSAID))
    joined = byte_at(text, at) == _TAKES or byte_at(text, at) == _DASH
    target_file, target_rank, after = _read_coordinates(text, at + joined)
    if target_file != _UNSAID and target_rank != _UNSAID:
        at = after
        if piece == _UNSAID and file == _UNSAID:
            return NOT_A_MOVE, at
    elif file != _UNSAID and rank != _UNSAID:
        file, rank, target_file, target_rank = _UNSAID, _UNSAID, file, rank
    else:
        return NOT_A_MOVE, at
    if piece == _UNSAID:
        piece = PAWN if rank == _UNSAID else NO_PIECE  # UCI names the origin but not the piece.
        file = target_file if file == _UNSAID else file
    letter_at = at + (byte_at(text, at) == _EQUALS)
    promotion = max(int(_PROMOTION[byte_at(text, letter_at)]), NO_PROMOTION)
    pattern = _pack(piece, file, rank, target_rank * SIDE + target_file, promotion)
    return pattern, at if promotion == NO_PROMOTION else letter_at + 1


@subroutine
def _resolve_castling(position: Position, short: bool) -> int:
    king = lowest_square(own_pieces(position, KING))
    below_king = bit(king) - 1
    rooks = position.castling_rooks & position.colours[position.turn]
    rooks &= ~below_king if short else below_king
    if rooks and legal_origins(position, KING, bit(king), lowest_square(rooks)):
        return encode_move(king, lowest_square(rooks), NO_PROMOTION)
    return ILLEGAL


@subroutine
def resolve(position: Position, pattern: int) -> int:
    """Return the one legal move that fits a pattern, or `ILLEGAL`, or `AMBIGUOUS`."""
    if pattern < 0:
        castles = pattern != NOT_A_MOVE
        return _resolve_castling(position, pattern == CASTLE_SHORT) if castles else ILLEGAL
    piece, file, rank, target, promotion = _unpack(pattern)
    candidates = ALL_SQUARES if file == _UNSAID else FILES[file]
    candidates &= ALL_SQUARES if rank == _UNSAID else RANKS[rank]
    if piece == NO_PIECE:
        piece = piece_at(position, lowest_square(candidates))
        kings_move = own_pieces(position, KING) & candidates and promotion == NO_PROMOTION
        sideways = file == FILE_E and rank == rank_of(target)
        if kings_move and sideways and file_of(target) in (FILE_C, FILE_G):
            return _resolve_castling(position, file_of(target) == FILE_G)
    elif is_castling(position, target):
        return ILLEGAL  # Only UCI spells castling as the king taking its rook.
    if piece == NO_PIECE or must_promote(position, piece, target) != (promotion != NO_PROMOTION):
        return ILLEGAL
    origins = legal_origins(position, piece, candidates, target)
    if not origins:
        return ILLEGAL
    if without_lowest(origins):
        return AMBIGUOUS
    return encode_move(lowest_square(origins), target, promotion)


@inlined
def as_uci(position: Position, move: int, chess960: bool) -> int:
    """Respell a move as UCI does: outside Chess960, castling is the king's two steps."""
    origin, target, promotion = decode_move(move)
    if is_castling(position, target) and not chess960:
        target, _ = castled_squares(origin, target)
    return encode_move(origin, target, promotion)


@subroutine
def _write_plain_san(position: Position, move: int, text: Text, at: int) -> int:
    origin, target, promotion = decode_move(move)
    piece = piece_at(position, origin)
    captures = piece_at(position, target) != NO_PIECE
    if piece == PAWN:
        names_file = captures = file_of(origin) != file_of(target)
        names_rank = False
    else:
        at = put(text, at, _PIECE_LETTERS[piece])
        rivals = legal_origins(position, piece, ~bit(origin), target)
        names_rank = bool(rivals & FILES[file_of(origin)])
        names_file = bool(rivals & RANKS[rank_of(origin)] if names_rank else rivals)
    if names_file:
        at = put(text, at, _FILE_LETTERS[file_of(origin)])
    if names_rank:
        at = put(text, at, _RANK_DIGITS[rank_of(origin)])
    if captures:
        at = put(text, at, _TAKES)
    at = put(text, at, _FILE_LETTERS[file_of(target)])
    at = put(text, at, _RANK_DIGITS[rank_of(target)])
    if promotion != NO_PROMOTION:
        at = put(text, put(text, at, _EQUALS), _PIECE_LETTERS[promotion])
    return at


@subroutine
def write_san_and_move(position: Position, move: int, text: Text, at: int) -> int:
    """Play a legal move, write its SAN at `at`, and return the place after it."""
    origin, target, _ = decode_move(move)
    if is_castling(position, target):
        for index in range(len(_SHORT) if target > origin else len(_LONG)):
            at = put(text, at, _LONG[index])
    else:
        at = _write_plain_san(position, move, text, at)
    make_move(position, move)
    if in_check(position):
        at = put(text, at, _CHECK if has_legal_move(position) else _MATE)
    return at
