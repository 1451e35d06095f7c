"""Wins, draws and losses as stacked bars."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.chart import Chart
from tabiya.report.figures import height_for_rows, label_rows, legend_below, show_percent
from tabiya.report.style import FAINT, INK

# Unlike the colours that stand for conditions in the figures beside this one.
_WINS, _LOSSES = "#2a7f72", "#882255"


def outcomes_chart(name: str, title: str, results: pd.DataFrame, caption: str = "") -> Chart:
    """Draw a bar for each row's `wins`, `draws` and `losses`, labelled by the frame's index."""
    counts = results[["wins", "draws", "losses"]].astype(float)
    draw = partial(_draw_outcomes, counts.div(counts.sum(axis=1), axis=0))
    return Chart(name, title, height_for_rows(len(counts) + 1), draw, caption=caption)


def _draw_outcomes(shares: pd.DataFrame, axes: Axes) -> None:
    left, legend = np.zeros(len(shares)), {}
    for name, colour in (("wins", _WINS), ("draws", FAINT), ("losses", _LOSSES)):
        legend[name] = bars = axes.barh(range(len(shares)), shares[name], 0.76, left, color=colour)
        labels = [f"{100 * share:.0f}" if share >= 0.06 else "" for share in shares[name]]
        ink = INK if colour == FAINT else "white"
        axes.bar_label(bars, labels, label_type="center", color=ink, size=8, in_layout=False)
        left = left + shares[name].to_numpy()
    axes.set(xlim=(0, 1), xlabel="Share of the games")
    show_percent(axes.xaxis)
    label_rows(axes, list(shares.index))
    legend_below(axes, legend)
