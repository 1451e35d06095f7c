"""Recover the ratings from before games on chess.com, whose tags give those after the game.

The winner's tag is a little too high. A model would learn that, and would then be too sure of the
favourite in a game that is still being played.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.forecast.data.splits import SCORABLE, DateSplit
from tabiya.forecast.inputs.game_order import ORDER
from tabiya.forecast.inputs.history import IS_NAMED, KEY_COLUMN, SCORE
from tabiya.games.pools import RatingPool
from tabiya.runtime.words import counted

# A rating moves by this times the score less the expected score: a least-squares fit to the
# training games of titled blitz.
USUAL_K_FACTOR = 19

_SURPLUS = f"{SCORE} - 1 / (1 + 10 ** ((black_elo - white_elo) / 400))"
_SIDES = f"""{ORDER}, pool_speed, unnest([0, 1]) AS side, unnest([white_elo, black_elo]) AS elo,
    lower(unnest([white, black])) AS player, unnest([1, -1]) * ({_SURPLUS}) AS surplus"""
_PREVIOUS = f"""arg_max(elo, [step, key]) FILTER ({IS_NAMED}) OVER (
    PARTITION BY player, pool_speed, day, series ORDER BY step
    RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"""


@dataclass(frozen=True)
class RatingsBefore:
    """Each player's rating before each finished game from chess.com.

    It is the tag of their previous game that day. Where there is none, it is an estimate: the
    game's own tag, less the usual change for its result.
    """

    keys: NDArray[np.int64]  # In order. (games,)
    ratings: NDArray[np.int32]  # White's and Black's. (games, 2)
    is_estimate: NDArray[np.bool_]  # (games, 2)

    @classmethod
    def of(cls, splits: Sequence[DateSplit]) -> Self:
        sides = pd.concat(
            split.library.query(
                f"""SELECT key, {_PREVIOUS} AS previous, elo - {USUAL_K_FACTOR} * surplus AS undone
                FROM (
                    SELECT {split.key} AS key, {_SIDES} FROM games
                    WHERE {SCORABLE} AND pool = '{RatingPool.CHESS_COM}'
                ) ORDER BY key, side"""
            ).astype({"previous": float})
            for split in splits
        )
        ratings = sides["previous"].fillna(sides["undone"]).round().to_numpy(np.int32)
        is_estimate = sides["previous"].isna().to_numpy()
        keys = sides["key"].to_numpy(np.int64)[::2]
        return cls(keys, ratings.reshape(-1, 2), is_estimate.reshape(-1, 2))

    def applied(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Put these ratings in place of the tags, in a batch that has the `KEY_COLUMN`."""
        keys = batch[KEY_COLUMN].to_numpy()
        is_known = np.isin(keys, self.keys)
        found = self.ratings[np.searchsorted(self.keys, keys[is_known])]
        for name, before in zip(("white_elo", "black_elo"), found.T, strict=True):
            ratings = batch[name].to_numpy().copy()
            ratings[is_known] = before
            batch = batch.set_column(batch.schema.get_field_index(name), name, pa.array(ratings))
        return batch

    def cautions(self) -> list[str]:
        if not len(self.keys):
            return []
        return [
            f"In {counted(len(self.keys), 'game')}: chess.com's tags give the ratings after the "
            "game, so each player's is taken from their previous game that day. For the "
            f"{self.is_estimate.mean():.0%} that have none, the usual change is undone."
        ]


# For the models of the first release, which take every tag as it stands.
AS_TAGGED = RatingsBefore(np.zeros(0, np.int64), np.zeros((0, 2), np.int32), np.zeros((0, 2), bool))
