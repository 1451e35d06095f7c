"""The difference between two groups of starts, within strata such as families.

It is the groups' coefficient in a least-squares fit with a level for each stratum, so within a
stratum every start weighs the same. It has two errors. The *fixed* one is that of the games alone,
and bears on these very starts. The *random* one takes the starts as a sample of their kind: it is
the HC2 error with the degrees of freedom of Bell and McCaffrey (2002), which for one stratum is
near to Welch's test. It is never taken as less than the fixed one.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy import stats

from tabiya.stats.comparisons.contrasts import Contrast
from tabiya.stats.intervals import ALPHA, Estimate
from tabiya.stats.power import least_root
from tabiya.stats.rates import Floats

Effects = Literal["fixed", "random"]

_QUANTILES = (np.arange(200) + 0.5) / 200


class GroupDifference(NamedTuple):
    """A difference with its standard error. With infinite `df`, it is normal."""

    value: float
    error: float
    df: float

    @property
    def p(self) -> float:
        return float(2 * stats.t.sf(abs(self.value) / self.error, self.df))

    @property
    def estimate(self) -> Estimate:
        margin = float(stats.t.isf(ALPHA / 2, self.df)) * self.error
        return Estimate(self.value, self.value - margin, self.value + margin)


class GroupDesign(NamedTuple):
    """Which starts are compared with which.

    Attributes:
        weights: Each start's weight in the difference. [starts]
        basis: An orthonormal basis of the fit's columns. [starts, strata + 1]
    """

    weights: Floats
    basis: Floats

    @classmethod
    def of(cls, is_in_group: Sequence[bool], strata: Sequence[str]) -> Self:
        """Lay out starts, of which each stratum must hold both groups."""
        columns = np.column_stack([np.equal.outer(strata, np.unique(strata)), is_in_group])
        return cls(np.linalg.pinv(columns)[-1], np.linalg.qr(columns.astype(float)).Q)

    @property
    def _leverages(self) -> Floats:
        return np.asarray((self.basis**2).sum(axis=1))

    @property
    def _residual_weights(self) -> Floats:
        """NaN for a start that is fitted exactly, as the only one of its group is."""
        free = 1 - self._leverages
        return np.asarray(self.weights**2 / np.where(free > 1e-9, free, np.nan))

    @property
    def df(self) -> float:
        """Satterthwaite's degrees of freedom for the random error, with equally noisy starts."""
        weights = self._residual_weights
        projected = self.basis.T * weights @ self.basis
        squares = weights**2 @ (1 - 2 * self._leverages) + (projected**2).sum()
        return float((self.weights**2).sum() ** 2 / squares)

    def difference(self, starts: Contrast, effects: Effects) -> GroupDifference:
        """Compare each start's rate, or each start's change."""
        value, fixed = float(self.weights @ starts.value), self.weights**2 @ starts.variance
        if effects == "fixed":
            return GroupDifference(value, math.sqrt(fixed), math.inf)
        residuals = starts.value - self.basis @ (self.basis.T @ starts.value)
        random = np.maximum(self._residual_weights @ residuals**2, fixed)
        return GroupDifference(value, math.sqrt(random), self.df)

    def power(
        self, effect: float, variance: float, sd: float | None, sides: int, alpha: float
    ) -> float:
        """Give the chance that a true difference is found.

        Args:
            effect: The true difference.
            variance: That of one start's value, from its games alone.
            sd: That of the starts' true values within a group, or None for fixed effects.
            sides: 1 for a test in the effect's direction, or else 2.
            alpha: The level of the test.
        """
        total = variance + (sd or 0) ** 2
        shift = effect / math.sqrt(total * (self.weights**2).sum())
        if sd is None:
            critical = np.array([stats.norm.isf(alpha / sides)])
        else:  # The estimated error varies from study to study, and has the fixed one as its floor.
            ratios = stats.chi2.ppf(_QUANTILES, self.df) / self.df
            critical = stats.t.isf(alpha / sides, self.df) * np.sqrt(
                np.maximum(ratios, variance / total)
            )
        far_side = (sides - 1) * stats.norm.sf(critical + shift)
        return float(np.mean(stats.norm.sf(critical - shift) + far_side))

    def growth_for(
        self,
        power: float,
        effect: float,
        variance: float,
        sd: float | None,
        sides: int,
        alpha: float,
    ) -> float:
        """Give the factor on the games for this power. Infinity means that starts are lacking."""
        return least_root(
            lambda x: self.power(effect, variance / x, sd, sides, alpha) - power, 1e-6, 1e4
        )
