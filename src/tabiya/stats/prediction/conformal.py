"""P-values from a value's rank in a reference sample, and a checked tail past its largest.

If a value is exchangeable with the reference, its conformal p-value is under any level with at most
that chance (Vovk, Gammerman and Shafer, 2005). The tail has no such guarantee.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from tabiya.stats.bootstrap import Array

TAIL_SHARE, LEAST_IN_TAIL = 0.05, 20
TAIL_CHECK_LEVEL = 0.05


@dataclass(frozen=True)
class Conformal:
    reference: Array  # Sorted.

    @property
    def least_supported(self) -> float:
        """The smallest p-value that ranks alone can give."""
        return 1 / (len(self.reference) + 1)

    @cached_property
    def _excesses(self) -> Array:
        count = int(TAIL_SHARE * len(self.reference))
        return np.asarray(
            self.reference[len(self.reference) - count :] - self.reference[-count - 1]
        )

    @cached_property
    def _fit(self) -> tuple[float, float]:
        shape, _, scale = stats.genpareto.fit(self._excesses, 0.1, floc=0)
        return float(shape), float(scale)

    @cached_property
    def tail_check(self) -> float:
        """Test that the top values follow a generalised Pareto law, by Cramér and von Mises.

        The p-value is 0 if they are too few to tell. It is lenient, as the law is fitted to them.
        """
        if len(self._excesses) < LEAST_IN_TAIL or not self._excesses.any():
            return 0.0
        shape, scale = self._fit
        return float(
            stats.cramervonmises(self._excesses, stats.genpareto(shape, 0, scale).cdf).pvalue
        )

    def p_values(self, values: Array) -> tuple[Array, Array]:
        """Return the p-values, and which of them were extrapolated past the reference.

        To be conservative, the fitted tail is made at least exponential, and heavier by a standard
        error. If it fails `tail_check`, no p-value falls below `least_supported`.
        """
        above = len(self.reference) - np.searchsorted(self.reference, values)
        ranked = (above + 1) * self.least_supported
        if self.tail_check < TAIL_CHECK_LEVEL:
            return ranked, np.zeros(len(values), bool)
        count, (shape, scale) = len(self._excesses), self._fit
        shape = max(shape, 0) + (1 + max(shape, 0)) / np.sqrt(count)
        tail = TAIL_SHARE * stats.genpareto.sf(values, shape, self.reference[-count - 1], scale)
        is_extrapolated = (above == 0) & (tail < ranked)
        return np.where(is_extrapolated, tail, ranked), is_extrapolated
