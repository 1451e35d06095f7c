"""A position between two people, as the rows that the models of moves and of results read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import chess
import numpy as np
import pyarrow as pa
from chess.engine import PovScore

from tabiya.decisions.sides import with_columns
from tabiya.decisions.turns import FloatArray, GameTurns
from tabiya.forecast.inputs.timelines import Chances, Timelines, encoded_evals
from tabiya.forecast.model import ForecastModel
from tabiya.games.library.arguments import open_given
from tabiya.games.pools import USUAL_CONTROLS, RatingPool, Venue, given_pool
from tabiya.games.ratings import MAX_RATING, MIN_RATING
from tabiya.human.predict import MAX_PLIES
from tabiya.play.starts import legal_board, legal_move
from tabiya.rules.replay import Unfolded
from tabiya.rules.results import RESULTS, GameResult
from tabiya.rules.scores import for_white
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter

Line = tuple[str, ...]  # Moves in UCI, from the situation's position on.


@dataclass(frozen=True)
class Situation:
    board: chess.Board  # With the moves that led to it.
    game: pa.RecordBatch  # One row, with the ratings, the pool and the time control.
    clocks_s: list[float | None]  # After each ply so far.
    # White's seconds left now and Black's, or NaN. They also hold in the lines from here on.
    present_clocks_s: tuple[float, float]

    @classmethod
    def of(
        cls,
        fen: str | None,
        moves: Sequence[str],
        ratings: tuple[int, int],
        pool: str,
        time_control: str | None,
        clocks_s: Sequence[float | None],
        given_clocks_s: tuple[float | None, float | None],
    ) -> Self:
        for name, rating in zip(("white_elo", "black_elo"), ratings, strict=True):
            check_count(name, rating, MAX_RATING, MIN_RATING)
        if len(moves) > MAX_PLIES:
            raise InputError(f"This game has {len(moves):,} plies, and the limit is {MAX_PLIES}.")
        if len(clocks_s) not in (0, len(moves)):
            raise InputError(f"{parameter('clocks_s')} needs a time, or None, for each move.")
        for name, seconds in zip(("white_clock_s", "black_clock_s"), given_clocks_s, strict=True):
            if seconds is not None and not 0 <= seconds < np.inf:
                raise InputError(f"{parameter(name)} must be a number of seconds, from 0 up.")
        board = legal_board(fen or chess.STARTING_FEN)
        for move in moves:
            board.push(legal_move(board, move))
        game = with_columns(
            _empty_game(given_pool(pool) or RatingPool.LICHESS, time_control),
            start_fen=[board.root().fen()],
            white_elo=[ratings[0]],
            black_elo=[ratings[1]],
            has_bot=[False],
        )
        recorded: list[float | None] = list(clocks_s) or [None] * len(moves)
        present = _present_clocks(board, recorded, given_clocks_s, game["base_s"][0].as_py())
        return cls(board, game, recorded, present)

    def board_after(self, line: Line) -> chess.Board:
        board = self.board.copy()
        for move in line:
            board.push_uci(move)
        return board

    def turns_after(self, lines: Sequence[Line]) -> GameTurns:
        ratings = [self.game[f"{side}_elo"][0].as_py() for side in ("white", "black")]
        pairs = self._mover_first(ratings, lines)
        plies = len(self.board.move_stack) + np.array([len(line) for line in lines])
        turns = GameTurns.in_batch(self._games(lines), np.arange(len(lines)), plies, pairs)
        turns.clocks_s[:, [1, 0]] = self._mover_first(self.present_clocks_s, lines)
        return replace(turns, plies_before_start=min(self.board.root().ply(), MAX_PLIES))

    def chances_after(
        self, lines: Sequence[Line], scores: Sequence[PovScore | None], model: ForecastModel
    ) -> Chances:
        """Forecast, for White, the position after each line, with the engine's score of it."""
        games = Timelines.of(self._games(lines))
        if not np.isnan(self.present_clocks_s).all():
            games = _with_last_clocks(games, self._mover_first(self.present_clocks_s, lines))
        last, evals = games.games.offsets[1:] - 1, games.evals.copy()
        centipawns = np.array([for_white(each) if each else np.nan for each in scores])
        mates = np.array([(each and each.white().mate()) or 0 for each in scores])
        evals[last] = encoded_evals(centipawns, mates)
        chances = model.run(games.changed(evals=evals))[last].astype(float)
        for row, line in enumerate(lines):
            if ending := self.board_after(line).outcome():
                chances[row] = np.eye(3)[RESULTS.index(GameResult(ending.result()))]
        return chances

    def _mover_first(self, white_first: Sequence[float], lines: Sequence[Line]) -> FloatArray:
        """Put first, for each line, the value of the side to move after it. Shape: (lines, 2)."""
        is_white = np.array([len(line) % 2 == 0 for line in lines]) == self.board.turn
        return np.where(is_white[:, None], white_first, white_first[::-1]).astype(np.float32)

    def _games(self, lines: Sequence[Line]) -> pa.RecordBatch:
        played = [move.uci() for move in self.board.move_stack]
        clocks = [self.clocks_s + [None] * len(line) for line in lines]
        return with_columns(
            self.game.take([0] * len(lines)),
            moves=pa.array([[*played, *line] for line in lines], pa.list_(pa.string())),
            clocks_s=pa.array(clocks, pa.list_(pa.float64())),
        )


def _present_clocks(
    board: chess.Board,
    clocks_s: list[float | None],
    given: tuple[float | None, float | None],
    base_s: float,
) -> tuple[float, float]:
    """Take each side's given clock, or else that after its last move."""
    movers, opponents = [None, None, *clocks_s][-2:]
    recorded = (movers, opponents) if board.turn == chess.WHITE else (opponents, movers)
    # A forecast reads both clocks or neither, so beside a given one an unknown one is full.
    unknown = np.nan if given == (None, None) else base_s
    white, black = (
        next(seconds for seconds in (*known, unknown) if seconds is not None)
        for known in zip(given, recorded, strict=True)
    )
    return white, black


def _with_last_clocks(games: Timelines, mover_first: FloatArray) -> Timelines:
    """Set both clocks of each game's last position.

    A forecast finds the mover's clock in the row before. A game without moves has no such row, so
    its position is put there a second time.
    """
    positions, keys, moves, offsets = games.games
    lacks_row = np.diff(offsets) == 1
    rows = np.repeat(np.arange(len(games)), 1 + lacks_row[games.game])
    offsets = np.searchsorted(rows, offsets).astype(offsets.dtype)
    clocks = games.clocks[rows]
    clocks[offsets[1:] - 2], clocks[offsets[1:] - 1] = mover_first.T
    unfolded = Unfolded(positions[rows], keys[rows], moves[rows], offsets)
    return replace(games, games=unfolded, evals=games.evals[rows], clocks=clocks)


@lru_cache(maxsize=64)
def _empty_game(pool: RatingPool, time_control: str | None) -> pa.RecordBatch:
    """Let a library say what speed a time control is in a pool, as it does for every game."""
    base_s, increment_s = USUAL_CONTROLS["classical" if pool.venue == Venue.BOARD else "rapid"]
    control = time_control or f"{base_s}+{increment_s}"
    with open_given(None, "", None, Workers(1), None, control, pool) as library:
        return library.read("FROM games")
