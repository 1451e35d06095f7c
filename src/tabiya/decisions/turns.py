"""Positions in which someone is to move, in batches, with their history and the ratings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import chess
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from tabiya.games.arrays import from_strings, offsets_of, string_array
from tabiya.games.library.positions import unfolded
from tabiya.games.pool_context import PoolContext
from tabiya.games.pools import RatingPool, given_pool
from tabiya.rules.batches import legal_moves_of
from tabiya.rules.clocks import think_seconds
from tabiya.rules.moves import Moves, decode_move
from tabiya.rules.position import Positions, from_boards, to_board
from tabiya.rules.replay import NO_MOVE, Unfolded, WrittenGames, read_patterns, unfold

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]

LINES = 5
UNLISTED = LINES + 1  # The rank of every move outside the engine's lines.
CLOCKED_PLIES = 4  # A turn has the clocks after so many plies, which tell each side's last think.
MAX_VALUE_CP, MAX_LOSS_CP = 1000, 300  # Evaluations, and a move's loss, are cut off at these.


class RankedLines(NamedTuple):
    """The engine's best lines in each turn. They do not depend on the move that was played."""

    ranks: IntArray  # Of each legal move, from 1. (turns, width)
    mover_cp: FloatArray  # Best line first, and NaN where there are too few moves. (turns, LINES)
    probe_choice: IntArray  # The column of the shallow probe's best move. (turns,)

    @property
    def losses(self) -> FloatArray:
        """How many centipawns each line is worse than the best. (turns, LINES)"""
        return np.clip(self.mover_cp[:, :1] - self.mover_cp, 0, MAX_LOSS_CP)

    def of_moves(self, per_line: FloatArray) -> FloatArray:
        """Give each legal move its line's number, or the last line's if it is in no line."""
        listed = np.isfinite(self.mover_cp).sum(1, keepdims=True)
        return np.take_along_axis(per_line, np.minimum(self.ranks, listed) - 1, 1)


@dataclass(frozen=True)
class Turns:
    """A batch of positions in which someone is to move. This is what a `MoveModel` is given.

    A move is known by its column in `legal`, and `moves_on` lists the moves in that order.

    Attributes:
        games: The positions and moves that led to the turns.
        game: Which of those games each turn is in. Shape: (turns,).
        ply: How many of that game's plies came before the turn. Shape: (turns,).
        ratings: The mover's rating, and the opponent's. Shape: (turns, 2).
        legal: The codes of the legal moves, each row padded at its end. Shape: (turns, width).
        context: Each turn's rating pool and time control.
        clocks_s: The seconds left after each of the last four plies, or NaN. The latest comes
            first, so column 0 is the opponent's clock and column 1 the mover's. Shape: (turns, 4).
        lines: The engine's best lines, or None if the turns have not been analysed.
        plies_before_start: The plies before the games' first position, as its FEN counts them.

    Example:
        >>> import chess, tabiya
        >>> turns = tabiya.Turns.of_boards([chess.Board()], ratings=[(1500, 1600)])
        >>> turns.is_legal.shape, len(turns.moves_on(turns.board(0), 0))
        ((1, 20), 20)
    """

    games: Unfolded
    game: IntArray
    ply: IntArray
    ratings: FloatArray
    legal: Moves
    context: PoolContext
    clocks_s: FloatArray
    lines: RankedLines | None = None
    plies_before_start: int = 0

    @classmethod
    def at(cls, games: Unfolded, game: IntArray, ply: IntArray, ratings: FloatArray) -> Self:
        """Take the turn after `ply` plies of each `game`, as in Lichess rapid without clocks."""
        moves, counts = legal_moves_of(games.positions[games.offsets[game] + ply])
        width = counts.max(initial=1)
        legal = np.where(np.arange(width) < counts[:, None], moves[:, :width], NO_MOVE)
        clocks_s = np.full((len(game), CLOCKED_PLIES), np.nan, np.float32)
        return cls(games, game, ply, ratings, legal, PoolContext.usual(len(game)), clocks_s)

    @classmethod
    def of_boards(
        cls, boards: Sequence[chess.Board], ratings: ArrayLike, pool: str = "lichess"
    ) -> Self:
        """Take each board's current position. A row of `ratings` has the mover's first.

        The game is taken to be classical if the `pool` is one of play over the board, else rapid.
        """
        plies = np.array([len(board.move_stack) for board in boards])
        names = [move.uci() for board in boards for move in board.move_stack]
        starts = from_boards([board.root() for board in boards])
        games = unfold(WrittenGames(starts, offsets_of(plies), _patterns(names)))
        turns = cls.at(games, np.arange(len(boards)), plies, np.asarray(ratings, np.float32))
        context = PoolContext.usual(len(boards), given_pool(pool) or RatingPool.LICHESS)
        return replace(turns, context=context)

    def __len__(self) -> int:
        return len(self.game)

    def __getitem__(self, rows: Any) -> Self:
        lines = self.lines and RankedLines(*(each[rows] for each in self.lines))
        names = ("game", "ply", "ratings", "legal", "clocks_s")
        own = {name: getattr(self, name)[rows] for name in names}
        return replace(self, lines=lines, context=self.context.take(rows), **own)

    def chunks(self, size: int) -> Iterator[Self]:
        return (self[start : start + size] for start in range(0, len(self), size))

    def without_future(self) -> "Turns":
        """Copy the turns so that each has a game of its own, which stops at its position."""
        lengths = self.ply + 1
        offsets = offsets_of(lengths)
        kept = np.arange(offsets[-1]) + np.repeat(self.rows + 1 - offsets[1:], lengths)
        moves = self.games.moves.take(kept)
        moves[offsets[1:] - 1] = NO_MOVE
        games = Unfolded(
            self.games.positions.take(kept), self.games.keys.take(kept), moves, offsets
        )
        return replace(Turns(**vars(self)), games=games, game=np.arange(len(self)))

    @property
    def rows(self) -> IntArray:
        """The index of each turn's position in `games`."""
        return np.asarray(self.games.offsets[self.game] + self.ply)

    @property
    def game_ply(self) -> IntArray:
        """The plies since the game's first move, including any before its start position."""
        return self.ply + self.plies_before_start

    @property
    def venue_ratings(self) -> FloatArray:
        """The `ratings` on the one scale of their venue, which models are fitted to."""
        return self.context.on_venue_scale(self.ratings)

    @property
    def positions(self) -> Positions:
        return self.games.positions[self.rows]

    @property
    def is_legal(self) -> NDArray[np.bool_]:
        """Which columns hold a legal move, and are not padding. Shape: (turns, width)."""
        return np.asarray(self.legal != NO_MOVE)

    @property
    def analysis(self) -> RankedLines:
        if self.lines is None:
            raise ValueError("these turns have not been analysed")
        return self.lines

    def board(self, turn: int) -> chess.Board:
        """Give a turn's board, with the moves that led to it."""
        first = self.games.offsets[self.game[turn]]
        board = to_board(self.games.positions[first])
        for move in self.games.moves[first : first + self.ply[turn]]:
            board.push(chess_move(board, move))
        return board

    def moves_on(self, board: chess.Board, turn: int) -> list[chess.Move]:
        """List a turn's legal moves in the order of their columns. `board` is that turn's."""
        return [chess_move(board, move) for move in self.legal[turn] if move != NO_MOVE]

    def columns_of(self, moves: Moves) -> IntArray:
        """Find the column of one legal move in each turn."""
        return np.asarray((self.legal == moves[:, None]).argmax(1))

    def columns_named(self, names: Sequence[str]) -> IntArray:
        """Find one legal move in each turn by its name in UCI."""
        offsets, patterns = np.arange(len(self) + 1, dtype=np.int32), _patterns(names)
        return self.columns_of(unfold(WrittenGames(self.positions, offsets, patterns)).moves[::2])


