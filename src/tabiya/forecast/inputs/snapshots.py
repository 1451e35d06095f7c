"""Take snapshots of games at chosen plies: what the baselines read, and what scores group by."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.forecast.inputs.running_means import running_mean
from tabiya.forecast.inputs.static_features import SETTLED
from tabiya.forecast.inputs.timelines import Timelines, white_outcomes
from tabiya.games.pools import Venue
from tabiya.rules.endings import IN_PLAY


def snapshots_of(batch: pa.RecordBatch, games: Timelines, plies: Sequence[int]) -> pd.DataFrame:
    """Give a row for each game and ply, from the game's `unbiased_from` on.

    A game that is over by a ply is shown at its last position, and is not `in_play`. `row` is the
    position's row in `games`. The result, material, eval and rating lead are from White's side.
    """
    game, ply = (grid.ravel() for grid in np.meshgrid(range(len(batch)), plies, indexing="ij"))
    is_unbiased = ply >= batch["unbiased_from"].to_numpy()[game]
    game, ply = game[is_unbiased], ply[is_unbiased]
    length = batch["plies"].to_numpy()[game]
    row = games.games.offsets[game] + np.minimum(ply, length)
    settled = games.sign * np.subtract(*games.static.material(SETTLED).T)
    white, black = games.ratings[game].T
    venues = np.select([games.pools.is_at(venue) for venue in Venue], list(map(str, Venue)), "")
    return pd.DataFrame(
        {
            "game": game,
            "ply": ply,
            "row": row,
            "unbiased_from": batch["unbiased_from"].to_numpy()[game],
            "in_play": (ply <= length) & (games.static.endings[row] == IN_PLAY),
            "result": white_outcomes(batch)[game],
            "mean_rating": (white + black) / 2,
            "rating_lead": white - black,
            "speed": batch["speed"].fill_null("unknown").take(game).to_pandas(),
            "pool": venues[game],
            "pool_speed": batch["pool_speed"].take(game).to_pandas(),
            "material": games.material[row],
            "settled_material": settled[row],
            "eval": running_mean(games.evals, games.games.offsets, decay=0)[row],
            "eval_scale": games.eval_scales[game],
            "has_clock": ~np.isnan(games.clocks[row]),
            "has_history": games.has_history[game],
        }
    )
