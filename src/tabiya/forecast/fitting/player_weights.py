"""Weigh training games so that no one player stands for a whole pool.

Collections are often a few players' exports, and one of them may be in half of the games.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tabiya.forecast.inputs.history import IS_NAMED
from tabiya.training.stream import GameSet

MOST_GAMES = 200  # A player's games together weigh no more than so many of other people's.

PlayerWeights = dict[str, float]  # By name in lower case, for those whose games weigh less than 1.


def player_weights(game_sets: Sequence[GameSet]) -> PlayerWeights:
    players = "lower(unnest([white, black])) AS player"
    counts = pd.concat(
        each.library.query(
            f"SELECT player, count(*) AS games FROM ({each.query(players)}) "
            f"WHERE {IS_NAMED} GROUP BY player HAVING games > {MOST_GAMES}"
        )
        for each in game_sets
    )
    games = counts.groupby("player")["games"].sum()
    return dict(zip(games.index, MOST_GAMES / games, strict=True))


def game_weights(batch: pa.RecordBatch, weights: PlayerWeights) -> NDArray[np.float32]:
    """Give each game the weight of its more frequent player."""
    names = (pc.utf8_lower(batch[colour]).to_pylist() for colour in ("white", "black"))
    found = np.array([[weights.get(name, 1) for name in each] for each in names], np.float32)
    return np.asarray(found.min(0))
