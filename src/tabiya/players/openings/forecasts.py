"""Ask the forecast model what a player can expect, at the start of a game or after a line."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from tabiya.decisions.sides import with_columns
from tabiya.forecast.inputs.timelines import Chances, Timelines
from tabiya.forecast.model import load_forecast_model
from tabiya.players.openings.lines import Line


def chances_after(sides: pa.RecordBatch, lines: Sequence[Line]) -> Chances:
    """Give each side's chances of a win, a draw and a loss, had its game begun with that line."""
    is_white = sides["is_white"].to_numpy(zero_copy_only=False)
    own, other = (sides[name].to_numpy() for name in ("rating", "opponent_rating"))
    unknown = pa.nulls(len(sides), pa.list_(pa.float64()))
    batch = with_columns(
        sides,
        white_elo=np.where(is_white, own, other),
        black_elo=np.where(is_white, other, own),
        moves=pa.array(lines, pa.list_(pa.string())),
        **dict.fromkeys(("evals_cp", "mates", "clocks_s"), unknown),
    )
    games = Timelines.of(batch)
    for_white = load_forecast_model().run(games)[games.games.offsets[1:] - 1]
    return np.where(is_white[:, None], for_white, for_white[:, ::-1]).astype(float)
