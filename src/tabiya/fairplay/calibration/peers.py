"""How the calibration's players do at each rating: engine match, loss and intrinsic rating."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import siegelslopes

from tabiya.decisions.turns import FloatArray
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.human.models.regan import AS_FITTED, Regan

INTRINSIC_DECISIONS = 100  # Of a player whose intrinsic rating is used to correct the scale.
MIN_PLAYERS, MIN_RATING_SD = 50, 100  # With less, the scale is left as it is.


@dataclass(frozen=True)
class Peers:
    """Each list is a straight line, as `np.polyval` takes it. Stored files fix their names."""

    top1_rate: list[float]  # In the rating.
    log_mean_loss: list[float]
    intrinsic: list[float]  # From Regan's estimate, to the rating whose median player has it.

    @classmethod
    def fit(cls, predicted: PredictedDecisions, games: pd.DataFrame, regan: Regan) -> Self:
        weights = np.sqrt(games["decisions"])
        match = np.polyfit(games["rating"], games["top1_rate"], 1, w=weights)
        # Losses are skewed, so the line is fitted to logarithms and then moved to keep their mean.
        slope, _ = np.polyfit(games["rating"], np.log1p(games["mean_loss"]), 1, w=weights)
        level = np.average(games["mean_loss"] / np.exp(slope * games["rating"]), weights=weights**2)
        return cls(match.tolist(), [slope, np.log(level)], _intrinsic_line(predicted, regan))

    def expected(self, ratings: Any) -> dict[str, FloatArray]:
        return {
            "expected_top1_rate": np.polyval(self.top1_rate, ratings),
            "expected_mean_loss": np.exp(np.polyval(self.log_mean_loss, ratings)),
        }


def _intrinsic_line(predicted: PredictedDecisions, regan: Regan) -> list[float]:
    players = pd.Series(predicted.decisions.of_side("player"))
    has_enough = (players.map(players.value_counts()) >= INTRINSIC_DECISIONS).to_numpy()
    turns, played = predicted.decisions.turns[has_enough], predicted.played.columns[has_enough]
    codes, names = pd.factorize(players[has_enough])
    ratings = pd.Series(turns.venue_ratings[:, 0]).groupby(codes).mean()
    if len(names) < MIN_PLAYERS or ratings.std() < MIN_RATING_SD:
        return list(AS_FITTED)
    slope, intercept = siegelslopes(regan.venue_estimates(turns, played, codes)[:, 0], ratings)
    return [1 / slope, -intercept / slope] if slope > 0.5 else list(AS_FITTED)
