"""Whether a player thinks longer where the choice is harder. It describes, and is no test."""

import numpy as np
import pandas as pd
from scipy.special import entr

from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.stats.intervals import Z

MIN_TIMED = 30  # Decisions of a player, and of the others.
CLOCK_COLUMNS = [
    "time_correlation",
    "time_correlation_low",
    "time_correlation_high",
    "peers_time_correlation",
]


def clock_use(predicted: PredictedDecisions) -> pd.DataFrame:
    """Give each player's rank correlation of time with difficulty, and that of all the others.

    Difficulty is the entropy of people's choices. Ranks are taken within each game, so that games
    at different time controls can be pooled. The interval is Fisher's.
    """
    measures = {"seconds": predicted.decisions.seconds, "entropy": entr(predicted.blend).sum(1)}
    timed = pd.DataFrame(measures).assign(side=predicted.side).dropna()
    ranks = timed.groupby("side").rank(pct=True)
    centred = ranks - ranks.groupby(timed["side"]).transform("mean")
    x, y = centred["seconds"], centred["entropy"]
    players = predicted.decisions.of_side("player")[timed.index]
    own = pd.DataFrame({"xy": x * y, "xx": x * x, "yy": y * y, "n": 1}).groupby(players).sum()
    correlation, margin = _correlation(own), Z / np.sqrt(own["n"].clip(lower=MIN_TIMED) - 3)
    fisher = np.arctanh(correlation.clip(-0.999, 0.999))
    peers = _correlation(own.sum() - own).where(correlation.notna())
    values = correlation, np.tanh(fisher - margin), np.tanh(fisher + margin), peers
    return pd.DataFrame(dict(zip(CLOCK_COLUMNS, values, strict=True)))


def _correlation(sums: pd.DataFrame) -> pd.Series:
    return (sums["xy"] / (sums["xx"] * sums["yy"]) ** 0.5).where(sums["n"] >= MIN_TIMED)
