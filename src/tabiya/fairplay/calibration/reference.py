"""Turn scores of games into p-values of games and of players, against people presumed honest.

A game's score is adjusted for rating and length, and put on a normal scale. A player's is the mean
of theirs, over the spread that such means have when one person's games are correlated.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats

from tabiya.decisions.turns import FloatArray
from tabiya.stats.bootstrap import resampled_means
from tabiya.stats.prediction.conformal import Conformal

KNOTS = stats.norm.ppf(np.linspace(0.01, 0.99, 25))
MIN_REGULARS = 20
ASSUMED_CORRELATION, MIN_CORRELATION = 0.25, 0.02
MIN_FIELD = 4  # Players.
MAX_EXCESS = 1.0  # Standard deviations a game. More is not put down to speed or ratings.
MIN_SCALE = 0.3  # As a share of the mean distance from the fit.


@dataclass(frozen=True)
class ReferenceScores:
    """The scores of players presumed honest. Stored files fix its fields' names."""

    ratings: tuple[float, float]  # The range that the reference covers.
    centre: list[float]  # Regression weights for the mean of the raw score,
    scale: list[float]  # and for its spread.
    quantiles: list[float]  # Of adjusted scores, at the `KNOTS`.
    correlation: float  # Between two games of one player: an upper bound.
    regulars: int  # How many players the correlation was estimated from.
    scores: list[float]  # Of each game, and of each player with several.

    @classmethod
    def fit(cls, games: pd.DataFrame) -> Self:
        """`games` has the columns player, rating, decisions and margin, the trees' output."""
        low, high = games["rating"].quantile([0.005, 0.995])
        terms = cls._terms(games, (low, high))
        centre = np.linalg.lstsq(terms, games["margin"])[0]
        distances = abs(games["margin"] - terms @ centre)
        scale = np.linalg.lstsq(terms, distances / distances.mean())[0]
        reference = cls((low, high), centre.tolist(), scale.tolist(), [], 0, 0, [])
        quantiles = np.quantile(reference._adjusted(games), stats.norm.cdf(KNOTS))
        reference = replace(reference, quantiles=quantiles.tolist())

        scores = pd.Series(reference.game_scores(games), games["player"])
        correlation, regulars = _correlation(scores)
        reference = replace(reference, correlation=correlation, regulars=regulars)
        own = mean_scores(games.assign(score=scores.to_numpy()))
        pooled = reference.pooled(own["mean"], own["size"])[own["games"] > 1]
        # Residuals are smaller for the fitted games than for new ones, by about this factor.
        weights = len(centre) + len(scale)
        widening = np.sqrt((len(games) + weights) / (len(games) - weights))
        widened = widening * np.sort([*scores, *pooled])
        return replace(reference, scores=widened.round(4).tolist())

    @cached_property
    def conformal(self) -> Conformal:
        return Conformal(np.array(self.scores))

    def game_scores(self, games: pd.DataFrame) -> FloatArray:
        """Map adjusted scores to a normal scale, which goes on linearly past the outer knots."""
        adjusted, quantiles = self._adjusted(games), np.array(self.quantiles)
        upper = len(KNOTS) * 5 // 6
        slope = (KNOTS[-1] - KNOTS[upper]) / (quantiles[-1] - quantiles[upper])
        beyond = adjusted - adjusted.clip(quantiles[0], quantiles[-1])
        return np.asarray(np.interp(adjusted, quantiles, KNOTS) + slope * beyond)

    def pooled(self, mean: Any, games: Any) -> Any:
        """Turn the `mean` score of a player's correlated `games` into a z-score."""
        return mean / np.sqrt(self.correlation + (1 - self.correlation) / games)

    def excess(self, own: pd.DataFrame) -> float:
        """Give what to take off everyone's `mean_scores`, if the whole field scores high.

        The likelier cause of that is the field's speed or its ratings.
        """
        return float(np.clip(field_median(own), 0, MAX_EXCESS))

    def _adjusted(self, games: pd.DataFrame) -> FloatArray:
        terms = self._terms(games, self.ratings)
        return np.asarray(
            (games["margin"] - terms @ self.centre) / np.maximum(terms @ self.scale, MIN_SCALE)
        )

    @staticmethod
    def _terms(games: pd.DataFrame, ratings: tuple[float, float]) -> FloatArray:
        above = (games["rating"].clip(*ratings) - 1600) / 500
        length = np.log(games["decisions"] / 20)
        return np.column_stack([np.ones(len(games)), above, above**2, length])


@dataclass(frozen=True)
class EvidenceReference(ReferenceScores):
    """For margins that are means of evidence, whose spread falls with the root of their number."""

    def excess(self, own: pd.DataFrame) -> float:
        """Take a standard error off the field's median, which in a small field is mostly chance."""
        if len(own) < MIN_FIELD:
            return 0
        spread = 1 / self.pooled(1, own["size"].median())
        error = np.sqrt(np.pi / 2 / len(own)) * spread
        return float(np.clip(field_median(own) - error, 0, MAX_EXCESS))

    def without_scores(self) -> Self:
        return replace(self, scores=[])

    @staticmethod
    def _terms(games: pd.DataFrame, ratings: tuple[float, float]) -> FloatArray:
        above = (games["rating"].clip(*ratings) - 1600) / 500
        noise = np.sqrt(20 / games["decisions"])
        return np.column_stack([np.ones(len(games)), above, above**2, noise, noise * above])


def mean_scores(games: pd.DataFrame) -> pd.DataFrame:
    """Give each player's `games`, `decisions`, weighted `mean` score and effective `size`."""
    weights = games.get("weight", pd.Series(1.0, games.index))
    terms = {"score": weights * games["score"], "weight": weights, "square": weights**2}
    sums = games[["decisions"]].assign(games=1, **terms).groupby(games["player"]).sum()
    return sums[["games", "decisions"]].assign(
        mean=sums["score"] / sums["weight"], size=sums["weight"] ** 2 / sums["square"]
    )


def field_median(own: pd.DataFrame) -> float:
    """Return the median player's mean score, or 0 if the field is too small to have one."""
    return own["mean"].quantile(0.5, interpolation="lower") if len(own) >= MIN_FIELD else 0


def _correlation(scores: pd.Series) -> tuple[float, int]:
    """Return an upper 95% bound on the correlation of one player's games, and its players."""
    own = scores.groupby(level=0)
    counts = own.size()[lambda count: count > 1]
    if len(counts) < MIN_REGULARS:
        return ASSUMED_CORRELATION, len(counts)
    products = (own.sum() ** 2 - (scores**2).groupby(level=0).sum())[counts.index] / counts
    sums = resampled_means(np.column_stack([products, counts - 1]))
    bound = np.quantile(sums[:, 0] / sums[:, 1], 0.95)
    return float(np.clip(bound, MIN_CORRELATION, 1)), len(counts)
