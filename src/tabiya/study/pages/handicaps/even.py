"""The handicap that makes two players even: as a start to set up, and on the curve of all odds."""

from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from tabiya.play.handicaps import Handicap
from tabiya.report.board import board_chart
from tabiya.report.chart import Chart
from tabiya.report.figures import legend_below, show_percent
from tabiya.report.page import Finding, Gallery
from tabiya.report.style import ACCENT, CONTRAST, INK, MUTED
from tabiya.report.tables import (
    GAMES,
    PERCENT,
    SCORE,
    Column,
    Table,
    named_rows,
    number,
    text_columns,
)
from tabiya.rules.colours import colour_named
from tabiya.runtime.words import counted, shortened
from tabiya.study.analysis.designs.survey import WIDEST_EVEN, EvenVerdict
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection
from tabiya.study.pages.words import rounded_up

BOARD_INCHES = 4.2
_ONLY_MODELS = (
    "These are odds between models of Lichess players, and no games of people at odds have checked "
    "them. The weaker model errs more at random than a person does, so start with smaller odds."
)
_CHOICE = [
    *text_columns("condition", "handicap"),
    Column("Survey %", "survey_score", PERCENT),
    GAMES,
    SCORE,
]
_SURVEY = [
    *(*text_columns("condition", "handicap"), Column("Size, pawns", "size", number(".1f"))),
    *(GAMES, SCORE, Column("On the curve %", "curve", PERCENT)),
]


def even_section(analysis: StudyAnalysis) -> StudySection | None:
    run, frame, curve = analysis.study.run, analysis.table("even"), analysis.table("odds_curve")
    if not run or frame.empty:
        return None
    rows, charts = list(named_rows(frame)), []
    for row in rows:
        own = curve[curve["condition"] == row.condition] if len(curve) else curve
        name, flipped = f"The start, {row.condition}", row.side == "black"
        charts.append(
            board_chart(
                name, f"The start: {row.handicap}", row.fen, flipped=flipped, inches=BOARD_INCHES
            )
        )
        if len(own):
            title = f"What {row.giver} scores when giving odds"
            charts.append(
                Chart(f"Score by handicap, {row.condition}", title, 4.2, partial(_draw, own, row))
            )
    caption = (
        "The board is seen from the giver's side. In the chart, each dot is a handicap in the "
        "survey, and larger dots had more games. The bar is the 95% interval of the new games."
    )
    method = "It is the nearest to even in the survey, with each score drawn towards the curve."
    sizes = "The survey gave its games to the handicaps that seemed fair, which flatters them."
    return StudySection(
        "The even handicap",
        facts=[("FEN" if len(rows) == 1 else f"FEN, {row.condition}", row.fen) for row in rows],
        galleries=[Gallery("The start, and the search for it", caption, charts)],
        tables=[
            Table("The choice, in new games", method, frame, _CHOICE, "even", expanded=True),
            Table(
                "The survey",
                sizes,
                curve.query("games > 0") if len(curve) else curve,
                _SURVEY,
                "odds_curve",
            ),
        ],
        findings=list(map(even_finding, rows, analysis.even_verdicts)),
        cautions=[_ONLY_MODELS]
        * any(player.temperature for player in run.spec.seated_players.values()),
        answers_for={name for s in run.spec.starts if s.best_of for name in (s.best_of, s.family)},
    )


def _start_in_words(row: Any) -> str:
    """Say how to set the game up. It follows a comma, and ends its sentence."""
    side = colour_named(row.side)
    handicap = Handicap.of(row.fen, side)
    odds = handicap.in_words(side) if handicap else str(row.handicap)
    odds += ", or the like from other squares" if row.placements > 1 else ""
    if row.both_colours:
        return f"the colours alternate. When the giver has {row.side.title()}: {odds}."
    if row.giver == row.side.title():
        return f"set up this start. {odds}."
    return f"{row.giver} plays {row.side.title()}. {odds}."


def even_finding(row: Any, verdict: EvenVerdict) -> Finding:
    start, fen = _start_in_words(row), f"The FEN is {row.fen}"
    if not row.games:
        return Finding(f"In the survey's choice, which has no new results yet, {start}", [fen])
    result = (
        f"In {counted(row.games, 'new game')}, {row.giver} scores {PERCENT(row.score)}% "
        f"({PERCENT(row.score_low)} to {PERCENT(row.score_high)})."
    )
    cure = "larger" if verdict.size == "too small" else "smaller"
    if verdict.size == "even":
        opening = "For an even game"
        advice = f"So it is even to within {PERCENT(verdict.within)} points of score."
    elif verdict.size == "unclear":
        opening = "For a game that may be even"
        advice = (
            f"That is too few to tell. About {rounded_up(row.games_needed):,} would do, "
            "and the run can be extended."
        )
    elif verdict.within <= WIDEST_EVEN:
        opening = "For a nearly even game"
        advice = f"So these odds are a little {verdict.size}, and the next {cure} may be fairer."
    else:
        opening = "No even start was found. In the nearest"
        advice = f"So even these odds are {verdict.size}. Try {cure} ones"
        advice += ", or let the other player give them." if cure == "smaller" else "."
    return Finding(f"{opening}, {start}", [f"{result} {advice}", fen])


def _draw(survey: pd.DataFrame, chosen: Any, axes: Axes) -> None:
    played, ordered = survey[survey["games"] > 0], survey.sort_values("size")
    axes.axhline(0.5, color=MUTED, lw=0.8)
    (line,) = axes.plot(ordered["size"], ordered["curve"], color=MUTED, lw=1.2)
    areas = 14 * played["games"] / played["games"].min()
    dots = axes.scatter(
        played["size"], played["score"], areas.clip(upper=90), ACCENT, alpha=0.7, lw=0
    )
    marks = {"survey": dots, "fitted curve": line}
    if chosen.games:
        size = survey.loc[survey["handicap"] == chosen.handicap, "size"].iloc[0]
        axes.vlines(size, chosen.score_low, chosen.score_high, CONTRAST, lw=2)
        (marks["new games"],) = axes.plot(size, chosen.score, "D", color=CONTRAST)
        axes.annotate(
            shortened(chosen.handicap),
            (size, chosen.score_high),
            (6, 4),
            textcoords="offset points",
            color=INK,
            size=9,
        )
    axes.set(xlabel="Size of the odds, in pawns", ylabel="The giver’s score", ylim=(-0.03, 1.03))
    show_percent(axes.yaxis)
    legend_below(axes, marks)
