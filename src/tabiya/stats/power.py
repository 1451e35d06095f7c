"""The power of a study of a given size, by the normal approximation."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy import optimize, special, stats

from tabiya.stats.comparisons.contrasts import POWER
from tabiya.stats.intervals import ALPHA
from tabiya.stats.rates import Floats

LARGEST_EFFECT = 0.5  # Scores near a half cannot move further.
# Grids for the best start's true mean and for its error, in SDs. Neither holds 0.
_BEST = np.arange(-5.05, 7, 0.1)
_ERRORS, _ERROR_WEIGHTS = special.roots_hermitenorm(40)

Test = Literal[
    "against even",  # One cell's score against 50%.
    "two starts",
    "one against the rest",
    "homogeneity",  # Pearson's test, when one start differs.
    "four cells",  # Two starts under the first and the last condition.
    "one start's change",  # Its difference in differences against all the others.
    "omnibus, one start",  # The interaction test, when one start differs under the last condition.
    "omnibus, all cells",  # The same, when every cell differs at random with the effect as its SD.
]


@dataclass(frozen=True)
class StudySize:
    """The size of a study, from which its power follows. Effects are shares: 8 points is 0.08.

    Attributes:
        starts: How many starts are compared.
        games: For each condition, the games of each start.
        variance: That of one game's score: mean · (1 − mean) − draw rate / 4.
        alpha: The level of the tests.

    Example:
        >>> size = StudySize(starts=2, games=(1, 1), variance=0.45 * 0.55)
        >>> round(size.scale_for("four cells", effect=0.08))
        1214
    """

    starts: int
    games: tuple[float, ...]
    variance: float
    alpha: float = ALPHA

    @property
    def tests(self) -> list[Test]:
        if self.starts == 1:
            return ["against even"]
        within: list[Test] = ["two starts", "one against the rest", "homogeneity"]
        across: list[Test] = ["four cells", "one start's change"]
        omnibus: list[Test] = ["omnibus, one start", "omnibus, all cells"]
        return within + across + omnibus if len(self.games) > 1 else within

    def game_variance(self, condition: int) -> float:
        """Give the variance of one game's score under a condition, by its index."""
        return self.variance

    def power(self, test: Test, effect: float) -> float:
        """Give the chance of a significant result. Tests within a condition use the first."""
        first, last, total = self.games[0], self.games[-1], sum(self.games)
        both_ends, others = first * last / (first + last), 1 - 1 / self.starts
        omnibus_df = (self.starts - 1) * (len(self.games) - 1)
        if test == "omnibus, all cells":
            typical = (total - sum(n**2 for n in self.games) / total) / (len(self.games) - 1)
            widening = 1 + effect**2 * typical / self.variance
            critical = stats.chi2.isf(self.alpha, omnibus_df)
            return float(stats.chi2.sf(critical / widening, omnibus_df))
        # Each test's effective number of games, and its degrees of freedom.
        games, df = {
            "against even": (first, 1),
            "two starts": (first / 2, 1),
            "one against the rest": (first * others, 1),
            "homogeneity": (first * others, self.starts - 1),
            "four cells": (both_ends / 2, 1),
            "one start's change": (both_ends * others, 1),
            "omnibus, one start": (last * (1 - last / total) * others, omnibus_df),
        }[test]
        return chi_square_power(effect**2 * games / self.variance, df, self.alpha)

    def detectable(self, test: Test, power: float = POWER) -> float:
        """Give the least effect that is found with this power, or infinity if none could be."""
        return least_root(lambda effect: self.power(test, effect) - power, 1e-9, LARGEST_EFFECT)

    def scale_for(self, test: Test, effect: float, power: float = POWER) -> float:
        """Give the factor by which every cell must grow for this power."""
        return least_root(lambda factor: self.scaled(factor).power(test, effect) - power, 1e-9, 1e9)

    def scaled(self, factor: float) -> Self:
        return replace(self, games=tuple(factor * games for games in self.games))

    def chance_best_in_top(self, top: int, sd: float) -> float:
        """Give the chance that the true best is among the observed top, if means are normal."""
        error_sd = math.sqrt(self.variance / self.games[0])
        total_sd = math.hypot(sd, error_sd)
        best, observed = _BEST[:, None], (sd * _BEST[:, None] + error_sd * _ERRORS) / total_sd
        behind = _both_below(best, observed, sd / total_sd, error_sd / total_sd)
        overtakes = np.clip(1 - behind / special.ndtr(best), 0, 1)  # For one rival.
        chances = special.bdtr(min(top, self.starts) - 1, self.starts - 1, overtakes)
        density = stats.norm.pdf(_BEST) * special.ndtr(_BEST) ** (self.starts - 1)
        return float(density @ chances @ _ERROR_WEIGHTS / density.sum() / _ERROR_WEIGHTS.sum())

    def scale_to_find_best(self, top: int, sd: float, chance: float) -> float:
        return least_root(lambda x: self.scaled(x).chance_best_in_top(top, sd) - chance, 1e-9, 1e9)


def chi_square_power(noncentrality: float, df: int, alpha: float) -> float:
    """With one degree of freedom, this is a two-sided z test of a mean of √noncentrality."""
    return float(stats.ncx2.sf(stats.chi2.isf(alpha, df), df, min(noncentrality, 1e6)))


def _both_below(h: Floats, k: Floats, correlation: float, complement: float) -> Floats:
    """The bivariate normal distribution, by Owen's T. `complement` is √(1 − correlation²)."""
    halves = [
        special.ndtr(x) / 2 - special.owens_t(x, (y - correlation * x) / (x * complement))
        for x, y in ((h, k), (k, h))
    ]
    return np.asarray(sum(halves) - (h * k < 0) / 2)


def least_root(surplus: Callable[[float], float], low: float, high: float) -> float:
    """Find where a rising function passes 0. Gives infinity if it has not by `high`."""
    if surplus(low) >= 0 or surplus(high) < 0:
        return low if surplus(low) >= 0 else math.inf
    ends = math.log(low), math.log(high)
    return math.exp(optimize.brentq(lambda x: surplus(math.exp(x)), *ends, xtol=1e-5))
