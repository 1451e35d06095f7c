"""Find the best cell with few games: where to play next, and how near the best the leader is.

`won` and `units` are [..., cells]: the sum of the units' scores, each from 0 to 1, and their
number. Leading axes are independent studies, which lets a simulation run many at once.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from tabiya.stats.intervals import log_mixture
from tabiya.stats.rates import Floats

# These three were chosen by simulation, and halving or doubling them changes little.
PRIOR_UNITS = 100  # At the pooled mean, so that early losses do not rule a cell out.
CHANCE_POWER = 4
VARIANCE_POWER = 3

_BISECTIONS = 24


def allocate(won: Floats, units: Floats, batch: int, margin: float = 0) -> NDArray[np.int64]:
    """Share the next `batch` units among the cells.

    A rival's share grows with its chance of beating the leader by `margin`, and with its variance.
    The leader gets the root of the sum of the rivals' squared shares, as in optimal computing
    budget allocation, since its own error enters every comparison.
    """
    pooled = (won.sum(axis=-1, keepdims=True) + 0.5) / (units.sum(axis=-1, keepdims=True) + 1)
    means = (won + PRIOR_UNITS * pooled) / (units + PRIOR_UNITS)
    variances = pooled * (1 - pooled) / (units + PRIOR_UNITS)
    leads = _marks_highest(means)
    gaps = _of_leader(means, leads) + margin - means
    chances = special.log_ndtr(-gaps / np.sqrt(variances + _of_leader(variances, leads)))
    appeal = CHANCE_POWER * chances + VARIANCE_POWER * np.log(variances)
    rivals = special.softmax(np.where(leads, -np.inf, appeal), axis=-1)
    reached = np.where(leads, np.linalg.norm(rivals, axis=-1, keepdims=True), rivals).cumsum(-1)
    return np.asarray(np.diff(np.rint(batch * reached / reached[..., -1:]), prepend=0), np.int64)


def is_within(won: Floats, units: Floats, margin: float, confidence: float) -> NDArray[np.bool_]:
    """Tell whether no cell's true mean exceeds the observed leader's by more than `margin`.

    However games are allotted and however often this is asked, the chance that it is ever wrongly
    true is at most 1 − `confidence`. The product of two cells' mixture martingales is one too,
    so Ville's inequality bounds each of the cells − 1 ways to prefer another to the true best.
    """
    lost = units - won
    leads = _marks_highest(np.where(units > 0, won / np.maximum(units, 1e-9), -1))
    our_won, our_lost = _of_leader(won, leads), _of_leader(lost, leads)
    # The likeliest means at which a rival is ahead by the margin: ours, and that plus the margin.
    ours, step = np.full(won.shape, (1 - margin) / 2), (1 - margin) / 2
    for _ in range(_BISECTIONS):
        theirs, step = ours + margin, step / 2
        slope = our_won / ours - our_lost / (1 - ours) + won / theirs - lost / (1 - theirs)
        ours += step * np.sign(slope)
    evidence = _evidence_against(ours, our_won, our_lost) + _evidence_against(
        ours + margin, won, lost
    )
    threshold = np.log((won.shape[-1] - 1) / (1 - confidence))
    return np.asarray((leads | (evidence >= threshold)).all(axis=-1))


def shown_margin(won: Floats, units: Floats, confidence: float) -> float:
    """Give the least margin for which `is_within` holds in one study. At 0 the leader is best."""
    if is_within(won, units, 0, confidence):
        return 0.0
    low, high = 0.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_within(won, units, middle, confidence) else (middle, high)
    return high


def _evidence_against(mean: Floats, won: Floats, lost: Floats) -> Floats:
    return log_mixture(won, lost) - won * np.log(mean) - lost * np.log1p(-mean)


def _marks_highest(values: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.arange(values.shape[-1]) == values.argmax(axis=-1, keepdims=True))


def _of_leader(values: Floats, leads: NDArray[np.bool_]) -> Floats:
    return np.asarray(values.sum(axis=-1, where=leads, keepdims=True))
