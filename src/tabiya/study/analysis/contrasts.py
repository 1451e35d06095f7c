"""Compare groups of starts across families, under each condition and in their change."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.comparisons.contrasts import Contrast, adjusted_p_values, change
from tabiya.stats.comparisons.groups import GroupDesign
from tabiya.stats.intervals import with_interval
from tabiya.stats.rates import Rates
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.data import OutcomeMeasure, StudyData
from tabiya.study.design.groups import ComparedStart, compared_starts, group_name
from tabiya.study.design.questions import Attribute, Hypothesis
from tabiya.study.design.spec import Spec

OVERALL, CHANGE = "all conditions", "change"
MAX_VALUES = 6  # An attribute with more is a measure or a name, and makes no groups.


class Groups(NamedTuple):
    """Two groups of starts, by their names and their members."""

    group: str
    against: str
    members: Sequence[ComparedStart]
    outcome: OutcomeMeasure = "score"

    @classmethod
    def of(cls, hypothesis: Hypothesis, spec: Spec) -> "Groups":
        names = group_name(hypothesis.group), group_name(hypothesis.against_group)
        return cls(*names, spec.groups_of(hypothesis), hypothesis.outcome)

    @property
    def design(self) -> GroupDesign:
        members = self.members
        return GroupDesign.of([m.is_in_group for m in members], [m.stratum for m in members])

    def values(self, data: StudyData) -> dict[tuple[str, str], Contrast]:
        """Give each start's value, by its kind and condition, wherever all starts have results.

        The kinds are "rate", under each condition and `OVERALL`, and `CHANGE`.
        """
        rows = []
        for start, _, _ in self.members:
            family = data.family(start.family)
            rows.append(family.grid(self.outcome)[family.starts.index(start.name)])
        grid, conditions = Rates.side_by_side(rows), family.conditions  # [conditions, starts]
        values = {
            ("rate", condition): Contrast(grid[row].mean, grid[row].variance)
            for row, condition in enumerate(conditions)
            if grid[row].played.all()
        }
        if len(conditions) > 1 and grid.played.all():
            mean = Contrast(grid.mean.mean(axis=0), grid.variance.mean(axis=0) / len(grid))
            values["rate", OVERALL] = mean
            values[CHANGE, f"{conditions[0]} to {conditions[-1]}"] = change(grid[0], grid[-1])
        return values


def contrast_tables(data: StudyData, spec: Spec | None) -> TablesByName:
    """Give `contrasts`, and `contrast_starts` with the values behind each of its rows."""
    if not spec:
        return {}
    compared = [Groups.of(each, spec) for each in spec.hypotheses if each.group]
    for implied in _implied(spec):
        if not any(
            each.members == implied.members and each.outcome == "score" for each in compared
        ):
            compared.append(implied)
    contrasts, starts = [], list[Row]()
    for groups in {each[:2] + each[3:]: each for each in compared if each.members}.values():
        for (kind, condition), values in groups.values(data).items():
            label = {"group": groups.group, "against": groups.against, "outcome": groups.outcome}
            label |= {"kind": kind, "condition": condition}
            contrasts.append(label | _contrast_row(groups, values))
            starts += (label | row for row in _start_rows(groups, values))
    frame = pd.DataFrame(contrasts)
    if contrasts:
        scopes = frame.groupby(["kind", "condition"])["p"]
        frame["p_holm"] = scopes.transform(lambda p: adjusted_p_values(list(p), "holm"))
    return filled(contrasts=frame, contrast_starts=pd.DataFrame(starts))


def _implied(spec: Spec) -> Iterator[Groups]:
    """Compare the two values of each attribute in the spec, or else each with all the rest."""
    starts = [start.labelled for start in spec.starts]
    values: dict[str, dict[Attribute, None]] = {}
    for name, value in (item for start in spec.starts for item in start.attributes.items()):
        values.setdefault(name, {})[value] = None
    for name, known in values.items():
        chosen = [{name: value} for value in sorted(known, key=lambda value: value is not True)]
        pairs = [(chosen[0], chosen[1])] if len(chosen) == 2 else [(each, {}) for each in chosen]
        for group, against in pairs if len(chosen) <= MAX_VALUES else ():
            members = compared_starts(starts, group, against)
            yield Groups(group_name(group), group_name(against), members)


def _contrast_row(groups: Groups, values: Contrast) -> Row:
    design, inside = groups.design, sum(member.is_in_group for member in groups.members)
    random, fixed = design.difference(values, "random"), design.difference(values, "fixed")
    return {
        "starts": inside,
        "starts_against": len(groups.members) - inside,
        **with_interval("difference", random.estimate),
        "p": random.p,
        **with_interval("fixed", fixed.estimate),
        "fixed_p": fixed.p,
    }


def _start_rows(groups: Groups, values: Contrast) -> Iterator[Row]:
    """Give each start's value, less the mean of the other group in its stratum."""
    strata = np.array([member.stratum for member in groups.members])
    is_against = np.array([not member.is_in_group for member in groups.members])
    baselines = [values.value[is_against & (strata == stratum)].mean() for stratum in strata]
    shifted = Contrast(values.value - baselines, values.variance)
    for index, (start, is_in_group, stratum) in enumerate(groups.members):
        place = {"family": start.family, "start": start.name, "stratum": stratum}
        yield place | {"in_group": is_in_group, **with_interval("lead", shifted.estimate(index))}
