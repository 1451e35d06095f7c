"""95% intervals for one cell.

>>> [round(end, 1) for end in elo_difference(Tally.of_results(wins=180, draws=15, losses=5))]
[470.4, 401.6, 577.0]
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special
from statsmodels.stats.proportion import proportion_confint

from tabiya.stats.rates import Floats, Tally
from tabiya.stats.sprt import NORMALISED_ELO_PER_SD

ALPHA = 0.05
Z = float(special.ndtri(1 - ALPHA / 2))
ELO_PER_LOGIT = 400 / math.log(10)

# Imagined decisive units that widen a small cell's φ, as Wilson's interval imagines two of each.
CAUTIOUS_UNITS = 2
# With fewer unusual results than this, the normal interval covers too seldom.
ENOUGH_FOR_NORMAL = 15
# A Beta(5, 5) mixture makes the sequence narrowest for means near a half and hundreds of games.
MIXTURE_SHAPE = 5
_BETS = (np.arange(1000) + 0.5) / 1000  # Each bettor's chance of a win.
_LOG_STAKES = special.log_softmax((MIXTURE_SHAPE - 1) * np.log(_BETS * (1 - _BETS)))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def with_interval(name: str, estimate: Estimate) -> dict[str, Any]:
    """Give an estimate as three columns of a table's row."""
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def wilson(mean: float, size: float) -> Estimate:
    """Wilson's (1927) interval. `size` may be an effective size, which is not a whole number."""
    low, high = proportion_confint(mean * size, size, ALPHA, method="wilson")
    return Estimate(mean, min(float(low), mean), max(float(high), mean))


def share_interval(tally: Tally) -> Estimate:
    """Wilson's interval at the cell's effective size. For unpaired wins it is Wilson's own."""
    if not tally.games:
        return UNKNOWN
    weighted = tally.units * tally.dispersion + CAUTIOUS_UNITS * tally.widest_dispersion
    return wilson(tally.mean, tally.games * (tally.units + CAUTIOUS_UNITS) / weighted)


def score_interval(tally: Tally) -> Estimate:
    """As `share_interval`, but exact where every unit ended alike and there is no variance.

    The other results may then have any chance up to the Clopper-Pearson bound, and go either way.
    """
    if not tally.games or tally.unusual_units:
        return share_interval(tally)
    unseen = 1 - (ALPHA / 2) ** (1 / tally.units)
    return Estimate(tally.mean, tally.mean * (1 - unseen), tally.mean + (1 - tally.mean) * unseen)


def elo_difference(tally: Tally) -> Estimate:
    """Put a score on the logistic Elo scale. An end may be infinite.

    The interval is the normal one that engine testers know, wherever that can be trusted.
    """
    if tally.games and tally.unusual_units >= ENOUGH_FOR_NORMAL:
        margin = Z * math.sqrt(tally.variance)
        low, high = max(tally.mean - margin, 0), min(tally.mean + margin, 1)
        return to_elo(Estimate(tally.mean, low, high))
    return to_elo(score_interval(tally))


def to_elo(score: Estimate) -> Estimate:
    return Estimate(*(ELO_PER_LOGIT * float(special.logit(end)) for end in score))


def normalised_elo(tally: Tally) -> Estimate:
    """Give the lead over 50% in units of a game's SD, which does not depend on the draw rate."""
    if not tally.games or not tally.unusual_units:
        return UNKNOWN
    scale = NORMALISED_ELO_PER_SD / math.sqrt(tally.games)
    z = (tally.mean - 0.5) / math.sqrt(tally.variance)
    return Estimate(scale * z, scale * (z - Z), scale * (z + Z))


def log_mixture(won: Floats | float, lost: Floats | float) -> Floats:
    """Give the log likelihood of the results, averaged over a beta distribution of means."""
    shape = MIXTURE_SHAPE
    return np.asarray(special.betaln(won + shape, lost + shape) - special.betaln(shape, shape))


def anytime_interval(tally: Tally) -> Estimate:
    """An interval that holds at every look at once, and so wherever the run is stopped.

    It holds the means against which a mixture of bettors has not multiplied its stake by 20
    (Orabona and Jun, 2023). For coin flips that is Robbins's (1970) beta-binomial sequence, and
    draws and pairs narrow it.
    """
    if not tally.games:
        return UNKNOWN
    results = np.array([kind.points / kind.games for kind in tally.kinds])
    units = np.array([kind.units for kind in tally.kinds])

    def evidence_against(mean: float) -> float:
        payoffs = np.outer(_BETS / mean, results) + np.outer((1 - _BETS) / (1 - mean), 1 - results)
        return float(np.logaddexp.reduce(_LOG_STAKES + np.log(payoffs) @ units)) + math.log(ALPHA)

    def end(edge: float) -> float:
        if evidence_against(edge) <= 0:
            return round(edge)
        return optimize.brentq(evidence_against, edge, centre, xtol=1e-9)

    centre = min(max(float(results @ units / units.sum()), 1e-12), 1 - 1e-12)
    return Estimate(tally.mean, min(end(1e-12), tally.mean), max(end(1 - 1e-12), tally.mean))


def difference(one: Estimate, other: Estimate) -> Estimate:
    """Newcombe's (1998) interval, from those of two independent rates."""
    value = one.value - other.value
    below = math.hypot(one.value - one.low, other.high - other.value)
    above = math.hypot(one.high - one.value, other.value - other.low)
    return Estimate(value, value - below, value + above)
