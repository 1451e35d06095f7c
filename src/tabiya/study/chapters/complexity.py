"""The complexity index, and its test against each start's relative change."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.figures import ACCENT, MUTED, Chart, interval_chart, shortened
from tabiya.report.page import Finding, Gallery, Section
from tabiya.report.tables import (
    DECIMAL,
    P_VALUE,
    PERCENT,
    POINTS,
    WHOLE,
    Column,
    Table,
    text_columns,
)
from tabiya.runtime.words import p_value
from tabiya.stats.intervals import ALPHA, with_interval
from tabiya.study.analysis.hypotheses import Indices, complexity_slope, relative_changes
from tabiya.study.chapters import Chapter
from tabiya.study.evidence import Evidence
from tabiya.study.pages.charts import MAX_ROWS
from tabiya.study.pages.verdict import MAX_FAMILIES
from tabiya.study.runs.continuations import GOOD_CP

_MEASURES = [
    *text_columns("family", "start"),
    Column("Positions", "positions", WHOLE),
    Column("Index", "index", DECIMAL, "index"),
    Column("Breadth", "breadth", DECIMAL, "breadth"),
    Column("Narrow %", "narrowness", PERCENT, "narrowness"),
    Column("Cost, cp", "cost", WHOLE, "cost"),
    Column("All lines good %", "capped", PERCENT),
]


def index_chapter(table: pd.DataFrame) -> Chapter:
    ranked = table.dropna(subset="index").sort_values("index", ascending=False)
    families = [(name, ranked[ranked["family"] == name]) for name in table["family"].unique()]
    families = [(name, rows) for name, rows in families if len(rows)][:MAX_FAMILIES]
    charts = [
        interval_chart(
            f"Complexity, {name}",
            rows.head(MAX_ROWS),
            list(rows["start"][:MAX_ROWS]),
            "index",
            "Index",
        )
        for name, rows in families
    ]
    details = []
    for name, rows in families:
        most, least = rows.iloc[0], rows.iloc[-1]
        doubt = "" if most["index_low"] > least["index_high"] else ", but their intervals overlap"
        details.append(
            f"{name}: {most['start']} has the highest index and {least['start']} the lowest{doubt}."
        )
    caption = (
        f"Breadth counts the moves within {GOOD_CP} cp of the best, narrowness is the share "
        "of positions with only one, and cost is the second move's loss. Where all the engine's "
        "lines are good, breadth is understated."
    )
    section = Section(
        "The index",
        "Standardised within each family. Intervals take each continuation as one unit.",
        galleries=[
            Gallery("How much precision does each start demand?", "Higher is harder.", charts)
        ],
        tables=[Table("Complexity", caption, table, _MEASURES, "complexity", expanded=True)],
    )
    headline = "The index was computed without any outcome."
    return Chapter(section, [Finding(headline, details or ["It needs two starts in a family."])])


def slope_chapter(evidence: Evidence, indices: Indices) -> Iterator[Chapter]:
    rows, charts, details = [], [], []
    for family in () if evidence.is_sequential else evidence.families:
        tested = complexity_slope(family, "score", indices)
        relative = relative_changes(family, "score")
        if not relative or not tested.measure:
            continue
        rows.append(
            {"family": family.name, **with_interval("slope", tested.estimate), "p": tested.p}
        )
        slope, low, high = map(POINTS, tested.estimate)
        details.append(
            f"{family.name}: {slope} points for each unit ({low} to {high}; {p_value(tested.p)})."
        )
        points = pd.DataFrame(
            {
                "index": [indices[family.name, start] for start in family.starts],
                "change": relative.value,
                "margin": relative.margin,
            },
            index=family.starts,
        )
        charts.append(
            Chart(f"Change by complexity: {family.name}", family.name, 3.6, partial(_draw, points))
        )
    if not rows:
        reason = "A test needs a fixed design, with three starts in a family and two conditions."
        yield Chapter(Section("The test", reason), cautions=[reason])
        return
    frame = pd.DataFrame(rows)
    verb = "changes" if frame["p"].min() < ALPHA / len(frame) else "is not shown to change"
    columns = [
        Column("Family", "family"),
        Column("Slope, points", "slope", POINTS, "slope"),
        P_VALUE,
    ]
    section = Section(
        "The test",
        galleries=[
            Gallery(
                "Do complex starts gain?",
                "From the first condition to the last.",
                charts[:MAX_FAMILIES],
            )
        ],
        tables=[
            Table(
                "Slopes",
                "Weighted least squares, two-sided.",
                frame,
                columns,
                "complexity_tests",
                True,
            )
        ],
    )
    yield Chapter(section, [Finding(f"A start's gain {verb} with its complexity.", details)])


def _draw(points: pd.DataFrame, axes: Axes) -> None:
    axes.axhline(0, color=MUTED, lw=0.8)
    axes.errorbar(
        points["index"],
        100 * points["change"],
        100 * points["margin"],
        fmt="o",
        color=ACCENT,
        ms=4,
        lw=0.6,
    )
    for name, row in points.head(12).iterrows():
        axes.annotate(
            shortened(str(name), 12),
            (row["index"], 100 * row["change"]),
            (4, 3),
            textcoords="offset points",
            size=7,
        )
    axes.set_xlabel("Complexity index")
    axes.set_ylabel("Relative change, points")