class GameTurns(Turns):
    """Turns in games that go on. A model gets only what `without_future` leaves of them."""

    @classmethod
    def in_batch(
        cls, batch: pa.RecordBatch, game: IntArray, ply: IntArray, ratings: FloatArray
    ) -> Self:
        """Take turns from a library's batch, with their games' pools, time controls and clocks."""
        clocks_s = clocks_after(batch, game[:, None], ply[:, None] - np.arange(CLOCKED_PLIES))
        turns = cls.at(unfolded(batch), game, ply, ratings)
        return replace(turns, context=PoolContext.of(batch).take(game), clocks_s=clocks_s)

    @property
    def was_played(self) -> NDArray[np.bool_]:
        """Whether each turn's game goes on. The last position of a game has no move."""
        return np.asarray(self.games.moves[self.rows] != NO_MOVE)

    def seconds_taken(self, batch: pa.RecordBatch) -> FloatArray:
        """Give the time of each turn's move, or NaN if the clocks of its `batch` do not tell."""
        after = clocks_after(batch, self.game, self.ply + 1)
        # The context assumes an increment where none is known, and a time must not rest on that.
        increments = batch["increment_s"].to_numpy(zero_copy_only=False)[self.game]
        return think_seconds(self.clocks_s[:, 1], after, increments)

    def played(self) -> IntArray:
        """Return the column of the move that was played in each turn."""
        return self.columns_of(self.games.moves[self.rows])


def clocks_after(batch: pa.RecordBatch, game: IntArray, plies: IntArray) -> FloatArray:
    """Give the clock of the side that has just moved after that many plies of a game, or NaN."""
    lists = batch["clocks_s"]
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    seconds = np.append(lists.flatten().to_numpy(zero_copy_only=False), np.nan)
    is_known = (plies > 0) & (plies <= lengths[game])
    return seconds[np.where(is_known, offsets_of(lengths)[game] + plies - 1, -1)].astype(np.float32)


def chess_move(board: chess.Board, move: int) -> chess.Move:
    """Convert the code of a move that is legal on `board` to python-chess's move."""
    origin, target, promotion = decode_move(int(move))
    return board.find_move(origin, target, promotion + 1 if promotion else None)


def picked(table: NDArray[Any], columns: IntArray) -> NDArray[Any]:
    """Take one column from each row."""
    return np.asarray(table[np.arange(len(table)), columns])


def probabilities_from(logits: FloatArray, is_legal: NDArray[np.bool_]) -> FloatArray:
    """Turn the logits of all legal moves, as one flat array, into probabilities (turns, width)."""
    table = np.full(is_legal.shape, -np.inf)
    table[is_legal] = logits
    return np.asarray(softmax(table, axis=1))


def _patterns(names: Sequence[str]) -> NDArray[np.int32]:
    return read_patterns(*from_strings(string_array(names)))
