"""The systems that are compared: each gives a score, and all but A0 an estimate of intensity."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tabiya.fairplay.glossary import FEATURES
from tabiya.fairplay.trees import Trees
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
class System:
    score: Predictor  # Log-odds, but for A0.
    intensity: Predictor | None = None


Systems = Mapping[str, System]


def fit_systems(training: pd.DataFrame, seed: int) -> Systems:
    is_helped, share, linear = training["is_helped"], training["share"], FEATURES["A"]
    logistic = make_pipeline(
        StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)
    )
    ridge = make_pipeline(StandardScaler(), Ridge())
    logistic.fit(training[linear], is_helped)
    ridge.fit(training[linear], share)
    systems = {
        "A0": System(lambda games: games["z_top1"].to_numpy()),
        "A": System(
            lambda games: logistic.decision_function(games[linear]),
            lambda games: ridge.predict(games[linear]),
        ),
    }
    with progress("Fitting", len(FEATURES) - 1, "systems") as advance:
        for name in list(FEATURES)[1:]:
            features = training[FEATURES[name]]
            systems[name] = System(
                Trees.fit(features, is_helped, seed), Trees.fit(features, share, seed)
            )
            advance(1)
    return systems


def without_strategy(training: pd.DataFrame, strategy: str, seed: int) -> Systems:
    """Fit D and E to the other strategies. E also loses the ratios that were made for this one."""
    rows = training[training["strategy"] != strategy]
    unknown = (f"ratio_{strategy.lower()}", "ratio_any")
    kept = {
        name: [each for each in FEATURES[name] if not each.startswith(unknown)] for name in "DE"
    }
    return {
        name: System(Trees.fit(rows[features], rows["is_helped"], seed))
        for name, features in kept.items()
    }
