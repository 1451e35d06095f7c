"""Put the players of several matches on one Elo scale, and test whether they fit on one.

This is the Bradley–Terry model, fitted to scores at their effective sizes. `design` is
[matches, players], with 1 for the player whose score is given and −1 for the opponent.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import special
from scipy.sparse.csgraph import connected_components

from tabiya.stats.comparisons.spread import ChiSquare
from tabiya.stats.intervals import ELO_PER_LOGIT, Estimate, Z
from tabiya.stats.rates import Floats, Rates
from tabiya.stats.regression.logistic import Fit, fit_logistic

_MAX_STEPS = 100


class Ratings(NamedTuple):
    """Ratings in Elo, with their covariance."""

    values: Floats  # [players]
    covariance: Floats  # [players, players]

    @classmethod
    def fit(cls, design: Floats, scores: Rates) -> Self:
        """Rate connected players around a mean of 0.

        Each player gets about one added draw, shared among its matches, so that a 100% score has a
        finite rating. A draw for each match would halve the gaps in a round robin of single games.
        """
        seated = np.abs(design)
        draws = scores.size * (seated @ (1 / (scores.size @ seated))) / 2
        points, games = scores.successes + draws / 2, scores.size + draws
        values = np.zeros(design.shape[1])
        # Newton's method, on a matrix of players. A general fit would decompose one of matches.
        for _ in range(_MAX_STEPS):
            fitted = special.expit(design @ values)
            # Only differences are known, and the pseudo-inverse keeps to ratings that sum to 0.
            information = design.T * (games * fitted * (1 - fitted)) @ design
            covariance = np.linalg.pinv(information, rcond=1e-12, hermitian=True)
            step = covariance @ ((points - games * fitted) @ design)
            values += step / max(1, np.abs(step).max())
            if np.abs(step).max() < 1e-9:
                break
        return cls(ELO_PER_LOGIT * values, ELO_PER_LOGIT**2 * covariance)

    def anchored(self, player: int, elo: float) -> Self:
        """Fix one player's rating. Every error is then that of a difference from that player."""
        shift = np.eye(len(self.values))
        shift[:, player] -= 1
        return type(self)(shift @ self.values + elo, shift @ self.covariance @ shift.T)

    def estimate(self, player: int) -> Estimate:
        value = float(self.values[player])
        margin = Z * float(np.sqrt(self.covariance[player, player]))
        return Estimate(value, value - margin, value + margin)

    def chance_above(self, one: int, other: int) -> float:
        """Give the chance that one player is truly the stronger: the likelihood of superiority."""
        pair, signs = [one, other], np.array([1, -1])
        variance = signs @ self.covariance[np.ix_(pair, pair)] @ signs
        return float(special.ndtr(signs @ self.values[pair] / np.sqrt(variance)))


def linked_groups(design: Floats) -> np.ndarray:
    """Number each player's group. A chain of matches links every two players of a group."""
    return np.asarray(connected_components(design.T @ design, directed=False)[1])


def one_scale_test(design: Floats, scores: Rates) -> ChiSquare | None:
    """Test the best ratings against the scores. Gives None unless the matches form a loop."""
    return fit_logistic(scores, design).against(Fit.saturated(scores))
