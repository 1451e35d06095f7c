"""Ratings from several matches, and whether one scale can hold them."""

import pandas as pd

from tabiya.report.figures import interval_chart
from tabiya.report.page import Finding, Gallery
from tabiya.report.tables import CHI_SQUARE, GAMES, SIGNED, WHOLE, Column, Table, named_rows
from tabiya.runtime.words import listed, p_value
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection

_COLUMNS = [Column("Player", "player"), GAMES, Column("Elo", "elo", SIGNED, "elo")]


def ratings_section(analysis: StudyAnalysis) -> StudySection | None:
    frame, test = analysis.table("ratings"), analysis.table("one_scale")
    if frame.empty:
        return None
    chart = interval_chart(
        "Ratings", frame, list(frame["player"]), "elo", "Elo, around a mean of 0"
    )
    prior = "A draw is added to each match, so that a sweep has a finite gap."
    method = "The likelihood ratio of the best ratings against the scores themselves."
    return StudySection(
        "Ratings",
        galleries=[Gallery("One scale for all players", "Bars are 95% intervals.", [chart])],
        tables=[
            Table("Ratings", prior, frame, _COLUMNS, "ratings", expanded=True),
            Table("Do the matches fit one scale?", method, test, CHI_SQUARE, "one_scale"),
        ],
        findings=[_finding(frame, None if test.empty else test["p"].item())],
    )


def _finding(frame: pd.DataFrame, p: float | None) -> Finding:
    order = listed(
        [f"{r.player} {SIGNED(r.elo)} ± {WHOLE(r.elo_high - r.elo)}" for r in named_rows(frame)]
    )
    if p is None:
        return Finding(f"Ratings: {order}.", ["The matches form no loop, so no scale is tested."])
    if p < ALPHA:
        return Finding(
            f"The matches do not fit one Elo scale ({p_value(p)}).",
            [f"The nearest ratings are {order}, but trust each match's own result."],
        )
    return Finding(f"Ratings: {order}.", [f"Nothing shows a misfit to one scale ({p_value(p)})."])
