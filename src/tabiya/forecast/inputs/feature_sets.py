"""The inputs of the forecaster's network, in each version that a stored model may have."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tabiya.forecast.inputs import features
from tabiya.forecast.inputs.running_means import Series
from tabiya.forecast.inputs.timelines import Timelines

Inputs = dict[str, NDArray[np.float32]]  # Of the shape (rows, 2, width), but for `analysed`.


def inputs_without_pools(games: Timelines, judged: Series) -> Inputs:
    """Version 1 takes every rating as it stands, and a missing time control as ten minutes."""
    found = features.stacked(
        features.player_features(games),
        features.board_features(games),
        features.judge_features(games, judged),
        features.eval_features(games),
        features.clock_features(games),
    )
    return {"features": found}


def inputs_with_pools(games: Timelines, judged: Series) -> Inputs:
    """Version 2 knows the pools. The `evals` and the `history` are all 0 where there are none."""
    games = games.in_pools()
    return {
        "players": features.stacked(features.pool_features(games)),
        "stage": features.stacked(features.stage_features(games, judged)),
        "features": features.stacked(
            features.rating_features(games),
            features.board_features(games),
            features.drawish_features(games),
            features.judge_features(games, judged),
            features.clock_features(games),
            features.pace_features(games),
        ),
        "evals": features.stacked(
            features.eval_weight(games, judged), features.eval_features(games)
        ),
        "history": features.stacked(features.history_features(games)),
        "analysed": games.is_analysed[games.game].astype(np.float32),
    }


FEATURE_SETS: dict[int, Callable[[Timelines, Series], Inputs]] = {
    1: inputs_without_pools,
    2: inputs_with_pools,
}
