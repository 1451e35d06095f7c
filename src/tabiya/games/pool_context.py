"""The rating pool and time control of each game, as arrays for the models of people."""

from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.games.pools import FIDE_PIVOT, FIDE_RAISE, USUAL_CONTROLS, RatingPool, Venue
from tabiya.games.time_controls import EXPECTED_MOVES

Floats = NDArray[np.floating[Any]]

# What `PoolContext.of` reads from a library.
CONTEXT_COLUMNS = "pool, pool_speed, base_s, increment_s, control_ambiguous"
# The only games from chess.com to learn from are titled players'. Below this span its ratings are
# read as Lichess's, and the change is gradual, so that no prediction jumps with the rating.
CHESS_COM_KNOWN_FROM = (1800, 2200)

_POOLS = list(RatingPool)


def on_old_fide_scale(ratings: Floats) -> Floats:
    """Undo FIDE's rescaling of March 2024."""
    return np.minimum(ratings, FIDE_PIVOT - (FIDE_PIVOT - ratings) / (1 - FIDE_RAISE))


class PoolContext(NamedTuple):
    """What gives a rating its meaning. Each array has a row for each game, or for each turn."""

    pools: NDArray[np.int8]  # The place of each in `RatingPool`.
    base_s: Floats  # The time control, or the usual one for the speed if it is not known.
    increment_s: Floats

    @classmethod
    def of(cls, batch: pa.RecordBatch) -> Self:
        """Read a batch that has the `CONTEXT_COLUMNS`."""
        pools = np.array([_POOLS.index(name) for name in batch["pool"].to_pylist()], np.int8)
        usual = [USUAL_CONTROLS[speed] for speed in batch["pool_speed"].to_pylist()]
        tagged = [batch[name].to_numpy(zero_copy_only=False) for name in ("base_s", "increment_s")]
        controls = np.where(np.isnan(tagged), np.reshape(usual, (-1, 2)).T, tagged)
        context = cls(pools, *controls.astype(np.float32))
        is_ambiguous = batch["control_ambiguous"].to_numpy(zero_copy_only=False)
        context.base_s[is_ambiguous & context.is_at(Venue.BOARD)] *= 60
        return context

    @classmethod
    def usual(cls, rows: int, pool: RatingPool = RatingPool.LICHESS) -> Self:
        """Give that many rows of classical chess over the board, or else of rapid."""
        control = USUAL_CONTROLS["classical" if pool.venue == Venue.BOARD else "rapid"]
        pools = np.full(rows, _POOLS.index(pool), np.int8)
        return cls(pools, *(np.full(rows, seconds, np.float32) for seconds in control))

    def take(self, rows: Any) -> Self:
        return type(self)(self.pools[rows], self.base_s[rows], self.increment_s[rows])

    def is_at(self, venue: Venue) -> NDArray[np.bool_]:
        return np.array([pool.venue == venue for pool in _POOLS])[self.pools]

    @property
    def expected_s(self) -> Floats:
        """The seconds that a game of usual length gives each player."""
        return self.base_s + EXPECTED_MOVES * self.increment_s

    def on_venue_scale(self, ratings: Floats) -> Floats:
        """Put FIDE's ratings of today on its scale before March 2024, which models are fitted to.

        National lists were not rescaled, and are taken to match the old scale. `ratings` has the
        shape (rows, any).

        >>> PoolContext.usual(1, RatingPool.FIDE).on_venue_scale(np.array([[1400.0, 2100.0]]))
        array([[1000., 2100.]])
        """
        return np.where(self._is_rescaled, on_old_fide_scale(ratings), ratings)

    def on_pool_scale(self, ratings: Floats) -> Floats:
        """Undo `on_venue_scale`."""
        new = np.maximum(ratings, ratings + FIDE_RAISE * (FIDE_PIVOT - ratings))
        return np.where(self._is_rescaled, new, ratings)

    def venue_weights(self, ratings: Floats) -> Floats:
        """Say how far each row counts as each `Venue`. A row sums to 1. Shape: (rows, venues).

        >>> PoolContext.usual(2, RatingPool.CHESS_COM).venue_weights(np.array([1200, 2100]))
        array([[1.  , 0.  , 0.  ],
               [0.25, 0.75, 0.  ]])
        """
        chess_com = self.is_at(Venue.CHESS_COM) * np.interp(ratings, CHESS_COM_KNOWN_FROM, (0, 1))
        board = self.is_at(Venue.BOARD)
        return np.column_stack([1 - chess_com - board, chess_com, board])

    @property
    def _is_rescaled(self) -> NDArray[np.bool_]:
        return np.asarray(self.pools == _POOLS.index(RatingPool.FIDE))[:, None]
