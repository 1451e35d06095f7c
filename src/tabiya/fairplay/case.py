"""The facts of one player's case, for a note that a committee can read."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import norm

from tabiya.fairplay.calibration.ranking import FLAG_Q
from tabiya.fairplay.calibration.reference import ReferenceScores, mean_scores

POWER = 0.8  # Help counts as noticed if it would be flagged this often.
_SCORES = np.linspace(0, 20, 401)


@dataclass(frozen=True)
class Case:
    """What a case note says beyond the screen's tables.

    Attributes:
        events: The names of the player's events.
        dates: The days of their first and last games, if known.
        players_in_all: How many players the games have, of whom this is one.
        least_noticed_share: An estimate of the least share of decisions at which help would be
            flagged four times in five. It may be above 1, and is NaN if it is not known.
        input_hash: The SHA-256 of the games' file, or of the sorted SHA-256s of several files. A
            file of ratings is one of them.
    """

    events: list[str]
    dates: list[str]
    players_in_all: int
    least_noticed_share: float
    input_hash: str


def least_noticed_share(games: pd.DataFrame, reference: ReferenceScores) -> float:
    """Estimate how much help an otherwise usual player would need, in these games, for a flag."""
    if "sensitivity" not in games or games.empty:
        return np.nan
    [own] = mean_scores(games.assign(score=games["sensitivity"])).to_dict("records")
    p_values, _ = reference.conformal.p_values(_SCORES)
    flagged_from = _SCORES[p_values <= FLAG_Q].min(initial=_SCORES[-1])
    return float((flagged_from + norm.ppf(POWER)) / reference.pooled(own["mean"], own["size"]))
