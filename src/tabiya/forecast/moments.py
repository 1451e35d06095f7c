"""Pick games' positions at chosen plies, with what baselines read and scores are grouped by."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.forecast.glance import SETTLED
from tabiya.forecast.memory import running_mean
from tabiya.forecast.timelines import Timelines, results_of
from tabiya.rules.endings import IN_PLAY


def moments_of(batch: pa.RecordBatch, games: Timelines, plies: Sequence[int]) -> pd.DataFrame:
    """Give a row for each game and ply. A game that is over stands at its last position.

    A game has no row before its `fair_from`.
    """
    game, ply = (grid.ravel() for grid in np.meshgrid(range(len(batch)), plies, indexing="ij"))
    is_fair = ply >= batch["fair_from"].to_numpy()[game]
    game, ply = game[is_fair], ply[is_fair]
    length = batch["plies"].to_numpy()[game]
    row = games.games.offsets[game] + np.minimum(ply, length)
    settled = games.sign * np.subtract(*games.glance.material(SETTLED).T)
    white, black = games.ratings[game].T
    return pd.DataFrame(
        {
            "game": game,
            "ply": ply,
            "row": row,
            "fair_from": batch["fair_from"].to_numpy()[game],
            "in_play": (ply <= length) & (games.glance.endings[row] == IN_PLAY),
            "result": results_of(batch)[game],
            "rating": (white + black) / 2,
            "rating_lead": white - black,
            "speed": batch["speed"].fill_null("unknown").take(game).to_pandas(),
            "material": games.material[row],
            "settled_material": settled[row],
            "eval": running_mean(games.evals, games.games.offsets, decay=0)[row],
            "eval_scale": games.eval_scales[game],
            "has_clock": ~np.isnan(games.clocks[row]),
        }
    )
