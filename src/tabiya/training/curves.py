"""The learning curves of a training run, for its report."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tabiya.report.chart import Chart
from tabiya.report.figures import legend_below, show_percent
from tabiya.report.page import Gallery, Section
from tabiya.report.style import ACCENT, MUTED
from tabiya.report.tables import PERCENT, PRECISE, WHOLE, Column, Table, number
from tabiya.training.schedule import RoundMetrics

_COLUMNS = [
    Column("Round", "round", WHOLE),
    Column("Examples", "examples", WHOLE),
    Column("Rate", "learning_rate", number(".2g")),
    Column("Training loss", "training_loss", PRECISE),
    Column("Validation loss", "validation_loss", PRECISE),
    Column("Validation accuracy %", "validation_accuracy", PERCENT),
    Column("Seconds", "seconds", WHOLE),
]


def best_round(rounds: Sequence[RoundMetrics]) -> RoundMetrics:
    return min(rounds, key=lambda each: each.validation_loss)


def learning_section(
    title: str, introduction: str, rounds: Sequence[RoundMetrics], table: str
) -> Section:
    frame, best = pd.DataFrame(rounds), best_round(rounds).round
    charts = [_curve(title, frame, measure, best) for measure in ("loss", "accuracy")]
    caption = f"The model is kept as it was after round {best}, its best on validation games."
    return Section(
        title,
        introduction,
        galleries=[Gallery("Learning curves", caption, charts)],
        tables=[Table("Each round", "", frame, _COLUMNS, table)],
    )


def _curve(title: str, frame: pd.DataFrame, measure: str, best: int) -> Chart:
    def draw(axes: Axes) -> None:
        axes.axvline(best, color=MUTED, lw=0.8, ls=":")
        marks = {
            part: axes.plot(frame["round"], frame[f"{part}_{measure}"], ".-", color=colour)[0]
            for part, colour in (("training", MUTED), ("validation", ACCENT))
        }
        axes.set_xlabel("Round")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(axis="y")
        if measure == "accuracy":
            show_percent(axes.yaxis)
        legend_below(axes, marks)

    return Chart(f"{title}: {measure}", measure.capitalize(), 3, draw)
