"""Moving averages and lags within games. A row never depends on a later row or another game."""

import numpy as np
from numpy.typing import NDArray

from tabiya.rules.replay import Offsets
from tabiya.runtime.compiled import compiled

Series = NDArray[np.float32]  # (rows,), with NaN for what is unknown.


def running_mean(values: Series, offsets: Offsets, decay: float, step: int = 1) -> Series:
    """Take the exponential moving average of every `step`th value, skipping NaN.

    Each value weighs `decay` times the next one, so 0 carries the last known value forward.

    >>> running_mean(np.array([np.nan, 2, 4, np.nan, 8]), np.array([0, 4, 5], np.int32), 1)
    array([nan,  2.,  3.,  3.,  8.], dtype=float32)
    """
    means = np.empty(len(values), np.float32)
    _running_mean(values.astype(np.float32), offsets, float(decay), step, means)
    return means


def earlier(values: Series, plies: NDArray[np.int64], lag: int) -> Series:
    """Give the value of `lag` plies before, or NaN near a game's start."""
    return np.where(plies >= lag, np.roll(values, lag), np.float32("nan"))


@compiled
def _running_mean(values: Series, offsets: Offsets, decay: float, step: int, out: Series) -> None:
    for game in range(len(offsets) - 1):
        for first in range(offsets[game], offsets[game] + step):
            total = weight = 0.0
            for row in range(first, offsets[game + 1], step):
                if not np.isnan(values[row]):
                    total, weight = decay * total + values[row], decay * weight + 1
                out[row] = total / weight if weight else np.nan
