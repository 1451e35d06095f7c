"""Piece values, where a family has enough different bundles."""

from functools import partial

from matplotlib.axes import Axes

from tabiya.report.chart import Chart
from tabiya.report.figures import diagonal, interval_chart
from tabiya.report.page import Finding, Gallery
from tabiya.report.style import ACCENT
from tabiya.report.tables import (
    DECIMAL,
    GAMES,
    PERCENT,
    SIGNED,
    WHOLE,
    Column,
    Table,
    named_rows,
    number,
    text_columns,
)
from tabiya.runtime.words import counted, listed, p_value
from tabiya.study.analysis.handicaps.piece_values import PieceValues
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection
from tabiya.study.pages.words import capitalised, rounded_up, under

_VALUES = [
    *text_columns("condition", "term"),
    *(Column("Pawns", "pawns", DECIMAL, "pawns"), Column("Textbook", "textbook", WHOLE)),
    Column("Elo", "elo", SIGNED, "elo"),
]

_HELD_OUT = [
    *(*text_columns("condition", "bundle"), GAMES, Column("Score %", "score", PERCENT)),
    Column("Predicted %", "predicted", PERCENT),
    Column("Predicted by textbook %", "predicted_by_textbook", PERCENT),
]
_TENTHS = number("z.1f")


def piece_values_section(analysis: StudyAnalysis) -> StudySection | None:
    if not analysis.piece_values:
        return None
    charts, findings, cautions = [], [], []
    for (family, condition), fit in analysis.piece_values.items():
        if not fit:
            cautions.append(
                f"No piece values fit {family} under {condition}. They need bundles of "
                "unequal totals, each piece in several of them, and results of both kinds."
            )
            continue
        terms = list(fit.values["term"])
        charts.append(
            interval_chart(
                f"What each piece is worth: {condition}", fit.values, terms, "elo", "Elo"
            )
        )
        charts.append(Chart(f"Left out: {condition}", "Bundles left out", 3.6, partial(_draw, fit)))
        findings.append(_finding(condition, fit))
    if not findings:
        return StudySection("Piece values", "These games cannot identify them.", cautions=cautions)
    values, held_out = analysis.table("piece_values"), analysis.table("held_out")
    left_out = "Each bundle is predicted by a fit to all the others."
    return StudySection(
        "Piece values",
        "The log odds of the score are fitted as a sum over the material. The values hold for "
        "these players from the initial array, where a missing pawn also opens a line.",
        galleries=[Gallery("The fit and its check", f"Bars are 95% intervals. {left_out}", charts)],
        tables=[
            Table(
                "Values", "The intervals resample bundles.", values, _VALUES, "piece_values", True
            ),
            Table("Bundles left out", left_out, held_out, _HELD_OUT, "held_out"),
        ],
        findings=findings,
        cautions=cautions,
    )


def _draw(fit: PieceValues, axes: Axes) -> None:
    axes.plot(fit.held_out["predicted"], fit.held_out["score"], "o", color=ACCENT, ms=4, alpha=0.55)
    axes.set(xlabel="Predicted score", ylabel="Score")
    diagonal(axes)


def _finding(condition: str, fit: PieceValues) -> Finding:
    rows = list(named_rows(fit.values))
    pawn = next(row for row in rows if row.term == "pawn")
    check = (
        f"On {counted(len(fit.held_out), 'bundle')}, each left out of the fit, it errs by "
        f"{PERCENT(fit.rms_error)} points (RMS, luck included), and the values 1, 3, 3, 5 "
        f"and 9 by {PERCENT(fit.textbook_rms_error)} ({p_value(fit.p)} for the difference)."
    )
    worth = (
        f"A pawn is worth {WHOLE(pawn.elo)} Elo ({WHOLE(pawn.elo_low)} to {WHOLE(pawn.elo_high)})."
    )
    if pawn.elo_low <= 0:
        headline = (
            f"{capitalised(under(condition))} there are too few games to give values in pawns."
        )
        growth = fit.growth_for_pawn
        advice = [f"About {rounded_up(growth):,} times the bundles would do."] if growth else []
        return Finding(headline, [worth, *advice, check])
    values = [
        f"{row.term} {_TENTHS(row.pawns)} ({_TENTHS(row.pawns_low)} to {_TENTHS(row.pawns_high)})"
        for row in rows
        if row is not pawn
    ]
    return Finding(
        f"{capitalised(under(condition))}, the values in pawns are: {listed(values)}.",
        [worth, check],
    )
