"""A survey's frozen choices, of the best start or the fairest handicap, tested in new games."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from tabiya.report.page import Finding, Gallery
from tabiya.report.tables import (
    GAMES,
    PERCENT,
    POINTS,
    SCORE,
    Column,
    Table,
    named_rows,
    text_columns,
)
from tabiya.runtime.words import counted, listed
from tabiya.study.analysis.designs.survey import EvenVerdict, Overstatement
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.design.spec import Spec
from tabiya.study.pages import StudySection
from tabiya.study.pages.differences import DIFFERENCE, PAIRED_TEST, difference_chart

MAX_ROWS_DRAWN = 24
_CHOICES = [
    *text_columns("family", "condition", "choice"),
    Column("Survey %", "survey_score", PERCENT),
    Column("Smoothed %", "smoothed_score", PERCENT),
    Column("New games %", "evaluation_score", PERCENT),
    Column("Overstated by", "overstatement", POINTS, "overstatement"),
]
_CONTRASTS = [*text_columns("family", "condition", "start", "against"), DIFFERENCE, *PAIRED_TEST]
_EVEN = [
    *text_columns("condition", "handicap"),
    Column("Survey %", "survey_score", PERCENT),
    GAMES,
    SCORE,
]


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
            yield (
                f"{row.condition}: {row.start} less {row.against} is {POINTS(row.difference)} "
                f"points ({POINTS(row.difference_low)} to {POINTS(row.difference_high)})."
            )


def _choices_finding(
    chosen: pd.DataFrame, bias: Overstatement | None, results: Iterator[str]
) -> Finding:
    details = [
        f"{family}: it chose {listed(list(rows['choice'] + ' under ' + rows['condition']))}."
        for family, rows in chosen.groupby("family", sort=False)
    ]
    if not bias:
        return Finding("The survey's choices are frozen, but have no new results yet.", details)
    return Finding(
        f"The survey {'overstated' if bias.difference >= 0 else 'understated'} its winners by "
        f"{PERCENT(abs(bias.difference))} ± {PERCENT(bias.margin)} points: they scored "
        f"{PERCENT(bias.survey_score)}% in it, and {PERCENT(bias.new_score)}% in new games.",
        [*details, *results],
    )


def even_section(analysis: StudyAnalysis) -> StudySection | None:
    run, frame = analysis.study.run, analysis.table("even")
    if not run or not (choices := run.survey_choices) or frame.empty:
        return None
    caption = (
        f"Chosen after {counted(choices['games_per_cell'], 'game')} a cell, by the mean of its own "
        "score and a curve through all the handicaps' points. The games and score are new ones."
    )
    table = Table("The choice", caption, frame, _EVEN, "even", expanded=True)
    findings = list(map(_even_finding, named_rows(frame), analysis.even_verdicts))
    alone = {name for name in run.spec.evaluation_families if len(run.spec.families[name]) == 1}
    return StudySection("The even handicap", tables=[table], findings=findings, answers_for=alone)


def _even_finding(row: Any, verdict: EvenVerdict) -> Finding:
    if not row.games:
        return Finding(f"The survey chose odds of {row.handicap}, which have no new results yet.")
    result = (
        f"In {counted(row.games, 'new game')}, {row.giver} scores {PERCENT(row.score)}% "
        f"({PERCENT(row.score_low)} to {PERCENT(row.score_high)}) when giving them."
    )
    claim = {
        "even": f"are even to within {PERCENT(verdict.within)} points of score",
        "unclear": "may be even, but there are too few games to tell",
    }.get(verdict.size, f"came nearest in the survey, but are {verdict.size}")
    cure = {"too small": "larger", "too large": "smaller"}.get(verdict.size)
    advice = [f"Try {cure} handicaps, or a longer survey."] if cure else []
    return Finding(f"Odds of {row.handicap} {claim}.", [result, *advice])
