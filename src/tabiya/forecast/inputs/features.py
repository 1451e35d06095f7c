"""The features that the forecaster reads at each ply, all from the side to move.

Every scale is a constant and every average looks only backwards, so nothing can leak from later
plies or from other games. Trained models depend on each feature and on their order: a change to
either is a change to the model's format.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from tabiya.forecast.inputs.running_means import Series, earlier, running_mean
from tabiya.forecast.inputs.static_features import NOW, SETTLED
from tabiya.forecast.inputs.timelines import (
    LICHESS_CAP_CP,
    MATE_INPUT,
    MAX_EVAL_CP,
    Timelines,
    win_chance,
)
from tabiya.games.ratings import USUAL_RATING
from tabiya.rules import traits
from tabiya.rules.position import PAWN, QUEEN

# Seen from the other side, a LEAD feature changes its sign and a SHARED one stays the same.
LEAD, SHARED = range(2)
Features = Iterator[tuple[int, NDArray[Any]]]

TIME_PRESSURE_S = (
    60,
    120,
)  # Clocks count fully below the first, and not above the second.
_BOARD_TRAITS = {  # Each with its scale: a count that is large for it.
    traits.MEN + PAWN: 4,
    traits.MEN + QUEEN: 1,
    traits.WEAK_SQUARES: 2,
    traits.FREE_PASSER_RANK: 4,
}


def features_of(games: Timelines, judged: Series) -> NDArray[np.float32]:
    """Compute the features. `judged` is the judge's logit for the side to move.

    The shape is (rows, 2, width): the `LEAD` features and then the `SHARED` ones, padded with
    zeros.
    """
    found = [
        *_players(games),
        *_board(games),
        (LEAD, judged / 2),
        *_trend(games, games.sign * (2 * expit(judged) - 1)),
        *_evals(games),
        *_clocks(games),
    ]
    groups = [[values for of, values in found if of == kind] for kind in (LEAD, SHARED)]
    features = np.zeros((2, max(map(len, groups)), len(games)), np.float32)
    for kind, group in enumerate(groups):
        features[kind, : len(group)] = group
    return np.nan_to_num(features, copy=False).transpose(2, 0, 1)


def _pair(ours: NDArray[Any], theirs: NDArray[Any]) -> Features:
    """Turn a value for each side into their difference and their mean."""
    yield LEAD, ours - theirs
    yield SHARED, (ours + theirs) / 2


def _players(games: Timelines) -> Features:
    white, black = games.ratings.T
    lead = games.sign * (white - black)[games.game]
    base, increment = games.time_controls.T
    yield LEAD, lead.clip(-1000, 1000) / 300
    yield LEAD, np.tanh(lead / 100)
    yield LEAD, games.sign
    yield SHARED, (((white + black) / 2).clip(400, 3300)[games.game] - USUAL_RATING) / 500
    yield SHARED, np.log((base + 40 * increment).clip(15, 10_000) / 600)[games.game]
    yield SHARED, (increment > 0)[games.game]


def _board(games: Timelines) -> Features:
    positions, keys, now = games.games.positions, games.games.keys, games.static.traits[:, NOW]
    settled = games.static.material(SETTLED)
    played = games.ply + 2 * np.maximum(games.first_moves - 1, 0)[games.game]
    yield SHARED, np.minimum(played, 200) / 60 - 1
    yield SHARED, np.exp(-played / 12)
    yield SHARED, np.minimum(positions["halfmove_clock"], 100) / 30
    yield SHARED, settled.sum(1).clip(0, 80) / 25 - 2
    yield SHARED, np.exp(-settled.sum(1) / 12)
    yield SHARED, (games.ply >= 4) & (keys == np.roll(keys, 4))
    yield LEAD, np.tanh(np.subtract(*settled.T) / 4)
    yield LEAD, np.tanh(games.sign * games.material / 4)
    for side in range(2):  # A threat means one thing with the move, and another without.
        yield LEAD, now[:, side, traits.BEST_GAIN] / 3
        yield LEAD, now[:, side, traits.MATE_IN_ONE]
    yield from _pair(*(1.0 * (settled < 4)).T)  # So little material can hardly win.
    for trait, large in _BOARD_TRAITS.items():
        yield from _pair(*(now[:, :, trait] / np.float32(large)).T)


def _trend(games: Timelines, advantage: Series) -> Features:
    """Describe White's `advantage`, from −1 to 1: its recent values, and each side's errors."""
    offsets, sign, before = games.games.offsets, games.sign, earlier(advantage, games.ply, 1)
    yield SHARED, 2 * abs(advantage)
    means = (running_mean(advantage, offsets, decay) for decay in (0.7, 0.93))
    for values in (advantage, before, earlier(advantage, games.ply, 2), *means):
        yield LEAD, 2 * sign * values
    # The advantage that each move lost. Every second move is by the same player.
    losses = np.maximum(sign * (advantage - before), 0)
    for decay in (0.8, 1):
        theirs = 10 * running_mean(losses, offsets, decay, step=2)
        yield from _pair(earlier(theirs, games.ply, 1), theirs)


def _evals(games: Timelines) -> Features:
    evals = games.sign * games.scaled_evals
    yield SHARED, ~np.isnan(evals)
    yield SHARED, abs(evals) < 10
    yield LEAD, evals.clip(-LICHESS_CAP_CP, LICHESS_CAP_CP) / 400
    yield LEAD, np.tanh(evals / 100)
    yield LEAD, np.sign(evals) * (abs(evals) > MAX_EVAL_CP) / np.sqrt(MATE_INPUT - abs(evals))
    yield from _trend(games, 2 * win_chance(games.scaled_evals) - 1)


def _clocks(games: Timelines) -> Features:
    """Describe the clocks, weighted by time pressure. Without it they help only in bullet."""
    base, increment = games.time_controls[games.game].T
    left = np.array([earlier(games.clocks, games.ply, 1), games.clocks])  # Ours, and theirs.
    spare = left + 10 * increment
    pressure = np.interp(spare.min(0), TIME_PRESSURE_S, (1, 0))
    yield SHARED, pressure
    yield LEAD, pressure * np.log((left[0] + 1) / (left[1] + 1)).clip(-3, 3)
    yield from _pair(*(pressure * ((left / (base + 10 * increment + 1)).clip(0, 1) - 1)))
    yield from _pair(*(pressure * np.exp(-spare / 20)))
