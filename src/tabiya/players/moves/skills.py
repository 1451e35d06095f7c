"""Estimate the points a game that a player gains or loses beside peers, in each skill.

Games are the units, as the moves of one game are not independent.
"""

import numpy as np
import pandas as pd
from scipy import stats

from tabiya.players.moves.situations import Skill
from tabiya.stats.comparisons.contrasts import adjusted_p_values
from tabiya.stats.intervals import ALPHA

LEAST_GAMES = 5  # In which a skill was called for, to test it.
# The standard error of what peers lose, as a share of it. No number of games removes that.
MODEL_ERROR = 0.04
# A player's figures in these skills predict those of their other games: docs/players-results.md.
RELIABLE = frozenset([Skill.OVERALL, Skill.OPENING, Skill.TACTICS_ALLOWED])
POWER = 0.8
MOST_SKILLS = 0.75  # The share of the skills for which a promised number of games must suffice.
USUAL_SPREAD = 0.3  # Of one game's gain. It stands in for that of too few games.
GAMES_IN_A_PERIOD, MOST_PERIODS = 10, 6


def skills_table(totals: pd.DataFrame, anchor_error: float = 0) -> pd.DataFrame:
    """Give each skill's gain, with intervals that all hold together 95 times in 100."""
    table = _gains(totals, ["skill"], anchor_error)
    is_tested = table["games_with_moves"] >= LEAST_GAMES
    error, df = table["standard_error"].where(is_tested), table["games"] - 1
    margin = error * stats.t.isf(ALPHA / 2 / max(is_tested.sum(), 1), df)
    p_values = 2 * stats.t.sf(abs(table["estimate"]) / error, df)
    table = table.assign(
        low=table["estimate"] - margin,
        high=table["estimate"] + margin,
        p_value=p_values,
        q_value=adjusted_p_values(np.asarray(p_values), "fdr_bh"),
        reliable=table["skill"].isin(RELIABLE),
    )
    table["finding"] = table["reliable"] & (abs(table["estimate"]) > margin)
    first = ["skill", "estimate", "low", "high", "q_value"]
    return table[first + [name for name in table if name not in first]]


def trend_table(totals: pd.DataFrame, sides: pd.DataFrame, anchor_error: float = 0) -> pd.DataFrame:
    """Give the gains in periods of equally many games, from the oldest, with plain intervals."""
    periods = np.clip(len(sides) // GAMES_IN_A_PERIOD, 1, MOST_PERIODS)
    sides = sides.assign(period=periods - np.arange(len(sides)) * periods // len(sides))
    table = _gains(totals.join(sides["period"], on="side"), ["skill", "period"], anchor_error)
    margin = table["standard_error"] * stats.t.isf(ALPHA / 2, table["games"] - 1)
    days = pd.to_datetime(sides["date"]).groupby(sides["period"])
    about = {
        "first_day": days.min(),
        "last_day": days.max(),
        "rating": sides.groupby("period")["rating"].mean(),
    }
    table = table.assign(low=table["estimate"] - margin, high=table["estimate"] + margin)
    table = table[["skill", "period", "games", "estimate", "low", "high"]]
    return table.join(pd.DataFrame(about), on="period").sort_values("period", kind="stable")


def games_to_tell(skills: pd.DataFrame, gain: float) -> float:
    """Give the games with which such a gain would likely show in most skills, or infinity."""
    rows = skills[skills["skill"] != Skill.OVERALL]
    is_tested = rows["q_value"].notna()
    lasting = (MODEL_ERROR * rows["peers_cost"]).where(is_tested, 0) ** 2
    # The rest of the error shrinks with more games, and that includes an anchor's.
    of_one_game = rows["games"] * (rows["standard_error"] ** 2 - lasting)
    z = stats.norm.isf(ALPHA / 2 / len(skills)) + stats.norm.ppf(POWER)
    room = ((gain / z) ** 2 - lasting).clip(lower=0)
    needed = of_one_game.where(is_tested, USUAL_SPREAD**2) / room
    return float(np.sort(needed)[int(MOST_SKILLS * len(needed))])


def _gains(totals: pd.DataFrame, keys: list[str], anchor_error: float) -> pd.DataFrame:
    table = totals.groupby(keys, sort=False, as_index=False).agg(
        estimate=("gain", "mean"),
        games=("gain", "size"),
        games_with_moves=("moves", np.count_nonzero),
        moves=("moves", "sum"),
        cost=("cost", "mean"),
        peers_cost=("peers_cost", "mean"),
        seen_variance=("gain", "var"),
        peers_variance=("variance", "mean"),
    )
    # A few games that happen to hold no blunder vary too little, and would seem a sure strength.
    variance = np.fmax(table.pop("seen_variance"), table.pop("peers_variance"))
    table["peers_error"] = np.hypot(MODEL_ERROR, anchor_error) * table["peers_cost"]
    error = np.sqrt(variance / table["games"] + table["peers_error"] ** 2)
    table = table.astype({"moves": int, "games_with_moves": int})
    return table.assign(spread=np.sqrt(variance), standard_error=error)
