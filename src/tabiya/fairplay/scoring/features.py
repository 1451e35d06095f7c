"""The features of MoveLens's systems A to D, and of our system E."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import entr, logsumexp

from tabiya.decisions.turns import LINES, MAX_LOSS_CP, FloatArray, IntArray, picked
from tabiya.fairplay.scoring.feature_names import RATIOS, Z_SCORES
from tabiya.fairplay.scoring.likelihood_ratios import log_ratios
from tabiya.fairplay.scoring.norms import Norms, measures
from tabiya.fairplay.scoring.predicted_decisions import (
    MIN_GAME_DECISIONS,
    JudgedMoves,
    PredictedDecisions,
)

WINDOW = 8
MIN_PROBABILITY = 1e-5


def described_games(predicted: PredictedDecisions, norms: Norms) -> pd.DataFrame:
    """Return the features of each side with enough decisions, and whose game it is."""
    predicted = predicted.at_least(MIN_GAME_DECISIONS)
    features = game_features(decision_features(predicted, predicted.played, norms), norms)
    return features.join(predicted.sides[["player", "game", "speed", "site"]])


def fitted_norms(training: PredictedDecisions, held: PredictedDecisions | None = None) -> Norms:
    """Fit norms, and scale their z-scores to a spread of 1 in the `held` games, or in their own."""
    norms = Norms.fit(training)
    spreads = described_games(held or training, norms)[Z_SCORES].std()
    return replace(norms, spreads=cast(dict[str, float], spreads.to_dict()))


def decision_features(
    predicted: PredictedDecisions, judged: JudgedMoves, norms: Norms
) -> pd.DataFrame:
    """Return a row for each decision, with its term of each z-score and that term's variance."""
    turns, human = predicted.decisions.turns, predicted.human
    lines = turns.analysis
    frame, difficulty = measures(predicted, judged), norms.difficulty(predicted)
    chance = np.maximum(picked(human, judged.columns), MIN_PROBABILITY)
    is_hard = difficulty > norms.thirds[1]
    means, variances = norms.expected(predicted)
    deviations = frame - means
    favourite_differs = human.argmax(1) != lines.ranks.argmin(1)
    frame = frame.assign(
        side=predicted.side,
        rank=picked(lines.ranks, judged.columns),
        rating=turns.ratings[:, 0],
        opponent_rating=turns.ratings[:, 1],
        value=abs(lines.mover_cp[:, 0]),
        gap=lines.losses[:, 1],
        difficulty=difficulty,
        is_hard=is_hard,
        is_easy=difficulty <= norms.thirds[0],
        probability=chance,
        surprisal=-np.log(chance),
        human_rank=1 + (human > chance[:, None]).sum(1),
        excess_surprisal=-np.log(chance) - entr(human).sum(1),
        log_ratio=np.log(chance / human.max(1)),
        favourite_differs=favourite_differs,
        against_favourite=frame["top1"] * favourite_differs,
    )
    best = predicted.best_move_chance
    tests: dict[str, tuple[Any, Any]] = {
        "z_top1": (deviations["top1"], variances["top1"]),
        "z_top3": (deviations["top3"], variances["top3"]),
        "z_loss": (-deviations["loss"], variances["loss"]),
        "z_hard": (deviations["top1"] * is_hard, variances["top1"] * is_hard),
        "z_surprisal": _excess_surprisal(human, judged.columns),
        "z_blend_top1": (frame["top1"] - best, best * (1 - best)),
        "z_blend_surprisal": _excess_surprisal(predicted.blend, judged.columns),
    }
    for name, (deviation, variance) in tests.items():
        frame[name], frame[f"{name}_variance"] = deviation, variance
    return frame.join(log_ratios(predicted, judged.columns, difficulty))


