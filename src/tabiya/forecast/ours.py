"""Run our model: the judge looks at each position, and the forecaster reads the game so far."""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

from tabiya.forecast.features import features_of
from tabiya.forecast.memory import Series
from tabiya.forecast.timelines import DRAW, Chances, Timelines
from tabiya.rules.endings import CHECKMATE, IN_PLAY
from tabiya.runtime.inference import Model

JUDGE_FILE, FORECASTER_FILE = "judge.onnx", "forecaster.onnx"
ROWS_IN_CACHE = 128  # The judge's layers for so many positions fit the processor's cache.
FADING = 0.97  # For each ply. On validation games, an eval still helped 16 plies later.


class Ours:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.judge, self._forecaster = Model(files[JUDGE_FILE]), Model(files[FORECASTER_FILE])

    def __call__(self, games: Timelines) -> Chances:
        """Where a game's evals break off, what the last one added to the forecast fades out.

        The forecaster itself has met no such gaps.
        """
        judged, endings, rows = judged_by(self.judge, games), games.glance.endings, games.last_eval
        logits = self._logits(games.changed(evals=games.evals[rows]), judged)
        age = np.arange(len(games)) - rows
        if (is_stale := (age > 0) & (games.ply[rows] > 0) & (endings == IN_PLAY)).any():
            bare = self._logits(games.without("evals"), judged)
            carried = bare + FADING ** age[:, None] * (logits - bare)[rows]
            logits[is_stale] = carried[is_stale]
        chances = softmax(logits, axis=1)
        chances[endings != IN_PLAY] = 0, 1, 0
        mated = endings == CHECKMATE
        chances[mated] = np.eye(3)[DRAW + games.sign[mated].astype(int)]
        return np.asarray(chances)

    def _logits(self, games: Timelines, judged: Series) -> Chances:
        for_mover = self._forecaster({"features": features_of(games, judged)}).astype(float)
        return np.where(games.sign[:, None] > 0, for_mover, for_mover[:, ::-1])


def judged_by(judge: Model, games: Timelines) -> Series:
    inputs = games.glance.judge_inputs()
    parts = (slice(start, start + ROWS_IN_CACHE) for start in range(0, len(games), ROWS_IN_CACHE))
    return np.concatenate([judge({name: inputs[name][part] for name in inputs}) for part in parts])
