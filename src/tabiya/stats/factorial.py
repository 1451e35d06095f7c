"""Likelihood-ratio tests on a grid of starts × conditions, by nested logistic models."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import linalg
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.tools.sm_exceptions import PerfectSeparationWarning, SingularMatrixWarning

from tabiya.stats.rates import Floats, Rates
from tabiya.stats.spread import ChiSquare

# The usual bar for trusting a chi-square: this many of the rarer result, expected in a cell.
ENOUGH_EXPECTED = 5


class _Fit(NamedTuple):
    deviance: float
    parameters: int


def likelihood_ratio_tests(grid: Rates) -> dict[str, ChiSquare]:
    """Test each term of a [starts, conditions] grid, leaving out those that it cannot show.

    `condition` is tested against a constant, `start` given the conditions, and both `interaction`
    and `trend` against the additive model. `trend` gives each start a slope across the conditions,
    taken as evenly spaced in their order.
    """
    if not grid.played.any():
        return {}
    cells = grid[grid.played]
    rows, columns = np.nonzero(grid.played)
    starts, conditions = np.eye(rows.max() + 1)[rows], np.eye(columns.max() + 1)[columns]

    constant = _fit(cells, np.ones((len(cells), 1)))
    by_condition = _fit(cells, conditions)
    additive = _fit(cells, conditions, starts)
    sloped = _fit(cells, conditions, starts, starts * columns[:, None])
    saturated = _Fit(0.0, len(cells))
    comparisons = {
        "condition": (constant, by_condition),
        "start": (by_condition, additive),
        "interaction": (additive, saturated),
        "trend": (additive, sloped),
    }
    return {
        term: ChiSquare.of(null.deviance - full.deviance, full.parameters - null.parameters)
        for term, (null, full) in comparisons.items()
        if full.parameters > null.parameters
    }


def is_sparse(grid: Rates) -> bool:
    """Tell whether over a fifth of the cells are too small for the tests (Cochran's rule)."""
    shares = grid.successes.sum(axis=0) / np.maximum(grid.size.sum(axis=0), 1)
    expected = grid.size * np.minimum(shares, 1 - shares)
    return bool(np.mean(expected[grid.played] < ENOUGH_EXPECTED) > 0.2)


def _fit(cells: Rates, *terms: Floats) -> _Fit:
    design = np.hstack(terms)
    # Keep independent columns only: which they are depends on the cells that are empty.
    triangle, order = linalg.qr(design, mode="r", pivoting=True)
    parameters = int(np.count_nonzero(np.abs(triangle.diagonal()) > 1e-9))
    if parameters == len(cells) or np.ptp(cells.mean) == 0:
        return _Fit(0.0, parameters)
    model = GLM(cells.mean, design[:, order[:parameters]], Binomial(), var_weights=cells.size)
    with warnings.catch_warnings():
        # A sweep sends a coefficient to infinity, but the deviance converges all the same.
        warnings.simplefilter("ignore", PerfectSeparationWarning)
        warnings.simplefilter("ignore", SingularMatrixWarning)
        return _Fit(float(model.fit().deviance), parameters)
