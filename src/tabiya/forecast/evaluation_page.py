"""The page of `forecast evaluate`."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from tabiya.forecast import evaluation_charts as charts
from tabiya.forecast.baselines import EVAL, LICHESS, MATERIAL
from tabiya.forecast.questions import ANY_DEFICIT, ANY_LEAD
from tabiya.forecast.scores import ALL
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import (
    CHANGE,
    GAMES,
    PERCENT,
    POINTS,
    PRECISE,
    WHOLE,
    Column,
    Table,
    named_rows,
    text_columns,
)
from tabiya.runtime.words import counted

Tables = Mapping[str, pd.DataFrame]

PLY = Column("Ply", "ply", WHOLE)
_KEYS = [PLY, *text_columns("rating", "speed", "results"), GAMES, *text_columns("forecaster")]
_ACCURACY = Column("Accuracy %", "accuracy", PERCENT, "accuracy")
_SCORES = [
    *_KEYS,
    Column("Log-loss", "log_loss", PRECISE, "log_loss"),
    Column("Brier", "brier", PRECISE, "brier"),
    _ACCURACY,
    Column("ECE", "ece", PRECISE, "ece"),
    Column("TPR %", "tpr", PERCENT, "tpr"),
    Column("FPR %", "fpr", PERCENT, "fpr"),
]
_DIFFERENCES = [
    *_KEYS,
    *text_columns("against"),
    Column("Log-loss", "log_loss", CHANGE, "log_loss"),
    Column("Brier", "brier", CHANGE, "brier"),
    Column("Accuracy, points", "accuracy", POINTS, "accuracy"),
]
_PAIRED = "The forecaster less its rival, on the same resamples. Below 0, a loss is better."
_TABLES = {
    "scores": ("Scores", "TPR and FPR take a win for White as the positive class.", _SCORES),
    "differences": ("Paired differences", _PAIRED, _DIFFERENCES),
    "gap": (
        "Without an engine",
        "The share of the gap in log-loss between material and eval, each with ratings, that is "
        "closed.",
        [*_KEYS, Column("Gap closed %", "gap_closed", PERCENT, "gap_closed")],
    ),
    "confusion": (
        "Confusion matrices",
        "Games by their result, and by the result that was thought likeliest.",
        [*_KEYS, *text_columns("result")]
        + [
            Column(f"Named {side.title()}", f"named_{side}", WHOLE)
            for side in ("white", "draw", "black")
        ],
    ),
    "by_rating": ("Scores by mean rating", "", _SCORES),
    "differences_by_rating": ("Paired differences by mean rating", _PAIRED, _DIFFERENCES),
    "by_speed": ("Scores by speed", "", _SCORES),
    "differences_by_speed": ("Paired differences by speed", _PAIRED, _DIFFERENCES),
    "clocks": ("Do clocks help?", f"Games with clocks. {_PAIRED}", _DIFFERENCES),
    "thresholds": (
        "The move by which an accuracy is reached",
        "Blank where it never is.",
        [
            Column("Accuracy %", "accuracy", PERCENT),
            Column("Among games in play", "move_in_play", WHOLE, "move_in_play"),
            Column("With finished games as known", "move_of_all", WHOLE, "move_of_all"),
        ],
    ),
    "comebacks": (
        "The higher-rated side, by its deficit after move 10",
        "A deficit counts as far as it outlasts the captures that are on the board.",
        [
            *text_columns("pawns_down", "rating_lead"),
            GAMES,
            Column("Draws", "draws", WHOLE),
            Column("Wins %", "win_rate", PERCENT, "win_rate"),
        ],
    ),
    "filters": (
        "Accuracy after each filter",
        "Each filter adds to those above it.",
        [PLY, *text_columns("forecaster", "filter"), GAMES, _ACCURACY],
    ),
}


def evaluation_page(
    subtitle: str, tables: Tables, chief: Sequence[int], cautions: list[str]
) -> Page:
    def shown(*names: str, expanded: bool = False) -> list[Table]:
        frames = {name: tables[name] for name in names if name in tables}
        frames = {n: f[f["ply"].isin(chief)] if "ply" in f else f for n, f in frames.items()}
        return [Table(*_TABLES[n][:2], f, _TABLES[n][2], n, expanded) for n, f in frames.items()]

    model = tables["scores"]["forecaster"].iloc[0]
    sections = [
        Section(
            "By ply",
            "Every forecaster is scored on the same games. Intervals are 95%, from 2,000 "
            "resamples of games. Forecasters without draws are scored on decisive games alone, "
            "where the others' chances are taken given that the game is not drawn.",
            galleries=[
                Gallery("Scores", "Decisive games.", charts.by_ply(tables["scores"])),
                Gallery(
                    "Against the baselines",
                    _PAIRED,
                    charts.paired(tables["differences"], model, chief),
                ),
            ],
            tables=shown("scores", "differences", "gap", "confusion"),
        ),
        Section(
            "Calibration",
            "A calibrated forecast lies on the diagonal. ECE is the mean distance from it of the "
            "likeliest result, in ten bins; noise alone gives about 1 / √games, and lifts its "
            "interval.",
            galleries=[
                Gallery(
                    model,
                    "Bins of ten games or more.",
                    charts.reliability(tables["calibration"], model),
                )
            ],
        ),
        Section(
            "By rating and speed",
            tables=shown(
                "by_rating", "differences_by_rating", "by_speed", "differences_by_speed", "clocks"
            ),
        ),
        Section(
            "The report's questions",
            galleries=[
                Gallery("When is the winner known?", "Decisive games.", charts.known(tables))
            ],
            tables=shown("thresholds", "comebacks", "filters", expanded=True),
        ),
    ]
    findings = [*_scored(tables, model, chief), *_answers(tables)]
    return Page("How good are the forecasts?", subtitle, findings, cautions, sections)


def _scored(tables: Tables, model: str, chief: Sequence[int]) -> Iterator[Finding]:
    scores, differences = tables["scores"], tables["differences"]
    own = scores[(scores["forecaster"] == model) & scores["ply"].isin(chief)]
    for row in named_rows(own.drop_duplicates("ply")):
        games = counted(row.games, "game" if row.results == ALL else "decisive game")
        headline = (
            f"At ply {row.ply}, on {games}, {_named(model)} has log-loss {row.log_loss:.3f}, "
            f"accuracy {row.accuracy:.1%} and calibration error {row.ece:.3f}."
        )
        rivals = differences[(differences["ply"] == row.ply) & (differences["forecaster"] == model)]
        strong = (EVAL, LICHESS) if EVAL in set(rivals["against"]) else (MATERIAL,)
        rivals = rivals[rivals["against"].isin(strong)].drop_duplicates("against")
        details = [
            f"Against {each.against}{' on decisive games' * (each.results != row.results)}: "
            f"log-loss {CHANGE(each.log_loss)} [{CHANGE(each.log_loss_low)}, "
            f"{CHANGE(each.log_loss_high)}]."
            for each in named_rows(rivals)
        ]
        if "gap" in tables:
            gaps = tables["gap"]
            details += [
                f"Without evals it closes {each.gap_closed:.0%} [{each.gap_closed_low:.0%}, "
                f"{each.gap_closed_high:.0%}] of the gap between material and eval."
                for each in named_rows(gaps[gaps["ply"] == row.ply].head(1))
                if each.forecaster.startswith(model)
            ]
        yield Finding(headline, details)


def _named(model: str) -> str:
    return "the model" if model == "model" else model


def _answers(tables: Tables) -> Iterator[Finding]:
    if "thresholds" in tables and len(reached := tables["thresholds"].dropna(subset="move_of_all")):
        details = [
            f"{row.accuracy:.0%}: by move {row.move_of_all:.0f}; among games still in play, "
            + ("never." if pd.isna(row.move_in_play) else f"by move {row.move_in_play:.0f}.")
            for row in named_rows(reached)
        ]
        yield Finding("When the winner of a decisive game is known, with each accuracy:", details)
    if "comebacks" in tables:
        table = tables["comebacks"]
        behind = table[(table["pawns_down"] == ANY_DEFICIT) & (table["rating_lead"] == ANY_LEAD)]
        for row in named_rows(behind):
            yield Finding(
                f"Down material after move 10, the higher-rated side still wins {row.win_rate:.0%} "
                f"[{row.win_rate_low:.0%}, {row.win_rate_high:.0%}] of "
                f"{counted(row.games, 'game')}."
            )
