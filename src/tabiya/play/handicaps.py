"""Material handicaps: the initial array with pieces missing.

>>> handicap = Handicap.parse("B+N+3P", "Q")
>>> handicap.fen(chess.WHITE)
'rnb1kbnr/pppppppp/8/8/8/8/3PPPPP/R2QKBNR w KQkq - 0 1'
>>> handicap.name, Handicap.of(handicap.fen(chess.BLACK), chess.BLACK) == handicap
('B+N+3P v Q', True)
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Self

import chess

from tabiya.runtime.errors import InputError
from tabiya.runtime.words import listed

POINTS = {"Q": 9, "R": 5, "B": 3, "N": 3, "P": 1}
NOTHING = "nothing"

# White's squares. A bundle that is given by name takes them in this order, as HandiChess does.
_HOMES = {"Q": ["d1"], "R": ["a1", "h1"], "B": ["c1", "f1"], "N": ["b1", "g1"]}
_HOMES["P"] = [f"{file}2" for file in "abcdefgh"]
_PIECE_ON = {square: letter for letter, squares in _HOMES.items() for square in squares}
_NAMES = {"Q": "queen", "R": "rook", "B": "bishop", "N": "knight", "P": "pawn"}
_OTHER_SIDE = str.maketrans("1278", "8721")
_SQUARE, _PIECES = re.compile("[a-h][1-8]"), re.compile("([1-9]?)([QRBNP])")
_SHARE_REMOVED = 0.27  # Of a random bundle's pieces: about ten points a side.


@dataclass(frozen=True)
class Bundle:
    """The squares that one army lacks, given for White."""

    squares: frozenset[str] = frozenset()

    @property
    def pieces(self) -> Counter[str]:
        return Counter(_PIECE_ON[square] for square in self.squares)

    @property
    def points(self) -> int:
        return sum(POINTS[_PIECE_ON[square]] for square in self.squares)

    @property
    def name(self) -> str:
        pieces = self.pieces
        non_pawns = [letter for letter in "QRBN" for _ in range(pieces[letter])]
        pawns = [f"{pieces['P']}P".removeprefix("1")] if pieces["P"] else []
        return "+".join(non_pawns + pawns) or NOTHING

    def square_names(self, colour: chess.Color) -> list[str]:
        squares = [square for square in _PIECE_ON if square in self.squares]
        return squares if colour == chess.WHITE else [s.translate(_OTHER_SIDE) for s in squares]

    def shuffled(self, random: Random) -> "Bundle":
        """Take the same pieces from squares that are drawn at random."""
        pieces = self.pieces
        homes = {kind: sorted(each, key=lambda _: random.random()) for kind, each in _HOMES.items()}
        return Bundle(frozenset(s for kind, each in homes.items() for s in each[: pieces[kind]]))


@dataclass(frozen=True)
class Handicap:
    """What is missing from the army whose result counts, and from the other."""

    own: Bundle
    other: Bundle

    @classmethod
    def parse(cls, own: str, other: str | None = None, side: chess.Color = chess.WHITE) -> Self:
        """Read names, as in "B+N+3P", or squares. Alone, `own` may have squares of either army."""
        squares: dict[chess.Color, set[str]] = {colour: set() for colour in chess.COLORS}
        wanted = {side: _read(own), not side: _read(other or "")}
        for colour, (named, _) in wanted.items():
            for square in named:
                owner = _owner(square)
                if other is not None and owner != colour:
                    raise InputError(f"{square} belongs to the other side. Move it there.")
                squares[owner].add(square if owner else square.translate(_OTHER_SIDE))
        for colour, (_, pieces) in wanted.items():
            for letter, count in pieces.items():
                left = [square for square in _HOMES[letter] if square not in squares[colour]]
                if count > len(left):
                    raise InputError(f"a side has only {len(_HOMES[letter])} {letter} to remove.")
                squares[colour].update(left[:count])
        return cls(Bundle(frozenset(squares[side])), Bundle(frozenset(squares[not side])))

    @classmethod
    def of(cls, fen: str, side: chess.Color) -> Self | None:
        """Read a FEN as a handicap, or return None if it is none.

        It must be the initial position, whole or not, with White to move and every castling right
        that its pieces allow.
        """
        board, bundles = chess.Board(fen), {}
        for colour, seen in ((chess.WHITE, board), (chess.BLACK, board.mirror())):
            empty = (s for s in _PIECE_ON if seen.piece_at(chess.parse_square(s)) is None)
            bundles[colour] = Bundle(frozenset(empty))
        handicap = cls(bundles[side], bundles[not side])
        return handicap if handicap.fen(side).split()[:3] == board.fen().split()[:3] else None

    @classmethod
    def draw(cls, random: Random, most_points: int) -> Self:
        """Draw two bundles whose totals are unequal, by no more than so many points."""
        while True:
            own, other = (
                Bundle(frozenset(s for s in _PIECE_ON if random.random() < _SHARE_REMOVED))
                for _ in chess.COLORS
            )
            if 0 < abs(own.points - other.points) <= most_points:
                return cls(own, other)

    @property
    def name(self) -> str:
        return f"{self.own.name} v {self.other.name}" if self.other.squares else self.own.name

    @property
    def is_empty(self) -> bool:
        return not (self.own.squares or self.other.squares)

    @property
    def points_given(self) -> int:
        return self.own.points - self.other.points

    def square_names(self, side: chess.Color = chess.WHITE) -> str:
        return " ".join(self.own.square_names(side) + self.other.square_names(not side))

    def in_words(self, side: chess.Color) -> str:
        """Say how to set the board up, if the army that counts has the colour `side`.

        >>> Handicap.parse("a1 f2").in_words(chess.WHITE)
        'White removes the rook on a1 and the pawn on f2'
        """
        parts = []
        for colour, bundle in ((side, self.own), (not side, self.other)):
            squares = zip(
                bundle.square_names(chess.WHITE), bundle.square_names(colour), strict=True
            )
            pieces = [f"the {_NAMES[_PIECE_ON[home]]} on {square}" for home, square in squares]
            if pieces:
                parts.append(
                    f"{chess.COLOR_NAMES[colour].title()} removes {listed(pieces, most=15)}"
                )
        return ", and ".join(parts) or "No piece is removed"

    def fen(self, side: chess.Color) -> str:
        """Return the FEN in which the army that counts has the colour `side`. White moves first."""
        board = chess.Board()
        for square in self.square_names(side).split():
            board.remove_piece_at(chess.parse_square(square))
        board.castling_rights = board.clean_castling_rights()
        return board.fen()

    def reversed(self) -> Self:
        """Return the same handicap from the other army's point of view."""
        return type(self)(self.other, self.own)

    def shuffled(self, random: Random) -> Self:
        return type(self)(self.own.shuffled(random), self.other.shuffled(random))


