"""The page of `evaluate_forecast`."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from tabiya.forecast.evaluation.comebacks import ANY
from tabiya.forecast.evaluation.scores import ALL, NAMED_COLUMNS
from tabiya.forecast.models.baselines import EVAL, LICHESS, MATERIAL
from tabiya.forecast.pages import evaluation_charts as charts
from tabiya.games.pools import Venue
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
    number,
    text_columns,
)
from tabiya.runtime.words import counted, listed

Tables = Mapping[str, pd.DataFrame]

PLY = Column("Ply", "ply", WHOLE)
_KEYS = [
    PLY,
    *text_columns("rating", "speed", "pool", "results"),
    GAMES,
    *text_columns("forecaster"),
]
_FINE = number("+z.4f")
_ACCURACY = Column("Accuracy %", "accuracy", PERCENT, "accuracy")
_SCORES = [
    *_KEYS,
    Column("Log-loss", "log_loss", PRECISE, "log_loss"),
    Column("Brier", "brier", PRECISE, "brier"),
    _ACCURACY,
    Column("ECE", "ece", PRECISE, "ece"),
    Column("ECE by noise", "ece_noise", PRECISE),
    Column("ECE of draws", "draw_ece", PRECISE),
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
_NAMED = [Column(key.replace("_", " ").title(), key, WHOLE) for key in NAMED_COLUMNS]
_PAIRED = "The forecaster minus the other, on the same resamples. For a loss, below 0 is better."
_TABLES = {
    "scores": ("Scores", "TPR and FPR take a win for White as the positive class.", _SCORES),
    "differences": ("Paired differences", _PAIRED, _DIFFERENCES),
    "gap": (
        "Without an engine",
        "How much of the eval baseline's gain in log-loss over the material baseline is matched.",
        [*_KEYS, Column("Gap closed %", "gap_closed", PERCENT, "gap_closed")],
    ),
    "confusion": (
        "Confusion matrices",
        "Games by their result, and by the result that was thought likeliest.",
        [*_KEYS, *text_columns("result"), *_NAMED],
    ),
    "by_rating": ("Scores by mean rating", "", _SCORES),
    "differences_by_rating": ("Paired differences by mean rating", _PAIRED, _DIFFERENCES),
    "by_speed": ("Scores by speed", "", _SCORES),
    "differences_by_speed": ("Paired differences by speed", _PAIRED, _DIFFERENCES),
    "by_pool": ("Scores by rating pool", "", _SCORES),
    "differences_by_pool": ("Paired differences by rating pool", _PAIRED, _DIFFERENCES),
    "history": ("Does the players' history help?", _PAIRED, _DIFFERENCES),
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
        "Material that can be won back at once does not count as a deficit.",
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
    tables: Tables, parts: Sequence[tuple[str, str]], plies: Sequence[int], cautions: list[str]
) -> Page:
    def shown(*names: str, expanded: bool = False) -> list[Table]:
        frames = {name: tables[name] for name in names if name in tables}
        frames = {n: f[f["ply"].isin(plies)] if "ply" in f else f for n, f in frames.items()}
        return [Table(*_TABLES[n][:2], f, _TABLES[n][2], n, expanded) for n, f in frames.items()]

    model = tables["scores"]["forecaster"].iloc[0]
    paired = charts.paired(tables["differences"], model, plies)
    reliability = charts.reliability(tables["calibration"], model)
    known = [charts.known(tables["known"])] if "known" in tables else []
    by_group = [
        f"{kind}by_{g}" for g in ("pool", "rating", "speed") for kind in ("", "differences_")
    ]
    sections = [
        Section(
            "By ply",
            "Every forecaster is scored on the same games. Intervals are 95%, from 2,000 "
            "resamples of games. A forecaster that predicts no draws is scored on decisive games "
            "only. There, the others' chances are conditional on the game not being drawn.",
            galleries=[
                Gallery("Scores", "Decisive games.", charts.by_ply(tables["scores"])),
                Gallery("Against the baselines", _PAIRED, paired),
            ],
            tables=shown("scores", "differences", "gap", "confusion"),
        ),
        Section(
            "Calibration",
            "A calibrated forecast lies on the diagonal. The expected calibration error (ECE) is "
            "the likeliest result's mean distance from it, in ten bins. Noise alone gives about "
            "1 / √games, and pushes the interval up. The ECE of draws measures the chance of a "
            "draw in the same way.",
            galleries=[Gallery(model, "Bins of ten games or more.", reliability)],
        ),
        Section("By pool, rating and speed", tables=shown(*by_group, "clocks", "history")),
        Section(
            "The outcome-prediction paper's questions",
            galleries=[Gallery("When is the winner known?", "Decisive games.", known)],
            tables=shown("thresholds", "comebacks", "filters", expanded=True),
        ),
    ]
    games = listed([name if part == "all" else f"{name} ({part} games)" for name, part in parts])
    findings = [*_score_findings(tables, model, plies), *_question_findings(tables)]
    return Page("How good are the forecasts?", f"On {games}.", findings, cautions, sections)


def _score_findings(tables: Tables, model: str, plies: Sequence[int]) -> Iterator[Finding]:
    scores, differences = tables["scores"], tables["differences"]
    name = "the model" if model == "model" else model
    own = scores[(scores["forecaster"] == model) & scores["ply"].isin(plies)]
    for row in named_rows(own.drop_duplicates("ply")):
        games = counted(row.games, "game" if row.results == ALL else "decisive game")
        headline = (
            f"At ply {row.ply}, on {games}, {name} has log-loss {row.log_loss:.3f}, "
            f"accuracy {row.accuracy:.1%} and calibration error {row.ece:.3f}."
        )
        against = differences[
            (differences["ply"] == row.ply) & (differences["forecaster"] == model)
        ]
        strong = (EVAL, LICHESS) if EVAL in set(against["against"]) else (MATERIAL,)
        against = against[against["against"].isin(strong)].drop_duplicates("against")
        details = [
            f"Against {each.against}{' on decisive games' * (each.results != row.results)}: "
            f"log-loss {CHANGE(each.log_loss)} [{CHANGE(each.log_loss_low)}, "
            f"{CHANGE(each.log_loss_high)}]."
            for each in named_rows(against)
        ]
        if "history" in tables:
            gains = tables["history"].query("ply == @row.ply and forecaster == @model")
            details += [
                f"The players' history changes the log-loss {Venue(each.pool).place} by "
                f"{_FINE(each.log_loss)} [{_FINE(each.log_loss_low)}, {_FINE(each.log_loss_high)}]."
                for each in named_rows(gains.drop_duplicates("pool"))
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


def _question_findings(tables: Tables) -> Iterator[Finding]:
    if "thresholds" in tables and len(reached := tables["thresholds"].dropna(subset="move_of_all")):
        details = [
            f"{row.accuracy:.0%}: by move {row.move_of_all:.0f}; among games still in play, "
            + ("never." if pd.isna(row.move_in_play) else f"by move {row.move_in_play:.0f}.")
            for row in named_rows(reached)
        ]
        yield Finding("When the winner of a decisive game is known, with each accuracy:", details)
    if "comebacks" in tables:
        table = tables["comebacks"]
        behind = table[(table["pawns_down"] == ANY) & (table["rating_lead"] == ANY)]
        for row in named_rows(behind):
            yield Finding(
                f"Down material after move 10, the higher-rated side still wins {row.win_rate:.0%} "
                f"[{row.win_rate_low:.0%}, {row.win_rate_high:.0%}] of "
                f"{counted(row.games, 'game')}."
            )
