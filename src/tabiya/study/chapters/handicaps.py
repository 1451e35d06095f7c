"""The views of HandiChess: boards, scores by what is missing, and the first move's worth."""

from collections.abc import Iterator, Sequence
from functools import partial

import chess
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.board import board_chart
from tabiya.report.figures import Chart, draw_heat_map, interval_chart, score_chart
from tabiya.report.page import Gallery, Section
from tabiya.report.tables import (
    GAMES,
    PERCENT,
    POINTS,
    SCORE,
    WHOLE,
    Column,
    Row,
    Table,
    text_columns,
)
from tabiya.study.analysis import by_family
from tabiya.study.analysis.groups import grouped, summary
from tabiya.study.chapters import Chapter
from tabiya.study.chapters.handicap_verdict import handicaps_finding
from tabiya.study.evidence import MINORS_LOST, ROOKS_LOST, CellResults, Evidence, Family
from tabiya.study.pages.charts import MAX_PANELS

MAX_DRAWN = 20
_BY_COLOUR = [
    Column("As White %", "score_as_white", PERCENT),
    Column("As Black %", "score_as_black", PERCENT),
    Column("First-move gap", "gap", POINTS, "gap"),
]
_HANDICAPS = [
    *text_columns("condition", "start", "missing", "other_side_missing"),
    *(GAMES, SCORE, *_BY_COLOUR),
]
_COMPOSITION = [
    *text_columns("condition"),
    *(Column(key.capitalize(), key, WHOLE) for key in ("rooks", "minors", "starts")),
    *(GAMES, SCORE, *_BY_COLOUR),
]


def handicaps_chapter(evidence: Evidence) -> Iterator[Chapter]:
    families = [only for family in evidence.families if (only := _handicaps_of(family))]
    if (frame := by_family(families, partial(_handicap_rows, evidence))).empty:
        return
    composition = by_family(families, partial(_composition_rows, evidence))
    drawn = frame[frame.groupby("family")["start"].transform("nunique") <= MAX_DRAWN]
    gap_caption = "The score with White less the score with Black, in points."
    caption = (
        "What the army whose score is given is missing, and what the other is. "
        "The gap is its score with White less its score with Black, in points."
    )
    section = Section(
        "What the handicaps cost",
        galleries=[
            Gallery(
                "The starting boards",
                "The army whose score is given is shown as White.",
                _boards(families),
                small=True,
            ),
            Gallery(
                "Scores", "A fair handicap scores 50%. Bars are 95% intervals.", _scores(drawn)
            ),
            Gallery(
                "Rooks and minor pieces together",
                "Scores in percent. A blank cell was not tested.",
                _heat_maps(composition, "score", "Scores"),
            ),
            Gallery("The first move", f"{gap_caption} Bars are 95% intervals.", _gaps(drawn)),
            Gallery(
                "Where the first move matters",
                f"{gap_caption} A blank cell was not tested.",
                _heat_maps(composition, "gap", "First-move gaps"),
            ),
        ],
        tables=[
            Table("Handicaps", caption, frame, _HANDICAPS, "handicaps", len(drawn) == len(frame)),
            Table("By rooks and minor pieces lost", "", composition, _COMPOSITION, "composition"),
        ],
    )
    told = [family for family in families if family.played()]
    findings = [handicaps_finding(family, frame, evidence) for family in told[:MAX_PANELS]]
    whole = {each.name for each in told if each.cells == evidence.family(each.name).cells}
    yield Chapter(section, findings, leads=True, speaks_for=whole)


def _handicaps_of(family: Family) -> Family | None:
    """Keep the starts that are handicaps, under the conditions that count for an army."""
    known = [cell for cell in family.cells if cell.handicap]
    starts, conditions = {cell.start for cell in known}, {cell.condition for cell in known}
    cells = [c for c in family.cells if c.start in starts and c.condition in conditions]
    return Family(cells) if known and all(c.handicap for c in cells if c.games) else None


def _handicap_rows(evidence: Evidence, family: Family) -> Iterator[Row]:
    for condition, cells in family.played().items():
        for cell in cells:
            assert cell.handicap, "only families of handicaps get here"
            yield {
                "condition": condition,
                "start": cell.start,
                "missing": cell.handicap.own.name,
                "other_side_missing": cell.handicap.other.name,
                "points_given": cell.handicap.points_given,
                **summary([cell], evidence),
            }


def _composition_rows(evidence: Evidence, family: Family) -> Iterator[Row]:
    if len({cell.handicap.other.name for cell in family.cells if cell.handicap}) > 1:
        return  # What one side lacks would then say little.
    for condition, cells in family.played().items():
        for (rooks, minors), members in grouped(cells, ROOKS_LOST, MINORS_LOST).items():
            place = {"condition": condition, "rooks": rooks, "minors": minors}
            yield {**place, "starts": len(members), **summary(members, evidence)}


def _by(frame: pd.DataFrame, key: str = "family") -> list[tuple[object, pd.DataFrame]]:
    return list(frame.groupby(key, sort=False))


def _panels(frame: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each family's rows under each condition, with the words that tell them apart."""
    for family, rows in _by(frame):
        for condition, panel in _by(rows, "condition")[:MAX_PANELS]:
            yield f"{condition}, {family}" if len(rows) < len(frame) else str(condition), panel


def _boards(families: Sequence[Family]) -> list[Chart]:
    cells: dict[str, CellResults] = {}
    for family in families:
        if len(family.starts) <= MAX_DRAWN:
            cells |= {cell.start: cell for cell in family.cells if cell.handicap}
    return [
        board_chart(f"Board: {name}", name, cell.handicap.fen(chess.WHITE))
        for name, cell in list(cells.items())[:MAX_DRAWN]
        if cell.handicap
    ]


def _scores(frame: pd.DataFrame) -> list[Chart]:
    return [
        score_chart(f"Scores: {name}", str(name), rows, "start", "condition")
        for name, rows in _by(frame)
    ]


def _gaps(frame: pd.DataFrame) -> list[Chart]:
    return [
        interval_chart(f"First move: {title}", rows, list(rows["start"]), "gap", "Points", 100)
        for title, rows in _panels(frame.dropna(subset="gap"))
    ]


def _heat_maps(composition: pd.DataFrame, key: str, kind: str) -> list[Chart]:
    def draw(grid: pd.DataFrame, axes: Axes) -> None:
        span = (0, 1) if key == "score" else (-0.3, 0.3)
        draw_heat_map(axes, grid, span, PERCENT if key == "score" else POINTS)
        axes.set(xlabel="Minor pieces lost", ylabel="Rooks lost")

    charts = []
    for title, rows in _panels(composition.dropna(subset=key)) if key in composition else ():
        if len(rows) > 1:
            every = [np.arange(rows[count].max() + 1) for count in ("rooks", "minors")]
            grid = rows.pivot(index="rooks", columns="minors", values=key).reindex(every[0])
            grid = grid.reindex(columns=every[1])
            name = f"{kind} by composition: {title}"
            charts.append(Chart(name, title, 1.1 + 0.6 * len(grid), partial(draw, grid)))
    return charts
