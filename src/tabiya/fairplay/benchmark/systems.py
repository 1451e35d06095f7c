"""The systems that are compared. All but A0 also estimate the share of substituted moves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tabiya.fairplay.scoring.boosted_trees import BoostedTrees
from tabiya.fairplay.scoring.feature_names import FEATURES
from tabiya.fairplay.scoring.likelihood_ratios import RATES, ratio_name
from tabiya.runtime.progress import progress

Predictor = Callable[[pd.DataFrame], Any]

DESCRIPTIONS = {
    "A0": "z of first moves alone",
    "A": "statistical baseline",
    "B": "with engine aggregates",
    "C": "with a model of people",
    "D": "with sequence",
    "E": "with likelihood ratios",
}


@dataclass(frozen=True)
class Detector:
    score: Predictor  # The log-odds of help. A0 gives a z-score.
    intensity: Predictor | None = None


Detectors = Mapping[str, Detector]


def fit_systems(training: pd.DataFrame, seed: int) -> Detectors:
    is_helped, share, linear = training["is_helped"], training["share"], FEATURES["A"]
    logistic = make_pipeline(
        StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)
    )
    ridge = make_pipeline(StandardScaler(), Ridge())
    logistic.fit(training[linear], is_helped)
    ridge.fit(training[linear], share)
    systems = {
        "A0": Detector(lambda games: games["z_top1"].to_numpy()),
        "A": Detector(
            lambda games: logistic.decision_function(games[linear]),
            lambda games: ridge.predict(games[linear]),
        ),
    }
    with progress("Fitting", len(FEATURES) - 1, "systems") as advance:
        for name in list(FEATURES)[1:]:
            features = training[FEATURES[name]]
            systems[name] = Detector(
                BoostedTrees.fit(features, is_helped, seed), BoostedTrees.fit(features, share, seed)
            )
            advance(1)
    return systems


def without_strategy(training: pd.DataFrame, strategy: str, seed: int) -> Detectors:
    """Fit D and E to the other strategies. E also loses the ratios that were made for this one."""
    rows = training[training["strategy"] != strategy]
    unknown = ["ratio_any", *(ratio_name(strategy, rate) for rate in RATES)]
    kept = {name: [each for each in FEATURES[name] if each not in unknown] for name in "DE"}
    return {
        name: Detector(BoostedTrees.fit(rows[features], rows["is_helped"], seed))
        for name, features in kept.items()
    }
