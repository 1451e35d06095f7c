"""Show how often small parts of a run found an effect, beside their predicted power."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.chart import Chart
from tabiya.report.figures import legend_below, plain_log_axis, show_percent
from tabiya.report.page import Finding, Gallery
from tabiya.report.style import ACCENT, CONTRAST
from tabiya.report.tables import PERCENT, Column, Table, count_columns
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection

_COLUMNS = [
    Column("Hypothesis", "hypothesis"),
    *count_columns("games_per_cell", "studies", "detected"),
    Column("Detected %", "rate", PERCENT, "rate"),
    Column("Predicted %", "predicted", PERCENT),
]


def power_check_section(analysis: StudyAnalysis) -> StudySection | None:
    if (frame := analysis.table("power_check")).empty:
        return None
    agreeing = frame["predicted"].between(frame["rate_low"], frame["rate_high"]).sum()
    details = [
        f"At {row.games_per_cell:,} games a cell, {row.detected} of {row.studies} studies find it "
        f"({PERCENT(row.rate)}%), where {PERCENT(row.predicted)}% were predicted."
        for row in frame.itertuples()
    ]
    headline = f"Detection agrees with the predicted power at {agreeing} of {len(frame)} sizes."
    caption = (
        "The prediction takes the whole run's effect as true. Each size cuts up the same games, "
        "so the sizes are not independent checks."
    )
    charts = [
        Chart(f"Power check: {name}", f"How often it is found: {name}", 3.4, partial(_draw, rows))
        for name, rows in frame.groupby("hypothesis", sort=False)
    ]
    return StudySection(
        "Predicted and real power",
        galleries=[Gallery("How often is the effect found?", "Bars are 95% intervals.", charts)],
        tables=[Table("Detections", caption, frame, _COLUMNS, "power_check", expanded=True)],
        findings=[Finding(headline, details)],
    )


def _draw(rows: pd.DataFrame, axes: Axes) -> None:
    sizes = rows["games_per_cell"]
    (predicted,) = axes.plot(sizes, rows["predicted"], "s-", color=CONTRAST, ms=3)
    axes.vlines(sizes, rows["rate_low"], rows["rate_high"], ACCENT)
    (detected,) = axes.plot(sizes, rows["rate"], "o", color=ACCENT)
    plain_log_axis(axes, "Games a cell")
    axes.set(ylim=(0, 1.03), ylabel="Studies that find the effect")
    show_percent(axes.yaxis)
    legend_below(axes, {"detected": detected, "predicted": predicted})
