"""Run our model: the judge looks at each position, and the forecaster reads the game so far."""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

from tabiya.forecast.features import features_of
from tabiya.forecast.memory import Series
from tabiya.forecast.timelines import Chances, Timelines
from tabiya.rules.endings import CHECKMATE, IN_PLAY
from tabiya.runtime.inference import Model

JUDGE_FILE, FORECASTER_FILE = "judge.onnx", "forecaster.onnx"
ROWS_IN_CACHE = 128  # The judge's layers for so many positions fit the processor's cache.


class Ours:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.judge, self._forecaster = Model(files[JUDGE_FILE]), Model(files[FORECASTER_FILE])

    def __call__(self, games: Timelines) -> Chances:
        features = features_of(games, judged_by(self.judge, games))
        for_mover = softmax(self._forecaster({"features": features}).astype(float), axis=1)
        endings = games.glance.endings
        for_mover[endings != IN_PLAY] = 0, 1, 0
        for_mover[endings == CHECKMATE] = 0, 0, 1
        return np.where(games.sign[:, None] > 0, for_mover, for_mover[:, ::-1])


def judged_by(judge: Model, games: Timelines) -> Series:
    inputs = games.glance.judge_inputs()
    parts = (slice(start, start + ROWS_IN_CACHE) for start in range(0, len(games), ROWS_IN_CACHE))
    return np.concatenate([judge({name: inputs[name][part] for name in inputs}) for part in parts])
