"""A survey's frozen choices, of the best start or the fairest handicap, tested in new games."""

import math
from collections.abc import Iterator
from itertools import islice

import pandas as pd

from tabiya.report.page import Finding, Gallery
from tabiya.report.tables import (
    PERCENT,
    POINTS,
    Column,
    Table,
    named_rows,
    text_columns,
)
from tabiya.runtime.words import listed
from tabiya.study.analysis.designs.survey import Overstatement
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.design.spec import Spec
from tabiya.study.pages import StudySection
from tabiya.study.pages.differences import DIFFERENCE, PAIRED_TEST, difference_chart
from tabiya.study.pages.words import capitalised, under

MAX_ROWS_DRAWN = 24
_CHOICES = [
    *text_columns("family", "condition", "choice"),
    Column("Survey %", "survey_score", PERCENT),
    Column("Smoothed %", "smoothed_score", PERCENT),
    Column("New games %", "evaluation_score", PERCENT),
    Column("Overstated by", "overstatement", POINTS, "overstatement"),
]
_CONTRASTS = [*text_columns("family", "condition", "start", "against"), DIFFERENCE, *PAIRED_TEST]


def survey_section(analysis: StudyAnalysis) -> StudySection | None:
    run = analysis.study.run
    chosen, contrasts = analysis.table("choices"), analysis.table("evaluation")
    if not run or not (choices := run.survey_choices) or chosen.empty:
        return None
    charts = []
    if not contrasts.empty:
        families = run.spec.evaluation_families
        drawn = contrasts.dropna(subset="difference").head(MAX_ROWS_DRAWN * len(families))
        label, axis = "{start} − {against}, {condition}", "Difference in score, points"
        charts = [
            difference_chart(f"Evaluation, {name}", rows, label, axis)
            for name, rows in drawn.groupby("family", sort=False)
        ]
    smoothing = "Chosen by (points + 2) / (games + 4)."
    method = (
        "Paired t tests on the blocks. Overall, the families weigh the same. Holm's "
        "correction is made once for the overall rows and once for the others."
    )
    return StudySection(
        "From survey to new games",
        f"The choices were frozen after {choices['games_per_cell']:,} games a cell. "
        "No survey game enters the evaluation.",
        galleries=[Gallery("The choices beside their rivals", "Bars are 95% intervals.", charts)],
        tables=[
            Table("The choices", smoothing, chosen, _CHOICES, "choices", expanded=True),
            Table("The evaluation", method, contrasts, _CONTRASTS, "evaluation"),
        ],
        findings=[_choices_finding(chosen, analysis.overstatement, _results(run.spec, contrasts))],
    )


def _results(spec: Spec, contrasts: pd.DataFrame) -> Iterator[str]:
    """Word the chosen starts' contrasts over all families, or those in the only family."""
    chosen = {start.name for start in spec.starts if start.best_of}
    for row in islice(named_rows(contrasts), MAX_ROWS_DRAWN):
        is_main = row.family == contrasts["family"].iloc[0] and chosen & {row.start, row.against}
        if is_main and not math.isnan(row.difference_low):
            where = f"{capitalised(under(row.condition))}, " * (len(spec.conditions) > 1)
            yield (
                f"{where}“{row.start}” leads “{row.against}” by {POINTS(row.difference)} points "
                f"({POINTS(row.difference_low)} to {POINTS(row.difference_high)})."
            )


def _choices_finding(
    chosen: pd.DataFrame, bias: Overstatement | None, results: Iterator[str]
) -> Finding:
    where = " " + chosen["condition"].map(under) if chosen["condition"].nunique() > 1 else ""
    details = [
        f"For “{family}”, it chose {listed(list(choices))}."
        for family, choices in (chosen["choice"] + where).groupby(chosen["family"], sort=False)
    ]
    if not bias:
        return Finding("The survey's choices are frozen, but have no new results yet.", details)
    return Finding(
        f"The survey {'overstated' if bias.difference >= 0 else 'understated'} its winners by "
        f"{PERCENT(abs(bias.difference))} ± {PERCENT(bias.margin)} points: they scored "
        f"{PERCENT(bias.survey_score)}% in it, and {PERCENT(bias.new_score)}% in new games.",
        [*details, *results],
    )
