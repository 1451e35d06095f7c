"""The page of `moves compare`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from tabiya.human.model import FittedAnalysis
from tabiya.report.figures import interval_chart, line_chart
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import (
    CHANGE,
    DECIMAL,
    PERCENT,
    POINTS,
    PRECISE,
    RATING,
    WHOLE,
    Column,
    Table,
    named_rows,
    number,
    text_columns,
)
from tabiya.runtime.words import counted

NOT_DEFINED = "not defined"

_DECISIONS = Column("Decisions", "decisions", WHOLE)
_MOVES = [
    Column(header, key, style, key, NOT_DEFINED)
    for header, key, style in (
        ("Top-1 %", "top1", PERCENT),
        ("Top-3 %", "top3", PERCENT),
        ("Negative log-likelihood", "nll", PRECISE),
        ("Brier", "brier", PRECISE),
        ("Mean rank", "mean_rank", DECIMAL),
        ("Median rank", "median_rank", number("g")),
    )
]
_EVENTS = [
    Column(f"{event}: {score}", key, PRECISE, key)
    for event, stem in (("First move", "first"), ("Top three", "top3"))
    for score, key in (("log-loss", f"{stem}_event_log_loss"), ("Brier", f"{stem}_event_brier"))
]
_CHANGES = [
    replace(column, style=POINTS if column.style is PERCENT else CHANGE)
    for column in (*_MOVES[:3], *_EVENTS[::2])
]
_COVERAGE = [
    Column("Moves", "moves", WHOLE),
    Column("Interval %", "interval", PERCENT),
    Column("Times within it %", "coverage", PERCENT, "coverage"),
]
_INTRINSIC = [
    *text_columns("rating"),
    _DECISIONS,
    Column("Mean rating", "mean_rating", RATING),
    Column("Intrinsic rating", "intrinsic_rating", RATING, "intrinsic_rating"),
]


def comparison_page(
    tables: Mapping[str, pd.DataFrame],
    source: str,
    part: str,
    analysis: FittedAnalysis,
    cautions: list[str],
) -> Page:
    models, by_rating, model = tables["models"], tables["by_rating"], text_columns("model")
    scored, bands = models.dropna(subset="nll"), by_rating.dropna(subset="nll")
    names = list(scored["model"])
    overall = [
        interval_chart("Top-1 accuracy", scored, names, "top1", "% of moves named", 100, None),
        interval_chart("Negative log-likelihood", scored, names, "nll", "Lower is better", 1, None),
    ]
    lines = [
        line_chart(
            f"{title} by rating", bands, ("rating", ""), (key, ""), "model", percent=key == "top1"
        )
        for key, title in (("top1", "Top-1 accuracy"), ("nll", "Negative log-likelihood"))
    ]
    empty = pd.DataFrame()
    sections = [
        Section(
            "Overall",
            "Intervals are 95%, from 2,000 resamples of whole games, with no correction for the "
            "number of comparisons. The projection gives no probability to single moves. "
            "Regan's model is our reconstruction of what he has published, not his analyser.",
            galleries=[Gallery("The played move", "", overall if names else [])],
            tables=[
                Table("The played move", "", models, [*model, *_MOVES], "models", True),
                Table(
                    "The engine's moves",
                    "Was its first move played, or one of its top three?",
                    models,
                    [*model, *_EVENTS],
                    "models",
                    True,
                ),
                Table(
                    "Paired differences",
                    "The second model less the first, on the same resamples. The file has more.",
                    tables.get("differences", empty),
                    [*text_columns("first", "second"), *_CHANGES],
                    "differences",
                ),
                Table(
                    "Thinking times",
                    "How often the time that a move took lies in each of the model's intervals.",
                    tables.get("think_times", empty),
                    [*model, *_COVERAGE],
                    "think_times",
                ),
            ],
        ),
        Section(
            "By rating",
            galleries=[Gallery("The mover's rating", "", lines if names else [])],
            tables=[
                Table(
                    "Each band",
                    "The file has every measure.",
                    by_rating,
                    [*text_columns("rating"), _DECISIONS, *model, *_MOVES[:4]],
                    "by_rating",
                ),
                Table(
                    "Intrinsic performance ratings",
                    "The rating at which Regan's model errs as much as these moves do.",
                    tables.get("intrinsic_ratings", empty),
                    _INTRINSIC,
                    "intrinsic_ratings",
                ),
            ],
        ),
    ]
    finding = Finding(
        _headline(scored, tables.get("differences")), list(map(_in_words, named_rows(models)))
    )
    games = tables["decisions"]["game"]
    subtitle = (
        f"{counted(len(games), 'decision')} of {part} players in "
        f"{counted(games.nunique(), 'game')} of {source}. Five lines from {analysis}."
    )
    return Page("Which model knows what people play?", subtitle, [finding], cautions, sections)


def _headline(scored: pd.DataFrame, differences: pd.DataFrame | None) -> str:
    if len(scored) < 2 or differences is None:
        return "How well the played moves were predicted:"
    best, second = scored.nsmallest(2, "nll")["model"]
    pair = differences[differences[["first", "second"]].isin([best, second]).all(axis=1)].iloc[0]
    if pair["nll_low"] <= 0 <= pair["nll_high"]:
        return (
            f"{best} and {second} predict the played moves best, and these games cannot tell "
            "them apart."
        )
    return f"{best} predicts the played moves best, clearly ahead of {second}."


def _in_words(row: Any) -> str:
    event = f"log-loss {row.first_event_log_loss:.3f} on the engine's first move"
    if pd.isna(row.nll):
        return f"{row.model}: accuracy and negative log-likelihood {NOT_DEFINED}; {event}."
    return (
        f"{row.model}: top-1 {row.top1:.1%} [{row.top1_low:.1%}, {row.top1_high:.1%}], "
        f"top-3 {row.top3:.1%}, negative log-likelihood {row.nll:.3f}; {event}."
    )
