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

from tabiya.forecast.glance import Glance, glance_at
from tabiya.forecast.memory import Series
from tabiya.games.positions import unfolded
from tabiya.games.ratings import USUAL_RATING
from tabiya.rules.position import WHITE
from tabiya.rules.replay import Unfolded

WHITE_WINS, DRAW, BLACK_WINS = range(3)
RESULTS = ("1-0", "1/2-1/2", "0-1")

# Lichess's curve from centipawns to winning chances.
LICHESS_SLOPE, LICHESS_CAP_CP = 0.00368208, 1000
MATE_CP, LONGEST_MATE = 2000, 100
MAX_EVAL_CP = MATE_CP - LONGEST_MATE  # Anything more is a mate.
# Since version 15.1, Stockfish gives the same position about two thirds of its old centipawns.
SMALLER_EVALS_FROM_YEAR, TO_OLD_SCALE = 2023, 1.5
USUAL_TIME_CONTROL = (600, 0)

Chances = NDArray[np.floating[Any]]  # (rows, 3): White wins, a draw, Black wins.


@dataclass(frozen=True)
class Timelines:
    games: Unfolded
    ratings: NDArray[np.float32]  # White's and Black's. (games, 2)
    time_controls: NDArray[np.float32]  # Base and increment in seconds. (games, 2)
    eval_scales: NDArray[np.float32]  # What turns a game's evals into the old centipawns. (games,)
    first_moves: NDArray[np.float32]  # The move number of each game's start. (games,)
    evals: Series  # White's centipawns; a mate is `MATE_CP` less its moves.
    clocks: Series  # The seconds left to the side that has just moved.

    @classmethod
    def of(cls, batch: pa.RecordBatch) -> Self:
        """An unknown rating is taken to be the opponent's; other gaps get the usual values."""
        games = unfolded(batch)
        evals, mates, clocks = (
            _by_row(batch[name], games) for name in ("evals_cp", "mates", "clocks_s")
        )
        mated = np.sign(mates) * (MATE_CP - np.minimum(abs(mates), LONGEST_MATE))
        evals = np.where(abs(mates) > 0, mated, evals.clip(-MAX_EVAL_CP, MAX_EVAL_CP))
        ratings = _pairs(batch, "white_elo", "black_elo")
        times = _pairs(batch, "base_s", "increment_s")
        ratings = np.where(np.isnan(ratings), ratings[:, ::-1], ratings)
        clocks[np.repeat(np.isnan(times[:, 0]), np.diff(games.offsets))] = np.nan  # Of how much?
        times = np.where(
            np.isnan(times[:, :1]), np.array(USUAL_TIME_CONTROL, "f4"), np.nan_to_num(times)
        )
        is_old = batch["year"].to_numpy(zero_copy_only=False) < SMALLER_EVALS_FROM_YEAR
        scales = np.where(is_old, 1, TO_OLD_SCALE).astype(np.float32)
        first = pc.list_element(pc.split_pattern(batch["start_fen"], " "), 5).cast("f4").to_numpy()
        ratings = np.nan_to_num(ratings, nan=USUAL_RATING)
        return cls(games, ratings, times, scales, first, evals, clocks)

    def __len__(self) -> int:
        return len(self.evals)

    @cached_property
    def game(self) -> NDArray[np.int64]:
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
        """Shape: (games,)."""
        return np.bincount(self.game, ~np.isnan(self.evals)) > 0

    @property
    def last_eval(self) -> NDArray[np.int64]:
        """Give the row of the game's latest eval so far, or else its first row."""
        return np.maximum.accumulate(
            np.arange(len(self)) * (~np.isnan(self.evals) | (self.ply == 0))
        )

    @cached_property
    def glance(self) -> Glance:
        return glance_at(self.games.positions)

    @property
    def material(self) -> Series:
        """White's lead in pawns."""
        return np.asarray(self.sign * np.subtract(*self.glance.material().T))

    @property
    def scaled_evals(self) -> Series:
        """Give the evals of all years on one scale."""
        return rescaled(self.evals, self.eval_scales[self.game])

    def changed(self, **fields: Any) -> Self:
        """Make a copy with other ratings, evals or clocks. The boards are not looked at again."""
        copy = replace(self, **fields)
        vars(copy)["glance"] = self.glance
        return copy

    def without(self, name: str, games: NDArray[np.bool_] | None = None) -> Self:
        """Hide the `evals` or the `clocks` of some games, or of all."""
        hidden = True if games is None else games[self.game]
        return self.changed(**{name: np.where(hidden, np.float32("nan"), getattr(self, name))})


def rescaled(evals: Series, factor: Any) -> Series:
    """Multiply centipawns, and leave mates as they are."""
    scaled = (evals * factor).clip(-MAX_EVAL_CP, MAX_EVAL_CP)
    return np.where(abs(evals) > MAX_EVAL_CP, evals, scaled)


def win_chance(centipawns: Series) -> Series:
    return np.asarray(expit(LICHESS_SLOPE * centipawns.clip(-LICHESS_CAP_CP, LICHESS_CAP_CP)))


def results_of(batch: pa.RecordBatch) -> NDArray[np.int64]:
    """Give each game's result as a column of `Chances`, or −1 if it has none."""
    found = pc.index_in(batch["result"], pa.array(RESULTS)).fill_null(-1)
    return np.asarray(found.to_numpy(), np.int64)


def _pairs(batch: pa.RecordBatch, *names: str) -> NDArray[np.float32]:
    columns = [batch[name].to_numpy(zero_copy_only=False) for name in names]
    return np.stack(columns, 1).astype(np.float32)


def _by_row(lists: pa.ListArray, games: Unfolded) -> Series:
    """Put what is known after each ply beside the position that it leads to."""
    lengths = np.diff(games.offsets)
    known = np.repeat(lists.is_valid().to_numpy(zero_copy_only=False), lengths)
    known[games.offsets[:-1]] = False
    values = np.full(len(known), np.nan, np.float32)
    values[known] = lists.flatten().to_numpy(zero_copy_only=False)
    return values
