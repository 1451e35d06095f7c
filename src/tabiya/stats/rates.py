"""Turn wins, draws and paired games into rates that binomial methods can take.

A score is treated by quasi-likelihood: its variance is φ·μ(1 − μ)/n. Draws make φ less than 1,
pairing moves it either way, and for unpaired wins it is exactly 1. So n games carry as much
information as n/φ coin flips, and each method in this package works from that *effective size*.

>>> half_drawn = Tally.of_results(wins=250, draws=500, losses=250)
>>> half_drawn.mean, round(half_drawn.dispersion, 2)
(0.5, 0.5)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# A cell's own φ is noisy, which makes tests reject too often. It is averaged with that of the
# other cells under the same condition, which together count as this many games.
NEIGHBOURS_WEIGHT = 10


class UnitCount(NamedTuple):
    """How many independent `units` scored exactly these `points` from this number of `games`.

    A unit is one game, or a pair of games from one position with the colours swapped.
    """

    points: float
    games: int
    units: float


@dataclass(frozen=True)
class Tally:
    """The counted results of one player or one side: the input of the functions for intervals.

    Make one with `of_results` for independent games, or with `of_pairs` for paired ones.

    Example:
        >>> import tabiya
        >>> tally = tabiya.Tally.of_results(wins=30, draws=50, losses=20)
        >>> tally.games, tally.mean
        (100, 0.55)
    """

    kinds: Sequence[UnitCount]

    @classmethod
    def of_results(cls, wins: float, draws: float, losses: float) -> Self:
        """Count independent games."""
        return cls([UnitCount(1, 1, wins), UnitCount(0.5, 1, draws), UnitCount(0, 1, losses)])

    @classmethod
    def of_pairs(cls, pentanomial: Sequence[float]) -> Self:
        """Count the pairs of games that scored 0, ½, 1, 1½ and 2 points."""
        scores = (0, 0.5, 1, 1.5, 2)
        return cls([UnitCount(s, 2, pairs) for s, pairs in zip(scores, pentanomial, strict=True)])

    @cached_property
    def units(self) -> float:
        """The number of independent games or pairs."""
        return sum(kind.units for kind in self.kinds)

    @cached_property
    def games(self) -> float:
        """The number of games."""
        return sum(kind.games * kind.units for kind in self.kinds)

    @cached_property
    def mean(self) -> float:
        """The score, from 0 to 1, or NaN without games."""
        points = sum(kind.points * kind.units for kind in self.kinds)
        return points / self.games if self.games else np.nan

    @cached_property
    def variance(self) -> float:
        """The variance of the mean, estimated from how the units' results vary."""
        squares = sum(
            units * (points - self.mean * games) ** 2 for points, games, units in self.kinds
        )
        return squares / self.games**2

    @cached_property
    def unusual_units(self) -> float:
        """How many units differ from the commonest result. If few do, `variance` is unreliable."""
        shares = [(kind.points / kind.games, kind.units) for kind in self.kinds]
        return min(
            sum(units for share, units in shares if share != commonest)
            for commonest in {share for share, _ in shares}
        )

    @property
    def widest_dispersion(self) -> float:
        """The largest possible `dispersion`: that of units which are all won or lost outright."""
        return self.games / self.units

    @cached_property
    def dispersion(self) -> float:
        """The variance as a multiple, φ, of that of coin flips, with Bessel's correction."""
        if self.units <= 1 or self.mean in (0, 1):
            return self.widest_dispersion
        variance = self.variance * self.units / (self.units - 1)
        estimate = self.games * variance / (self.mean * (1 - self.mean) + variance)
        # A cell of nothing but draws is taken to vary as if one unit had been decisive.
        return max(estimate, self.widest_dispersion / self.units)


@dataclass(frozen=True)
class Rates:
    """Means with their effective sizes, in arrays of one shape. An empty cell has size 0."""

    mean: Floats
    size: Floats

    @classmethod
    def of_tallies(cls, tallies: Sequence[Tally]) -> Self:
        """Convert the cells of one condition, which share an estimate of φ. Shape: [cells]."""
        played = [tally for tally in tallies if tally.games]
        weights = [tally.units for tally in played]
        shared = (
            np.average([tally.dispersion for tally in played], weights=weights) if played else 1
        )

        def size(tally: Tally) -> float:
            if tally.units <= 1:
                return tally.units
            own = tally.units * tally.dispersion
            return (
                tally.games * (tally.units + NEIGHBOURS_WEIGHT) / (own + NEIGHBOURS_WEIGHT * shared)
            )

        return cls(np.array([t.mean for t in tallies]), np.array([size(t) for t in tallies], float))

    @classmethod
    def side_by_side(cls, columns: Sequence["Rates"]) -> Self:
        """Join [cells] rates into a [cells, conditions] grid."""
        means, sizes = [column.mean for column in columns], [column.size for column in columns]
        return cls(np.column_stack(means), np.column_stack(sizes))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.mean[index], self.size[index])

    def __len__(self) -> int:
        return len(self.mean)

    @property
    def played(self) -> NDArray[np.bool_]:
        return self.size > 0

    @property
    def successes(self) -> Floats:
        return np.where(self.played, self.mean * self.size, 0.0)

    @property
    def pooled(self) -> float:
        return float(self.successes.sum() / self.size.sum())

    @property
    def inner_mean(self) -> Floats:
        """The mean, kept half a game away from 0 and 1, so that a 100% score has a variance."""
        margin = 0.5 / (self.size + 1)
        return np.clip(self.mean, margin, 1 - margin)

    @property
    def variance(self) -> Floats:
        """The sampling variance of each mean. Every cell must have been played."""
        return self.inner_mean * (1 - self.inner_mean) / self.size

    def resample(self, means: Floats | float, draws: int, rng: np.random.Generator) -> Floats:
        """Simulate the [cells] at their sizes and these true means. Shape: [draws, cells]."""
        trials = np.maximum(np.rint(self.size), 1).astype(np.int64)
        resampled: Floats = rng.binomial(trials, means, (draws, len(self))) / trials
        return resampled
