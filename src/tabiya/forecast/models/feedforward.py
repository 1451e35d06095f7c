"""Run Tabiya's own model, the kind "ours". It is two feedforward networks.

The judge is a value network: it estimates an engine's eval from one position. The forecaster reads
that estimate, the ratings, evals and clocks, and their history in the game.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

from tabiya.forecast.inputs.feature_sets import FEATURE_SETS
from tabiya.forecast.inputs.running_means import Series
from tabiya.forecast.inputs.timelines import Chances, Timelines
from tabiya.rules.endings import CHECKMATE, IN_PLAY
from tabiya.rules.results import DRAW, LOSS, WIN
from tabiya.runtime.inference import OnnxModel

JUDGE_FILE, FORECASTER_FILE = "judge.onnx", "forecaster.onnx"
ROWS_IN_CACHE = 128  # The judge's layers for so many positions fit the processor's cache.
EVAL_DECAY = 0.97  # Per ply. On validation games, an eval still helped 16 plies later.


class FeedforwardModel:
    def __init__(self, files: Mapping[str, bytes], feature_set: int) -> None:
        self._inputs = FEATURE_SETS[feature_set]
        self._judge = OnnxModel(files[JUDGE_FILE])
        self._forecaster = OnnxModel(files[FORECASTER_FILE])

    def __call__(self, games: Timelines) -> Chances:
        """Forecast every position. One that ends the game on the board gets certainty.

        The forecaster was not trained on gaps in the evals. In a gap, it forecasts without evals,
        and what the last eval added to the logits is carried on with exponential decay.
        """
        judged, endings, rows = (
            judge_logits(self._judge, games),
            games.static.endings,
            games.last_eval,
        )
        logits = self._logits(games.changed(evals=games.evals[rows]), judged)
        age = np.arange(len(games)) - rows
        if (is_stale := (age > 0) & (games.ply[rows] > 0) & (endings == IN_PLAY)).any():
            bare = self._logits(games.without("evals"), judged)
            carried = bare + EVAL_DECAY ** age[:, None] * (logits - bare)[rows]
            logits[is_stale] = carried[is_stale]
        chances = softmax(logits, axis=1)
        chances[endings != IN_PLAY] = np.eye(3)[DRAW]
        mated = endings == CHECKMATE
        chances[mated] = np.eye(3)[np.where(games.sign[mated] > 0, LOSS, WIN)]
        return np.asarray(chances)

    def _logits(self, games: Timelines, judged: Series) -> Chances:
        for_mover = self._forecaster(self._inputs(games, judged)).astype(float)
        return games.flipped_for_black(for_mover)


def judge_logits(judge: OnnxModel, games: Timelines) -> Series:
    """Give the logit of the judge's winning chance for the side to move, for each position."""
    inputs = games.static.judge_inputs()
    parts = (slice(start, start + ROWS_IN_CACHE) for start in range(0, len(games), ROWS_IN_CACHE))
    return np.concatenate([judge({name: inputs[name][part] for name in inputs}) for part in parts])
