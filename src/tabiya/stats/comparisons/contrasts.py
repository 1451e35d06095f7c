"""One start set against itself under another condition, or against the other starts."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import special, stats
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.contingency_tables import StratifiedTable

from tabiya.stats.intervals import ALPHA, UNKNOWN, Estimate, Z
from tabiya.stats.rates import Floats, Rates

POWER = 0.8
MIN_WALD_COUNT = 10  # The usual least number of successes, and of failures, for Wald's interval.


class Contrast(NamedTuple):
    """Differences with their variances, read by the normal approximation. Shape: [starts]."""

    value: Floats
    variance: Floats

    @property
    def margin(self) -> Floats:
        return Z * np.sqrt(self.variance)

    @property
    def p(self) -> Floats:
        return 2 * special.ndtr(-np.abs(self.value) / np.sqrt(self.variance))

    def estimate(self, index: int) -> Estimate:
        value, margin = float(self.value[index]), float(self.margin[index])
        return Estimate(value, value - margin, value + margin)

    @property
    def detectable(self) -> Floats:
        """The true size at which an uncorrected test finds the difference 80% of the time."""
        return (Z + float(special.ndtri(POWER))) * np.sqrt(self.variance)

    @property
    def growth_needed(self) -> Floats:
        """The factor on the games that would detect each difference, were it the true one."""
        with np.errstate(divide="ignore"):
            return np.asarray((self.detectable / self.value.round(12)) ** 2)

    def against_rest(self) -> "Contrast":
        """Subtract from each start the plain mean of the others."""
        others = len(self.value) - 1
        return Contrast(
            self.value - (self.value.sum() - self.value) / others,
            self.variance + (self.variance.sum() - self.variance) / others**2,
        )


def change(first: Rates, last: Rates) -> Contrast:
    """Each start's change. Its `against_rest()` is the difference in differences."""
    return Contrast(last.mean - first.mean, first.variance + last.variance)


def lead(grid: Rates) -> Contrast:
    """Each start's lead over the pooled others: Mantel and Haenszel's common difference.

    That is the quantity which `mantel_haenszel` tests. The grid is [starts, conditions]. A start
    that shares no condition with another gets NaN.
    """
    values, variances, weights = np.zeros((3, len(grid)))
    for column in np.flatnonzero(grid.played.sum(axis=0) > 1):
        rows = grid.played[:, column]
        own = grid[rows, column]
        total = own.size.sum()
        rest = Rates((own.successes.sum() - own.successes) / (total - own.size), total - own.size)
        weight = own.size * rest.size / total
        values[rows] += weight * (own.mean - rest.mean)
        variances[rows] += weight**2 * _difference_variance(own, rest)
        weights[rows] += weight
    weights[weights == 0] = np.nan
    return Contrast(values / weights, variances / weights**2)


def _difference_variance(own: Rates, rest: Rates) -> Floats:
    """Return Wald's variance, or the test's where few or one-sided games would understate it."""
    wald = own.variance + rest.variance
    total = own.size + rest.size
    pooled = (own.successes + rest.successes) / total
    null = pooled * (1 - pooled) * (1 / own.size + 1 / rest.size) * total / np.maximum(total - 1, 1)
    counts = [own.successes, own.size - own.successes, rest.successes, rest.size - rest.successes]
    return np.where(np.min(counts, axis=0) < MIN_WALD_COUNT, np.maximum(wald, null), wald)


class CommonOdds(NamedTuple):
    odds_ratio: Estimate
    p: float
    homogeneity_p: float


def mantel_haenszel(grid: Rates, start: int) -> CommonOdds:
    """Set one row of a [starts, conditions] grid against the rest, within each condition.

    The interval is Robins, Breslow and Greenland's, and the homogeneity test Breslow and Day's.
    Both are NaN where the ratio is 0 or infinite.
    """
    outcomes = np.stack([grid.successes, grid.size - grid.successes])
    tables = np.stack([outcomes[:, start], np.delete(outcomes, start, axis=1).sum(axis=1)])
    informative = (tables.sum(axis=0) > 0).all(axis=0) & (tables.sum(axis=1) > 0).all(axis=0)
    if not informative.any():
        return CommonOdds(UNKNOWN, math.nan, math.nan)
    strata = StratifiedTable(tables[:, :, informative])
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = Estimate(float(strata.oddsratio_pooled), *strata.oddsratio_pooled_confint(ALPHA))
        can_differ = informative.sum() > 1 and 0 < ratio.value < math.inf
        homogeneity_p = strata.test_equal_odds().pvalue if can_differ else math.nan
        return CommonOdds(ratio, float(strata.test_null_odds().pvalue), float(homogeneity_p))


class Slope(NamedTuple):
    estimate: Estimate
    p: float


def slope_along(contrast: Contrast, predictor: Floats) -> Slope:
    """Regress three or more starts' differences on a predictor, weighted by their precision.

    Scatter beyond the sampling error widens the interval, but less scatter does not narrow it.
    """
    design = np.column_stack([np.ones(len(predictor)), predictor])
    fit = WLS(contrast.value, design, 1 / contrast.variance).fit()
    value, df = float(fit.params[1]), len(predictor) - 2
    error = math.sqrt(fit.normalized_cov_params[1, 1] * max(fit.scale, 1))
    margin = float(special.stdtrit(df, 1 - ALPHA / 2)) * error
    p = 2 * float(special.stdtr(df, -abs(value) / error))
    return Slope(Estimate(value, value - margin, value + margin), p)


def adjusted_p_values(p: Floats | Sequence[float], method: Literal["holm", "fdr_bh"]) -> Floats:
    """Correct p-values for the number of tests that were made.

    Args:
        p: The p-values. A NaN counts as no test, and stays NaN.
        method: "holm" bounds the chance of any false finding. "fdr_bh", by Benjamini and Hochberg,
            bounds the expected share of findings that are false, and gives q-values.

    Returns:
        The corrected values, in the same order.

    Example:
        >>> import tabiya
        >>> tabiya.adjusted_p_values([0.01, 0.04, 0.5], "holm").tolist()
        [0.03, 0.08, 0.5]
    """
    result = np.array(p, dtype=float)
    order = np.argsort(result)[: np.count_nonzero(~np.isnan(result))]
    if method == "holm":
        # statsmodels's own collects all garbage on each call, which is slow.
        steps = result[order] * np.arange(len(order), 0, -1)
        result[order] = np.minimum(np.maximum.accumulate(steps), 1)
    elif len(order):
        result[order] = stats.false_discovery_control(result[order])
    return result
