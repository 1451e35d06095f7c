"""Several runs of one design: do their rates differ, and do the gaps between their starts?"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from tabiya.report.figures import interval_chart
from tabiya.report.page import Finding, Gallery, Section
from tabiya.report.tables import (
    CHI_SQUARE,
    HOLM,
    P_VALUE,
    PERCENT,
    POINTS,
    Column,
    Row,
    Table,
    text_columns,
)
from tabiya.runtime.words import listed, p_value
from tabiya.stats.contrasts import adjusted, change
from tabiya.stats.factorial import start_by_run_test
from tabiya.stats.intervals import ALPHA, with_interval
from tabiya.stats.rates import Rates
from tabiya.study.chapters import Chapter
from tabiya.study.evidence import Evidence, Family, Outcome, tally
from tabiya.study.pages.charts import MAX_ROWS

MAX_TOLD = 3
_MEASURES = {"score": "the score", "win": "wins", "draw": "draws"}
_RATES = [
    *text_columns("family", "condition", "outcome", "run"),
    Column("%", "rate", PERCENT),
    Column("First run %", "first_rate", PERCENT),
    *(Column("Difference", "difference", POINTS, "difference"), P_VALUE, HOLM),
]


def comparison_chapter(runs: Mapping[str, Evidence], pooled: Evidence) -> Iterator[Chapter]:
    """Each of the `runs`, by its name, holds the same cells as their pool."""
    rates = pd.DataFrame(row for family in pooled.families for row in _rate_rows(family, runs))
    tests = pd.DataFrame(row for family in pooled.families for row in _test_rows(family, runs))
    if rates.empty:
        return
    rates["p_holm"] = adjusted(rates["p"].to_numpy(), "holm")
    charts = [
        interval_chart(
            f"{str(outcome).title()}, {run}",
            rows.head(MAX_ROWS),
            [f"{row.family}, {row.condition}" for row in rows.head(MAX_ROWS).itertuples()],
            "difference",
            "Points above the first run",
            scale=100,
        )
        for (run, outcome), rows in rates.groupby(["run", "outcome"], sort=False)
    ]
    section = Section(
        "The runs compared",
        f"{listed(list(runs))}. The rest of this report pools them.",
        galleries=[Gallery("Absolute rates", "Over all starts. Bars are 95% intervals.", charts)],
        tables=[
            Table(
                "Absolute rates", "Each run less the first, in points.", rates, _RATES, "run_rates"
            ),
            Table(
                "Start × run",
                "Do the gaps between starts differ, once each run has its own levels?",
                tests,
                [*text_columns("family", "outcome"), *CHI_SQUARE],
                "run_tests",
                expanded=True,
            ),
        ],
    )
    yield Chapter(section, [_finding(rates, tests)], list(_imbalance(runs, pooled)), leads=True)


def _rate_rows(family: Family, runs: Mapping[str, Evidence]) -> Iterator[Row]:
    outcomes: list[Outcome] = ["score", "win", "draw"] if family.knows_draws else ["win"]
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
                        "family": family.name,
                        "condition": condition,
                        "outcome": outcome,
                        "run": name,
                        "rate": after.mean[0],
                        "first_rate": before.mean[0],
                        **with_interval("difference", gap.estimate(0)),
                        "p": gap.p[0],
                    }


def _test_rows(family: Family, runs: Mapping[str, Evidence]) -> Iterator[Row]:
    for outcome in family.outcomes if any(cell.games for cell in family.cells) else ():
        grids = [run.family(family.name).grid(outcome) for run in runs.values()]
        if test := start_by_run_test(grids):
            yield {"family": family.name, "outcome": outcome, **test._asdict()}


def _finding(rates: pd.DataFrame, tests: pd.DataFrame) -> Finding:
    clear = rates[rates["p_holm"] < ALPHA].sort_values("p")
    details = [
        f"{row.family}, {row.condition}: {_MEASURES[str(row.outcome)]} went from "
        f"{PERCENT(row.first_rate)}% to {PERCENT(row.rate)}% in {row.run}."
        for row in clear.head(MAX_TOLD).itertuples()
    ]
    for _, row in (tests.drop_duplicates("family") if len(tests) else tests).iterrows():
        verb = "differ" if row["p"] < ALPHA else "are not shown to differ"
        details.append(
            f"{row['family']}: the gaps between starts {verb} by run ({p_value(row['p'])})."
        )
    verb = "differ" if len(clear) else "are not shown to differ"
    return Finding(f"The runs' absolute rates {verb}. What follows pools them.", details)


def _imbalance(runs: Mapping[str, Evidence], pooled: Evidence) -> Iterator[str]:
    """Pooling can make a gap where one start has more of its games from one run."""
    for family in pooled.families:
        for condition in family.conditions:
            columns = (run.family(family.name).column(condition) for run in runs.values())
            games = np.array([[cell.games for cell in cells] for cells in columns])
            if np.ptp(games / np.maximum(games.sum(axis=0), 1), axis=1).max() > 0.1:
                yield (
                    f"In {family.name}, the starts draw unequally on the runs, so a difference "
                    "between runs can look like one between starts."
                )
                return
