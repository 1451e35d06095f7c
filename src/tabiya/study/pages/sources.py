"""Sources side by side, such as engines, Maia and people: a panel for each, and their agreement."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tabiya.report.page import Finding, Gallery
from tabiya.report.tables import (
    DECIMAL,
    GAMES,
    P_VALUE,
    PERCENT,
    POINTS,
    RESULTS,
    SCORE,
    WHOLE,
    Column,
    Table,
    named_rows,
    text_columns,
)
from tabiya.runtime.words import listed, p_value
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.families.verdict import FamilyTables
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.data import Family
from tabiya.study.pages import MAX_FAMILIES, StudySection
from tabiya.study.pages.families.charts import score_charts
from tabiya.study.pages.words import family_heading, family_label, whose

FEWEST_STARTS_FOR_AN_ORDER = 5  # With fewer, a correlation's interval runs from −1 to 1.
_CELLS = [
    *text_columns("source", "start", "condition"),
    *(GAMES, *RESULTS, SCORE, Column("Wins %", "win_rate", PERCENT)),
    Column("Unadjusted %", "raw_score", PERCENT),
]
_LEADS = [*text_columns("source", "start"), Column("Lead, points", "lead", POINTS, "lead")]
_AGREEMENT = [
    *(*text_columns("first", "second"), Column("Starts", "starts", WHOLE)),
    Column("Spearman", "spearman", DECIMAL),
    *(Column("Allowing for luck", "true_spearman", DECIMAL, "true_spearman"), P_VALUE),
]


def source_sections(analysis: StudyAnalysis) -> Iterator[StudySection]:
    families = analysis.study.data.families if analysis.study.compared else []
    return (_section(analysis, family, len(families) > 1) for family in families[:MAX_FAMILIES])


def _section(analysis: StudyAnalysis, family: Family, needs_name: bool) -> StudySection:
    view = FamilyTables(family, analysis.tables, analysis.study.data)
    cells, leads, agreement = map(view.rows, ("cells", "source_leads", "source_agreement"))
    panels = {
        source: FamilyTables(
            own, {"cells": cells[cells["source"] == source].dropna(axis=1, how="all")}, data
        )
        for source, data in analysis.study.compared.items()
        for own in data.families
        if own.name == family.name
    }
    everything = pd.concat(panel.estimates() for panel in panels.values())
    order = list(dict.fromkeys([*leads.get("start", []), *family.starts]))
    charts = [
        chart
        for source, panel in panels.items()
        for chart in score_charts(
            panel,
            f"Scores: {family.name}, {source}",
            f"{family_label(family.name)} in {source}",
            order,
            everything,
        )
    ]
    details = [_source_sentence(row, leads) for row in named_rows(view.rows("tests"))]
    details += [
        f"In {source}, {listed(apart)} cannot be compared with the rest, "
        "for lack of a shared condition."
        for source, rows in cells[cells["games"] > 0].groupby("source", sort=False)
        if rows["start"].nunique() > 1
        if (apart := sorted(set(rows["start"]) - _compared_starts(leads, str(source))))
    ]
    details += map(_agreement_sentence, named_rows(agreement))
    headline = _headline(agreement)
    leads_caption = "Each start less the mean of all, with a level fitted for each condition."
    agreement_caption = (
        "Spearman's correlation is 1 for the same order. Where a source cannot tell the starts "
        "apart, its interval is wide. "
        "A small p shows that the gaps between starts are not the same."
    )
    return StudySection(
        family_heading(family.name),
        f"Scores are{whose(family)}." if whose(family) else "",
        galleries=[Gallery("Each source", "On one scale. Bars are 95% intervals.", charts)],
        tables=[
            Table("Agreement", agreement_caption, agreement, _AGREEMENT, "source_agreement", True),
            Table("Leads", leads_caption, leads, _LEADS, "source_leads"),
            Table("Results", "", cells[cells["games"] > 0], _CELLS, "cells"),
        ],
        findings=[
            Finding(
                f"{family_label(family.name)}: {headline[0].lower()}{headline[1:]}"
                if needs_name
                else headline,
                details,
            )
        ],
    )


def _compared_starts(leads: pd.DataFrame, source: str) -> set[str]:
    return set(leads.loc[leads["source"] == source, "start"]) if len(leads) else set()


def _headline(agreement: pd.DataFrame) -> str:
    if agreement.empty:
        return "No two sources have games of two of the same starts, so none can be compared."
    differing = (agreement["p"] < ALPHA / len(agreement)).sum()
    if not differing:
        return "The gaps between the starts may well be the same in all sources."
    which = "The sources" if differing == len(agreement) else "Some of the sources"
    return f"{which} disagree about the gaps between the starts."


def _source_sentence(test: Any, leads: pd.DataFrame) -> str:
    best, *_, worst = named_rows(leads[leads["source"] == test.source])
    if test.p >= ALPHA:
        return f"In {test.source} the starts are not shown to differ ({p_value(test.p)})."
    highest, lowest = (
        f"{row.start} at {POINTS(row.lead)} points ({POINTS(row.lead_low)} to "
        f"{POINTS(row.lead_high)})"
        for row in (best, worst)
    )
    return (
        f"In {test.source} the starts differ ({p_value(test.p)}). Beside their mean, they run from "
        f"{highest} to {lowest}."
    )


def _agreement_sentence(row: Any) -> str:
    if row.p < ALPHA:
        higher = row.first if row.widest_gap > 0 else row.second
        gaps = (
            f"The gaps differ ({p_value(row.p)}), most clearly for {row.widest}, which stands "
            f"{PERCENT(abs(row.widest_gap))} points higher in {higher}."
        )
    else:
        gaps = f"The gaps are not shown to differ ({p_value(row.p)})."
    if row.starts < FEWEST_STARTS_FOR_AN_ORDER or pd.isna(getattr(row, "spearman", None)):
        return f"{row.first} and {row.second} share {row.starts} starts. {gaps}"
    return (
        f"{row.first} and {row.second} order {row.starts} starts with a correlation of "
        f"{DECIMAL(row.spearman)}. Allowing for luck, it is between "
        f"{DECIMAL(row.true_spearman_low)} and {DECIMAL(row.true_spearman_high)}. {gaps}"
    )
