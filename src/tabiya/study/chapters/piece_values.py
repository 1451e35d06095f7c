"""Piece values, where a family has enough different bundles."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from tabiya.report.figures import ACCENT, Chart, diagonal, interval_chart
from tabiya.report.page import Finding, Gallery, Section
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
from tabiya.study.analysis.piece_values import (
    LEAST_BUNDLES,
    PieceValues,
    bundles_of,
    fit_piece_values,
)
from tabiya.study.chapters import Chapter
from tabiya.study.evidence import Evidence

_VALUES = [
    *text_columns("condition", "term"),
    *(Column("Pawns", "pawns", DECIMAL, "pawns"), Column("Textbook", "textbook", WHOLE)),
    Column("Elo", "elo", SIGNED, "elo"),
]
_PREDICTIONS = ["predicted", "predicted_by_textbook"]
_HELD_OUT = [
    *(*text_columns("condition", "bundle"), GAMES, Column("Score %", "score", PERCENT)),
    *(Column(f"{key.replace('_', ' ').capitalize()} %", key, PERCENT) for key in _PREDICTIONS),
]
_TENTHS = number("z.1f")


def piece_values_chapter(evidence: Evidence) -> Iterator[Chapter]:
    fits, cautions = {}, []
    for family in evidence.families:
        for condition, cells in family.played().items():
            if len(bundles_of(cells)) < LEAST_BUNDLES:
                continue
            if fit := fit_piece_values(cells):
                fits[family.name, condition] = fit
            else:
                cautions.append(
                    f"No piece values fit {family.name} under {condition}. They need bundles of "
                    "unequal totals, each piece in several of them, and results of both kinds."
                )
    if fits or cautions:
        findings = [_finding(condition, fit) for (_, condition), fit in fits.items()]
        yield Chapter(_section(fits), findings, cautions, leads=True)


def _section(fits: dict[tuple[str, str], PieceValues]) -> Section:
    if not fits:
        return Section("Piece values", "These games cannot identify them.")
    values, held_out = (
        pd.concat(
            dict(zip(fits, frames, strict=True)), names=["family", "condition", None]
        ).reset_index(["family", "condition"])
        for frames in zip(*fits.values(), strict=True)
    )
    charts = []
    for (_, condition), fit in fits.items():
        elo = interval_chart(
            f"Worth: {condition}", fit.values, list(fit.values["term"]), "elo", "Elo"
        )
        charts += [
            elo,
            Chart(f"Left out: {condition}", "Bundles left out", 3.6, partial(_draw, fit)),
        ]
    left_out = "Each bundle is predicted by a fit to all the others."
    return Section(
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
    )


def _draw(fit: PieceValues, axes: Axes) -> None:
    axes.plot(fit.held_out["predicted"], fit.held_out["score"], "o", color=ACCENT, ms=4, alpha=0.55)
    axes.set(xlabel="Predicted score", ylabel="Score")
    diagonal(axes)


def _finding(condition: str, fit: PieceValues) -> Finding:
    rows, held_out = list(named_rows(fit.values)), fit.held_out
    pawn = next(row for row in rows if row.term == "pawn")
    fitted, textbook = ((held_out[key] - held_out["score"]) ** 2 for key in _PREDICTIONS)
    check = (
        f"On {counted(len(held_out), 'bundle')}, each left out of the fit, it errs by "
        f"{PERCENT(np.sqrt(fitted.mean()))} points (RMS, luck included), and the values 1, 3, 3, 5 "
        f"and 9 by {PERCENT(np.sqrt(textbook.mean()))} "
        f"({p_value(stats.ttest_rel(fitted, textbook).pvalue)} for the difference)."
    )
    worth = (
        f"A pawn is worth {WHOLE(pawn.elo)} Elo ({WHOLE(pawn.elo_low)} to {WHOLE(pawn.elo_high)})."
    )
    if pawn.elo_low <= 0:
        return Finding(f"{condition}: too few games to give values in pawns.", [worth, check])
    values = [
        f"{row.term} {_TENTHS(row.pawns)} ({_TENTHS(row.pawns_low)} to {_TENTHS(row.pawns_high)})"
        for row in rows
        if row is not pawn
    ]
    return Finding(f"{condition}, in pawns: {listed(values)}.", [worth, check])
