"""A reconstruction of Regan's published model (Regan and Haworth, 2011). It is not his analyser.

A move with scaled loss d has probability p₀ ^ exp((d / s) ^ c), with p₀ set so that they sum to 1.
He values every move. We have five lines, so other moves lose a fitted amount more than the last.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from tabiya.decisions.turns import LINES, FloatArray, IntArray, Turns, picked
from tabiya.games.pool_context import PoolContext
from tabiya.games.pools import Venue
from tabiya.human.model import LoadedModel
from tabiya.stats.intervals import Estimate

NEWTON_STEPS = 12
MAX_EXPONENT = 30.0
MIN_PROBABILITY = 1e-6  # The curve all but rules out a gross blunder, and people make them.
# Moves of one game are not independent. Regan widens his error bars by this.
WIDENING = 1.4
RATING_GRID = np.arange(0, 4001, 100)
CONSISTENCY_SHIFTS, CONSISTENCY_SPREAD = np.linspace(-0.3, 0.3, 5), 0.15  # In log c.
AS_FITTED = (1.0, 0.0)  # The slope and intercept that leave an intrinsic rating as it is.


@dataclass(frozen=True)
class CandidateLosses:
    """The scaled loss of each line, then of all other moves, and how many moves each stands for.

    Both arrays have the shape (turns, LINES + 1).
    """

    losses: FloatArray
    counts: IntArray

    @staticmethod
    def of(turns: Turns) -> "CandidateLosses":
        values = turns.analysis.mover_cp / 100
        scaled, is_listed = np.sign(values) * np.log1p(abs(values)), np.isfinite(values)
        losses = np.fmax.accumulate(np.maximum(scaled[:, :1] - scaled, 0), axis=1)
        others = turns.is_legal.sum(1) - is_listed.sum(1)
        return CandidateLosses(losses[:, [*range(LINES), -1]], np.column_stack([is_listed, others]))


@dataclass(frozen=True)
class SkillCurve:
    """log s and log c are straight lines in the rating, given at 1600 and for each 1,000 more."""

    log_s: float
    log_s_slope: float
    log_c: float
    log_c_slope: float
    log_extra_loss: float

    def parameters(self, ratings: Any) -> tuple[FloatArray, FloatArray]:
        """Give the sensitivity s and the consistency c."""
        above = (np.asarray(ratings, float) - 1600) / 1000
        log_s, log_c = self.log_s + self.log_s_slope * above, self.log_c + self.log_c_slope * above
        return np.exp(log_s), np.exp(log_c)

    def losses(self, candidates: CandidateLosses) -> FloatArray:
        return candidates.losses + np.append(np.zeros(LINES), np.exp(self.log_extra_loss))

    def chances(self, candidates: CandidateLosses, s: Any, c: Any) -> FloatArray:
        """Return the probability of one move in each column of `candidates`."""
        s, c = np.reshape(s, (-1, 1)), np.reshape(c, (-1, 1))
        powers = np.exp(np.minimum((self.losses(candidates) / s) ** c, MAX_EXPONENT))
        surprisal = np.zeros((len(powers), 1))  # −log p₀. The sum is convex in it: Newton is safe.
        for _ in range(NEWTON_STEPS):
            terms = candidates.counts * np.exp(-surprisal * powers)
            total = terms.sum(1, keepdims=True)
            surprisal += np.log(total) * total / (terms * powers).sum(1, keepdims=True)
        chances = np.exp(-surprisal * powers) + MIN_PROBABILITY
        return np.asarray(chances / (chances * candidates.counts).sum(1, keepdims=True))


class Regan(LoadedModel):
    """Has a curve for each venue that it was fitted to. Its main `curve` serves any other."""

    name = "regan"

    def __init__(
        self, curve: SkillCurve, curves: Mapping[str, SkillCurve], reference: dict[str, Any]
    ) -> None:
        self._curves = [curves.get(venue, curve) for venue in Venue]
        self.knows_pools = bool(curves)
        self._reference = CandidateLosses(
            np.array(reference["losses"]), np.array(reference["counts"])
        )

    def predict(self, turns: Turns) -> FloatArray:
        candidates, weights = (
            CandidateLosses.of(turns),
            turns.context.venue_weights(turns.ratings[:, 0]),
        )
        ratings = (turns.venue_ratings if self.knows_pools else turns.ratings)[:, 0]
        chances = np.zeros(candidates.losses.shape)
        for curve, weight in zip(self._curves, weights.T, strict=True):
            if weight.any():
                chances += weight[:, None] * curve.chances(candidates, *curve.parameters(ratings))
        return np.asarray(np.take_along_axis(chances, turns.analysis.ranks - 1, 1) * turns.is_legal)

    def intrinsic_ratings(
        self, turns: Turns, played: IntArray, groups: IntArray, line: Sequence[float] = AS_FITTED
    ) -> list[Estimate]:
        """Give each group's `venue_estimates`, corrected by a `line`, on the scale of its pool."""
        estimates = np.polyval(line, self.venue_estimates(turns, played, groups))
        if self.knows_pools:
            estimates = _usual_context(turns, groups).on_pool_scale(estimates)
        return [Estimate(*row) for row in estimates]

    def venue_estimates(self, turns: Turns, played: IntArray, groups: IntArray) -> FloatArray:
        """Fit (s, c) to each group's moves, and give the rating that errs as much on fixed turns.

        `groups` count from 0. A row holds the rating, and then the ends of the middle 95% of the
        fit's likelihood over a grid.
        """
        ratings = np.bincount(groups, turns.ratings[:, 0]) / np.bincount(groups)
        venues = _usual_context(turns, groups).venue_weights(ratings).argmax(1)
        estimates = np.zeros((len(venues), 3))
        for venue in np.unique(venues):
            rows = venues[groups] == venue
            codes = np.unique(groups[rows], return_inverse=True)[1]
            curve = self._curves[venue]
            estimates[venues == venue] = self._estimates(curve, turns[rows], played[rows], codes)
        return estimates

    def _estimates(
        self, curve: SkillCurve, turns: Turns, played: IntArray, groups: IntArray
    ) -> FloatArray:
        candidates, ranks = CandidateLosses.of(turns), picked(turns.analysis.ranks, played) - 1
        cells, ratings, log_prior = _rating_grid(self._reference, curve)
        fits = [
            np.bincount(groups, np.log(picked(curve.chances(candidates, *cell), ranks)))
            for cell in cells
        ]
        order = np.argsort(ratings)
        weights = softmax(np.transpose(fits) / WIDENING**2 + log_prior, axis=1)[:, order]
        shares = np.cumsum(weights, 1) - weights / 2
        return np.array([np.interp([0.5, 0.025, 0.975], row, ratings[order]) for row in shares])


def _usual_context(turns: Turns, groups: IntArray) -> PoolContext:
    """Give each group the pool in which it has most moves."""
    pools = np.asarray(pd.crosstab(groups, turns.context.pools).idxmax(axis=1), np.int8)
    return PoolContext.usual(len(pools))._replace(pools=pools)


def _rating_grid(
    reference: CandidateLosses, curve: SkillCurve
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Give pairs (s, c), the intrinsic rating of each, and its log prior."""
    s, c = curve.parameters(np.repeat(RATING_GRID, len(CONSISTENCY_SHIFTS)))
    shifts = np.tile(CONSISTENCY_SHIFTS, len(RATING_GRID))
    cells = np.column_stack([s, c * np.exp(shifts)])
    weighted = reference.counts * curve.losses(reference)
    errors = np.array([np.sum(curve.chances(reference, *cell) * weighted) for cell in cells])
    ratings = np.interp(-errors, -errors[abs(shifts) < 1e-9], RATING_GRID)
    return cells, ratings, -((shifts / CONSISTENCY_SPREAD) ** 2) / 2
