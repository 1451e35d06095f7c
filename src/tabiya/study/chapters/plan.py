"""A plan's tables, curves and answer."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.figures import MUTED, Chart, line_chart, plain_log_axis, show_percent
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import DECIMAL, GAMES, PERCENT, WHOLE, Column, Row, Table, named_rows
from tabiya.runtime.progress import duration
from tabiya.runtime.words import chance, counted, listed
from tabiya.stats.power import Design
from tabiya.study.analysis import Tables
from tabiya.study.chapters import Chapter, page_of, tables_of
from tabiya.study.runs.trial import Trial

SIZES = np.geomspace(10, 30_000, 36)
EFFECTS = np.linspace(0, 0.25, 51)
_TOLD = {
    "against even": "A score that far from 50%",
    "two starts": "Between two starts",
    "four cells": "Between two starts' changes from the first condition to the last",
    "one start's change": "In one start's change against the rest",
    "omnibus, one start": "By the overall interaction test, if one start changes",
}


class Goal(NamedTuple):
    mean: float
    draw_rate: float
    sds: Sequence[float]
    effects: Sequence[float]
    top: int
    target: float


def plan_page(
    title: str, design: Design, goal: Goal, cautions: Sequence[str], trial: Trial | None
) -> tuple[Page, Tables]:
    chapters = [*_leader_chapter(design, goal), _power_chapter(design, goal)]
    chapters += [_time_chapter(trial)] if trial else []
    sizes = listed([f"{games:,.0f}" for games in dict.fromkeys(design.games)])
    model = (
        f"This assumes a mean score of {goal.mean:.0%} and {goal.draw_rate:.0%} draws. "
        "More draws make scores surer: set --draw-rate."
    )
    subtitle = (
        f"{counted(design.starts, 'start')}, {counted(len(design.games), 'condition')}, "
        f"{sizes} games a cell."
    )
    return page_of(title, subtitle, chapters, [model, *cautions]), tables_of(chapters)


def _needed(design: Design, factor: float) -> float:
    """Give the games a cell under the first condition, the others growing in proportion."""
    return math.inf if math.isinf(factor) else math.ceil(factor * design.games[0])


def _at(design: Design, games: float) -> Design:
    return design.scaled(games / design.games[0])


def _leader_chapter(design: Design, goal: Goal) -> Iterator[Chapter]:
    if design.starts < 2:
        return
    top = min(goal.top, design.starts - 1)
    frame = pd.DataFrame(
        {
            "sd": sd,
            "games_per_cell": design.games[0],
            "p_leader_is_best": design.chance_best_in_top(1, sd),
            "top": top,
            "p_best_in_top": design.chance_best_in_top(top, sd),
            "target": goal.target,
            "games_for_leader": _needed(design, design.scale_to_find_best(1, sd, goal.target)),
            "games_for_top": _needed(design, design.scale_to_find_best(top, sd, goal.target)),
        }
        for sd in goal.sds
    )
    details = [
        f"With a true SD of {100 * row.sd:g} points: {chance(row.p_leader_is_best)}"
        + (f" ({chance(row.p_best_in_top)} that the best is in the top {top})" * (top > 1))
        + f". For {goal.target:.0%}, play about {_rounded(row.games_for_leader)} games a cell."
        for row in named_rows(frame)
    ]
    curves = pd.DataFrame(
        {
            "top": k,
            "sd": sd,
            "games_per_cell": n,
            "chance": _at(design, n).chance_best_in_top(k, sd),
        }
        for k in dict.fromkeys((1, top))
        for sd in goal.sds
        for n in SIZES
    )
    charts = [
        _curves(
            "The leader is the best" if k == 1 else f"The best is in the top {k}",
            rows.assign(label=[f"SD {100 * sd:g} points" for sd in rows["sd"]]),
            "games_per_cell",
            "chance",
            "label",
            goal.target,
        )
        for k, rows in curves.groupby("top")
    ]
    columns = [
        Column("True SD, points", "sd", PERCENT),
        Column("Leader is best %", "p_leader_is_best", PERCENT),
        Column(f"Best in top {top} %", "p_best_in_top", PERCENT),
        Column("Games a cell, for the leader", "games_for_leader", WHOLE),
        Column(f"For the top {top}", "games_for_top", WHOLE),
    ]
    caption = f"Under the first condition. The games are those for a chance of {goal.target:.0%}."
    section = Section(
        "Finding the best",
        galleries=[Gallery("How often is the ranking right?", "With even allocation.", charts)],
        tables=[
            Table("Chances", caption, frame, columns, "leader", True),
            Table("", "", curves, [], "leader_curves"),
        ],
    )
    headline = f"With {design.games[0]:,.0f} games a cell, how likely is the leader to be the best?"
    yield Chapter(section, [Finding(headline, details)])


def _power_rows(design: Design, goal: Goal) -> Iterator[Row]:
    for effect in goal.effects:
        for test in design.tests:
            yield {
                "test": test,
                "effect": effect,
                "games_per_cell": design.games[0],
                "alpha": design.alpha,
                "power": design.power(test, effect),
                "target": goal.target,
                "detectable": design.detectable(test, goal.target),
                "games_needed": _needed(design, design.scale_for(test, effect, goal.target)),
            }


def _power_chapter(design: Design, goal: Goal) -> Chapter:
    frame, effect = pd.DataFrame(_power_rows(design, goal)), goal.effects[0]
    details = [
        f"{_TOLD[row.test]}: {chance(row.power)}. For {goal.target:.0%}, it takes "
        + (f"{PERCENT(row.detectable)} points, or " * math.isfinite(row.detectable))
        + f"{WHOLE(row.games_needed)} games a cell."
        for row in named_rows(frame[(frame["effect"] == effect) & frame["test"].isin(_TOLD)])
    ]
    grid = [*((design.games[0], each) for each in EFFECTS), *((games, effect) for games in SIZES)]
    curves = pd.DataFrame(
        {
            "test": test,
            "games_per_cell": n,
            "effect": each,
            "power": _at(design, n).power(test, each),
        }
        for n, each in grid
        for test in design.tests
    )
    split = len(EFFECTS) * len(design.tests)
    at_size, for_effect = f"At {design.games[0]:,.0f} games a cell", f"For {100 * effect:g} points"
    charts = [
        _curves(at_size, curves[:split], "effect", "power", "test", goal.target),
        _curves(for_effect, curves[split:], "games_per_cell", "power", "test", goal.target),
    ]
    columns = [
        Column("Test", "test"),
        Column("Effect, points", "effect", PERCENT),
        Column("Power %", "power", PERCENT),
        Column("Smallest detectable, points", "detectable", PERCENT),
        Column("Games a cell needed", "games_needed", WHOLE),
    ]
    caption = (
        f"Two-sided at {design.alpha:g}, uncorrected, for a power of {goal.target:.0%}. For all "
        "cells, the effect is the SD of their departures. Otherwise one start or cell departs."
    )
    section = Section(
        "Power",
        galleries=[
            Gallery("How often is a true effect found?", "By the normal approximation.", charts)
        ],
        tables=[
            Table("Power", caption, frame, columns, "power", True),
            Table("", "", curves, [], "power_curves"),
        ],
    )
    headline = f"How likely is an effect of {100 * effect:g} points to be found?"
    return Chapter(section, [Finding(headline, details)])


def _time_chapter(trial: Trial) -> Chapter:
    frame = pd.DataFrame(trial.timings)
    wall_s = (frame["games"] * frame["seconds_per_game"]).sum() / trial.workers
    finding = Finding(
        f"Its {frame['games'].sum():,} games would take about {duration(wall_s)} here, "
        f"with {counted(trial.workers, 'worker')}.",
        [
            f"That is {duration(frame['cpu_seconds'].sum())} of CPU time, judged from "
            f"{counted(frame['trial_games'].sum(), 'real game')}."
        ],
    )
    columns = [
        Column("Condition", "condition"),
        GAMES,
        Column("Seconds a game", "seconds_per_game", DECIMAL),
        Column("CPU time", "cpu_seconds", duration),
    ]
    caption = "Games vary in length, so raise --trial-games for a surer figure."
    return Chapter(
        Section("Time", tables=[Table("The trial", caption, frame, columns, "time", True)]),
        [finding],
    )


def _rounded(games: float) -> str:
    """More than two figures would overstate what is known of the SD."""
    return WHOLE(float(f"{games:.2g}"))


def _curves(title: str, rows: pd.DataFrame, x: str, y: str, series: str, target: float) -> Chart:
    def finish(axes: Axes) -> None:
        axes.axhline(target, color=MUTED, lw=0.8, ls="--")
        axes.set_ylim(0, 1.02)
        if x == "effect":
            show_percent(axes.xaxis)
        else:
            plain_log_axis(axes, "Games a cell")

    across, up = (x, "True effect"), (y, y.title())
    return line_chart(title, rows, across, up, series, percent=True, finish=finish)
