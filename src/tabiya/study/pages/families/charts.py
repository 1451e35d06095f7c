"""A family's figures: its scores, the chance of being best, the outcomes, and any interaction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.chart import Chart
from tabiya.report.figures import (
    height_for_rows,
    label_rows,
    legend_below,
    score_chart,
    series_colours,
    show_percent,
)
from tabiya.report.page import Gallery
from tabiya.report.style import SERIES
from tabiya.runtime.words import listed, shortened
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.families.verdict import FamilyTables
from tabiya.study.pages import MAX_PANELS, MAX_ROWS
from tabiya.study.pages.outcomes import outcomes_chart
from tabiya.study.pages.words import family_label, measure, under, whose

CONDITIONS_IN_A_CHART = 5
MAX_CONTENDERS = 10


def family_gallery(view: FamilyTables) -> Gallery:
    """Draw what a sentence cannot hold. So one cell gets no dot, and two starts no ranking."""
    cells = view.estimates()
    if cells.empty:
        return Gallery("", "", [])
    of = f": {family_label(view.family.name)}" if len(view.data.families) > 1 else ""
    order = list(cells.groupby("start")["rate"].mean().sort_values(ascending=False).index)
    subject = "start" if view.data.is_experiment else "move"
    title = f"How each {subject if len(order) > 1 else 'condition'} scores{of}"
    needs_scores = len(cells) > 1 or not view.family.knows_draws  # Else the outcomes say more.
    charts = [
        *(
            score_charts(view, f"Scores: {view.family.name}", title, order, cells)
            if needs_scores
            else ()
        ),
        *_chance_charts(view, f"Which {subject} is truly the best{of}?", order),
        *_outcome_charts(view, f"How the games end{whose(view.family)}{of}", order),
        *_interaction_charts(view, f"How the order changes{of}", order),
    ]
    return Gallery(
        "At a glance", " ".join(dict.fromkeys(chart.caption for chart in charts)), charts
    )


def score_charts(
    view: FamilyTables, name: str, title: str, order: Sequence[str], scale: pd.DataFrame
) -> Iterator[Chart]:
    """Draw the starts in this order, on an axis that holds all the intervals in `scale`."""
    cells = view.estimates().sort_index()
    cells = cells.assign(score=cells["rate"], score_low=cells["low"], score_high=cells["high"])
    axis = measure(view.family) + ("" if view.data.is_experiment else ", at equal ratings")
    draw = partial(score_chart, axis_label=axis, span=(scale["low"].min(), scale["high"].max()))
    caption = "Bars are 95% intervals" + (
        " that hold at any stopping point." if view.has_anytime else "."
    )
    if len(order) == 1:
        yield replace(draw(name, title, cells, "condition", "start"), caption=caption)
        return
    caption += f" The leading {MAX_ROWS} starts are drawn." * (len(order) > MAX_ROWS)
    conditions = list(view.family.played())[: MAX_PANELS * CONDITIONS_IN_A_CHART]
    for first in range(0, len(conditions), CONDITIONS_IN_A_CHART):
        some = conditions[first : first + CONDITIONS_IN_A_CHART]
        rows = pd.concat(cells[cells["condition"] == condition] for condition in some)
        rows = rows[rows["start"].isin(order[:MAX_ROWS])]
        labels = [start for start in order if start in set(rows["start"])]
        where = f", {under(some[0])}" if len(some) == 1 < len(view.family.conditions) else ""
        yield replace(
            draw(name, title + where, rows, "start", "condition", labels), caption=caption
        )


def _chance_charts(view: FamilyTables, title: str, order: Sequence[str]) -> Iterator[Chart]:
    ranks = view.table("ranks")
    if (
        len(order) < 3
        or ranks.empty
        or ranks.groupby("condition")["p_best_shrunk"].nunique().max() == 1
    ):
        return
    conditions = list(ranks["condition"].unique())[:CONDITIONS_IN_A_CHART]
    chances = ranks.pivot(index="start", columns="condition", values="p_best_shrunk")[conditions]
    contenders = set(chances.max(axis=1).nlargest(MAX_CONTENDERS).index)
    chances = chances.loc[[start for start in order if start in contenders]]
    caption = "The chance of being best allows for the luck that a leader's result probably holds."
    if len(conditions) < ranks["condition"].nunique():
        caption += f" It is drawn for {listed(conditions)}."
    height = height_for_rows(len(chances) * (len(conditions) + 1) // 2)
    yield Chart(
        f"Chance of being best: {view.family.name}",
        title,
        height,
        partial(_draw_chances, chances),
        caption=caption,
    )


def _draw_chances(chances: pd.DataFrame, axes: Axes) -> None:
    count, marks = len(chances.columns), {}
    for index, (condition, colour) in enumerate(zip(chances, series_colours(count), strict=False)):
        places = np.arange(len(chances)) + (index - (count - 1) / 2) * 0.8 / count
        marks[str(condition)] = axes.barh(places, chances[condition], 0.8 / count, color=colour)
    axes.set(xlim=(0, 1), xlabel="Chance of being the best")
    axes.grid(axis="x")
    show_percent(axes.xaxis)
    label_rows(axes, list(chances.index))
    if count > 1:
        legend_below(axes, marks)


def _outcome_charts(view: FamilyTables, title: str, order: Sequence[str]) -> Iterator[Chart]:
    cells = view.estimates().sort_index()
    if not view.family.knows_draws:
        return
    by = "condition" if cells["condition"].nunique() > 1 or len(cells) == 1 else "start"
    counts = cells.groupby(by, sort=False)[["wins", "draws", "losses"]].sum()
    counts = (counts.loc[list(order)] if by == "start" else counts)[:MAX_ROWS]
    pooled = ", over all starts" if by == "condition" else ""
    caption = f"Wins, draws and losses are as played{pooled}."
    yield outcomes_chart(f"Outcomes: {view.family.name}", title, counts, caption)


def _interaction_charts(view: FamilyTables, title: str, order: Sequence[str]) -> Iterator[Chart]:
    """Lines cross by chance when starts are close, so they are drawn only for a real change."""
    tests = view.table("tests")
    if (tests.loc[tests["term"] == "interaction", "p"] < ALPHA).any():
        caption = "Lines that are not parallel show how the gaps change."
        caption += f" They are of the leading {len(SERIES)} starts." * (len(order) > len(SERIES))
        yield Chart(
            f"Interaction: {view.family.name}",
            title,
            4.2,
            partial(_draw_interaction, view, order[: len(SERIES)]),
            caption=caption,
        )


def _draw_interaction(view: FamilyTables, starts: Sequence[str], axes: Axes) -> None:
    estimates, conditions, legend = view.estimates().sort_index(), view.family.conditions, {}
    for start, colour in zip(starts, SERIES, strict=False):
        rows = estimates[estimates["start"] == start]
        places = rows["condition"].map(conditions.index)
        (legend[start],) = axes.plot(places, rows["rate"], "o-", color=colour, ms=4, lw=1.4)
    is_crowded = len(conditions) * max(map(len, conditions)) > 40
    labels = [shortened(name, 16) for name in conditions]
    axes.set_xticks(range(len(conditions)), labels, rotation=90 if is_crowded else 0)
    axes.set(
        xlabel="Condition" if view.data.is_experiment else "Rating", ylabel=measure(view.family)
    )
    axes.grid(axis="y")
    show_percent(axes.yaxis)
    legend_below(axes, legend)
