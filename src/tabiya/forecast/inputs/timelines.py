"""All that a forecast may see of games, with a row for each position.

The result, the way a game ended and its other tags are not here, so no model can read them.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import expit

from tabiya.forecast.inputs.history import Histories, no_history
from tabiya.forecast.inputs.running_means import Series
from tabiya.forecast.inputs.static_features import StaticFeatures, static_features_of
from tabiya.games.library.positions import unfolded
from tabiya.games.pool_context import PoolContext
from tabiya.games.pools import Venue
from tabiya.games.ratings import USUAL_RATING
from tabiya.rules.colours import WHITE
from tabiya.rules.replay import Unfolded
from tabiya.rules.results import LOSS, RESULTS

# Lichess's curve from centipawns to winning chances.
LICHESS_SLOPE, LICHESS_CAP_CP = 0.00368208, 1000
# Models read an eval as one number, in which a mate in n moves is `MATE_INPUT` less n. Trained
# models depend on this encoding.
MATE_INPUT, LONGEST_MATE = 2000, 100
MAX_EVAL_CP = MATE_INPUT - LONGEST_MATE  # Anything more is a mate.
# Since version 15.1, Stockfish gives the same position about two thirds of its old centipawns.
SMALLER_EVALS_FROM_YEAR, TO_OLD_SCALE = 2023, 1.5
USUAL_TIME_CONTROL = np.array([600, 0], np.float32)

Chances = NDArray[np.floating[Any]]  # (rows, 3): WIN, DRAW and LOSS, for White unless stated.


@dataclass(frozen=True)
class Timelines:
    """A batch of games as arrays. Each has a row for each position, unless its shape is given."""

    games: Unfolded
    ratings: NDArray[np.float32]  # White's and Black's. (games, 2)
    time_controls: NDArray[np.float32]  # Base and increment in seconds. (games, 2)
    eval_scales: NDArray[np.float32]  # What turns a game's evals into the old centipawns. (games,)
    first_moves: NDArray[np.float32]  # The move number of each game's start. (games,)
    evals: Series  # From White's side, as `encoded_evals` gives them.
    clocks: Series  # The seconds left to the side that has just moved.
    pools: PoolContext  # A row for each game.
    history: NDArray[np.float32]  # Of White's earlier games, and of Black's. (games, 2, features)
    # Whether it is a Lichess game that came with evals from its first move on, as those do that
    # someone asked to have analysed. Evals that an engine adds later do not count. (games,)
    is_analysed: NDArray[np.bool_]

    @classmethod
    def of(cls, batch: pa.RecordBatch, histories: Histories | None = None) -> Self:
        """Read games from a library's batch.

        An unknown rating is taken to be the opponent's. Other missing ratings and time controls get
        the usual values.
        """
        games = unfolded(batch)
        evals, mates, clocks = (
            _by_row(batch[name], games) for name in ("evals_cp", "mates", "clocks_s")
        )
        ratings = _pairs(batch, "white_elo", "black_elo")
        times = _pairs(batch, "base_s", "increment_s")
        ratings = np.where(np.isnan(ratings), ratings[:, ::-1], ratings)
        # A clock means nothing without its time control.
        clocks[np.repeat(np.isnan(times[:, 0]), np.diff(games.offsets))] = np.nan
        times = np.where(np.isnan(times[:, :1]), USUAL_TIME_CONTROL, np.nan_to_num(times))
        is_old = batch["year"].to_numpy(zero_copy_only=False) < SMALLER_EVALS_FROM_YEAR
        scales = np.where(is_old, 1, TO_OLD_SCALE).astype(np.float32)
        first = pc.list_element(pc.split_pattern(batch["start_fen"], " "), 5).cast("f4").to_numpy()
        ratings = np.nan_to_num(ratings, nan=USUAL_RATING)
        evals, pools = encoded_evals(evals, mates), PoolContext.of(batch)
        history = histories.for_batch(batch) if histories else no_history(len(batch))
        after_first_move = games.offsets[:-1] + (np.diff(games.offsets) > 1)
        is_analysed = ~np.isnan(evals[after_first_move]) & pools.is_at(Venue.LICHESS)
        return cls(games, ratings, times, scales, first, evals, clocks, pools, history, is_analysed)

    def __len__(self) -> int:
        return len(self.evals)

    @cached_property
    def game(self) -> NDArray[np.int64]:
        """The index in the batch of each position's game."""
        return np.repeat(np.arange(len(self.ratings)), np.diff(self.games.offsets))

    @cached_property
    def ply(self) -> NDArray[np.int64]:
        return np.arange(len(self)) - self.games.offsets[self.game]

    @cached_property
    def sign(self) -> Series:
        """1 where White is to move, and −1 where Black is."""
        return np.where(self.games.positions["turn"] == WHITE, np.float32(1), np.float32(-1))

    @property
    def has_evals(self) -> NDArray[np.bool_]:
        """Whether each game has any eval. Shape: (games,)."""
        return np.bincount(self.game, ~np.isnan(self.evals)) > 0

    @property
    def has_history(self) -> NDArray[np.bool_]:
        """Whether either player of each game has a history. Shape: (games,)."""
        return np.asarray(self.history.any((1, 2)))

    @property
    def last_eval(self) -> NDArray[np.int64]:
        """The row of the game's latest eval so far, or else the game's first row."""
        is_known = ~np.isnan(self.evals) | (self.ply == 0)
        return np.maximum.accumulate(np.arange(len(self)) * is_known)

    @cached_property
    def static(self) -> StaticFeatures:
        return static_features_of(self.games.positions)

    @property
    def material(self) -> Series:
        """White's lead in pawns."""
        return np.asarray(self.sign * np.subtract(*self.static.material().T))

    @property
    def scaled_evals(self) -> Series:
        """The evals, with those of all years on the scale of older Stockfish versions."""
        return rescaled(self.evals, self.eval_scales[self.game])

    def flipped_for_black(self, chances: Chances) -> Chances:
        """Turn White's win, draw and loss into those of the side to move, or the other way."""
        return np.where(self.sign[:, None] > 0, chances, chances[:, ::-1])

    def changed(self, **fields: Any) -> Self:
        """Make a copy with other ratings, evals or clocks, which shares the static features."""
        copy = replace(self, **fields)
        vars(copy)["static"] = self.static
        return copy

    def in_pools(self) -> Self:
        """Put the ratings on their venues' scales, and take the time controls from the pools."""
        controls = np.column_stack([self.pools.base_s, self.pools.increment_s])
        return self.changed(ratings=self.pools.on_venue_scale(self.ratings), time_controls=controls)

    def without(self, name: str, games: NDArray[np.bool_] | None = None) -> Self:
        """Hide the `evals`, the `clocks` or the `history` of some games, or of all."""
        hidden = np.ones(len(self.ratings), bool) if games is None else games
        if name == "history":
            return self.changed(history=self.history * ~hidden[:, None, None])
        shown = np.where(hidden[self.game], np.float32("nan"), getattr(self, name))
        if name == "evals":
            return self.changed(evals=shown, is_analysed=self.is_analysed & ~hidden)
        return self.changed(**{name: shown})


