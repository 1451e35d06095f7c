"""A survey's frozen choices, and how they did in new games."""

import math
from collections.abc import Iterator
from itertools import combinations, islice

import pandas as pd

from tabiya.report.figures import interval_chart
from tabiya.report.page import Finding, Gallery, Section
from tabiya.report.tables import (
    HOLM,
    P_VALUE,
    PERCENT,
    POINTS,
    WHOLE,
    Column,
    Row,
    Table,
    named_rows,
    text_columns,
)
from tabiya.runtime.words import listed
from tabiya.stats.contrasts import adjusted, change
from tabiya.stats.intervals import Z, with_interval
from tabiya.stats.rates import Rates
from tabiya.study.analysis.blocks import block_contrast, contrast_row, difference_terms
from tabiya.study.chapters import Chapter
from tabiya.study.design.spec import Spec
from tabiya.study.evidence import CellResults, Evidence, Family, tally
from tabiya.study.runs.survey import Choices, smoothed_score

OVERALL = "overall"
MAX_ROWS_DRAWN = 24
_CHOICES = [
    *text_columns("family", "condition", "choice"),
    Column("Survey %", "survey_score", PERCENT),
    Column("Smoothed %", "smoothed_score", PERCENT),
    Column("New games %", "evaluation_score", PERCENT),
    Column("Overstated by", "overstatement", POINTS, "overstatement"),
]
_CONTRASTS = [
    *text_columns("family", "condition", "start", "against"),
    Column("Points", "difference", POINTS, "difference"),
    *(Column("Blocks", "blocks", WHOLE), P_VALUE, HOLM),
]


def survey_chapter(spec: Spec, evidence: Evidence, choices: Choices) -> Iterator[Chapter]:
    chosen = pd.DataFrame(_choice_row(*cells) for cells in chosen_cells(spec, evidence, choices))
    families = [family for family in evidence.families if family.name in spec.evaluation_families]
    contrasts = pd.DataFrame(_contrast_rows(families))
    charts = []
    if not contrasts.empty:
        scopes = contrasts.groupby(contrasts["family"] == OVERALL)["p"]
        contrasts["p_holm"] = scopes.transform(lambda p: adjusted(list(p), "holm"))
        drawn = contrasts.dropna(subset="difference").head(MAX_ROWS_DRAWN * len(families))
        charts = [
            interval_chart(
                f"Evaluation, {name}",
                rows,
                [f"{r.start} − {r.against}, {r.condition}" for r in rows.itertuples()],
                "difference",
                "Difference in score, points",
                scale=100,
            )
            for name, rows in drawn.groupby("family", sort=False)
        ]
    section = Section(
        "From survey to new games",
        f"The choices were frozen after {choices['games_per_cell']:,} games a cell. "
        "No survey game enters the evaluation.",
        galleries=[Gallery("The choices beside their rivals", "Bars are 95% intervals.", charts)],
        tables=[
            Table(
                "The choices",
                "Chosen by (points + 2) / (games + 4).",
                chosen,
                _CHOICES,
                "choices",
                True,
            ),
            Table(
                "The evaluation",
                "Paired t tests on the blocks. Overall, the families weigh the same. Holm's "
                "correction is made once for the overall rows and once for the others.",
                contrasts,
                _CONTRASTS,
                "evaluation",
            ),
        ],
    )
    yield Chapter(section, [_finding(chosen, list(_results(spec, contrasts)))], leads=True)


def chosen_cells(
    spec: Spec, evidence: Evidence, choices: Choices
) -> Iterator[tuple[CellResults, CellResults]]:
    """Yield each choice's results in the survey, and in new games."""
    for start in spec.starts:
        if start.best_of:
            survey, fresh = evidence.family(start.best_of), evidence.family(start.family)
            for condition, winner in choices["winners"][start.best_of].items():
                yield survey.cell(winner, condition), fresh.cell(start.name, condition)


def _choice_row(survey: CellResults, fresh: CellResults) -> Row:
    rates = Rates.of_tallies([tally([cell], "score") for cell in (fresh, survey)])
    row = {
        "family": fresh.family,
        "condition": fresh.condition,
        "choice": survey.start,
        "survey_score": rates.mean[1],
        "smoothed_score": smoothed_score(survey),
        "evaluation_score": rates.mean[0],
    }
    if rates.played.all():
        row |= with_interval("overstatement", change(rates[:1], rates[1:]).estimate(0))
    return row


def _contrast_rows(families: list[Family]) -> Iterator[Row]:
    scopes = [(family.name, [family]) for family in families]
    for name, members in [(OVERALL, families), *scopes] if len(families) > 1 else scopes:
        shared = [start for start in members[0].starts if all(start in f.starts for f in members)]
        for condition in members[0].conditions:
            for start, against in combinations(shared, 2):
                contrast = block_contrast(difference_terms(members, [condition], start, against))
                label = {"family": name, "condition": condition, "start": start, "against": against}
                yield {**label, **contrast_row(contrast)}


def _results(spec: Spec, contrasts: pd.DataFrame) -> Iterator[str]:
    """Tell the overall contrasts of the chosen starts, or those of the only family."""
    chosen = {start.name for start in spec.starts if start.best_of}
    for row in islice(named_rows(contrasts), MAX_ROWS_DRAWN):
        is_main = row.family == contrasts["family"].iloc[0] and chosen & {row.start, row.against}
        if is_main and not math.isnan(row.difference_low):
            yield (
                f"{row.condition}: {row.start} less {row.against} is {POINTS(row.difference)} "
                f"points ({POINTS(row.difference_low)} to {POINTS(row.difference_high)})."
            )


def _finding(chosen: pd.DataFrame, results: list[str]) -> Finding:
    details = [
        f"{family}: it chose {listed(list(rows['choice'] + ' under ' + rows['condition']))}."
        for family, rows in chosen.groupby("family", sort=False)
    ]
    if "overstatement" not in chosen:
        return Finding("The survey's choices are frozen, but have no new results yet.", details)
    known = chosen.dropna(subset="overstatement")
    errors = (known["overstatement_high"] - known["overstatement"]) / Z
    mean, margin = known["overstatement"].mean(), Z * math.hypot(*errors) / len(known)
    return Finding(
        f"The survey {'overstated' if mean >= 0 else 'understated'} its winners by "
        f"{PERCENT(abs(mean))} ± {PERCENT(margin)} points: they scored "
        f"{PERCENT(known['survey_score'].mean())}% in it, and "
        f"{PERCENT(known['evaluation_score'].mean())}% in new games.",
        details + results,
    )
