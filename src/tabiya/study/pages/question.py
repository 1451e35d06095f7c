"""Answer first about the start that a study asks about."""

from typing import Any

import pandas as pd

from tabiya.report.figures import interval_chart
from tabiya.report.page import Finding, Gallery
from tabiya.report.tables import (
    P_VALUE,
    PERCENT,
    POINTS,
    WHOLE,
    Column,
    Table,
    named_rows,
    text_columns,
)
from tabiya.runtime.words import p_value
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.data import Family
from tabiya.study.pages import MAX_PANELS, StudySection
from tabiya.study.pages.words import capitalised, from_source, games_that_would_tell, under, whose

_COLUMNS = [
    *text_columns("source", "family", "condition"),
    Column("Its rate %", "rate", PERCENT),
    Column("Lead over the others, points", "lead", POINTS, "lead"),
    *(Column("Rank", "rank", WHOLE), Column("Of", "starts", WHOLE), P_VALUE),
]


def question_section(analysis: StudyAnalysis) -> StudySection | None:
    if (frame := analysis.table("question")).empty:
        return None
    study, start = analysis.study, frame["start"].iloc[0]
    findings, charts = [], []
    for _, rows in frame.groupby([key for key in ("source", "family") if key in frame], sort=False):
        first = next(named_rows(rows))
        family = study.sources[getattr(first, "source", "")].family(first.family)
        findings.append(_finding(family, rows, is_only=frame["family"].nunique() == 1))
        if len(rows) > 1:
            title = from_source(first, f"{start} against the other starts")
            charts.append(
                interval_chart(
                    title, rows, list(rows["condition"]), "lead", "Its lead, in points", 100
                )
            )
    method = "By Mantel–Haenszel, within conditions. " + (
        "The spec named this start before the games, so p needs no correction."
        if frame["was_named"].all()
        else "The start was named after the games, so p is multiplied by the number of starts."
    )
    if not study.data.size_was_fixed:
        method = "These intervals hold at any stopping point."
    return StudySection(
        f"About {start}",
        galleries=[
            Gallery("Is it better or worse than the rest?", "Bars are 95% intervals.", charts)
        ],
        tables=[Table("Its lead", method, frame, _COLUMNS, "question")],
        findings=findings,
    )


def _finding(family: Family, rows: pd.DataFrame, is_only: bool) -> Finding:
    overall, *conditions = named_rows(rows)
    others = [name for name in family.starts if name != overall.start]
    rivals = others[0] if len(others) == 1 else "the other starts"
    rivals += "" if is_only else f" in {family.name}"
    verb = "scores" if family.main_outcome == "score" else "wins"
    rates = (
        f"it {verb} {PERCENT(overall.rate)}%{whose(family)}, against "
        f"{PERCENT(min(max(overall.rate - overall.lead, 0), 1))}%"
    )
    details = [f"The gap is {_gap(overall)}."]
    if len({cell.games_played for cell in family.cells}) > len(family.conditions) > 1:
        details[0] += " Both rates weigh the conditions alike."
    is_sure = overall.lead_low > 0 or overall.lead_high < 0
    if is_sure if pd.isna(overall.p) else overall.p < ALPHA:
        claim = f"does {'better' if overall.lead > 0 else 'worse'} than"
    else:
        claim = "is not shown to do better or worse than"
    if not pd.isna(overall.games_needed):
        played = max(cell.games for cell in family.cells)
        details[0] += f" {games_that_would_tell(overall.games_needed, played, 'games a cell')}"
    details += [
        f"{capitalised(under(row.condition))} it is {_place(row)}, with a gap of {_gap(row)}."
        for row in conditions[:MAX_PANELS]
    ]
    return Finding(from_source(overall, f"{overall.start} {claim} {rivals}: {rates}."), details)


def _gap(row: Any) -> str:
    test = "" if pd.isna(row.p) else f"; {'corrected ' * (not row.was_named)}{p_value(row.p)}"
    return f"{POINTS(row.lead)} points ({POINTS(row.lead_low)} to {POINTS(row.lead_high)}{test})"


def _place(row: Any) -> str:
    place = {1: "first", row.starts: "last"}.get(row.rank, f"number {row.rank}")
    return f"{place} of {row.starts}"
