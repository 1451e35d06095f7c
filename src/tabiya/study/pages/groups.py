"""Scores by each attribute that tells a family's starts apart."""

import pandas as pd

from tabiya.report.chart import Chart
from tabiya.report.figures import score_chart
from tabiya.report.page import Gallery
from tabiya.report.tables import GAMES, SCORE, WHOLE, Column, Table, text_columns
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection

MAX_CHARTS, MAX_VALUES_DRAWN = 3, 30
_COLUMNS = [
    *text_columns("family", "condition", "attribute", "value"),
    *(Column("Starts", "starts", WHOLE), GAMES, SCORE),
]


def groups_section(analysis: StudyAnalysis) -> StudySection | None:
    """Show the pooled scores, unless the contrasts or a search for even odds say more."""
    if (frame := analysis.table("groups")).empty or analysis.tables.keys() & {"contrasts", "even"}:
        return None
    caption = "Each group's games are pooled. Groups may differ in other ways too."
    charts = _charts(frame)
    return StudySection(
        "Groups of starts",
        galleries=[Gallery("Scores by attribute", f"{caption} Bars are 95% intervals.", charts)],
        tables=[Table("Groups", caption, frame, _COLUMNS, "groups")],
    )


def _charts(frame: pd.DataFrame) -> list[Chart]:
    """Draw each attribute, unless its groups have one start each and only show the starts again."""
    return [
        score_chart(
            f"Groups: {family}, {attribute}", f"Scores by {attribute}", rows, "value", "condition"
        )
        for (family, attribute), rows in frame.groupby(["family", "attribute"], sort=False)
        if rows["value"].nunique() <= MAX_VALUES_DRAWN and rows["starts"].max() > 1
    ][:MAX_CHARTS]
