"""What the clocks of a game say about how long its players thought."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def think_seconds(
    before: ArrayLike, after: ArrayLike, increment: ArrayLike
) -> NDArray[np.floating[Any]]:
    """Return the time spent on a move, from the mover's clock after their last move and this one.

    It is NaN where an argument is, or where time was added unseen, as after move 40 or as a gift.

    >>> think_seconds([60, 60], [55, 1800], increment=2).tolist()
    [7.0, nan]
    """
    seconds = np.add(np.subtract(before, after), increment)
    return np.where(seconds >= 0, seconds, np.nan)
