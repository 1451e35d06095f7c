"""A family's figures: intervals, rank chances, outcomes and the interaction."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from tabiya.report.chart import Chart
from tabiya.report.figures import (
    draw_heat_map,
    height_for_rows,
    label_rows,
    legend_below,
    show_percent,
)
from tabiya.report.page import Gallery
from tabiya.report.style import ACCENT, CONTRAST, FAINT, INK, MUTED, SERIES
from tabiya.report.tables import number
from tabiya.runtime.words import shortened
from tabiya.study.analysis.families.verdict import FamilyTables
from tabiya.study.pages import MAX_PANELS, MAX_ROWS

MAX_NUMBERED_RANKS = 12

_BLUES = LinearSegmentedColormap.from_list("chance", ["#f6f8fa", ACCENT])


def galleries(view: FamilyTables) -> list[Gallery]:
    panels = _panels(view)
    if not panels:
        return []
    measure = "Score" if view.family.main_outcome == "score" else "Share of wins"
    measure += "" if view.data.is_experiment else " at equal ratings"
    everything = view.estimates()
    span = (everything["low"].min(), everything["high"].max())
    ranked = {title: rows for title, rows in panels.items() if "shortlist" in rows}

    def charts(
        kind: str, draw: Callable[[pd.DataFrame, Axes], None], of: dict[str, pd.DataFrame]
    ) -> list[Chart]:
        name = f"{kind}: {view.family.name}"
        return [
            Chart(f"{name}, {title}", title, height_for_rows(len(rows)), partial(draw, rows))
            for title, rows in of.items()
        ]

    bars = "95% intervals" + (" that hold at any stopping point" if view.has_anytime else "")
    shrinkage = " Shrinking removes the luck that the best and the worst results probably hold."
    return [
        Gallery(
            f"{measure}, with its uncertainty",
            f"Bars are {bars}.{shrinkage if ranked else ''}{_left_out(view)}",
            charts("Intervals", partial(_draw_intervals, measure, span), panels),
        ),
        Gallery(
            "How sure is the ranking?",
            "The chance, in percent, that each start truly holds each rank, after shrinking. "
            "A sure ranking is a dark diagonal.",
            charts("Rank chances", partial(_draw_rank_chances, view), ranked),
        ),
        Gallery(
            "Which of two is better?",
            "The chance, in percent, that the row truly scores more than the column, by Dirichlet "
            "sampling. 0 and 100 are rounded. Among many pairs, some look sure by luck.",
            _pairwise_charts(view),
        ),
        Gallery(
            "Outcomes",
            "Shares of the games that had a result.",
            charts("Outcomes", _draw_outcomes, panels),
        ),
        Gallery(
            "Does the order change with the condition?",
            f"Lines cross by chance when the starts are close. Bars are {bars}.",
            _interaction_charts(view, measure),
        ),
    ]


def _panels(view: FamilyTables) -> dict[str, pd.DataFrame]:
    """Split the cells into figures: one for each condition, or one for a single start."""
    if len(view.family.starts) == 1:
        rows = view.estimates().sort_index()
        return {} if rows.empty else {view.family.starts[0]: rows.assign(label=rows["condition"])}
    panels = {}
    for condition in view.family.conditions[:MAX_PANELS]:
        rows, ranks = view.estimates(condition).head(MAX_ROWS), view.table("ranks", condition)
        if not ranks.empty:
            rows = rows.merge(ranks[["start", "shrunk_rate", "shortlist"]], on="start")
        if not rows.empty:
            panels[condition] = rows.assign(label=rows["start"])
    return panels


def _left_out(view: FamilyTables) -> str:
    starts, conditions = len(view.family.starts), len(view.family.conditions)
    remarks = {
        f" Figures show the leading {MAX_ROWS} starts.": starts > MAX_ROWS,
        f" Figures show the first {MAX_PANELS} conditions.": starts > 1 and conditions > MAX_PANELS,
    }
    return "".join(remark for remark, applies in remarks.items() if applies)


def _draw_intervals(
    measure: str, span: tuple[float, float], rows: pd.DataFrame, axes: Axes
) -> None:
    places, legend = np.arange(len(rows)), {}
    is_ranked = "shortlist" in rows
    listed = rows["shortlist"].to_numpy() if is_ranked else np.full(len(rows), True)
    for chosen, colour, name in ((listed, ACCENT, "on the shortlist"), (~listed, MUTED, "others")):
        if chosen.any():
            axes.hlines(places[chosen], rows["low"][chosen], rows["high"][chosen], colour, lw=2)
            (legend[name],) = axes.plot(rows["rate"][chosen], places[chosen], "o", color=colour)
    if is_ranked:
        (legend["shrunk"],) = axes.plot(
            rows["shrunk_rate"], places, "|", color=CONTRAST, ms=11, mew=1.8
        )
        legend_below(axes, legend)
    margin = 0.04 * (span[1] - span[0])
    axes.set_xlim(span[0] - margin, span[1] + margin)
    axes.set_xlabel(measure)
    axes.grid(axis="x")
    show_percent(axes.xaxis)
    label_rows(axes, list(rows["label"]))


def _draw_rank_chances(view: FamilyTables, rows: pd.DataFrame, axes: Axes) -> None:
    long = view.table("rank_chances", rows["condition"].iloc[0])
    wide = long.pivot(index="start", columns="rank", values="chance_shrunk")
    chances = wide.loc[rows["start"]].fillna(0).to_numpy()[:, :MAX_ROWS]
    starts, ranks = chances.shape
    is_numbered = ranks <= MAX_NUMBERED_RANKS
    darkest = 1 if is_numbered else chances.max()
    edges = np.arange(ranks + 1) + 0.5, np.arange(starts + 1) - 0.5
    mesh = axes.pcolormesh(*edges, chances, cmap=_BLUES, vmin=0, vmax=darkest, ec="white", lw=0.5)
    if is_numbered:
        for row, rank in np.argwhere(chances >= 0.005):
            colour = "white" if chances[row, rank] > 0.6 else INK
            text = f"{100 * chances[row, rank]:.0f}"
            axes.text(
                rank + 1, row, text, color=colour, size=8, ha="center", va="center", in_layout=False
            )
    else:
        show_percent(axes.figure.colorbar(mesh, ax=axes, aspect=40).ax.yaxis)
    axes.xaxis.set_major_locator(MaxNLocator(MAX_NUMBERED_RANKS + 1, integer=True))
    axes.set_xlabel("True rank")
    axes.spines["bottom"].set_visible(False)
    label_rows(axes, list(rows["label"]))


def _pairwise_charts(view: FamilyTables) -> list[Chart]:
    charts = []
    for condition in view.family.conditions[:MAX_PANELS]:
        if not (rows := view.table("pairwise", condition)).empty:
            starts = rows["start"].unique()[:MAX_NUMBERED_RANKS]
            grid = rows.pivot(index="start", columns="against", values="p_above").loc[
                starts, starts
            ]
            draw = partial(draw_heat_map, grid=grid, span=(0, 1), style=number(".0f", 100))
            is_whole = len(starts) == rows["start"].nunique()
            title = condition if is_whole else f"{condition}: the leading {len(starts)}"
            name = f"Pairs: {view.family.name}, {condition}"
            charts.append(Chart(name, title, height_for_rows(len(starts) + 1), draw))
    return charts


def _draw_outcomes(rows: pd.DataFrame, axes: Axes) -> None:
    def share(outcome: str) -> np.ndarray:  # Of the counts, as the rates may be adjusted ones.
        return (rows[outcome] / rows["games"]).to_numpy(float)

    wins = share("wins")
    if rows["draw_rate"].isna().any():
        parts = {"wins": (wins, ACCENT), "draws and losses": (1 - wins, FAINT)}
    else:
        draws, losses = share("draws"), share("losses")
        parts = {"wins": (wins, ACCENT), "draws": (draws, FAINT), "losses": (losses, CONTRAST)}
    left, legend = np.zeros(len(rows)), {}
    for name, (shares, colour) in parts.items():
        legend[name] = bars = axes.barh(range(len(rows)), shares, 0.76, left, color=colour)
        labels = [f"{100 * share:.0f}" if share >= 0.06 else "" for share in shares]
        ink = INK if colour == FAINT else "white"
        axes.bar_label(bars, labels, label_type="center", color=ink, size=8, in_layout=False)
        left = left + shares
    axes.set_xlim(0, 1)
    show_percent(axes.xaxis)
    label_rows(axes, list(rows["label"]))
    legend_below(axes, legend)


def _interaction_charts(view: FamilyTables, measure: str) -> list[Chart]:
    estimates = view.estimates().sort_index()
    if estimates["start"].nunique() < 2 or estimates["condition"].nunique() < 2:
        return []
    starts = list(estimates.groupby("start")["rate"].mean().nlargest(len(SERIES)).index)
    title = measure if len(starts) == estimates["start"].nunique() else "The leading starts"
    draw = partial(_draw_interaction, estimates, starts, view.family.conditions)
    return [Chart(f"Interaction: {view.family.name}", title, 3.8, draw)]


def _draw_interaction(
    estimates: pd.DataFrame, starts: list[str], conditions: list[str], axes: Axes
) -> None:
    legend = {}
    offsets = np.linspace(-1, 1, len(starts)) * 0.02 * len(starts)
    for start, colour, offset in zip(starts, SERIES, offsets, strict=False):
        rows = estimates[estimates["start"] == start]
        places = rows["condition"].map(conditions.index) + offset
        axes.vlines(places, rows["low"], rows["high"], colour, lw=1, alpha=0.45)
        (legend[start],) = axes.plot(places, rows["rate"], "o-", color=colour, ms=4, lw=1.4)
    is_crowded = len(conditions) * max(map(len, conditions)) > 40
    labels = [shortened(name, 16) for name in conditions]
    axes.set_xticks(range(len(conditions)), labels, rotation=90 if is_crowded else 0)
    axes.grid(axis="y")
    show_percent(axes.yaxis)
    legend_below(axes, legend)
