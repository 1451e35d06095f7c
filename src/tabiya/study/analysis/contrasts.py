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
from tabiya.study.design.groups import ComparedStart, compared_starts, group_name, in_mixed_strata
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
        where = f", in {hypothesis.family}" if hypothesis.family else ""
        names = group_name(hypothesis.group) + where, group_name(hypothesis.against_group)
        return cls(*names, spec.groups_of(hypothesis), hypothesis.outcome)


class Comparison(NamedTuple):
    """The values of the starts that can be compared in one way.

    Attributes:
        kind: "rate", or `CHANGE`.
        condition: A condition's name, `OVERALL`, or those of the first and the last.
    """

    kind: str
    condition: str
    members: Sequence[ComparedStart]
    values: Contrast


def design_of(members: Sequence[ComparedStart]) -> GroupDesign:
    return GroupDesign.of([m.is_in_group for m in members], [m.stratum for m in members])


def comparisons(groups: Groups, data: StudyData) -> Iterator[Comparison]:
    """Compare under each condition, over all and in the change, the starts that have results."""
    conditions = list(dict.fromkeys(cell.condition for cell in data.cells))
    grid = _member_rates(groups, data, conditions)

    def comparable(columns: list[int]) -> list[int]:
        played = [
            m for m, row in zip(groups.members, grid.played[:, columns], strict=True) if row.all()
        ]
        kept = {member.start[:2] for member in in_mixed_strata(played)}
        return [row for row, member in enumerate(groups.members) if member.start[:2] in kept]

    usable = [column for column in range(len(conditions)) if comparable([column])]
    scopes = [("rate", conditions[column], [column]) for column in usable]
    if len(usable) > 1:
        first, last = usable[0], usable[-1]
        scopes += [
            ("rate", OVERALL, usable),
            (CHANGE, f"{conditions[first]} to {conditions[last]}", [first, last]),
        ]
    for kind, name, columns in scopes:
        if rows := comparable(columns):
            cells = grid[np.ix_(rows, columns)]
            mean = Contrast(cells.mean.mean(axis=1), cells.variance.mean(axis=1) / len(columns))
            values = change(cells[:, 0], cells[:, 1]) if kind == CHANGE else mean
            yield Comparison(kind, name, [groups.members[row] for row in rows], values)


def _member_rates(groups: Groups, data: StudyData, conditions: list[str]) -> Rates:
    """Shape: [members, conditions]. People's games may lack a start, or a band of it."""
    rates = Rates(*np.zeros((2, len(groups.members), len(conditions))))
    families = {f.name: f for f in data.families if groups.outcome in f.outcomes}
    for row, member in enumerate(groups.members):
        if (family := families.get(member.start.family)) and member.start.name in family.starts:
            own = family.grid(groups.outcome)[family.starts.index(member.start.name)]
            columns = list(map(conditions.index, family.conditions))
            rates.mean[row, columns], rates.size[row, columns] = own.mean, own.size
    return rates


def contrast_tables(data: StudyData, spec: Spec | None) -> TablesByName:
    """Give `contrasts`, and `contrast_starts` with each start of the group behind its rows."""
    contrasts, starts = [], list[Row]()
    for groups in _compared_groups(spec) if spec and not data.is_sequential else ():
        for comparison in comparisons(groups, data):
            label = {"group": groups.group, "against": groups.against, "outcome": groups.outcome}
            label |= {"kind": comparison.kind, "condition": comparison.condition}
            contrasts.append(label | _contrast_row(comparison))
            starts += (label | row for row in _start_rows(comparison))
    frame = pd.DataFrame(contrasts)
    if contrasts:
        scopes = frame.groupby(["kind", "condition"])["p"]
        frame["p_holm"] = scopes.transform(lambda p: adjusted_p_values(list(p), "holm"))
    return filled(contrasts=frame, contrast_starts=pd.DataFrame(starts))


def _compared_groups(spec: Spec) -> list[Groups]:
    """List those of the hypotheses, and then any others that the attributes make."""
    stated = [Groups.of(each, spec) for each in spec.hypotheses if each.group]
    distinct: list[Groups] = []
    for groups in (*stated, *_implied(spec)):
        if (groups.members, groups.outcome) not in [
            (each.members, each.outcome) for each in distinct
        ]:
            distinct.append(groups)
    return distinct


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


def _contrast_row(comparison: Comparison) -> Row:
    members, values = comparison.members, comparison.values
    design, inside = design_of(members), sum(member.is_in_group for member in members)
    random, fixed = design.difference(values, "random"), design.difference(values, "fixed")
    return {
        "starts": inside,
        "starts_against": len(members) - inside,
        **with_interval("difference", random.estimate),
        "p": random.p,
        **with_interval("fixed", fixed.estimate),
        "fixed_p": fixed.p,
    }


def _start_rows(comparison: Comparison) -> Iterator[Row]:
    """Set each start of the group against the mean of the other group in its stratum."""
    members, (value, variance) = comparison.members, comparison.values
    for index, (start, is_in_group, stratum) in enumerate(members):
        if is_in_group:
            rivals = np.array([m.stratum == stratum and not m.is_in_group for m in members])
            lead = Contrast(
                value - value[rivals].mean(), variance + variance[rivals].mean() / rivals.sum()
            )
            place = {"family": start.family, "start": start.name, "stratum": stratum}
            yield place | with_interval("lead", lead.estimate(index))
