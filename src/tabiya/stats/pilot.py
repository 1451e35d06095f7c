"""The power of a study whose scores and draws are those of a pilot.

An effect is planted in one start's rate, as for Table 4 of the opening paper. The authors then
simulate studies. Here the test is made once, on the expected results, and its statistic is the
noncentrality (O'Brien's exemplary data, 1986). That gives the same power without simulation noise.
"""

from dataclasses import dataclass

import numpy as np

from tabiya.stats.comparisons.contrasts import change
from tabiya.stats.comparisons.factorial import likelihood_ratio_tests
from tabiya.stats.comparisons.spread import homogeneity
from tabiya.stats.power import StudySize, Test, chi_square_power
from tabiya.stats.rates import Rates


@dataclass(frozen=True, kw_only=True)
class PilotSize(StudySize):
    """A `StudySize` with a pilot's rate and dispersion (see `stats.rates`) under each condition."""

    means: tuple[float, ...]
    dispersions: tuple[float, ...]

    def game_variance(self, condition: int) -> float:
        return self.dispersions[condition] * self.means[condition] * (1 - self.means[condition])

    def power(self, test: Test, effect: float) -> float:
        others = self.starts - 1
        rivals = 1 if test in ("two starts", "four cells") else others
        match test:
            case "two starts" | "one against the rest" | "homogeneity":
                statistic = homogeneity(self._planted(effect, 0, rivals)[:, 0]).statistic
                df = others if test == "homogeneity" else 1
            case "four cells" | "one start's change":
                grid = self._planted(effect, -1, rivals)
                statistic, df = effect**2 / change(grid[:, 0], grid[:, -1]).variance.sum(), 1
            case "omnibus, one start":
                tests = likelihood_ratio_tests(self._planted(effect, -1, rivals))
                statistic, df = tests["interaction"].statistic, others * (len(self.games) - 1)
            case _:  # No one start departs, so there is nothing to plant.
                return super().power(test, effect)
        return chi_square_power(statistic, df, self.alpha)

    def _planted(self, effect: float, condition: int, rivals: int) -> Rates:
        """Move one cell towards the far end. Shape: [that start and its rivals, conditions]."""
        means = np.array([self.means, self.means])
        means[0, condition] += effect if self.means[condition] <= 0.5 else -effect
        return Rates(means, np.outer([1, rivals], np.divide(self.games, self.dispersions)))
