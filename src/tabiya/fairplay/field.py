"""From the scores of games to the ranking of a field."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from tabiya.fairplay.reference import Reference

FLAG_Q = 0.05
LEAST_FIELD = 4
LEAST_IN_ALL = 10  # Decisions, for a player to get a score.
MOST_EXCESS = 1.0  # Standard deviations a game. More is not put down to speed or ratings.


def mean_scores(games: pd.DataFrame) -> pd.DataFrame:
    own = games.groupby("player")
    return own["score"].agg(["mean", "size"])[own["decisions"].sum() >= LEAST_IN_ALL]


def rank_players(own: pd.DataFrame, reference: Reference) -> tuple[pd.DataFrame, float]:
    """Give each player's score, p-value and q-value, from their `mean_scores`.

    If a whole field outplays the reference, the likelier cause is its speed or its ratings. So its
    median player's excess is taken off everyone's, and returned. No deficit is ever added.
    """
    means, counts = own["mean"], own["size"]
    middle = means.quantile(0.5, interpolation="lower") if len(means) >= LEAST_FIELD else 0
    excess = float(np.clip(middle, 0, MOST_EXCESS))
    players = pd.DataFrame(
        {"scored_games": counts, "score": reference.pooled(means - excess, counts)}
    )
    p_values, is_extrapolated = reference.conformal.p_values(players["score"].to_numpy(float))
    q_values = false_discovery_control(p_values) if len(p_values) else np.empty(0)
    players = players.assign(p_value=p_values, q_value=q_values, extrapolated=is_extrapolated)
    return players.sort_values("score", ascending=False, kind="stable"), excess
