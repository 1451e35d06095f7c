"""Compare cells block by block, so that whatever drifted during a run falls on both alike."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy import stats

from tabiya.stats.intervals import ALPHA, Estimate
from tabiya.stats.rates import Floats


class BlockContrast(NamedTuple):
    """A paired t test. With under two blocks, or none that differ, only `value` is known."""

    value: float
    standard_error: float
    blocks: int

    @classmethod
    def of(cls, differences: Floats) -> Self:
        """Test [blocks] differences against 0. A block with a NaN is left out."""
        known = differences[~np.isnan(differences)]
        if len(known) < 2 or np.ptp(known) < 1e-12:
            return cls(float(known.mean()) if len(known) else math.nan, math.nan, len(known))
        return cls(float(known.mean()), float(stats.sem(known)), len(known))

    @property
    def p(self) -> float:
        return float(2 * stats.t.sf(abs(self.value) / self.standard_error, self.blocks - 1))

    def interval(self, alpha: float = ALPHA) -> Estimate:
        margin = float(stats.t.isf(alpha / 2, self.blocks - 1)) * self.standard_error
        return Estimate(self.value, self.value - margin, self.value + margin)
