"""Simple forecasts that any model must beat. All but Lichess's are fitted by speed and ply."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from tabiya.forecast.timelines import LICHESS_CAP_CP, Chances, win_chance
from tabiya.games.ratings import USUAL_RATING

BASE_RATE, RATINGS, MATERIAL = "base rate", "ratings", "material with ratings"
LICHESS, EVAL = "Lichess's formula", "eval with ratings"
BASELINES = (BASE_RATE, RATINGS, MATERIAL, LICHESS, EVAL)
FITTED_PLIES = (1, *range(5, 125, 5))

ANY_SPEED, LEAST_GAMES = "any", 1000  # A speed with fewer at a ply gets no fit of its own there.

Fitted = Mapping[str, Mapping[str, Any]]  # Weights [terms, results], by baseline and "speed ply".


def fit_baselines(moments: pd.DataFrame) -> Fitted:
    """Fit multinomial logistic models to the `moments` of training games."""
    fitted: dict[str, dict[str, Any]] = {}
    everything = pd.concat([moments, moments.assign(speed=ANY_SPEED)])
    for (speed, ply), rows in everything.groupby(["speed", "ply"]):
        for name, terms in _terms(rows).items():
            known = np.isfinite(terms).all(1)
            if known.sum() >= (1 if speed == ANY_SPEED else LEAST_GAMES):
                weights = _fit(terms[known], rows["result"].to_numpy()[known])
                fitted.setdefault(name, {})[f"{speed} {ply}"] = weights.round(4).tolist()
    return fitted


def baseline_chances(fitted: Fitted, moments: pd.DataFrame) -> dict[str, Chances]:
    """Each moment gets the fit of the nearest ply. What needs a missing eval is NaN."""
    white = win_chance(moments["eval"].to_numpy())
    chances = {LICHESS: np.column_stack([white, 0 * white, 1 - white])}
    codes, groups = pd.MultiIndex.from_frame(moments[["speed", "ply"]]).factorize()
    for name, terms in _terms(moments).items():
        if name in fitted:
            weights = np.array([_nearest(fitted[name], *group) for group in groups])[codes]
            chances[name] = softmax(np.einsum("rt,rtc->rc", terms, weights), axis=1)
    return {name: chances[name] for name in BASELINES if name in chances}


def _nearest(fits: Mapping[str, Any], speed: str, ply: int) -> Any:
    plies = (each for each in FITTED_PLIES if f"{ANY_SPEED} {each}" in fits)
    nearest = min(plies, key=lambda each: abs(each - ply))
    return fits.get(f"{speed} {nearest}", fits[f"{ANY_SPEED} {nearest}"])


def _terms(moments: pd.DataFrame) -> dict[str, Chances]:
    """Each lead also enters bent, and by its size, for draws. A weak baseline would flatter."""
    one = np.ones(len(moments))
    ahead = moments["rating_lead"].to_numpy().clip(-1000, 1000) / 400
    ratings = [one, ahead, np.tanh(2 * ahead), (moments["rating"] - USUAL_RATING) / 500]
    material = moments["material"].to_numpy().clip(-10, 10) / 4
    scaled = moments["eval"] * moments["eval_scale"]
    evals = scaled.to_numpy().clip(-LICHESS_CAP_CP, LICHESS_CAP_CP) / 400
    terms: dict[str, list[Any]] = {BASE_RATE: [one], RATINGS: ratings}
    for name, lead in ((MATERIAL, material), (EVAL, evals)):
        terms[name] = [*ratings, lead, np.tanh(2 * lead), abs(np.tanh(lead))]
    return {name: np.column_stack(columns) for name, columns in terms.items()}


def _fit(terms: Chances, results: Any) -> Chances:
    from sklearn.linear_model import LogisticRegression  # Here, as only training needs it.

    # One imagined game of each result keeps the fit defined where a result never came about.
    terms = np.vstack([terms, np.tile(np.eye(1, terms.shape[1]), (3, 1))])
    model = LogisticRegression(solver="newton-cholesky", fit_intercept=False)
    return np.asarray(model.fit(terms, np.append(results, range(3))).coef_.T)
