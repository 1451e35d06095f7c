"""The complexity index, and its test against each start's relative change."""

from functools import partial
from itertools import islice

import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.chart import Chart
from tabiya.report.figures import interval_chart
from tabiya.report.page import Finding, Gallery, Page
from tabiya.report.style import ACCENT, MUTED
from tabiya.report.tables import (
    DECIMAL,
    P_VALUE,
    PERCENT,
    POINTS,
    WHOLE,
    Column,
    Table,
    named_rows,
    text_columns,
)
from tabiya.runtime.words import counted, p_value, shortened
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.complexity import ComplexityAnalysis
from tabiya.study.design.questions import Complexity
from tabiya.study.pages import MAX_FAMILIES, MAX_ROWS, StudySection, page_of
from tabiya.study.pages.designs.hypotheses import hypotheses_section
from tabiya.study.pages.words import family_label
from tabiya.study.runs.continuations import GOOD_CP

MAX_LABELLED = 12
_MEASURES = [
    *text_columns("family", "start"),
    Column("Positions", "positions", WHOLE),
    Column("Index", "index", DECIMAL, "index"),
    Column("Breadth", "breadth", DECIMAL, "breadth"),
    Column("Narrow %", "narrowness", PERCENT, "narrowness"),
    Column("Cost, cp", "cost", WHOLE, "cost"),
    Column("All lines good %", "capped", PERCENT),
]


def complexity_page(
    analysis: ComplexityAnalysis, title: str, settings: Complexity, engine: str
) -> Page:
    table = analysis.tables["complexity"]
    subtitle = (
        f"{counted(table['positions'].sum(), 'position')}, each with {settings.lines} lines at "
        f"{settings.nodes:,} nodes by {engine}. Ranges in brackets are 95% intervals."
    )
    sections = [hypotheses_section(analysis), _index_section(table), _slope_section(analysis)]
    return page_of(f"Complexity: {title}", subtitle, sections)


def _index_section(table: pd.DataFrame) -> StudySection:
    ranked = table.dropna(subset="index").sort_values("index", ascending=False)
    families = [(name, ranked[ranked["family"] == name]) for name in table["family"].unique()]
    families = [(name, rows) for name, rows in families if len(rows)][:MAX_FAMILIES]
    charts, details = [], []
    for name, rows in families:
        drawn, title = rows.head(MAX_ROWS), f"Complexity, {name}"
        charts.append(
            interval_chart(title, drawn, list(drawn["start"]), "index", "Complexity index")
        )
        most, least = rows.iloc[0], rows.iloc[-1]
        doubt = "" if most["index_low"] > least["index_high"] else ", but their intervals overlap"
        details.append(
            f"{family_label(name)}: {most['start']} has the highest index and {least['start']} "
            f"the lowest{doubt}."
        )
    caption = (
        f"Breadth counts the moves within {GOOD_CP} cp of the best, narrowness is the share "
        "of positions with only one, and cost is the second move's loss. Where all the engine's "
        "lines are good, breadth is understated."
    )
    headline = "The index was computed without any outcome."
    return StudySection(
        "The index",
        "Standardised within each family. Intervals take each continuation as one unit.",
        galleries=[
            Gallery("How much precision does each start demand?", "Higher is harder.", charts)
        ],
        tables=[Table("Complexity", caption, table, _MEASURES, "complexity", expanded=True)],
        findings=[Finding(headline, details or ["It needs two starts in a family."])],
    )


def _slope_section(analysis: ComplexityAnalysis) -> StudySection | None:
    if not analysis.study:
        return None
    if (frame := analysis.tables.get("complexity_tests")) is None:
        reason = "A test needs a fixed design, with three starts in a family and two conditions."
        return StudySection("The test", reason, cautions=[reason])
    details = [
        f"{family_label(row.family)}: "
        f"{POINTS(row.slope)} points for each unit ({POINTS(row.slope_low)} to "
        f"{POINTS(row.slope_high)}; {p_value(row.p)})."
        for row in named_rows(frame)
    ]
    if not analysis.has_slope and (frame["p"] < ALPHA).any():
        details.append(f"With {len(frame)} families tested, such a p-value may be luck.")
    charts = [
        Chart(
            f"Change by complexity: {family}",
            f"Change by complexity: {family}",
            3.6,
            partial(_draw, points),
        )
        for family, points in islice(analysis.changes.items(), MAX_FAMILIES)
    ]
    verb = "changes" if analysis.has_slope else "is not shown to change"
    columns = [
        Column("Family", "family"),
        Column("Slope, points", "slope", POINTS, "slope"),
        P_VALUE,
    ]
    method = "Weighted least squares, two-sided."
    return StudySection(
        "The test",
        galleries=[
            Gallery("Do complex starts gain?", "From the first condition to the last.", charts)
        ],
        tables=[Table("Slopes", method, frame, columns, "complexity_tests", expanded=True)],
        findings=[Finding(f"A start's gain {verb} with its complexity.", details)],
    )


def _draw(points: pd.DataFrame, axes: Axes) -> None:
    index, change, margin = points["index"], 100 * points["change"], 100 * points["margin"]
    axes.axhline(0, color=MUTED, lw=0.8)
    axes.errorbar(index, change, margin, fmt="o", color=ACCENT, ms=4, lw=0.6)
    for name in points.index[:MAX_LABELLED]:
        place = (index[name], change[name])
        axes.annotate(shortened(name, 12), place, (4, 3), textcoords="offset points", size=7)
    axes.set(xlabel="Complexity index", ylabel="Relative change, points")
