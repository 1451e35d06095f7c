"""Set the start that a study asks about against the rest of its family."""

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.runtime.errors import InputError, suggestion
from tabiya.runtime.parameters import parameter
from tabiya.stats.comparisons import contrasts
from tabiya.stats.intervals import ALPHA, Estimate, anytime_interval, difference, with_interval
from tabiya.study.analysis.contrasts import OVERALL
from tabiya.study.data import Family, tally
from tabiya.study.sources import LoadedStudy


def question_table(study: LoadedStudy, about: str | None) -> pd.DataFrame:
    """Give a row over all conditions, and one for each, in every family that has the start.

    Unless the spec named the start before the games, `p` allows for having picked it.
    """
    named = study.spec.about if study.spec else None
    if not (start := about or named):
        return pd.DataFrame()
    data = study.data
    if not (families := [family for family in data.families if start in family.starts]):
        hint = suggestion(start, (name for family in data.families for name in family.starts))
        raise InputError(f'{parameter("about")}: there is no start "{start}". {hint}')
    rows = []
    for family in families:
        count = len(family.conditions)
        scopes = {OVERALL: list(range(count))}
        scopes |= {name: [column] for column, name in enumerate(family.conditions) if count > 1}
        rows += [
            {"family": family.name, "start": start, "condition": condition, **row}
            for condition, columns in scopes.items()
            if (
                row := _row(
                    family, family.starts.index(start), columns, data.size_was_fixed, start == named
                )
            )
        ]
    return pd.DataFrame(rows)


def _row(
    family: Family, start: int, columns: list[int], size_was_fixed: bool, was_named: bool
) -> Row | None:
    grid = family.grid(family.main_outcome)[:, columns]
    lead = contrasts.lead(grid)
    if np.isnan(lead.value[start]):
        return None
    ranked = lead.value[~np.isnan(lead.value)].round(12)
    choices = 1 if was_named or len(ranked) == 2 else len(ranked)
    p = np.minimum(contrasts.mantel_haenszel(grid, start).p * choices, 1)
    cells = [family.column(family.conditions[column])[start] for column in columns]
    games = max(cell.games for cell in cells)
    row = {
        "rate": grid[start].pooled,
        **with_interval("lead", lead.estimate(start)),
        "rank": int((ranked > lead.value[start].round(12)).sum()) + 1,
        "starts": len(ranked),
        "p": p,
        "was_named": was_named,
        "games_needed": np.nan if p < ALPHA else games * lead.growth_needed[start],
    }
    if size_was_fixed:
        return row
    return (
        row
        | with_interval("lead", _anytime_lead(family, start, columns))
        | {"p": np.nan, "games_needed": np.nan}
    )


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
