"""Designs whose results decide their size: a match's sequential test, and adaptive allocation."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.chart import Chart
from tabiya.report.figures import height_for_rows, label_rows
from tabiya.report.page import Finding, Gallery
from tabiya.report.style import ACCENT, CONTRAST
from tabiya.report.tables import (
    DECIMAL,
    GAMES,
    PERCENT,
    Column,
    Table,
    named_rows,
    text_columns,
    yes_or_blank,
)
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.data import CellResults
from tabiya.study.design.questions import Stop
from tabiya.study.design.spec import Spec
from tabiya.study.pages import MAX_PANELS, MAX_ROWS, StudySection
from tabiya.study.pages.words import family_label, rounded_up, under

_SPRT = [
    Column("Verdict", "verdict"),
    GAMES,
    Column("LLR", "llr", DECIMAL),
    Column("Lower", "lower", DECIMAL),
    Column("Upper", "upper", DECIMAL),
]
_LEADERS = [
    *text_columns("family", "condition", "leader"),
    GAMES,
    Column("At most this far from the best, points", "margin", PERCENT),
    Column("Confidence %", "confidence", PERCENT),
    Column("Goal reached", "reached", yes_or_blank),
]


def sprt_section(analysis: StudyAnalysis) -> StudySection | None:
    if (frame := analysis.table("sprt")).empty:
        return None
    charts, caption = [], "The ratio is that of all the whole pairs of games."
    if (run := analysis.study.run) and not analysis.asked.sprt:
        draw = partial(_draw_path, run.sprt_path, frame)
        charts = [Chart("SPRT", "The evidence of the sequential test", 3.2, draw)]
        caption = "Games that were under way at the verdict count in the other tables."
    return StudySection(
        "Sequential test",
        galleries=[Gallery("The path to the verdict", "The test ends at either line.", charts)],
        tables=[Table("SPRT", caption, frame, _SPRT, "sprt")],
        findings=[sprt_finding(frame)],
    )


def sprt_finding(frame: pd.DataFrame) -> Finding:
    (sprt,) = named_rows(frame)
    player, opponent = sprt.player, sprt.opponent
    unit = "normalised Elo" if sprt.scale == "normalised" else "Elo"
    headline = {
        "H1": f"SPRT passed: {player} leads {opponent} by more than {sprt.elo0:g} {unit}.",
        "H0": f"SPRT failed: {player} does not lead {opponent} by {sprt.elo1:g} {unit}.",
        "copies": "SPRT undecided: the players only repeat their games. Give a larger book.",
        "undecided": (
            f"SPRT undecided: {player} may lead {opponent} by {sprt.elo0:g} or by {sprt.elo1:g} "
            f"{unit}."
        ),
    }[sprt.verdict]
    detail = (
        f"After {sprt.games:,} games the log-likelihood ratio is {DECIMAL(sprt.llr)}. The test "
        f"passes at {DECIMAL(sprt.upper)}, and fails at {DECIMAL(sprt.lower)}."
    )
    if sprt.verdict == "undecided":
        detail += " More games do it no harm."
        if not math.isnan(sprt.games_left):
            detail += (
                f" A gain halfway between would take about {rounded_up(sprt.games_left):,} more."
            )
    return Finding(headline, [detail])


def _draw_path(path: Mapping[int, float], sprt: pd.DataFrame, axes: Axes) -> None:
    for bound in ("lower", "upper"):
        axes.axhline(sprt[bound].item(), color=CONTRAST, lw=1)
    axes.plot(list(path), list(path.values()), color=ACCENT)
    axes.set(xlabel="Games", ylabel="Log-likelihood ratio")
    axes.grid(axis="y")


def adaptive_section(analysis: StudyAnalysis) -> StudySection | None:
    if not (spec := analysis.study.spec) or (leaders := analysis.table("leaders")).empty:
        return None
    charts = []
    for row in named_rows(leaders.head(MAX_PANELS)):
        cells = analysis.study.data.family(row.family).column(row.condition)
        name, height = f"{row.family}, {row.condition}", height_for_rows(min(len(cells), MAX_ROWS))
        charts.append(
            Chart(
                f"Games: {name}",
                f"Games of each start: {name}",
                height,
                partial(_draw_games, cells),
            )
        )
    caption = "Each row holds however the games were allotted, and wherever the run stopped."
    return StudySection(
        "Adaptive allocation",
        galleries=[Gallery("Where the games went", "To the starts still in contention.", charts)],
        tables=[Table("Leaders", caption, leaders, _LEADERS, "leaders", expanded=True)],
        findings=[leaders_finding(spec, leaders)],
    )


def leaders_finding(spec: Spec, leaders: pd.DataFrame) -> Finding:
    rows = list(named_rows(leaders.head(MAX_PANELS)))
    if len(rows) == 1:
        return Finding(_leader_sentence(rows[0], spec.stop))
    details = [
        f"{family_label(row.family)}, {under(row.condition)}: {_leader_sentence(row, spec.stop)}"
        for row in rows
    ]
    return Finding("How near the best is each leader?", details)


def _leader_sentence(row: Any, stop: Stop | None) -> str:
    points = math.ceil(1000 * row.margin) / 10
    claim = f"within {points:g} points of the best" if points else "the best"
    text = f"{row.leader} is {claim}, with {100 * row.confidence:g}% confidence"
    text += f", after {row.games:,} games."
    if stop and not row.reached:
        text += f" The goal of {100 * stop.margin:g} points is not reached yet."
    if row.confidence < 1 - ALPHA:
        text += " The rest of this report asks for 95%."
    return text


def _draw_games(cells: list[CellResults], axes: Axes) -> None:
    shown = sorted(cells, key=lambda cell: -cell.games)[:MAX_ROWS]
    bars = axes.barh(range(len(shown)), [cell.games for cell in shown], 0.76, color=ACCENT)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3, size=8)
    axes.margins(x=0.12)
    axes.set_xlabel("Games")
    label_rows(axes, [cell.start for cell in shown])
