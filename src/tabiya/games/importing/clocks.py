"""Work out clocks from the time that moves took, and a time control from the clocks."""

from bisect import bisect_left, bisect_right
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabiya.games.arrays import Coded, Mask, offsets_of
from tabiya.games.pgn.movetext import ABSENT
from tabiya.games.time_controls import Period, TimeControl
from tabiya.rules.replay import Offsets

MS_PER_S = 1_000
_USUAL_MINUTES = (0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 8, 10, 12, 15, 20, 25, 30, 40, 45, 50, 60)
_USUAL_BASES_S = [60.0 * minutes for minutes in (*_USUAL_MINUTES, 75, 90, 100, 120, 150, 180)]
_USUAL_INCREMENTS_S = [0.0, 1.0, 2.0, 3.0, 5.0, 10.0, 15.0, 30.0, 45.0, 60.0]
_CLASSICAL_BASE_S, _CLASSICAL_INCREMENT_S = 5_400, 30.0
_GAINS_PER_OUTLIER = 20  # A relay that misses a clock, or a gift of time, makes a false gain.


class Times(NamedTuple):
    """Milliseconds for each ply of a batch of games. Any may be `ABSENT`."""

    ms: NDArray[np.int32]  # (plies,)
    offsets: Offsets  # (games + 1,)

    def seconds(self, game: int) -> NDArray[np.float64]:
        """Return one game's times, with NaN for those that are absent."""
        ms = self.ms[self.offsets[game] : self.offsets[game + 1]]
        return np.where(ms == ABSENT, np.nan, ms / MS_PER_S)

    def counts(self) -> NDArray[np.int32]:
        """Count each game's times. Shape: (games,)."""
        return np.diff(offsets_of(self.ms != ABSENT)[self.offsets])


def inferred_control(clocks_s: NDArray[np.float64]) -> TimeControl | None:
    """Find the usual control that fits a game's clocks, if they begin with the game.

    No move gains more than the increment, and the quickest gain nearly all of it.

    >>> str(inferred_control(np.array([5449, 5433, 5469, 5448, 5301.0])))
    '5400+30'
    """
    gains = clocks_s[2:] - clocks_s[:-2]
    gains = np.sort(gains[gains <= _USUAL_INCREMENTS_S[-1]])  # More is a new period's time.
    if not len(gains) or np.isnan(clocks_s[:2]).all():
        return None
    first_s = float(np.nanmax(clocks_s[:2]))
    gain_s = gains[-2 if len(gains) >= _GAINS_PER_OUTLIER else -1]
    increment_s = _USUAL_INCREMENTS_S[bisect_left(_USUAL_INCREMENTS_S, round(gain_s, 1))]
    if not _USUAL_BASES_S[0] <= first_s <= _USUAL_BASES_S[-1] + 2 * increment_s:
        return None
    place = bisect_right(_USUAL_BASES_S, first_s) - 1
    below_s = _USUAL_BASES_S[place]
    if below_s >= _CLASSICAL_BASE_S and (increment_s or 0 < first_s - below_s <= 60):
        increment_s = max(increment_s, _CLASSICAL_INCREMENT_S)  # Slow games have few quick moves.
    # A clock over the board adds the increment before the first move, and again after it.
    is_below = first_s - below_s <= 2 * increment_s
    return TimeControl((Period(_USUAL_BASES_S[place + (not is_below)], None, increment_s),))


def clocks_from_elapsed(elapsed: Times, controls: Coded[TimeControl | None]) -> NDArray[np.float64]:
    """Return the seconds left after each ply, which are negative once a control does not fit.

    Moves before a side's first time are book moves, which leave its clock alone. After a later
    gap, and without a control, the clock is NaN. Shape: (plies,).
    """
    plies = np.diff(elapsed.offsets)
    starts = np.repeat(elapsed.offsets[:-1], plies)
    moves = (np.arange(len(starts)) - starts) // 2
    is_timed = elapsed.ms != ABSENT
    spent_s = np.where(is_timed, elapsed.ms, 0) / MS_PER_S
    gains_s, lacks_control = -spent_s, np.ones(len(starts), np.bool_)
    codes = np.repeat(controls.codes, plies)
    for code, control in enumerate(controls.values):
        if control and (rows := codes == code).any():
            gains_s[rows] += _time_added(control, moves[rows], spent_s[rows], is_timed[rows])
            lacks_control[rows] = False
    has_begun = _sums_by_side(is_timed, starts) > 0
    after_gap = _sums_by_side(has_begun & ~is_timed, starts) > 0
    return np.where(after_gap | lacks_control, np.nan, _sums_by_side(gains_s, starts))


def _time_added(
    control: TimeControl, moves: NDArray[Any], spent_s: NDArray[np.float64], is_timed: Mask
) -> NDArray[np.float64]:
    """Return the increment, and any period's time, that each move (counted from 0) brings."""
    added_s = np.where(moves == 0, control.base_s, 0.0)
    first, number = 0, 0
    while first <= moves.max():
        period, following = (control.period(number + step) for step in (0, 1))
        end = first + (period.moves or moves.max() + 2)
        increment_s = (
            spent_s.clip(max=period.increment_s) if period.is_delay else period.increment_s
        )
        added_s += (is_timed & (first <= moves) & (moves < end)) * increment_s
        added_s[moves == end - 1] += following.seconds
        first, number = end, number + 1
    return added_s


def _sums_by_side(values: NDArray[Any], starts: NDArray[np.int32]) -> NDArray[np.float64]:
    """Sum each ply's value with those of its side's earlier plies in the game."""
    totals = np.zeros(len(values) + 2)
    for parity in (0, 1):
        totals[2 + parity :: 2] = np.cumsum(values[parity::2])
    own_starts = starts + (np.arange(len(values)) - starts) % 2
    return np.asarray(totals[2:] - totals[own_starts])
