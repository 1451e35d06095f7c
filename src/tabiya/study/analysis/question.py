"""Set the start that a study asks about against the rest of its family."""

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.runtime.errors import InputError, suggestion
from tabiya.runtime.parameters import parameter
from tabiya.stats.comparisons import contrasts
from tabiya.stats.intervals import ALPHA, Estimate, anytime_interval, difference, with_interval
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.analysis.contrasts import OVERALL
from tabiya.study.data import Family, StudyData, tally
from tabiya.study.design.spec import Spec
from tabiya.study.sources import LoadedStudy


def start_in_question(study: LoadedStudy, about: str | None) -> str | None:
    """Give the start that the user names, once it is checked, or else the spec's."""
    starts = [cell.start for cell in study.data.cells]
    if about and about not in starts:
        raise InputError(
            f'{parameter("about")}: there is no start "{about}". {suggestion(about, starts)}'
        )
    return about or (study.design.about if study.design else None)


def question_tables(data: StudyData, start: str | None, spec: Spec | None) -> TablesByName:
    """Give `question`: a row over all conditions and one for each, in each family of the start.

    Unless the spec named the start before the games, `p` allows for having picked it.
    """
    rows, was_named = [], bool(spec and spec.about == start)
    for family in data.families:
        if not start or start not in family.starts:
            continue
        index, count = family.starts.index(start), len(family.conditions)
        scopes = {OVERALL: list(range(count))}
        scopes |= {name: [column] for column, name in enumerate(family.conditions) if count > 1}
        for condition, columns in scopes.items():
            if not (row := _row(family, index, columns, was_named)):
                continue
            if not data.size_was_fixed:
                row |= with_interval("lead", _anytime_lead(family, index, columns))
                row |= {"p": np.nan, "games_needed": np.nan}
            rows.append({"family": family.name, "start": start, "condition": condition, **row})
    return filled(question=pd.DataFrame(rows))


def _row(family: Family, start: int, columns: list[int], was_named: bool) -> Row | None:
    grid = family.grid(family.main_outcome)[:, columns]
    lead = contrasts.lead(grid)
    if np.isnan(lead.value[start]):
        return None
    ranked = lead.value[~np.isnan(lead.value)].round(12)
    choices = 1 if was_named or len(ranked) == 2 else len(ranked)
    p = np.minimum(contrasts.mantel_haenszel(grid, start).p * choices, 1)
    games = max(family.column(family.conditions[column])[start].games for column in columns)
    # Mantel and Haenszel's weights, by which the others' rate is this one less the lead.
    own, all_starts = grid[start], grid.size.sum(axis=0)
    weights = own.size * (all_starts - own.size) / np.maximum(all_starts, 1)
    return {
        "rate": np.average(np.nan_to_num(own.mean), weights=weights),
        **with_interval("lead", Estimate(*np.clip(lead.estimate(start), -1, 1))),
        "rank": int((ranked > lead.value[start].round(12)).sum()) + 1,
        "starts": len(ranked),
        "p": p,
        "was_named": was_named,
        "games_needed": np.nan if p < ALPHA else games * lead.growth_needed[start],
    }


def _anytime_lead(family: Family, start: int, columns: list[int]) -> Estimate:
    """Average the lead's interval over conditions. It holds however the games were allotted."""
    leads = []
    for cells in (family.column(family.conditions[column]) for column in columns):
        own, rest = [cells[start]], cells[:start] + cells[start + 1 :]
        leads.append(
            difference(
                *(anytime_interval(tally(each, family.main_outcome)) for each in (own, rest))
            )
        )
    return Estimate(*np.nanmean(leads, axis=0))
