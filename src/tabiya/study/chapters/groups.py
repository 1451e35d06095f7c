"""Scores by each attribute that tells a family's starts apart."""

from collections.abc import Iterator

import pandas as pd

from tabiya.report.figures import Chart, score_chart
from tabiya.report.page import Gallery, Section
from tabiya.report.tables import GAMES, SCORE, WHOLE, Column, Row, Table, text_columns
from tabiya.study.analysis.groups import grouped, summary
from tabiya.study.chapters import Chapter
from tabiya.study.design.spec import Attribute
from tabiya.study.evidence import Evidence

MAX_CHARTS, MAX_VALUES_DRAWN = 12, 30
_SHOWN = [
    *text_columns("family", "condition", "attribute", "value"),
    *(Column("Starts", "starts", WHOLE), GAMES, SCORE),
]


def groups_chapter(evidence: Evidence) -> Iterator[Chapter]:
    if (frame := pd.DataFrame(_rows(evidence))).empty:
        return
    caption = "Each group's games are pooled. Groups may differ in other ways too."
    section = Section(
        "Groups of starts",
        galleries=[
            Gallery("Scores by attribute", f"{caption} Bars are 95% intervals.", _charts(frame))
        ],
        tables=[Table("Groups", caption, frame, _SHOWN, "groups")],
    )
    yield Chapter(section, leads=True)


def _rows(evidence: Evidence) -> Iterator[Row]:
    for family in evidence.families:
        for condition, cells in family.played().items() if family.knows_draws else ():
            for attribute in dict.fromkeys(name for cell in cells for name in cell.attributes):
                groups = grouped(cells, attribute)
                for (value,), members in groups.items() if len(groups) > 1 else ():
                    place = {"family": family.name, "condition": condition, "attribute": attribute}
                    yield {
                        **place,
                        "value": _spelled(value),
                        "starts": len(members),
                        **summary(members, evidence),
                    }


def _spelled(value: Attribute) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else f"{value:.12g}"


def _charts(frame: pd.DataFrame) -> list[Chart]:
    """Groups of one start each would only show the starts again."""
    return [
        score_chart(f"Groups: {family}, {attribute}", f"By {attribute}", rows, "value", "condition")
        for (family, attribute), rows in frame.groupby(["family", "attribute"], sort=False)
        if rows["value"].nunique() <= MAX_VALUES_DRAWN and rows["starts"].max() > 1
    ][:MAX_CHARTS]
