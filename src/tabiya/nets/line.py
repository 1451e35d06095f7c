"""A game so far, in the form that the search starts from.

>>> from tabiya.nets.boards import LOST
>>> line = Line.of(chess.STARTING_FEN, ["f2f3", "e7e5", "g2g4", "d8h4"])
>>> line.plies, line.outcome() == LOST
(4, True)
"""

from collections.abc import Iterable
from typing import Self

import chess
import numpy as np

from tabiya.nets.boards import CHESS, CONNECT_FOUR, advance, encode, outcome
from tabiya.nets.encoding import Keys, Planes
from tabiya.rules.batches import SQUARE_NAMES, keys_of, uci_name
from tabiya.rules.endings import CLAIMED_DRAWS
from tabiya.rules.moves import castled_squares, decode_move, encode_move
from tabiya.rules.position import KING, POSITION, Positions, from_boards
from tabiya.runtime.compiled import compiled

_FIRST_CAPACITY = 128


class Line:
    """`positions` and `keys` have an entry for each ply so far, and then spare room."""

    def __init__(self, game: int, start: Positions, chess960: bool = False) -> None:
        self.game, self.plies, self._chess960 = game, 0, chess960
        self.positions = np.zeros(_FIRST_CAPACITY, POSITION)
        self.keys = np.zeros(_FIRST_CAPACITY, np.int64)
        self.positions[:1], self.keys[:1] = start, keys_of(start)

    @classmethod
    def of(cls, fen: str, moves: Iterable[str] = (), chess960: bool = False) -> Self:
        """Start from a FEN, or from "" for Connect Four, and play legal moves by name."""
        start = from_boards([chess.Board(fen, chess960=chess960)]) if fen else np.zeros(1, POSITION)
        line = cls(CHESS if fen else CONNECT_FOUR, start, chess960)
        for name in moves:
            line.push(line.move_named(name))
        return line

    @property
    def turn(self) -> int:
        return int(self.positions["turn"][self.plies])

    def push(self, move: int) -> None:
        if self.plies + 1 == len(self.keys):
            self.positions, self.keys = np.tile(self.positions, 2), np.tile(self.keys, 2)
        _advance(self.game, self.positions, self.keys, self.plies, int(move))
        self.plies += 1

    def outcome(self, draws: tuple[int, int] = CLAIMED_DRAWS) -> int:
        return _outcome(self.game, self.positions, self.keys[: self.plies + 1], draws)

    def planes(self, shape: tuple[int, ...], ply: int) -> Planes:
        """Give the position at a ply as a network of that input `shape` sees it."""
        planes, known = np.empty(shape, np.float32), slice(ply + 1)
        _encode(self.game, self.positions[known], self.keys[known], planes.reshape(shape[0], -1))
        return planes

    def name_of(self, move: int) -> str:
        """Spell a legal move: in UCI, or as the number of a column."""
        if self.game == CONNECT_FOUR:
            return str(move + 1)
        origin, target, _ = decode_move(int(move))
        is_castling = self._has_king(origin) and self._has_own_rook(target)
        if is_castling and not self._chess960:
            return SQUARE_NAMES[origin] + SQUARE_NAMES[castled_squares(origin, target)[0]]
        return uci_name(move)

    def move_named(self, name: str) -> int:
        if self.game == CONNECT_FOUR:
            return int(name) - 1
        origin, target = SQUARE_NAMES.index(name[:2]), SQUARE_NAMES.index(name[2:4])
        if not self._chess960 and abs(target - origin) == 2 and self._has_king(origin):
            target += 1 if target > origin else -2
        return encode_move(origin, target, " nbrq".index(name[4:] or " "))

    def _has_king(self, square: int) -> bool:
        return bool(self.positions["pieces"][self.plies, KING] >> square & 1)

    def _has_own_rook(self, square: int) -> bool:
        return bool(self.positions["colours"][self.plies, self.turn] >> square & 1)


@compiled
def _advance(game: int, positions: Positions, keys: Keys, ply: int, move: int) -> None:
    advance(game, positions, keys, ply, move)


@compiled
def _outcome(game: int, positions: Positions, keys: Keys, draws: tuple[int, int]) -> int:
    return outcome(game, positions[len(keys) - 1], keys, draws)


@compiled
def _encode(game: int, positions: Positions, keys: Keys, planes: Planes) -> None:
    encode(game, positions, keys, planes)
