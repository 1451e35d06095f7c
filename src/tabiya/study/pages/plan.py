"""A plan's tables, curves and answer."""

import math

import pandas as pd
from matplotlib.axes import Axes

from tabiya.report.chart import Chart
from tabiya.report.figures import line_chart, plain_log_axis, show_percent
from tabiya.report.page import Finding, Gallery, Page
from tabiya.report.style import MUTED
from tabiya.report.tables import DECIMAL, GAMES, PERCENT, WHOLE, Column, Table, named_rows
from tabiya.runtime.parameters import parameter
from tabiya.runtime.words import chance, counted, duration, listed
from tabiya.study.analysis.plan import EFFECTS, PlanAnalysis
from tabiya.study.design.schedule import cells_of
from tabiya.study.design.spec import Spec
from tabiya.study.pages import StudySection, page_of
from tabiya.study.pages.designs.outlook import group_power_section, sprt_outlook_section
from tabiya.study.pages.words import rounded_up
from tabiya.study.runs.trial import Trial

SAFE_MULTIPLE = 3  # Of a sequential test's longest mean length. About 3% of such tests run longer.

_TEST_WORDS = {
    "against even": "A score that far from 50%",
    "two starts": "Between two starts",
    "one against the rest": "Between one start and the rest",
    "four cells": "Between two starts' changes from the first condition to the last",
    "one start's change": "In one start's change against the rest",
    "omnibus, one start": "By the overall interaction test, if one start changes",
}


def plan_page(plan: PlanAnalysis, spec: Spec | None) -> Page:
    size, title = plan.size, f"Plan: {spec.title}" if spec else "Plan"
    time = _time_section(plan, plan.trial) if plan.trial else None
    if sprt := sprt_outlook_section(plan):
        return page_of(
            title,
            "A match that stops once its test is decided.",
            [sprt, time],
            _too_short(plan) if spec else [],
        )
    leader = _leader_section(plan) if "leader" in plan.tables else None
    sections = [group_power_section(plan), leader, _power_section(plan), time, _pilot_section(plan)]
    sizes = listed([f"{games:,.0f}" for games in dict.fromkeys(size.games)])
    subtitle = (
        f"{counted(size.starts, 'start')}, {counted(len(size.games), 'condition')}, "
        f"{sizes} games a cell."
    )
    model = (
        f"This assumes a mean score of {plan.goal.mean:.0%} and {plan.goal.draw_rate:.0%} draws. "
        f"More draws make scores surer: set {parameter('draw_rate')}, or plan from a pilot."
    )
    return page_of(
        title, subtitle, sections, [model] * (not plan.pilot) + (_cautions(spec) if spec else [])
    )


def _too_short(plan: PlanAnalysis) -> list[str]:
    limit, longest = plan.size.games[0], plan.tables["sprt_curves"]["games"].max()
    if limit >= SAFE_MULTIPLE * longest:
        return []
    return [
        f"The spec stops at {limit:,.0f} games, so the test may end undecided, which these chances "
        f"leave out. About {rounded_up(SAFE_MULTIPLE * longest):,} are nearly always enough."
    ]


def _pilot_section(plan: PlanAnalysis) -> StudySection | None:
    if not (pilot := plan.pilot):
        return None
    draws = "" if math.isnan(pilot.draw_rate) else f", with {PERCENT(pilot.draw_rate)}% draws"
    details = [f"It has a mean of {PERCENT(pilot.mean)}%{draws}."]
    if pilot.sd:
        details.append(
            f"The SD of {PERCENT(pilot.sd)} points above is its own, "
            "which it can tell only roughly."
        )
    elif plan.size.starts > 1:
        details.append("Its starts differ no more than luck would make them, so it gives no SD.")
    headline = (
        f"The effects were planted in the rates of a pilot of {counted(pilot.games, 'game')}."
    )
    return StudySection("The pilot", " ".join(details), findings=[Finding(headline, details)])


