"""Likelihood-ratio tests on a grid of starts × conditions, by nested logistic models."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tabiya.stats.comparisons.spread import ChiSquare
from tabiya.stats.rates import Floats, Rates
from tabiya.stats.regression.logistic import Fit, fit_logistic

# The usual bar for trusting a chi-square: this many of the rarer result, expected in a cell.
ENOUGH_EXPECTED = 5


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
    starts, conditions = _indicators(rows), _indicators(columns)

    constant = fit_logistic(cells, np.ones((len(cells), 1)))
    by_condition = fit_logistic(cells, conditions)
    additive = fit_logistic(cells, conditions, starts)
    sloped = fit_logistic(cells, conditions, starts, starts * columns[:, None])
    tests = {
        "condition": constant.against(by_condition),
        "start": by_condition.against(additive),
        "interaction": additive.against(Fit.saturated(cells)),
        "trend": additive.against(sloped),
    }
    return {term: test for term, test in tests.items() if test}


def is_sparse(grid: Rates) -> bool:
    """Tell whether over a fifth of the cells are too small for the tests (Cochran's rule)."""
    shares = grid.successes.sum(axis=0) / np.maximum(grid.size.sum(axis=0), 1)
    expected = grid.size * np.minimum(shares, 1 - shares)
    return bool(np.mean(expected[grid.played] < ENOUGH_EXPECTED) > 0.2)


def start_by_run_test(grids: Sequence[Rates]) -> ChiSquare | None:
    """Test whether the gaps between starts differ between runs of one [starts, conditions] design.

    Each run may have its own level under each condition.
    """
    joined = Rates.side_by_side(grids)
    rows, columns = np.nonzero(joined.played)
    runs = columns // grids[0].size.shape[1]
    cells, levels = joined[joined.played], _indicators(columns)
    alike = fit_logistic(cells, levels, _indicators(rows))
    return alike.against(fit_logistic(cells, levels, _indicators(rows * len(grids) + runs)))


def _indicators(labels: NDArray[np.intp]) -> Floats:
    return np.equal.outer(labels, np.unique(labels)).astype(float)
