"""Boosted trees over named features."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import xgboost

from tabiya.decisions.turns import FloatArray

TREES = 250
# The variants of one game are near copies, so the trees are kept small and their leaves large.
_SETTINGS = {
    "max_depth": 3,
    "eta": 0.04,
    "min_child_weight": 20,
    "subsample": 0.7,
    "colsample_bytree": 0.5,
    "max_bin": 64,
}


@dataclass(frozen=True)
class BoostedTrees:
    booster: xgboost.Booster

    @classmethod
    def fit(cls, features: pd.DataFrame, target: Any, seed: int) -> Self:
        """Fit a classifier with balanced classes if the target is boolean, or else a regressor."""
        is_class = np.asarray(target).dtype == bool
        data = xgboost.DMatrix(features, target, weight=balanced(target) if is_class else None)
        objective = "binary:logistic" if is_class else "reg:squarederror"
        return cls(xgboost.train(_SETTINGS | {"objective": objective, "seed": seed}, data, TREES))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(xgboost.Booster(model_file=bytearray(data)))

    def to_bytes(self) -> bytes:
        return bytes(self.booster.save_raw("json"))

    def __call__(self, features: pd.DataFrame) -> FloatArray:
        """Give a classifier's log-odds, or a regressor's estimate."""
        return np.asarray(self.booster.predict(self._data(features), output_margin=True), float)

    def contributions(self, features: pd.DataFrame) -> pd.DataFrame:
        """Give the SHAP values."""
        values = self.booster.predict(self._data(features), pred_contribs=True)
        return pd.DataFrame(values[:, :-1], features.index, self._names)

    @property
    def _names(self) -> list[str]:
        return list(self.booster.feature_names or [])

    def _data(self, features: pd.DataFrame) -> xgboost.DMatrix:
        return xgboost.DMatrix(features[self._names])


def balanced(is_positive: Any) -> FloatArray:
    """Return weights under which both classes count the same."""
    share = np.mean(is_positive)
    return np.asarray(np.where(is_positive, 0.5 / share, 0.5 / (1 - share)))
