"""Plan what a spec asks for beyond a ranking: its sequential test, and its groups of starts."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.comparisons.sprt import outlook
from tabiya.stats.intervals import Estimate
from tabiya.stats.power import StudySize
from tabiya.study.analysis import TablesByName
from tabiya.study.analysis.contrasts import design_of
from tabiya.study.design.questions import Hypothesis, Sprt
from tabiya.study.design.spec import Spec

CURVE_POINTS = 61
_COPIES = (1, 2, 3, 4, 6, 8, 12, 20)  # Of a design's starts, among which enough are sought.


def sprt_tables(sprt: Sprt, variance: float, pilot_lead: Estimate) -> TablesByName:
    """Give the chance of passing and the expected games, at some true gains and as curves.

    `variance` is that of a game's score. It matters only for bounds in logistic Elo.
    """
    per_elo = 1 if sprt.scale == "normalised" else 1 / (2 * math.sqrt(variance))
    low, high, width = sprt.elo0, sprt.elo1, sprt.elo1 - sprt.elo0

    def row(elo: float) -> Row:
        passing, games = outlook(
            per_elo * elo, per_elo * low, per_elo * high, sprt.alpha, sprt.beta
        )
        return {"elo": elo, "p_pass": passing, "games": math.ceil(games)}

    cases = {
        "lower bound": low,
        "halfway": (low + high) / 2,
        "upper bound": high,
        "well above": high + width,
    }
    if not math.isnan(pilot_lead.value):
        names = ("pilot's estimate", "pilot's low end", "pilot's high end")
        cases |= {name: end / per_elo for name, end in zip(names, pilot_lead, strict=True)}
    return {
        "sprt": pd.DataFrame(
            {"case": case, **row(elo), "scale": sprt.scale} for case, elo in cases.items()
        ),
        "sprt_curves": pd.DataFrame(map(row, np.linspace(low - width, high + width, CURVE_POINTS))),
    }


def group_power_rows(
    spec: Spec, size: StudySize, effects: Sequence[float], sds: Sequence[float], target: float
) -> Iterator[Row]:
    """Give the power of each hypothesis about groups, at the strictest level of Holm."""
    for hypothesis in (each for each in spec.hypotheses if each.group):
        members = spec.groups_of(hypothesis)
        variance = _start_variance(hypothesis, spec, size)
        level = 2 if hypothesis.direction == "either" else 1, size.alpha / len(spec.hypotheses)
        for effect, sd in product(effects, [None] if hypothesis.effects == "fixed" else sds):
            powers = (
                design_of(members * copies).power(effect, variance, sd, *level)
                for copies in _COPIES
            )
            enough = next(
                (n for n, power in zip(_COPIES, powers, strict=True) if power >= target), math.inf
            )
            design = design_of(members)
            yield {
                "hypothesis": hypothesis.name,
                "effect": effect,
                "sd": sd,
                "games_per_cell": size.games[0],
                "power": design.power(effect, variance, sd, *level),
                "target": target,
                "games_needed": np.ceil(
                    size.games[0] * design.growth_for(target, effect, variance, sd, *level)
                ),
                "starts_needed": enough * len(members),
            }


def _start_variance(hypothesis: Hypothesis, spec: Spec, size: StudySize) -> float:
    cells = [size.game_variance(index) / games for index, games in enumerate(size.games)]
    if hypothesis.test == "groups_change":
        return cells[0] + cells[-1]
    if hypothesis.condition:
        return cells[spec.condition_names.index(hypothesis.condition)]
    return sum(cells) / len(cells) ** 2
