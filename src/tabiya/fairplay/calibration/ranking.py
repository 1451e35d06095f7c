"""From the scores of games to the ranking of a field: the players who are screened together."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from scipy.stats import beta, false_discovery_control, norm

from tabiya.fairplay.calibration.reference import ReferenceScores

FLAG_Q = 0.05
NOTABLE_EXCESS = 0.25  # In standard deviations of a game's score.
MIN_FIELD = 4  # Players.
MIN_PLAYER_DECISIONS = 10  # For a player to get a score.
MAX_EXCESS = 1.0  # Standard deviations a game. More is not put down to speed or ratings.


def mean_scores(games: pd.DataFrame) -> pd.DataFrame:
    """Return the `mean` game score, and the `size` in games, of each player with enough moves."""
    own = games.groupby("player")
    return own["score"].agg(["mean", "size"])[own["decisions"].sum() >= MIN_PLAYER_DECISIONS]


def rank_players(
    own: pd.DataFrame, reference: ReferenceScores, untested: Collection[str] = ()
) -> tuple[pd.DataFrame, float]:
    """Return each player's score, p-value and q-value from their `mean_scores`, and the excess.

    If a whole field scores above the reference, the likelier cause is its speed or its ratings. So
    the median player's mean, the excess, is subtracted from everyone's. It is never negative.
    The `untested` players get only a score.
    """
    means, counts = own["mean"], own["size"]
    excess = float(np.clip(field_median(own), 0, MAX_EXCESS))
    players = pd.DataFrame(
        {"scored_games": counts, "score": reference.pooled(means - excess, counts)}
    )
    tested = ~players.index.isin(untested)
    p_values, is_extrapolated = reference.conformal.p_values(players["score"].to_numpy(float))
    players = players.assign(p_value=np.nan, q_value=np.nan, extrapolated=is_extrapolated & tested)
    if tested.any():
        players.loc[tested, "p_value"] = p_values[tested]
        players.loc[tested, "q_value"] = false_discovery_control(p_values[tested])
    return players.sort_values("score", ascending=False, kind="stable"), excess


def usual_scores(players: int) -> pd.DataFrame:
    """Return the middle 95% of each order statistic of so many standard normal scores."""
    ranks = np.arange(1, players + 1)
    low, high = (norm.ppf(beta.ppf(share, ranks[::-1], ranks)) for share in (0.025, 0.975))
    return pd.DataFrame({"rank": ranks, "low": low, "high": high})


def field_cautions(own: pd.DataFrame) -> Iterator[str]:
    """Say whether the field's excess could be measured, and whether much was subtracted."""
    median = field_median(own)
    if 0 < len(own) < MIN_FIELD:
        yield (
            f"With fewer than {MIN_FIELD} scored players, there is no field to measure from. "
            "Slower or more serious games than the calibration's can then get an honest player "
            "flagged. Add other players' games from the same event, with their ratings."
        )
    elif NOTABLE_EXCESS <= median <= MAX_EXCESS:
        yield (
            "This whole field plays more like the engine than the calibration's players of the "
            f"same ratings, by {median:.2f} standard deviations a game. A slower game or another "
            "rating pool does that, so p-values are measured from the field's middle. Help that "
            "most of a field shares would be missed."
        )


def field_median(own: pd.DataFrame) -> float:
    """Return the median player's mean score, or 0 if the field is too small to have one."""
    return own["mean"].quantile(0.5, interpolation="lower") if len(own) >= MIN_FIELD else 0
