"""Whether two sources of games agree about the same starts, whatever their own conditions."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.sparse.csgraph import connected_components

from tabiya.stats.comparisons.spread import SIMULATIONS, ChiSquare
from tabiya.stats.rates import Floats, Rates


class StartEffects(NamedTuple):
    """Each start's rate less the mean of all starts, over the conditions of one source."""

    values: Floats  # [starts]
    covariance: Floats  # [starts, starts]

    @classmethod
    def of(cls, grid: Rates) -> Self:
        """Fit a level for each start and each condition, by weighted least squares.

        The grid is [starts, conditions]. Cells may be empty, but the starts must be linked.
        """
        cells, (rows, columns) = grid[grid.played], np.nonzero(grid.played)
        starts, conditions = grid.size.shape
        design = np.hstack([np.eye(starts)[rows], np.eye(conditions)[columns]])
        inverse = np.linalg.pinv(design.T / cells.variance @ design, rcond=1e-12, hermitian=True)
        levels = inverse @ (design.T / cells.variance) @ cells.mean
        return cls(levels[:starts], inverse[:starts, :starts].astype(float)).among(
            np.arange(starts)
        )

    def among(self, starts: np.ndarray) -> Self:
        """Keep some starts, and take their effects from their own mean."""
        centring = np.eye(len(self.values))[starts]
        centring -= centring.mean(axis=0)
        return type(self)(centring @ self.values, centring @ self.covariance @ centring.T)

    def less(self, other: "StartEffects") -> Self:
        return type(self)(self.values - other.values, self.covariance + other.covariance)

    def test(self) -> ChiSquare:
        """Wald's test that all the effects are 0. The last follows from the others."""
        values, covariance = self.values[:-1], self.covariance[:-1, :-1]
        return ChiSquare.of(float(values @ np.linalg.pinv(covariance) @ values), len(values))

    def sample(self, rng: np.random.Generator) -> Floats:
        """Draw the true effects. Shape: [SIMULATIONS, starts]."""
        return rng.multivariate_normal(
            self.values, self.covariance, SIMULATIONS, check_valid="ignore"
        )


def linked_starts(grid: Rates) -> NDArray[np.bool_]:
    """Mark the largest set of starts that shared conditions link. No other can be compared."""
    groups = connected_components(grid.played @ grid.played.T, directed=False)[1]
    return np.asarray(groups == np.bincount(groups).argmax())


def spearman(one: Floats, other: Floats) -> Floats:
    """Correlate ranks along the last axis."""
    ranks = [stats.rankdata(scores, axis=-1) for scores in (one, other)]
    return np.asarray(stats.pearsonr(ranks[0], ranks[1], axis=-1).statistic)[()]
