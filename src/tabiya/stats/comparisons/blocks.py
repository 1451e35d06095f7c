"""Compare cells block by block, so that whatever drifted during a run falls on both alike."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy import stats

from tabiya.stats.intervals import ALPHA, Estimate
from tabiya.stats.rates import Floats


class BlockContrast(NamedTuple):
    """A paired t test. With under two blocks only `value` is known."""

    value: float
    standard_error: float
    blocks: int

    @classmethod
    def of(cls, differences: Floats) -> Self:
        """Test [blocks] differences against 0. A block with a NaN is left out."""
        known = differences[~np.isnan(differences)]
        if len(known) < 2:
            return cls(float(known.mean()) if len(known) else math.nan, math.nan, len(known))
        error = float(stats.sem(known)) if np.ptp(known) > 1e-12 else 0.0
        return cls(float(known.mean()), error, len(known))

    @property
    def p(self) -> float:
        if self.standard_error == 0:  # Blocks that are all alike allow only a sign test.
            return 2.0 ** (1 - self.blocks) if abs(self.value) > 1e-12 else 1.0
        return float(2 * stats.t.sf(abs(self.value) / self.standard_error, self.blocks - 1))

    def interval(self, alpha: float = ALPHA) -> Estimate:
        margin = float(stats.t.isf(alpha / 2, self.blocks - 1)) * (self.standard_error or math.nan)
        return Estimate(self.value, self.value - margin, self.value + margin)