def _excess_surprisal(chances: FloatArray, columns: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return each move's −log p less its expectation, and its variance, under `chances`."""
    surprisal = -np.log(np.maximum(chances, MIN_PROBABILITY))
    mean, square = (np.sum(chances * surprisal**power, 1) for power in (1, 2))
    return picked(surprisal, columns) - mean, square - mean**2


def game_features(moves: pd.DataFrame, norms: Norms) -> pd.DataFrame:
    """Summarise `decision_features` for each side. A rate over no decisions is NaN."""
    side, top1, loss, chance = (moves[name] for name in ("side", "top1", "loss", "probability"))
    is_standout = top1 * moves["is_hard"] * (chance < 0.1)
    means = {
        "rating": moves["rating"],
        "opponent_rating": moves["opponent_rating"],
        "top1_rate": top1,
        "top3_rate": moves["top3"],
        "mean_loss": loss,
        "top5_rate": moves["rank"] <= LINES,
        "mistake_rate": loss >= 100,
        "blunder_rate": loss >= MAX_LOSS_CP,
        "mean_rank": moves["rank"],
        "near_best_rate": loss <= 25,
        "mean_value": moves["value"],
        "mean_gap": moves["gap"],
        "mean_surprisal": moves["surprisal"],
        "mean_probability": chance,
        "human_top1_rate": moves["human_rank"] == 1,
        "human_top3_rate": moves["human_rank"] <= 3,
        "under_5_rate": chance < 0.05,
        "under_2_rate": chance < 0.02,
        "excess_surprisal": moves["excess_surprisal"],
        "against_favourite_rate": top1.where(moves["favourite_differs"]),
        "mean_log_ratio": moves["log_ratio"],
        "easy_rate": top1.where(moves["is_easy"]),
        "hard_rate": top1.where(moves["is_hard"]),
        "standout_rate": is_standout,
    }
    by_side = moves.groupby("side")
    games = pd.DataFrame(means, dtype=float).groupby(side).mean()
    windows = {
        name: _windows(moves[name], side).groupby(side) for name in ("top1", "loss", "surprisal")
    }
    games = games.assign(
        decisions=by_side.size(),
        median_loss=by_side["loss"].median(),
        loss_sd=by_side["loss"].std(),
        median_surprisal=by_side["surprisal"].median(),
        longest_run=_longest_run(top1, side),
        longest_run_share=lambda known: known["longest_run"] / known["decisions"],
        window_top1_max=windows["top1"].max(),
        window_top1_sd=windows["top1"].std(ddof=0),
        window_loss_min=windows["loss"].min(),
        window_surprisal_max=windows["surprisal"].max(),
        hard_less_easy=games["hard_rate"] - games["easy_rate"],
        difficulty_with_match=_correlation(moves["difficulty"], top1, side),
        difficulty_with_loss=_correlation(moves["difficulty"], loss, side),
        standouts=is_standout.groupby(side).sum(),
        longest_run_against=_longest_run(moves["against_favourite"], side),
    )
    for name in Z_SCORES:
        spread = norms.spreads.get(name, 1) * np.sqrt(by_side[f"{name}_variance"].sum())
        games[name] = (by_side[name].sum() / spread).fillna(0)
    ratios = by_side[list(RATIOS)].sum()
    return games.join(ratios).assign(ratio_any=logsumexp(ratios, axis=1) - np.log(len(RATIOS)))


def _windows(values: pd.Series, side: pd.Series) -> pd.Series:
    """Return the mean of each `WINDOW` consecutive decisions of one side."""
    return values.rolling(WINDOW).mean().where(side == side.shift(WINDOW - 1))


def _longest_run(hits: pd.Series, side: pd.Series) -> pd.Series:
    runs = ((hits == 0) | (side != side.shift())).cumsum()
    return hits.groupby(runs).cumsum().groupby(side).max()


def _correlation(one: pd.Series, other: pd.Series, side: pd.Series) -> pd.Series:
    x, y = (values - values.groupby(side).transform("mean") for values in (one, other))
    xy, xx, yy = (product.groupby(side).sum() for product in (x * y, x * x, y * y))
    return (xy / (xx * yy) ** 0.5).where(xx * yy > 1e-12, 0)
