"""The columns and the chart with which several sections show differences in score."""

import pandas as pd

from tabiya.report.chart import Chart
from tabiya.report.figures import interval_chart
from tabiya.report.tables import HOLM, P_VALUE, POINTS, Column, count_columns

DIFFERENCE = Column("Points", "difference", POINTS, "difference")
P_VALUES = [P_VALUE, HOLM]
PAIRED_TEST = [*count_columns("blocks"), *P_VALUES]


def difference_chart(title: str, rows: pd.DataFrame, label: str, axis_label: str) -> Chart:
    """Draw each row's `difference` in points. `label` is a format of its columns, as "{start}"."""
    labels = [label.format_map(row) for _, row in rows.iterrows()]
    return interval_chart(title, rows, labels, "difference", axis_label, scale=100)
