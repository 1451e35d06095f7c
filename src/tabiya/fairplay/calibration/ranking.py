"""From the scores of games to the ranking of a field: the players who are screened together."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from scipy.stats import beta, false_discovery_control, norm

from tabiya.fairplay.calibration.reference import (
    MIN_FIELD,
    ReferenceScores,
    mean_scores,
)

FLAG_Q = 0.05
NOTABLE_EXCESS = 0.25  # In standard deviations of a game's score.
MIN_PLAYER_DECISIONS = 10  # For a player to get a score.


def scored_players(games: pd.DataFrame) -> pd.DataFrame:
    """Return the `mean_scores` of the players with enough decisions."""
    return mean_scores(games).query("decisions >= @MIN_PLAYER_DECISIONS")


def rank_players(
    own: pd.DataFrame, reference: ReferenceScores, untested: Collection[str] = ()
) -> tuple[pd.DataFrame, float]:
    """Return the score, p-value and q-value of the `scored_players`, and the field's excess.

    The `untested` players get only a score.
    """
    excess = reference.excess(own)
    scores = reference.pooled(own["mean"] - excess, own["size"])
    players = pd.DataFrame({"scored_games": own["games"], "score": scores})
    tested = ~players.index.isin(untested)
    p_values, is_extrapolated = reference.conformal.p_values(scores.to_numpy(float))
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


def field_cautions(own: pd.DataFrame, excess: float, is_one_player: bool = False) -> Iterator[str]:
    """Say whether the field's excess could be measured, and whether much was subtracted."""
    if 0 < len(own) < MIN_FIELD:
        if is_one_player:
            few, cure = f"{MIN_FIELD - 1} scored opponents", "Screen again after more rounds."
        else:
            few = f"{MIN_FIELD} scored players"
            cure = "Add other players' games from the same event, with their ratings."
        yield (
            f"With fewer than {few}, there is no field to measure from. Slower or more serious "
            f"games than the calibration's can then get an honest player flagged. {cure}"
        )
    elif excess >= NOTABLE_EXCESS:
        yield (
            "This whole field plays more like the engine than the calibration's players of the "
            f"same ratings, by {excess:.2f} standard deviations a game. A slower game or another "
            "rating pool does that, so p-values are measured from the field's middle. Help that "
            "most of a field shares would be missed."
        )
