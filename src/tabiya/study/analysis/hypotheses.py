"""Test one hypothesis that was fixed beforehand."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tabiya.stats import contrasts
from tabiya.stats.factorial import likelihood_ratio_tests
from tabiya.stats.intervals import UNKNOWN, Estimate
from tabiya.study.analysis.blocks import block_contrast, difference_terms
from tabiya.study.design.questions import Hypothesis
from tabiya.study.evidence import Family, Outcome

Indices = Mapping[tuple[str, str], float]  # Each start's complexity, by its family and name.

ODDS_RATIO = "odds ratio"


class Tested(NamedTuple):
    """`p` is two-sided, and NaN where the games allow no test."""

    p: float = math.nan
    estimate: Estimate = UNKNOWN
    measure: str | None = None

    @property
    def is_above(self) -> bool:
        return self.estimate.value > (1 if self.measure == ODDS_RATIO else 0)

    def p_towards(self, direction: str) -> float:
        if direction == "either":
            return self.p
        return self.p / 2 if self.is_above == (direction == "above") else 1 - self.p / 2


def evaluate(hypothesis: Hypothesis, families: Sequence[Family], indices: Indices) -> Tested:
    """Test it in the families that it is about. Only a `difference` has more than one."""
    family, outcome, start = families[0], hypothesis.outcome, hypothesis.start or ""
    if outcome not in family.outcomes:
        return Tested()
    match hypothesis.test:
        case "difference":
            conditions = [hypothesis.condition] if hypothesis.condition else family.conditions
            terms = difference_terms(families, conditions, start, hypothesis.against or "")
            contrast = block_contrast(terms, outcome)
            return Tested(contrast.p, contrast.interval(), "difference")
        case "against_rest":
            odds = contrasts.mantel_haenszel(family.grid(outcome), family.starts.index(start))
            return Tested(odds.p, odds.odds_ratio, ODDS_RATIO)
        case "relative_change":
            if not (relative := relative_changes(family, outcome)):
                return Tested()
            row = family.starts.index(start)
            return Tested(float(relative.p[row]), relative.estimate(row), "relative change")
        case "complexity":
            return complexity_slope(family, outcome, indices)
        case term:
            test = likelihood_ratio_tests(family.grid(outcome)).get(term)
            return Tested(test.p) if test else Tested()


def relative_changes(family: Family, outcome: Outcome) -> contrasts.Contrast | None:
    """Give each start's difference in differences, once all have played at both ends."""
    ends = family.grid(outcome)[:, [0, -1]]
    if min(len(family.starts), len(family.conditions)) < 2 or not ends.played.all():
        return None
    return contrasts.change(ends[:, 0], ends[:, 1]).against_rest()


def complexity_slope(family: Family, outcome: Outcome, indices: Indices) -> Tested:
    index = np.array([indices.get((family.name, start), math.nan) for start in family.starts])
    relative = relative_changes(family, outcome)
    if not relative or len(index) < 3 or not np.ptp(index) > 0:
        return Tested()
    slope = contrasts.slope_along(relative, index)
    return Tested(slope.p, slope.estimate, "slope")