def common_handicap(positions: Iterable[tuple[str, chess.Color]]) -> Handicap | None:
    """Return the first handicap of these FENs and counted sides, if all lack the same pieces."""
    first = None
    for fen, side in positions:
        handicap = Handicap.of(fen, side)
        first = first or handicap
        if not (handicap and first) or handicap.is_empty or handicap.name != first.name:
            return None
    return first


def _read(text: str) -> tuple[list[str], Counter[str]]:
    squares: list[str] = []
    pieces: Counter[str] = Counter()
    for word in re.findall(r"[^\s,+]+", text):
        if word in squares:
            raise InputError(f"{word} is named twice. Remove one.")
        if _SQUARE.fullmatch(word):
            squares.append(word)
        elif found := _PIECES.fullmatch(word):
            pieces[found[2]] += int(found[1] or 1)
        else:
            raise InputError(
                f'"{word[:20]}" is neither a square, as in "a1 d8", nor one of Q, R, B, N and P, '
                'as in "B+N+3P". Kings stay.'
            )
    return squares, pieces


def _owner(square: str) -> chess.Color:
    if square not in _PIECE_ON and square.translate(_OTHER_SIDE) not in _PIECE_ON:
        cause = "holds a king, which stays" if square in ("e1", "e8") else "is empty already"
        raise InputError(f"{square} {cause}. Name another square.")
    return square in _PIECE_ON
