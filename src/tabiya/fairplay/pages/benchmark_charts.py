"""The charts of the benchmark."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats
from scipy.special import expit

from tabiya.fairplay.benchmark.systems import DESCRIPTIONS
from tabiya.fairplay.scoring.feature_names import ADDED_FEATURES, LABELS
from tabiya.report.chart import Chart
from tabiya.report.figures import (
    diagonal,
    height_for_rows,
    interval_chart,
    label_rows,
    legend_below,
    line_chart,
    show_percent,
)
from tabiya.report.style import ACCENT, CONTRAST, INK, SERIES

Tables = Mapping[str, pd.DataFrame]

AUC = ("auc", "ROC-AUC")
LIGHT_LEVEL, FEATURES_DRAWN = 0.1, 15
_by_system = partial(line_chart, series="system", among=list(DESCRIPTIONS))


def headline(tables: Tables) -> list[Chart]:
    steps = tables["differences"]
    return [
        _by_system(
            "ROC curves",
            tables["roc"],
            ("false_alarms", "False alarms"),
            ("recall", "Recall"),
            finish=diagonal,
        ),
        interval_chart(
            "Paired differences", steps, list(steps["step"]), "change", "Change in ROC-AUC"
        ),
    ]


def conditions(tables: Tables) -> list[Chart]:
    charts = [
        _by_system(
            str(strategy),
            rows,
            ("level", "Decisions substituted"),
            AUC,
            finish=lambda axes: show_percent(axes.xaxis),
        )
        for strategy, rows in tables["by_condition"].groupby("strategy")
    ]
    return [*charts, _by_system("By rating", tables["by_rating"], ("rating", ""), AUC)]


def calibration(tables: Tables) -> list[Chart]:
    return [
        _by_system(
            "Calibration",
            tables["reliability"],
            ("score", "Mean score"),
            ("observed", "Share substituted"),
            finish=diagonal,
        ),
        _by_system(
            "Intensity",
            tables["intensity"],
            ("share", "Decisions substituted"),
            ("estimate", "Estimate"),
            finish=diagonal,
        ),
    ]


def distributions(scores: pd.DataFrame) -> list[Chart]:
    def of_system(system: str) -> Chart:
        def draw(axes: Axes) -> None:
            marks = {}
            for name, level, colour in (
                ("Original", 0, ACCENT),
                (f"{LIGHT_LEVEL:.0%} substituted", LIGHT_LEVEL, CONTRAST),
            ):
                counts, edges = np.histogram(
                    expit(scores.loc[scores["level"] == level, system]), 20, (0, 1)
                )
                marks[name] = axes.stairs(
                    counts / counts.sum(), edges, color=colour, fill=True, alpha=0.5
                )
            axes.set_xlabel("Score")
            show_percent(axes.yaxis)
            legend_below(axes, marks)

        return Chart(f"Scores of system {system}", f"Scores of system {system}", 3, draw)

    def of_z(name: str) -> Chart:
        def draw(axes: Axes) -> None:
            axes.hist(
                scores.loc[scores["level"] == 0, name], 25, density=True, color=ACCENT, alpha=0.6
            )
            line = np.linspace(-4, 4, 81)
            legend_below(
                axes, {"Standard normal": axes.plot(line, stats.norm.pdf(line), color=INK, lw=1)[0]}
            )

        return Chart(f"Original games, {LABELS[name]}", LABELS[name], 3, draw)

    return [of_system("D"), of_system("E"), of_z("z_top1"), of_z("z_hard")]


def importance(table: pd.DataFrame) -> list[Chart]:
    def of_system(system: str, rows: pd.DataFrame) -> Chart:
        def draw(axes: Axes) -> None:
            marks = {
                group: axes.barh(own.index, own["mean_shap"], 0.6, color=colour)
                for group, colour in zip(ADDED_FEATURES, SERIES[1:], strict=False)
                if len(own := rows[rows["enters_in"] == group])
            }
            axes.set_xlabel("Mean size of the SHAP value")
            label_rows(axes, list(rows["feature"]))
            legend_below(axes, marks)

        return Chart(
            f"Importance in system {system}", f"System {system}", height_for_rows(len(rows)), draw
        )

    return [
        of_system(str(name), rows.head(FEATURES_DRAWN).reset_index())
        for name, rows in table.groupby("system")
    ]


def pseudo_events(table: pd.DataFrame) -> list[Chart]:
    lightest = table[
        (table["level"] == table["level"].min()) & table["system"].isin(["A0", "A", "D", "E"])
    ]
    return [
        _by_system(f"{strategy} 5%, pooled", rows, ("pooled_games", "Games"), AUC)
        for strategy, rows in lightest.groupby("strategy")
    ]
