"""Compare runs of one design: do their rates differ, and do the gaps between their starts?"""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from tabiya.report.tables import Row
from tabiya.stats.comparisons.contrasts import adjusted_p_values, change
from tabiya.stats.comparisons.factorial import start_by_run_test
from tabiya.stats.intervals import with_interval
from tabiya.stats.rates import Rates
from tabiya.study.analysis import TablesByName, by_family, filled
from tabiya.study.data import Family, OutcomeMeasure, StudyData, tally

MAX_IMBALANCE = 0.1


def run_comparison_tables(runs: Mapping[str, StudyData], pooled: StudyData) -> TablesByName:
    """Give `run_rates` and `run_tests`. Each of the `runs` holds the same cells as their pool."""
    families = pooled.families if runs else []
    if (rates := by_family(families, partial(_rate_rows, runs))).empty:
        return {}
    rates["p_holm"] = adjusted_p_values(rates["p"].to_numpy(), "holm")
    return filled(run_rates=rates, run_tests=by_family(families, partial(_test_rows, runs)))


def unbalanced_family(runs: Mapping[str, StudyData], pooled: StudyData) -> str | None:
    """Name a family whose starts take clearly different shares of their games from some run.

    Pooling can then make a difference between runs look like one between starts.
    """
    for family in pooled.families if runs else ():
        for condition in family.conditions:
            columns = (run.family(family.name).column(condition) for run in runs.values())
            games = np.array([[cell.games for cell in cells] for cells in columns])
            if np.ptp(games / np.maximum(games.sum(axis=0), 1), axis=1).max() > MAX_IMBALANCE:
                return family.name
    return None


def _rate_rows(runs: Mapping[str, StudyData], family: Family) -> Iterator[Row]:
    outcomes: list[OutcomeMeasure] = ["score", "win", "draw"] if family.knows_draws else ["win"]
    (_, first), *others = ((name, run.family(family.name)) for name, run in runs.items())
    for name, other in others:
        for outcome in outcomes:
            for condition in family.conditions:
                before, after = (
                    Rates.of_tallies([tally(each.column(condition), outcome)])
                    for each in (first, other)
                )
                if before.played[0] and after.played[0]:
                    gap = change(before, after)
                    yield {
                        "condition": condition,
                        "outcome": outcome,
                        "run": name,
                        "rate": after.mean[0],
                        "first_rate": before.mean[0],
                        **with_interval("difference", gap.estimate(0)),
                        "p": gap.p[0],
                    }


def _test_rows(runs: Mapping[str, StudyData], family: Family) -> Iterator[Row]:
    for outcome in family.outcomes if any(cell.games for cell in family.cells) else ():
        grids = [run.family(family.name).grid(outcome) for run in runs.values()]
        if test := start_by_run_test(grids):
            yield {"outcome": outcome, **test._asdict()}
