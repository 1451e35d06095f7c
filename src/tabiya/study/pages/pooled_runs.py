"""Show how pooled runs of one design differ, in their rates and in the gaps between starts."""

import pandas as pd

from tabiya.report.page import Finding, Gallery
from tabiya.report.tables import (
    CHI_SQUARE,
    PERCENT,
    POINTS,
    Column,
    Table,
    text_columns,
)
from tabiya.runtime.words import listed, p_value
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import MAX_ROWS, StudySection, differ_or_not
from tabiya.study.pages.differences import P_VALUES, difference_chart
from tabiya.study.pages.words import family_label, under

MAX_SENTENCES = 3
_MEASURES = {"score": "the score", "win": "wins", "draw": "draws"}
_RATES = [
    *text_columns("family", "condition", "outcome", "run"),
    Column("%", "rate", PERCENT),
    Column("First run %", "first_rate", PERCENT),
    *(Column("Difference", "difference", POINTS, "difference"), *P_VALUES),
]
_TESTS = [*text_columns("family", "outcome"), *CHI_SQUARE]


def pooled_runs_section(analysis: StudyAnalysis) -> StudySection | None:
    rates, tests = analysis.table("run_rates"), analysis.table("run_tests")
    if rates.empty:
        return None
    imbalance = (
        f"In {analysis.unbalanced_family}, the starts draw unequally on the runs, so a difference "
        "between runs can look like one between starts."
    )
    label, axis = "{family}, {condition}", "Points above the first run"
    charts = [
        difference_chart(
            f"{run} against the first run: {_MEASURES[str(outcome)]}",
            rows.head(MAX_ROWS),
            label,
            axis,
        )
        for (run, outcome), rows in rates.drop_duplicates(["family", "condition", "run"]).groupby(
            ["run", "outcome"], sort=False
        )
        if len(rows) > 1
    ]
    rates_caption = "Each run less the first, in points."
    tests_caption = "Do the gaps between starts differ, once each run has its own levels?"
    return StudySection(
        "The runs compared",
        f"{listed(list(analysis.study.pooled_runs))}. The rest of this report pools them.",
        galleries=[Gallery("Absolute rates", "Over all starts. Bars are 95% intervals.", charts)],
        tables=[
            Table("Absolute rates", rates_caption, rates, _RATES, "run_rates"),
            Table("Start × run", tests_caption, tests, _TESTS, "run_tests", expanded=True),
        ],
        findings=[_finding(rates, tests)],
        cautions=[imbalance] if analysis.unbalanced_family else [],
    )


def _finding(rates: pd.DataFrame, tests: pd.DataFrame) -> Finding:
    clear = rates[rates["p_holm"] < ALPHA].sort_values("p")
    details = [
        f"{family_label(str(row.family))}, {under(str(row.condition))}: "
        f"{_MEASURES[str(row.outcome)]} went from "
        f"{PERCENT(row.first_rate)}% to {PERCENT(row.rate)}% in {row.run}."
        for row in clear.head(MAX_SENTENCES).itertuples()
    ]
    for _, row in (tests.drop_duplicates("family") if len(tests) else tests).iterrows():
        verb, p = differ_or_not(row["p"]), p_value(row["p"])
        details.append(
            f"{family_label(row['family'])}: the gaps between starts {verb} by run ({p})."
        )
    verb = differ_or_not(rates["p_holm"].min())
    return Finding(f"The runs' absolute rates {verb}. What follows pools them.", details)
