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

    @classmethod
    def of(
        cls,
        fen: str | None,
        moves: Sequence[str],
        ratings: tuple[int, int],
        pool: str,
        time_control: str | None,
        clocks_s: Sequence[float | None],
    ) -> Self:
        for name, rating in zip(("white_elo", "black_elo"), ratings, strict=True):
            check_count(name, rating, MAX_RATING, MIN_RATING)
        if len(moves) > MAX_PLIES:
            raise InputError(f"This game has {len(moves):,} plies, and the limit is {MAX_PLIES}.")
        if len(clocks_s) not in (0, len(moves)):
            raise InputError(f"{parameter('clocks_s')} needs a time, or None, for each move.")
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
        return cls(board, game, list(clocks_s) or [None] * len(moves))

    def board_after(self, line: Line) -> chess.Board:
        board = self.board.copy()
        for move in line:
            board.push_uci(move)
        return board

    def turns_after(self, lines: Sequence[Line]) -> GameTurns:
        lengths = np.array([len(line) for line in lines])
        ratings: FloatArray = np.array(
            [self.game[f"{s}_elo"][0].as_py() for s in ("white", "black")]
        )
        is_white = (lengths % 2 == 0) == self.board.turn
        pairs = np.where(is_white[:, None], ratings, ratings[::-1]).astype(np.float32)
        plies = len(self.board.move_stack) + lengths
        turns = GameTurns.in_batch(self._games(lines), np.arange(len(lines)), plies, pairs)
        return replace(turns, plies_before_start=min(self.board.root().ply(), MAX_PLIES))

    def chances_after(
        self, lines: Sequence[Line], scores: Sequence[PovScore | None], model: ForecastModel
    ) -> Chances:
        """Forecast, for White, the position after each line, with the engine's score of it."""
        games = Timelines.of(self._games(lines))
        last, evals = games.games.offsets[1:] - 1, games.evals.copy()
        centipawns = np.array([for_white(each) if each else np.nan for each in scores])
        mates = np.array([(each and each.white().mate()) or 0 for each in scores])
        evals[last] = encoded_evals(centipawns, mates)
        chances = model.run(games.changed(evals=evals))[last].astype(float)
        for row, line in enumerate(lines):
            if ending := self.board_after(line).outcome():
                chances[row] = np.eye(3)[RESULTS.index(GameResult(ending.result()))]
        return chances

    def _games(self, lines: Sequence[Line]) -> pa.RecordBatch:
        played = [move.uci() for move in self.board.move_stack]
        clocks = [self.clocks_s + [None] * len(line) for line in lines]
        return with_columns(
            self.game.take([0] * len(lines)),
            moves=pa.array([[*played, *line] for line in lines], pa.list_(pa.string())),
            clocks_s=pa.array(clocks, pa.list_(pa.float64())),
        )


@lru_cache(maxsize=64)
def _empty_game(pool: RatingPool, time_control: str | None) -> pa.RecordBatch:
    """Let a library say what speed a time control is in a pool, as it does for every game."""
    base_s, increment_s = USUAL_CONTROLS["classical" if pool.venue == Venue.BOARD else "rapid"]
    control = time_control or f"{base_s}+{increment_s}"
    with open_given(None, "", None, Workers(1), None, control, pool) as library:
        return library.read("FROM games")