def encoded_evals(centipawns: Series, mates: Series) -> Series:
    """Join centipawns and moves to mate, both from White's side, into the models' one number."""
    mated = np.sign(mates) * (MATE_INPUT - np.minimum(abs(mates), LONGEST_MATE))
    return np.where(abs(mates) > 0, mated, centipawns.clip(-MAX_EVAL_CP, MAX_EVAL_CP))


def rescaled(evals: Series, factor: Any) -> Series:
    """Multiply centipawns, and leave mates as they are."""
    scaled = (evals * factor).clip(-MAX_EVAL_CP, MAX_EVAL_CP)
    return np.where(abs(evals) > MAX_EVAL_CP, evals, scaled)


def win_chance(centipawns: Series) -> Series:
    """Turn a side's centipawns into its chance to win, by Lichess's formula."""
    return np.asarray(expit(LICHESS_SLOPE * centipawns.clip(-LICHESS_CAP_CP, LICHESS_CAP_CP)))


def white_outcomes(batch: pa.RecordBatch) -> NDArray[np.int64]:
    """Give each game's outcome for White, which is a column of `Chances` if it is finished."""
    return np.asarray(pc.index_in(batch["result"], pa.array(RESULTS)), np.int64)


def mover_outcomes(batch: pa.RecordBatch, games: Timelines) -> NDArray[np.int64]:
    """Give for each position the game's outcome for the side to move."""
    outcomes = white_outcomes(batch)[games.game]
    return np.where(games.sign > 0, outcomes, LOSS - outcomes)


def _pairs(batch: pa.RecordBatch, *names: str) -> NDArray[np.float32]:
    columns = [batch[name].to_numpy(zero_copy_only=False) for name in names]
    return np.stack(columns, 1).astype(np.float32)


def _by_row(lists: pa.ListArray, games: Unfolded) -> Series:
    """Align per-ply values, such as evals, with the position that each ply leads to."""
    lengths = np.diff(games.offsets)
    known = np.repeat(lists.is_valid().to_numpy(zero_copy_only=False), lengths)
    known[games.offsets[:-1]] = False
    values = np.full(len(known), np.nan, np.float32)
    values[known] = lists.flatten().to_numpy(zero_copy_only=False)
    return values