def _leader_section(plan: PlanAnalysis) -> StudySection:
    frame, curves, goal = plan.tables["leader"], plan.tables["leader_curves"], plan.goal
    top, games = int(frame["top"].iloc[0]), plan.size.games[0]
    details = [
        f"With a true SD of {100 * row.sd:g} points: {chance(row.p_leader_is_best)}"
        + (f" ({chance(row.p_best_in_top)} that the best is in the top {top})" * (top > 1))
        + f". For {goal.target:.0%}, play about {_rounded(row.games_for_leader)} games a cell."
        for row in named_rows(frame)
    ]
    curves, charts = curves.assign(label=[f"SD {100 * sd:g} points" for sd in curves["sd"]]), []
    for k, rows in curves.groupby("top"):
        title = "The leader is the best" if k == 1 else f"The best is in the top {k}"
        charts.append(_curves(title, rows, "games_per_cell", "chance", "label", goal.target))
    columns = [
        Column("True SD, points", "sd", PERCENT),
        Column("Leader is best %", "p_leader_is_best", PERCENT),
        Column(f"Best in top {top} %", "p_best_in_top", PERCENT),
        Column("Games a cell, for the leader", "games_for_leader", WHOLE),
        Column(f"For the top {top}", "games_for_top", WHOLE),
    ]
    caption = f"Under the first condition. The games are those for a chance of {goal.target:.0%}."
    headline = f"With {games:,.0f} games a cell, how likely is the leader to be the best?"
    return StudySection(
        "Finding the best",
        galleries=[Gallery("How often is the ranking right?", "With even allocation.", charts)],
        tables=[Table("Chances", caption, frame, columns, "leader", expanded=True)],
        findings=[Finding(headline, details)],
    )


def _power_section(plan: PlanAnalysis) -> StudySection:
    frame, curves = plan.tables["power"], plan.tables["power_curves"]
    size, goal, effect = plan.size, plan.goal, plan.goal.effects[0]
    told = (
        ["two starts", "four cells"] if size.starts == 2 else list(_TEST_WORDS)
    )  # Else they repeat.
    details = [
        f"{_TEST_WORDS[row.test]}: {chance(row.power)}. For {goal.target:.0%}, it takes "
        + (f"{PERCENT(row.detectable)} points, or " * math.isfinite(row.detectable))
        + f"{WHOLE(row.games_needed)} games a cell."
        for row in named_rows(frame[(frame["effect"] == effect) & frame["test"].isin(told)])
    ]
    split = len(EFFECTS) * len(size.tests)
    at_size, for_effect = f"At {size.games[0]:,.0f} games a cell", f"For {100 * effect:g} points"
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
        f"Two-sided at {size.alpha:g}, uncorrected, for a power of {goal.target:.0%}. For all "
        "cells, the effect is the SD of their departures. Otherwise one start or cell departs."
    )
    headline = f"How likely is an effect of {100 * effect:g} points to be found?"
    return StudySection(
        "Power",
        galleries=[
            Gallery("How often is a true effect found?", "By the normal approximation.", charts)
        ],
        tables=[Table("Power", caption, frame, columns, "power", expanded=True)],
        findings=[Finding(headline, details)],
    )


def _time_section(plan: PlanAnalysis, trial: Trial) -> StudySection:
    frame, games, subject = trial.timings, trial.timings["games"].sum(), "Its"
    if "sprt_curves" in plan.tables:
        games, subject = rounded_up(plan.tables["sprt_curves"]["games"].max()), "Those"
    share = games / frame["games"].sum()
    headline = (
        f"{subject} {games:,} games would take about {duration(share * trial.wall_seconds)} here, "
        f"with {counted(trial.workers, 'worker')}."
    )
    detail = (
        f"That is {duration(share * frame['cpu_seconds'].sum())} of CPU time, judged from "
        f"{counted(frame['trial_games'].sum(), 'real game')}."
    )
    columns = [
        Column("Condition", "condition"),
        GAMES,
        Column("Seconds a game", "seconds_per_game", DECIMAL),
        Column("CPU time", "cpu_seconds", duration),
    ]
    caption = f"Games vary in length, so raise {parameter('trial_games')} for a surer figure."
    table = Table("The trial", "" if plan.pilot else caption, frame, columns, "time", expanded=True)
    return StudySection("Time", tables=[table], findings=[Finding(headline, [detail])])


def _rounded(games: float) -> str:
    """Round to two figures, since more would overstate what is known of the SD."""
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


def _cautions(spec: Spec) -> list[str]:
    has_pairs = any(cell.unit_size > 1 for cell in cells_of(spec))
    remarks = {
        "The figures are for the largest family.": len(spec.families) > 1,
        "The figures are for the whole budget, shared evenly.": spec.is_sequential,
        "The two games of a pair are taken as independent.": has_pairs,
    }
    return [remark for remark, applies in remarks.items() if applies]
