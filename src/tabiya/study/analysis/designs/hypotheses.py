"""Test the hypotheses that a spec fixed beforehand."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.comparisons import contrasts
from tabiya.stats.comparisons.contrasts import adjusted_p_values
from tabiya.stats.comparisons.factorial import likelihood_ratio_tests
from tabiya.stats.intervals import UNKNOWN, Estimate, with_interval
from tabiya.study.analysis.contrasts import CHANGE, OVERALL, Groups, comparisons, design_of
from tabiya.study.analysis.designs.blocks import block_contrast, difference_terms
from tabiya.study.data import Family, OutcomeMeasure, StudyData
from tabiya.study.design.questions import Hypothesis
from tabiya.study.design.spec import Spec
from tabiya.study.sources import LoadedStudy

ComplexityByStart = Mapping[tuple[str, str], float]  # By family and start.

ODDS_RATIO = "odds ratio"


class HypothesisTest(NamedTuple):
    """One test's result. `p` is two-sided, and NaN where the games allow no test."""

    p: float = math.nan
    estimate: Estimate = UNKNOWN
    measure: str | None = None

    @property
    def is_above(self) -> bool:
        return self.estimate.value > (1 if self.measure == ODDS_RATIO else 0)

    def p_towards(self, direction: str) -> float:
        """Give the p-value for the direction "above", "below" or "either"."""
        if direction == "either":
            return self.p
        return self.p / 2 if self.is_above == (direction == "above") else 1 - self.p / 2


def evaluate(
    hypothesis: Hypothesis, families: Sequence[Family], indices: ComplexityByStart
) -> HypothesisTest:
    """Test a hypothesis in its families. Only a `difference` has more than one."""
    family, outcome, start = families[0], hypothesis.outcome, hypothesis.start or ""
    if outcome not in family.outcomes:
        return HypothesisTest()
    match hypothesis.test:
        case "difference":
            conditions = [hypothesis.condition] if hypothesis.condition else family.conditions
            terms = difference_terms(families, conditions, start, hypothesis.against or "")
            contrast = block_contrast(terms, outcome)
            return HypothesisTest(contrast.p, contrast.interval(), "difference")
        case "against_rest":
            odds = contrasts.mantel_haenszel(family.grid(outcome), family.starts.index(start))
            return HypothesisTest(odds.p, odds.odds_ratio, ODDS_RATIO)
        case "relative_change":
            if not (relative := relative_changes(family, outcome)):
                return HypothesisTest()
            row = family.starts.index(start)
            return HypothesisTest(float(relative.p[row]), relative.estimate(row), "relative change")
        case "complexity":
            return complexity_slope(family, outcome, indices)
        case term:
            test = likelihood_ratio_tests(family.grid(outcome)).get(term)
            return HypothesisTest(test.p) if test else HypothesisTest()


def evaluate_groups(hypothesis: Hypothesis, spec: Spec, data: StudyData) -> HypothesisTest:
    groups, names = Groups.of(hypothesis, spec), spec.condition_names
    wanted = "rate", hypothesis.condition or (OVERALL if len(names) > 1 else names[0])
    if hypothesis.test == "groups_change":
        wanted = CHANGE, f"{names[0]} to {names[-1]}"
    for kind, condition, members, values in comparisons(groups, data):
        if (kind, condition) == wanted and members == groups.members:
            difference = design_of(members).difference(values, hypothesis.effects or "random")
            measure = "relative change" if kind == CHANGE else "difference"
            return HypothesisTest(difference.p, difference.estimate, measure)
    return HypothesisTest()


def relative_changes(family: Family, outcome: OutcomeMeasure) -> contrasts.Contrast | None:
    """Give each start's difference in differences between the first and the last condition.

    Gives None until every start has results under both.
    """
    ends = family.grid(outcome)[:, [0, -1]]
    if min(len(family.starts), len(family.conditions)) < 2 or not ends.played.all():
        return None
    return contrasts.change(ends[:, 0], ends[:, 1]).against_rest()


def complexity_slope(
    family: Family, outcome: OutcomeMeasure, indices: ComplexityByStart
) -> HypothesisTest:
    """Regress the starts' relative changes on their complexity. That needs three starts."""
    index = np.array([indices.get((family.name, start), math.nan) for start in family.starts])
    relative = relative_changes(family, outcome)
    if not relative or len(index) < 3 or not np.ptp(index) > 0:
        return HypothesisTest()
    slope = contrasts.slope_along(relative, index)
    return HypothesisTest(slope.p, slope.estimate, "slope")


def hypotheses_table(study: LoadedStudy, indices: ComplexityByStart) -> pd.DataFrame:
    """Test the spec's hypotheses, with Holm's correction over all of them.

    If a registered run was extended, the tests are of its registered games. A hypothesis is
    `pending` if it would be supported should those that are untested succeed.
    """
    if not study.is_as_registered:
        return _tested(study.spec, study.data, indices, "exploratory")
    return _tested(study.spec, study.before_extension or study.data, indices, "confirmatory")


def extension_table(study: LoadedStudy, indices: ComplexityByStart) -> pd.DataFrame:
    """Test the hypotheses once more, on all the games of a registered run that was extended."""
    if not (study.is_as_registered and study.before_extension):
        return pd.DataFrame()
    return _tested(study.spec, study.data, indices, "exploratory")


def _tested(
    spec: Spec | None, data: StudyData, indices: ComplexityByStart, status: str
) -> pd.DataFrame:
    if not spec or not spec.hypotheses:
        return pd.DataFrame()
    frame = pd.DataFrame(_rows(spec, data, indices))
    # A test that cannot be made yet still counts, so that the others' verdicts stand once it is.
    holm = adjusted_p_values(frame["p"].fillna(1).to_numpy(), "holm")
    frame["p_holm"] = np.where(frame["p"].isna(), np.nan, holm)
    frame["supported"] = frame["p_holm"] < spec.alpha
    at_best = adjusted_p_values(frame["p"].fillna(0).to_numpy(), "holm")
    frame["pending"] = (at_best < spec.alpha) & ~frame["supported"]
    return frame.assign(status=status)


def _rows(spec: Spec, data: StudyData, indices: ComplexityByStart) -> Iterator[Row]:
    for hypothesis in spec.hypotheses:
        families = spec.families_of(hypothesis)
        if hypothesis.group:
            tested = evaluate_groups(hypothesis, spec, data)
        else:
            tested = evaluate(hypothesis, [data.family(name) for name in families], indices)
        yield {
            "hypothesis": hypothesis.name,
            "test": hypothesis.test,
            "family": families[0] if len(families) == 1 else None,
            "outcome": hypothesis.outcome,
            "direction": hypothesis.direction,
            "measure": tested.measure,
            **with_interval("estimate", tested.estimate),
            "p": tested.p_towards(hypothesis.direction),
        }


def with_status(tests: pd.DataFrame, hypotheses: pd.DataFrame) -> pd.DataFrame:
    """Mark the likelihood-ratio tests that are confirmatory hypotheses."""
    confirmed = hypotheses[hypotheses["status"] == "confirmatory"]
    keys = set(zip(confirmed["family"], confirmed["outcome"], confirmed["test"], strict=True))
    rows = zip(tests["family"], tests["outcome"], tests["term"], strict=True)
    return tests.assign(status=["confirmatory" if row in keys else "exploratory" for row in rows])
