"""Where an adaptive study spent its games, and how near the best each leader is shown to be."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.figures import ACCENT, Chart, height_for_rows, label_rows
from tabiya.report.page import Finding, Gallery, Section
from tabiya.report.tables import GAMES, PERCENT, Column, Row, Table, text_columns, yes_or_blank
from tabiya.stats.intervals import ALPHA
from tabiya.stats.leader import is_within, shown_margin
from tabiya.study.chapters import Chapter
from tabiya.study.design.questions import Stop
from tabiya.study.evidence import CellResults, Evidence, won_and_units
from tabiya.study.pages.charts import MAX_PANELS, MAX_ROWS

_SHOWN = [
    *text_columns("family", "condition", "leader"),
    GAMES,
    Column("At most this far from the best, points", "margin", PERCENT),
    Column("Confidence %", "confidence", PERCENT),
    Column("Goal reached", "reached", yes_or_blank),
]


def adaptive_chapter(evidence: Evidence, stop: Stop | None) -> Iterator[Chapter]:
    columns = (f.column(condition) for f in evidence.families for condition in f.conditions)
    contests = [cells for cells in columns if any(cell.games for cell in cells)]
    if not contests:
        return
    rows = [_row(cells, stop) for cells in contests]
    names = [f"{cells[0].family}, {cells[0].condition}" for cells in contests]
    charts = [
        Chart(
            f"Games: {name}",
            name,
            height_for_rows(min(len(cells), MAX_ROWS)),
            partial(_draw, cells),
        )
        for name, cells in zip(names[:MAX_PANELS], contests, strict=False)
    ]
    caption = "Each row holds however the games were allotted, and wherever the run stopped."
    section = Section(
        "Adaptive allocation",
        galleries=[Gallery("Where the games went", "To the starts still in contention.", charts)],
        tables=[Table("Leaders", caption, pd.DataFrame(rows), _SHOWN, "leaders", expanded=True)],
    )
    sentences = [_sentence(row, stop) for row in rows]
    if len(sentences) == 1:
        finding = Finding(sentences[0])
    else:
        details = [f"{name}: {text}" for name, text in zip(names, sentences, strict=True)]
        finding = Finding("How near the best is each leader?", details[:MAX_PANELS])
    yield Chapter(section, [finding], leads=True)


def _row(cells: list[CellResults], stop: Stop | None) -> Row:
    (won, units), confidence = won_and_units(cells), (stop or Stop()).confidence
    means = np.divide(won, units, out=np.full(len(cells), -1.0), where=units > 0)
    return {
        "family": cells[0].family,
        "condition": cells[0].condition,
        "leader": cells[int(means.argmax())].start,
        "games": sum(cell.games + cell.censored for cell in cells),
        "margin": shown_margin(won, units, confidence),
        "confidence": confidence,
        "reached": stop and bool(is_within(won, units, stop.margin, confidence)),
    }


def _sentence(row: Row, stop: Stop | None) -> str:
    points = math.ceil(1000 * row["margin"]) / 10
    claim = f"within {points:g} points of the best" if points else "the best"
    text = f"{row['leader']} is {claim}, with {100 * row['confidence']:g}% confidence"
    text += f", after {row['games']:,} games."
    if stop and not row["reached"]:
        text += f" The goal of {100 * stop.margin:g} points is not reached yet."
    if row["confidence"] < 1 - ALPHA:
        text += " The rest of this report asks for 95%."
    return text


def _draw(cells: list[CellResults], axes: Axes) -> None:
    shown = sorted(cells, key=lambda cell: -cell.games)[:MAX_ROWS]
    bars = axes.barh(range(len(shown)), [cell.games for cell in shown], 0.76, color=ACCENT)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3, size=8)
    axes.margins(x=0.12)
    axes.set_xlabel("Games")
    label_rows(axes, [cell.start for cell in shown])
