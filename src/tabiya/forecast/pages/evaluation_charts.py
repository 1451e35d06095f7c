"""The charts of `evaluate_forecast`."""

from collections.abc import Sequence

import pandas as pd

from tabiya.forecast.evaluation.scores import DECISIVE
from tabiya.forecast.models.baselines import BASE_RATE
from tabiya.report.chart import Chart
from tabiya.report.figures import diagonal, interval_chart, line_chart

LEAST_IN_BIN = 10


def by_ply(scores: pd.DataFrame) -> list[Chart]:
    rows = scores[(scores["results"] == DECISIVE) & (scores["forecaster"] != BASE_RATE)]
    return [
        line_chart(title, rows, ("ply", "Ply"), (key, ""), "forecaster", percent=key == "accuracy")
        for key, title in (("log_loss", "Log-loss"), ("accuracy", "Accuracy"))
        if len(rows)
    ]


def paired(differences: pd.DataFrame, model: str, plies: Sequence[int]) -> list[Chart]:
    own = differences[(differences["forecaster"] == model) & (differences["results"] == DECISIVE)]
    return [
        interval_chart(
            f"Ply {ply}, decisive games", rows, list(rows["against"]), "log_loss", "Log-loss"
        )
        for ply, rows in own[own["ply"].isin(plies)].groupby("ply")
    ]


def reliability(calibration: pd.DataFrame, model: str) -> list[Chart]:
    own = calibration[(calibration["forecaster"] == model) & (calibration["games"] >= LEAST_IN_BIN)]
    axes = ("forecast", "Forecast"), ("observed", "Came about")
    return [
        line_chart(f"Calibration at ply {ply}", rows, *axes, "result", finish=diagonal)
        for ply, rows in own[own["forecast"] > 0].groupby("ply")
    ]


def known(table: pd.DataFrame) -> Chart:
    """Draw how often the winner is named at each move, counted in both ways."""
    ends = ("", "_low", "_high")
    rows = pd.concat(
        table[["move"]].assign(games=name, **{f"share{end}": table[key + end] for end in ends})
        for key, name in (("accuracy", "Games in play"), ("known", "With finished games"))
    )
    return line_chart("Winner named", rows, ("move", "Move"), ("share", ""), "games", percent=True)
