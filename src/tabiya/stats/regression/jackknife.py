"""A logistic fit whose errors come from leaving out one group of rows at a time.

Those errors include the model's misfit to each group, and the same fits predict each group unseen.
"""

import math
import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from tabiya.stats.intervals import ALPHA, Estimate
from tabiya.stats.rates import Floats, Rates


class JackknifeFit(NamedTuple):
    coefficients: Floats  # [terms]
    covariance: Floats  # [terms, terms]
    held_out: Floats  # Each row's mean, by the fit that did not see its group. [rows]
    critical: float

    def estimate(self, term: int) -> Estimate:
        value = float(self.coefficients[term])
        margin = self.critical * math.sqrt(self.covariance[term, term])
        return Estimate(value, value - margin, value + margin)

    def ratio(self, term: int, unit: int) -> Estimate:
        """Fieller's (1954) interval for a ratio of terms. It is unbounded if `unit` may be 0."""
        top, bottom = self.coefficients[[term, unit]]
        spread = self.critical**2 * self.covariance
        a, b = bottom**2 - spread[unit, unit], top * bottom - spread[term, unit]
        if a <= 0:
            return Estimate(top / bottom, -math.inf, math.inf)
        margin = math.sqrt(max(b**2 - a * (top**2 - spread[term, term]), 0))
        return Estimate(top / bottom, (b - margin) / a, (b + margin) / a)


def fit_jackknifed(rows: Rates, design: Floats, groups: NDArray[np.int64]) -> JackknifeFit | None:
    """Fit `design` [rows, terms]. Gives None if some term rests on one group, or on none."""
    labels, fits, held_out = np.unique(groups), [], np.empty(len(rows))
    if (whole := _fit(rows, design)) is None:
        return None
    for label in labels:
        kept = groups != label
        if (fit := _fit(rows[kept], design[kept], whole)) is None:
            return None
        fits.append(fit)
        held_out[~kept] = special.expit(design[~kept] @ fit)
    covariance = (len(labels) - 1) * np.atleast_2d(np.cov(np.transpose(fits), bias=True))
    critical = stats.t.ppf(1 - ALPHA / 2, max(len(labels) - design.shape[1], 1))
    return JackknifeFit(whole, covariance, held_out, float(critical))


def _fit(rows: Rates, design: Floats, start: Floats | None = None) -> Floats | None:
    if np.linalg.matrix_rank(design) < design.shape[1] or np.ptp(rows.mean) == 0:
        return None
    with warnings.catch_warnings(record=True) as troubles:  # Such as results that separate.
        warnings.simplefilter("always")
        result = GLM(rows.mean, design, Binomial(), var_weights=rows.size).fit(start_params=start)
    return None if troubles else np.asarray(result.params)
