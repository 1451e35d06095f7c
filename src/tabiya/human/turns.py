"""All that a model of people's moves may see: positions, their history, ratings, engine lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import chess
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from tabiya.games.arrays import from_strings, offsets_of, string_array
from tabiya.rules.batches import legal_moves_of
from tabiya.rules.moves import Moves, decode_move
from tabiya.rules.position import WHITE, Positions, from_boards
from tabiya.rules.replay import NO_MOVE, Unfolded, WrittenGames, read_patterns, unfold

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]

LINES = 5
UNLISTED = LINES + 1  # The rank of every move outside the engine's lines.
MAX_VALUE_CP, MAX_LOSS_CP = 1000, 300


class Lines(NamedTuple):
    """The engine's view of each turn, for the mover. It is the same whatever was played."""

    ranks: Indices  # Of each legal move, from 1. (turns, width)
    values: Floats  # Centipawns, best first; NaN where there are too few moves. (turns, LINES)
    first_sight: Indices  # The column of the shallow probe's best move. (turns,)

    @property
    def losses(self) -> Floats:
        """Give each line's loss against the best. (turns, LINES)"""
        return np.clip(self.values[:, :1] - self.values, 0, MAX_LOSS_CP)

    def of_moves(self, per_line: Floats) -> Floats:
        """Spread (turns, LINES) over the legal moves. An unlisted move gets its last line's."""
        listed = np.isfinite(self.values).sum(1, keepdims=True)
        return np.take_along_axis(per_line, np.minimum(self.ranks, listed) - 1, 1)


@dataclass(frozen=True)
class Turns:
    """Moments at which someone is to move. A move is known by its column in `legal`."""

    games: Unfolded
    game: Indices  # (turns,)
    ply: Indices  # How many were played before. (turns,)
    ratings: Floats  # The mover's and the opponent's. (turns, 2)
    legal: Moves  # Each row ends in `NO_MOVE`s. (turns, width)
    lines: Lines | None = None
    unrecorded: int = 0  # The plies before the games' start, as a FEN tells them.

    @classmethod
    def at(cls, games: Unfolded, game: Indices, ply: Indices, ratings: Floats) -> Self:
        moves, counts = legal_moves_of(games.positions[games.offsets[game] + ply])
        width = counts.max(initial=1)
        legal = np.where(np.arange(width) < counts[:, None], moves[:, :width], NO_MOVE)
        return cls(games, game, ply, ratings, legal)

    @classmethod
    def of_boards(cls, boards: Sequence[chess.Board], ratings: Floats) -> Self:
        """Take the turn that has come on each board."""
        plies = np.array([len(board.move_stack) for board in boards])
        names = [move.uci() for board in boards for move in board.move_stack]
        starts = from_boards([board.root() for board in boards])
        games = unfold(WrittenGames(starts, offsets_of(plies), _patterns(names)))
        return cls.at(games, np.arange(len(boards)), plies, ratings)

    def __len__(self) -> int:
        return len(self.game)

    def __getitem__(self, rows: Any) -> Self:
        lines = self.lines and Lines(*(each[rows] for each in self.lines))
        own = {name: getattr(self, name)[rows] for name in ("game", "ply", "ratings", "legal")}
        return replace(self, lines=lines, **own)

    def chunks(self, size: int) -> Iterator[Self]:
        return (self[start : start + size] for start in range(0, len(self), size))

    @property
    def rows(self) -> Indices:
        """Say where in `games` each turn's position is."""
        return np.asarray(self.games.offsets[self.game] + self.ply)

    @property
    def age(self) -> Indices:
        """Count the plies since the first move, recorded or not."""
        return self.ply + self.unrecorded

    @property
    def positions(self) -> Positions:
        return self.games.positions[self.rows]

    @property
    def is_legal(self) -> NDArray[np.bool_]:
        return np.asarray(self.legal != NO_MOVE)

    @property
    def analysis(self) -> Lines:
        if self.lines is None:
            raise ValueError("these turns have not been analysed")
        return self.lines

    def board(self, turn: int) -> chess.Board:
        """Give a turn's board, with the moves that led to it."""
        first = self.games.offsets[self.game[turn]]
        board = _board(self.games.positions[first])
        for move in self.games.moves[first : first + self.ply[turn]]:
            board.push(chess_move(board, move))
        return board

    def moves_on(self, board: chess.Board, turn: int) -> list[chess.Move]:
        return [chess_move(board, move) for move in self.legal[turn] if move != NO_MOVE]

    def played(self) -> Indices:
        """Give the column of the move that the game went on with. No model may call this."""
        return self.columns_of(self.games.moves[self.rows])

    def columns_of(self, moves: Moves) -> Indices:
        return np.asarray((self.legal == moves[:, None]).argmax(1))

    def columns_named(self, names: Sequence[str]) -> Indices:
        """Find one legal move in each turn by its name in UCI."""
        offsets, patterns = np.arange(len(self) + 1, dtype=np.int32), _patterns(names)
        return self.columns_of(unfold(WrittenGames(self.positions, offsets, patterns)).moves[::2])


def chess_move(board: chess.Board, move: int) -> chess.Move:
    """Convert a move that is legal on `board`."""
    origin, target, promotion = decode_move(int(move))
    return board.find_move(origin, target, promotion + 1 if promotion else None)


def picked(table: NDArray[Any], columns: Indices) -> NDArray[Any]:
    """Take one column from each row."""
    return np.asarray(table[np.arange(len(table)), columns])


def probabilities_from(logits: Floats, is_legal: NDArray[np.bool_]) -> Floats:
    """Turn the logits of all legal moves, in a row, into probabilities (turns, width)."""
    table = np.full(is_legal.shape, -np.inf)
    table[is_legal] = logits
    return np.asarray(softmax(table, axis=1))


def _patterns(names: Sequence[str]) -> NDArray[np.int32]:
    return read_patterns(*from_strings(string_array(names)))


def _board(position: Any) -> chess.Board:
    board = chess.Board(None)
    pieces, colours = (position[name].view(np.uint64).tolist() for name in ("pieces", "colours"))
    for kind, squares in enumerate(pieces, chess.PAWN):
        for square in chess.SquareSet(squares):
            board.set_piece_at(square, chess.Piece(kind, bool(colours[WHITE] >> square & 1)))
    board.turn = bool(position["turn"] == WHITE)
    board.halfmove_clock = int(position["halfmove_clock"])
    board.castling_rights = int(position["castling_rooks"].view(np.uint64))
    board.ep_square = None if position["en_passant"] < 0 else int(position["en_passant"])
    return board
