"""From the scores of games to the ranking of a field."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from tabiya.fairplay.reference import Reference

FLAG_Q = 0.05
NOTABLE_EXCESS = 0.25  # In standard deviations of a game's score.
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
    excess = float(np.clip(_middle(own), 0, MOST_EXCESS))
    players = pd.DataFrame(
        {"scored_games": counts, "score": reference.pooled(means - excess, counts)}
    )
    p_values, is_extrapolated = reference.conformal.p_values(players["score"].to_numpy(float))
    q_values = false_discovery_control(p_values) if len(p_values) else np.empty(0)
    players = players.assign(p_value=p_values, q_value=q_values, extrapolated=is_extrapolated)
    return players.sort_values("score", ascending=False, kind="stable"), excess


def field_cautions(own: pd.DataFrame) -> Iterator[str]:
    """Say what could and could not be taken off for the field."""
    middle = _middle(own)
    above = (
        "This whole field plays more like the engine than the calibration's players of the same "
        f"ratings, by {middle:.2f} standard deviations a game."
    )
    if 0 < len(own) < LEAST_FIELD:
        yield (
            f"With fewer than {LEAST_FIELD} scored players, there is no field to measure from. "
            "Slower or more serious games than the calibration's can then get an honest player "
            "flagged. Add other players' games from the same event, with their ratings."
        )
    elif middle > MOST_EXCESS:
        yield (
            f"{above} Only {MOST_EXCESS:g} of that is taken off, so the p-values do not hold, and "
            "honest players may be flagged. Check the ratings, or run `tabiya fairplay calibrate` "
            "on games like these."
        )
    elif middle >= NOTABLE_EXCESS:
        yield (
            f"{above} A slower game or another rating pool does that, so p-values are measured "
            "from the field's middle. Help that most of a field shares would be missed."
        )


def _middle(own: pd.DataFrame) -> float:
    return own["mean"].quantile(0.5, interpolation="lower") if len(own) >= LEAST_FIELD else 0
