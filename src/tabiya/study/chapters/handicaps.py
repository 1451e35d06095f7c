"""The views of HandiChess: the boards, the scores by what is missing, and the first move's worth."""

from collections.abc import Iterator, Sequence
from functools import partial

import chess
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.board import board_chart
from tabiya.report.figures import Chart, draw_heat_map, interval_chart, score_chart
from tabiya.report.page import Finding, Gallery, Section
from tabiya.report.tables import (
    GAMES,
    PERCENT,
    POINTS,
    SCORE,
    WHOLE,
    Column,
    Table,
    named_rows,
    text_columns,
)
from tabiya.runtime.words import listed
from tabiya.study.analysis import by_family
from tabiya.study.analysis.groups import grouped, played, summary
from tabiya.study.analysis.rows import Row
from tabiya.study.chapters import Chapter
from tabiya.study.evidence import MINORS_LOST, ROOKS_LOST, CellResults, Evidence, Family

MAX_DRAWN, MAX_PANELS = 20, 12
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
    families = [
        f for f in evidence.families if all(cell.handicap for cell in f.cells if cell.games)
    ]
    if (frame := by_family(families, partial(_handicap_rows, evidence))).empty:
        return
    composition = by_family(families, partial(_composition_rows, evidence))
    drawn = frame[frame.groupby("family")["start"].transform("nunique") <= MAX_DRAWN]
    gap_caption = "The score with White less the score with Black, in points."
    section = Section(
        "Handicaps",
        "Scores are those of the army whose missing pieces are named first.",
        galleries=[
            Gallery(
                "The starting boards", "With that army as White.", _boards(families), small=True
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
            Table(
                "Handicaps", gap_caption, frame, _HANDICAPS, "handicaps", len(drawn) == len(frame)
            ),
            Table("By rooks and minor pieces lost", "", composition, _COMPOSITION, "composition"),
        ],
    )
    findings = [_finding(str(name), rows, len(evidence.families) > 1) for name, rows in _by(frame)]
    yield Chapter(section, findings, leads=True, speaks_for=set(frame["family"]))


def _handicap_rows(evidence: Evidence, family: Family) -> Iterator[Row]:
    for condition, cells in played(family):
        for cell in cells:
            assert cell.handicap, "only families of handicaps get here"
            yield {
                "condition": condition,
                "start": cell.start,
                "missing": cell.handicap.own.name,
                "other_side_missing": cell.handicap.other.name,
                "points_given": cell.handicap.points_given,
                **{
                    key: value
                    for key, value in summary([cell], evidence).items()
                    if key != "starts"
                },
            }


def _composition_rows(evidence: Evidence, family: Family) -> Iterator[Row]:
    for condition, cells in played(family):
        for (rooks, minors), members in grouped(cells, ROOKS_LOST, MINORS_LOST).items():
            place = {"condition": condition, "rooks": rooks, "minors": minors}
            yield place | summary(members, evidence)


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
        score_chart(f"Scores: {name}", str(name).capitalize(), rows, "start", "condition")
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
    for title, rows in _panels(composition.dropna(subset=key)):
        if len(rows) > 1:
            every = [np.arange(rows[count].max() + 1) for count in ("rooks", "minors")]
            grid = rows.pivot(index="rooks", columns="minors", values=key).reindex(every[0])
            grid = grid.reindex(columns=every[1])
            name = f"{kind} by composition: {title}"
            charts.append(Chart(name, title, 1.1 + 0.6 * len(grid), partial(draw, grid)))
    return charts


def _finding(family: str, rows: pd.DataFrame, needs_name: bool) -> Finding:
    panels = _by(rows, "condition")
    if len(panels) == 1:
        headline, details = _range(rows), list(_fairness(rows))
    else:
        headline = f"How the handicaps score under {len(panels)} conditions."
        details = [f"{name}: {_range(panel)} {next(_fairness(panel))}" for name, panel in panels]
    return Finding(f"{family}: {headline}" if needs_name else headline, details)


def _range(rows: pd.DataFrame) -> str:
    low, high = (rows.iloc[place] for place in (rows["score"].argmin(), rows["score"].argmax()))
    if len(rows) == 1:
        ends = f"{PERCENT(low['score_low'])} to {PERCENT(low['score_high'])}"
        return f"{low['start']} scores {PERCENT(low['score'])}% ({ends})."
    if low["score"] == high["score"]:
        return f"Every handicap scores {PERCENT(low['score'])}%."
    lead = "At equal points, scores" if rows["points_given"].nunique() == 1 else "Scores"
    ends = " to ".join(f"{PERCENT(end['score'])}% ({end['start']})" for end in (low, high))
    return f"{lead} run from {ends}."


def _fairness(rows: pd.DataFrame) -> Iterator[str]:
    may_be_fair = rows[(rows["score_low"] <= 0.5) & (rows["score_high"] >= 0.5)]
    if may_be_fair.empty:
        nearest = rows["start"].iloc[(rows["score"] - 0.5).abs().argmin()]
        yield "It is not fair." if len(rows) == 1 else f"None is fair; {nearest} comes nearest."
    else:
        yield f"{listed(list(may_be_fair['start']), most=5)} may be fair."
    if len(rows) <= MAX_DRAWN:
        for row in named_rows(rows.dropna(subset="gap").nlargest(1, "gap")):
            where = f", at {row.start}, where it counts most" if len(rows) > 1 else ""
            ends = f"{POINTS(row.gap_low)} to {POINTS(row.gap_high)}"
            yield f"The first move is worth {POINTS(row.gap)} points ({ends}){where}."
