"""Write and read the FENs of queries, several times as fast as python-chess, which checks them.

Beside a shallow search, that would be most of our own time. Only FENs from `written` are read.

>>> fen = "r3k2r/8/8/3pP3/8/8/8/R3K2R w Kq d6 0 1"
>>> written(read(fen)) == fen
True
"""

import chess

_KINDS = ("pawns", "knights", "bishops", "rooks", "queens", "kings")
_LETTERS = ".pnbrqk..PNBRQK"  # By a hexadecimal digit: the kind, plus 8 for White.
_FROM_DIGITS = str.maketrans("0123456789abcde", _LETTERS)
_SPREAD = str.maketrans({str(count): "." * count for count in range(1, 9)})
_MARKS = [
    str.maketrans({letter: "01"[letter in marked] for letter in _LETTERS})
    for marked in ("pP", "nN", "bB", "rR", "qQ", "kK", "pnbrqk", "PNBRQK")
]


def written(board: chess.Board) -> str:
    """The move's number is always 1, as it changes nothing but an engine's use of its clock."""
    masks = [*enumerate((getattr(board, kind) for kind in _KINDS), 1), (8, board.occupied_co[True])]
    digits = sum(value * int(f"{mask:b}", 16) for value, mask in masks)  # One for each square.
    squares = f"{digits:064x}".translate(_FROM_DIGITS)
    placement = "/".join(squares[start : start + 8][::-1] for start in range(0, 64, 8))
    for count in range(8, 0, -1):
        placement = placement.replace("." * count, str(count))
    target = board.ep_square if board.has_legal_en_passant() else None
    passed = "-" if target is None else chess.square_name(target)
    turn = "w" if board.turn else "b"
    return f"{placement} {turn} {board.castling_xfen()} {passed} {board.halfmove_clock} 1"


def read(fen: str, chess960: bool = False) -> chess.Board:
    placement, turn, castling, passed, clock, _ = fen.split()
    squares = "".join(rank[::-1] for rank in placement.translate(_SPREAD).split("/"))
    *kinds, black, white = (int(squares.translate(marks), 2) for marks in _MARKS)
    board = chess.Board(None, chess960=chess960)
    vars(board).update(zip(_KINDS, kinds, strict=True))
    board.occupied_co, board.occupied = [black, white], black | white
    board.turn, board.halfmove_clock = turn == "w", int(clock)
    board.ep_square = None if passed == "-" else chess.parse_square(passed)
    board.set_castling_fen(castling)
    return board
