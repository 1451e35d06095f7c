"""Work out what a study of a given size can show, and how many games a goal needs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.intervals import UNKNOWN
from tabiya.stats.power import StudySize
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.analysis.designs.outlook import group_power_rows, sprt_tables
from tabiya.study.analysis.pilot import Pilot
from tabiya.study.design.questions import Sprt
from tabiya.study.design.spec import Spec
from tabiya.study.runs.trial import Trial

SIZES = np.geomspace(10, 30_000, 36)
EFFECTS = np.linspace(0, 0.25, 51)


class PlanGoal(NamedTuple):
    """What a plan assumes, and what it aims at. Scores and chances are shares.

    Attributes:
        mean: The mean of the starts' true scores.
        draw_rate: The share of games that are drawn.
        sds: The standard deviations of the true scores to plan for.
        effects: The differences in score to plan for, smallest first.
        top: The length of a shortlist.
        target: The wanted chance of finding the best start, and the wanted power.
        sprt: The sequential test to plan for, if any.
    """

    mean: float
    draw_rate: float
    sds: Sequence[float]
    effects: Sequence[float]
    top: int
    target: float
    sprt: Sprt | None = None

    @property
    def variance(self) -> float:
        """That of one game's score."""
        return self.mean * (1 - self.mean) - self.draw_rate / 4


@dataclass(frozen=True, repr=False, eq=False)
class PlanAnalysis:
    """A plan's inputs and results, as plain data.

    Attributes:
        size: The size of the study, or of its largest family.
        goal: What was assumed of the starts, and what is wanted.
        tables: Every table, by the name of its CSV file.
        trial: The timing of a few real games, if any were played.
        pilot: What the pilot showed, if there was one.
    """

    size: StudySize
    goal: PlanGoal
    tables: TablesByName
    trial: Trial | None
    pilot: Pilot | None = None


def analyse_plan(
    size: StudySize,
    goal: PlanGoal,
    trial: Trial | None,
    spec: Spec | None = None,
    pilot: Pilot | None = None,
) -> PlanAnalysis:
    tables = _leader_tables(size, goal) if size.starts > 1 else {}
    tables["power"] = pd.DataFrame(_power_rows(size, goal))
    tables["power_curves"] = _power_curves(size, goal.effects[0])
    if goal.sprt:
        tables |= sprt_tables(goal.sprt, size.variance, pilot.lead if pilot else UNKNOWN)
    if spec:
        rows = group_power_rows(spec, size, goal.effects, goal.sds, goal.target)
        tables |= filled(group_power=pd.DataFrame(rows))
    if trial:
        tables["time"] = trial.timings
    return PlanAnalysis(size, goal, tables, trial, pilot)


def _leader_tables(size: StudySize, goal: PlanGoal) -> TablesByName:
    """Give the chance that the true best start finishes first, or within the shortlist."""
    top = min(goal.top, size.starts - 1)
    frame = pd.DataFrame(
        {
            "sd": sd,
            "games_per_cell": size.games[0],
            "p_leader_is_best": size.chance_best_in_top(1, sd),
            "top": top,
            "p_best_in_top": size.chance_best_in_top(top, sd),
            "target": goal.target,
            "games_for_leader": _games_needed(size, size.scale_to_find_best(1, sd, goal.target)),
            "games_for_top": _games_needed(size, size.scale_to_find_best(top, sd, goal.target)),
        }
        for sd in goal.sds
    )
    grid = product(dict.fromkeys((1, top)), goal.sds, SIZES)
    rows = [(k, sd, n, _resized(size, n).chance_best_in_top(k, sd)) for k, sd, n in grid]
    curves = pd.DataFrame(rows, columns=["top", "sd", "games_per_cell", "chance"])
    return {"leader": frame, "leader_curves": curves}


def _power_rows(size: StudySize, goal: PlanGoal) -> Iterator[Row]:
    for effect in goal.effects:
        for test in size.tests:
            yield {
                "test": test,
                "effect": effect,
                "games_per_cell": size.games[0],
                "alpha": size.alpha,
                "power": size.power(test, effect),
                "target": goal.target,
                "detectable": size.detectable(test, goal.target),
                "games_needed": _games_needed(size, size.scale_for(test, effect, goal.target)),
            }


def _power_curves(size: StudySize, effect: float) -> pd.DataFrame:
    """Give the power at each of `EFFECTS` at the planned size, and then at each of `SIZES`."""
    grid = [*((size.games[0], each) for each in EFFECTS), *((games, effect) for games in SIZES)]
    rows = [(test, n, e, _resized(size, n).power(test, e)) for n, e in grid for test in size.tests]
    return pd.DataFrame(rows, columns=["test", "games_per_cell", "effect", "power"])


def _games_needed(size: StudySize, factor: float) -> float:
    """Give the games a cell under the first condition, the others growing in proportion."""
    return math.inf if math.isinf(factor) else math.ceil(factor * size.games[0])


def _resized(size: StudySize, games: float) -> StudySize:
    return size.scaled(games / size.games[0])
