"""The page of `train_forecast`: its learning curves, and the comparison of ways to sample."""

import shlex
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from tabiya.report.figures import line_chart, plain_log_axis
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import CHANGE, PERCENT, PRECISE, WHOLE, Column, Table
from tabiya.runtime.words import counted, listed
from tabiya.training.curves import learning_section

if TYPE_CHECKING:
    from tabiya.forecast.train import ForecastTraining

_INTRODUCTIONS = {
    "judge": "The judge learns to estimate an engine's winning chances from the board alone.",
    "forecaster": "The forecaster learns results, from each game both with its evals and without.",
    "network": "The outcome-prediction paper's network learns results from games up to one ply.",
}
_SAMPLING_COLUMNS = [
    Column("Training games", "games", WHOLE),
    Column("Sampling", "sampling"),
    Column("Accuracy %", "accuracy", PERCENT, "accuracy"),
    Column("Log-loss", "log_loss", PRECISE, "log_loss"),
    Column("Against uniform", "against_uniform", CHANGE, "against_uniform"),
]


def training_page(result: "ForecastTraining", sampling_ply: int) -> Page:
    card = result.card
    sections = [
        learning_section(f"The {name}", _INTRODUCTIONS[name], history, name)
        for name, history in result.histories.items()
    ]
    if "sampling" in result.tables:
        sections.append(_sampling_section(result.tables["sampling"], sampling_ply))
    games = counted(sum(each.training_games for each in card.data), "game")
    headline = (
        f"On validation games the loss is {card.validation['loss']:.3f}, and the likeliest result "
        f"is right {card.validation['accuracy']:.1%} of the time."
    )
    details = [
        f"Use it: `tabiya forecast predict GAMES --model {shlex.quote(str(result.folder))}`",
        "Score it on the held-out games: `tabiya forecast evaluate`, with the same GAMES and "
        "--model.",
    ]
    subtitle = f"From the earliest {games} of {listed([each.name for each in card.data])}."
    title = f"A forecast model: {card.kind}" if card.horizon else "A forecast model"
    return Page(title, subtitle, [Finding(headline, details)], result.cautions, sections)


def _sampling_section(table: pd.DataFrame, ply: int) -> Section:
    by_size = partial(line_chart, finish=partial(plain_log_axis, label="Training games"))
    charts = [
        by_size("Accuracy", table, ("games", ""), ("accuracy", ""), "sampling", percent=True),
        by_size("Log-loss", table, ("games", ""), ("log_loss", ""), "sampling"),
    ]
    caption = f"At ply {ply} of {table['test_games'].iloc[0]:,} test games, with 95% intervals."
    return Section(
        "How many games, and which",
        f"Each doubling adds games at random, or those whose forecast at ply {ply} is least sure. "
        "Only the forecaster is trained anew: the judge has seen all training games.",
        galleries=[Gallery("The amount of data", caption, charts)],
        tables=[Table("Each size", caption, table, _SAMPLING_COLUMNS, "sampling", expanded=True)],
    )
