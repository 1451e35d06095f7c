"""A ranked list of ratings from several matches, and whether one scale can hold them."""

from itertools import islice

import pandas as pd

from tabiya.report.figures import interval_chart
from tabiya.report.page import Finding, Gallery
from tabiya.report.tables import (
    CHI_SQUARE,
    GAMES,
    PERCENT,
    RATING,
    SIGNED,
    WHOLE,
    Column,
    Style,
    Table,
    named_rows,
)
from tabiya.runtime.words import chance, listed, p_value
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import MAX_PANELS, MAX_ROWS, StudySection


def ratings_section(analysis: StudyAnalysis) -> StudySection | None:
    frame, test, anchor = (
        analysis.table("ratings"),
        analysis.table("one_scale"),
        analysis.asked.anchor,
    )
    if frame.empty:
        return None
    scale = f"with {anchor.player} at {anchor.elo:g}" if anchor else "around a mean of 0"
    style, drawn = RATING if anchor else SIGNED, frame[:MAX_ROWS]
    title, players = "The players on one scale", list(drawn["player"])
    chart = interval_chart(title, drawn, players, "elo", "Elo", reference=None if anchor else 0)
    columns = [
        *(
            Column("Rank", "rank", WHOLE),
            Column("Player", "player"),
            Column("Elo", "elo", style, "elo"),
        ),
        *(GAMES, Column("Score %", "score", PERCENT)),
        Column("Stronger than the next, chance %", "p_above_next", PERCENT),
    ]
    prior = "Each player gets one added draw, so that a sweep has a finite gap."
    method = "The likelihood ratio of the best ratings against the scores themselves."
    is_tested = len(test) and not test["sparse"].item()
    method += "" if is_tested else " These matches are too short for it to hold."
    unrated = list(analysis.table("unrated").get("player", []))
    return StudySection(
        "Ratings",
        galleries=[Gallery(f"Elo, {scale}", "Bars are 95% intervals.", [chart])],
        tables=[
            Table("Rating list", prior, frame, columns, "ratings", expanded=True),
            Table("Do the matches fit one scale?", method, test, CHI_SQUARE, "one_scale"),
        ],
        findings=[_finding(frame, scale, style, test["p"].item() if is_tested else None)],
        cautions=[f"Not rated, as no chain of games links them to the list: {listed(unrated)}."]
        * bool(unrated),
    )


def _finding(frame: pd.DataFrame, scale: str, style: Style, p: float | None) -> Finding:
    ranking = [
        f"{row.player}: {style(row.elo)}"
        + (f" ± {WHOLE(row.elo_high - row.elo)}" if row.elo_high > row.elo else "")
        + (
            "."
            if pd.isna(row.p_above_next)
            else f", stronger than the next with a chance of {chance(row.p_above_next)}."
        )
        for row in islice(named_rows(frame), MAX_PANELS)
    ]
    ranking += [f"The table has all {len(frame)} players."] * (len(frame) > MAX_PANELS)
    if p is not None and p < ALPHA:
        advice = f"Trust each match's own result more than these nearest ratings, {scale}."
        return Finding(f"The matches do not fit one Elo scale ({p_value(p)}).", [advice, *ranking])
    if not frame["shown_strongest"].any():
        return Finding(f"No player is shown to be the strongest. The ratings, {scale}:", ranking)
    return Finding(f"{frame['player'].iloc[0]} is the strongest. The ratings, {scale}:", ranking)
