"""Simple forecasts that a model must beat: Lichess's formula, and four logistic regressions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from tabiya.forecast.inputs.timelines import LICHESS_CAP_CP, Chances, win_chance
from tabiya.games.pools import Venue
from tabiya.games.ratings import USUAL_RATING

BASE_RATE, RATINGS, MATERIAL = "base rate", "ratings", "material with ratings"
LICHESS, EVAL = "Lichess's formula", "eval with ratings"
BASELINES = (BASE_RATE, RATINGS, MATERIAL, LICHESS, EVAL)
FITTED_PLIES = (1, *range(5, 125, 5))

ANY_SPEED, LEAST_GAMES = "any", 1000  # With fewer games at a ply, a speed uses the pooled fit.

# Weights [terms, results], by baseline and by "speed ply", or off Lichess "venue speed ply".
BaselineWeights = Mapping[str, Mapping[str, Any]]


def fit_baselines(snapshots: pd.DataFrame) -> BaselineWeights:
    """Fit multinomial logistic regressions to training games, for each venue, speed and ply."""
    fitted: dict[str, dict[str, Any]] = {}
    everything = pd.concat(
        [snapshots.assign(speed=each) for each in (_settings(snapshots), ANY_SPEED)]
    )
    for (speed, ply), rows in everything.groupby(["speed", "ply"]):
        for name, terms in _terms(rows).items():
            known = np.isfinite(terms).all(1)
            if known.sum() >= (1 if speed == ANY_SPEED else LEAST_GAMES):
                weights = _fit(terms[known], rows["result"].to_numpy()[known])
                fitted.setdefault(name, {})[f"{speed} {ply}"] = weights.round(4).tolist()
    return fitted


def baseline_chances(fitted: BaselineWeights, snapshots: pd.DataFrame) -> dict[str, Chances]:
    """Forecast each snapshot by the fit at the nearest ply. A missing eval gives NaN."""
    white = win_chance(snapshots["eval"].to_numpy())
    chances = {LICHESS: np.column_stack([white, 0 * white, 1 - white])}
    keys = [_settings(snapshots), snapshots["speed"], snapshots["ply"]]
    codes, groups = pd.MultiIndex.from_arrays(keys).factorize()
    for name, terms in _terms(snapshots).items():
        if name in fitted:
            weights = np.array([_nearest(fitted[name], *group) for group in groups])[codes]
            chances[name] = softmax(np.einsum("rt,rtc->rc", terms, weights), axis=1)
    return {name: chances[name] for name in BASELINES if name in chances}


def _settings(snapshots: pd.DataFrame) -> "pd.Series[str]":
    elsewhere = snapshots["pool"] + " " + snapshots["pool_speed"]
    return snapshots["speed"].where(snapshots["pool"] == Venue.LICHESS, elsewhere)


def _nearest(fits: Mapping[str, Any], setting: str, speed: str, ply: int) -> Any:
    plies = (each for each in FITTED_PLIES if f"{ANY_SPEED} {each}" in fits)
    nearest = min(plies, key=lambda each: abs(each - ply))
    keys = (f"{each} {nearest}" for each in (setting, speed, ANY_SPEED))
    return next(fits[key] for key in keys if key in fits)


def _terms(snapshots: pd.DataFrame) -> dict[str, Chances]:
    """Give each regression's terms. They are generous, as weak baselines flatter a model.

    Beside each lead stands a squashed copy of it. Material and eval also enter by their absolute
    value: draws depend on how large a lead is, not on whose it is.
    """
    one = np.ones(len(snapshots))
    ahead = snapshots["rating_lead"].to_numpy().clip(-1000, 1000) / 400
    ratings = [one, ahead, np.tanh(2 * ahead), (snapshots["mean_rating"] - USUAL_RATING) / 500]
    material = snapshots["material"].to_numpy().clip(-10, 10) / 4
    scaled = snapshots["eval"] * snapshots["eval_scale"]
    evals = scaled.to_numpy().clip(-LICHESS_CAP_CP, LICHESS_CAP_CP) / 400
    terms: dict[str, list[Any]] = {BASE_RATE: [one], RATINGS: ratings}
    for name, lead in ((MATERIAL, material), (EVAL, evals)):
        terms[name] = [*ratings, lead, np.tanh(2 * lead), abs(np.tanh(lead))]
    return {name: np.column_stack(columns) for name, columns in terms.items()}


def _fit(terms: Chances, results: Any) -> Chances:
    from sklearn.linear_model import LogisticRegression  # Here, as only training needs it.

    # One pseudo-observation of each result keeps the fit defined if a result never occurs.
    terms = np.vstack([terms, np.tile(np.eye(1, terms.shape[1]), (3, 1))])
    model = LogisticRegression(solver="newton-cholesky", fit_intercept=False)
    return np.asarray(model.fit(terms, np.append(results, range(3))).coef_.T)
