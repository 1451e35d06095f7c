"""The features that the forecaster reads at each ply, all from the side to move.

Every scale is a constant and every average looks only backwards, so nothing can leak from later
plies or from other games. Trained models depend on each feature and on their order: a change to
either is a change to the model's format.
"""

from collections.abc import Iterator
from itertools import chain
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
from tabiya.games.pools import Venue
from tabiya.games.ratings import USUAL_RATING
from tabiya.rules import traits
from tabiya.rules.bitboards import SIDE
from tabiya.rules.position import BISHOP, KNIGHT, PAWN, QUEEN, ROOK

# Seen from the other side, a LEAD feature changes its sign and a SHARED one stays the same.
LEAD, SHARED = range(2)
Features = Iterator[tuple[int, NDArray[Any]]]

VENUE_FEATURES = 2 * (len(Venue) - 1)  # So many `SHARED` ones open the `pool_features`.

TIME_PRESSURE_S = (60, 120)  # Clocks count fully below the first, and not above the second.
_BOARD_TRAITS = {  # Each with its scale: a count that is large for it.
    traits.MEN + PAWN: 4,
    traits.MEN + QUEEN: 1,
    traits.WEAK_SQUARES: 2,
    traits.FREE_PASSER_RANK: 4,
}
_DRAWISH_TRAITS = {
    traits.MEN + KNIGHT: 2,
    traits.MEN + BISHOP: 2,
    traits.MEN + ROOK: 2,
    traits.PASSED: 2,
    traits.ISOLATED: 3,
    traits.SHIELD: 3,
    traits.SPACE: 12,
}
# Each of these alone takes a game most of the way from its prior.
OPENING_PLIES, OPENING_TRADES, DECIDING_CP, DECIDING_CLOCK_SHARE = 15, 20, 200, 1 / 6
FULL_MATERIAL = 78  # Of both sides, in pawns, as are the trades.
_LIGHT_SQUARES = np.int64(0x55AA_55AA_55AA_55AA)
BLITZ_BELOW_S = (400, 600)  # Of expected time, over which a lead on the clock stops counting.
BLITZ_FROM_S = (160, 180)  # Likewise, over which bullet turns into blitz.


def stacked(*features: Features) -> NDArray[np.float32]:
    """Give the `LEAD` features and then the `SHARED` ones, padded with zeros: (rows, 2, width)."""
    found = list(chain(*features))
    groups = [[values for of, values in found if of == kind] for kind in (LEAD, SHARED)]
    array = np.zeros((2, max(map(len, groups)), len(found[0][1])), np.float32)
    for kind, group in enumerate(groups):
        array[kind, : len(group)] = group
    return np.nan_to_num(array, copy=False).transpose(2, 0, 1)


def judge_features(games: Timelines, judged: Series) -> Features:
    """Describe `judged`, which is the judge's logit for the side to move, and its history."""
    yield LEAD, judged / 2
    yield from _trend(games, games.sign * (2 * expit(judged) - 1))


def _pair(ours: NDArray[Any], theirs: NDArray[Any]) -> Features:
    """Turn a value for each side into their difference and their mean."""
    yield LEAD, ours - theirs
    yield SHARED, (ours + theirs) / 2


def player_features(games: Timelines) -> Features:
    yield from _rating_lead(games)
    yield LEAD, games.sign
    yield from _setting(games)


def rating_features(games: Timelines) -> Features:
    """Like `player_features`, but without saying who has White."""
    yield from _rating_lead(games)
    yield from _setting(games)


def _rating_lead(games: Timelines) -> Features:
    lead = games.sign * np.subtract(*games.ratings.T)[games.game]
    yield LEAD, lead.clip(-1000, 1000) / 300
    yield LEAD, np.tanh(lead / 100)


def _setting(games: Timelines) -> Features:
    (white, black), (base, increment) = games.ratings.T, games.time_controls.T
    yield SHARED, (((white + black) / 2).clip(400, 3300)[games.game] - USUAL_RATING) / 500
    yield SHARED, np.log((base + 40 * increment).clip(15, 10_000) / 600)[games.game]
    yield SHARED, (increment > 0)[games.game]


def _played(games: Timelines) -> NDArray[Any]:
    """Count the plies, with those before a set-up position."""
    return np.asarray(games.ply + 2 * np.maximum(games.first_moves - 1, 0)[games.game])


def board_features(games: Timelines) -> Features:
    positions, keys, now = games.games.positions, games.games.keys, games.static.traits[:, NOW]
    settled = games.static.material(SETTLED)
    played = _played(games)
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


def eval_features(games: Timelines) -> Features:
    evals = games.sign * games.scaled_evals
    yield SHARED, ~np.isnan(evals)
    yield SHARED, abs(evals) < 10
    yield LEAD, evals.clip(-LICHESS_CAP_CP, LICHESS_CAP_CP) / 400
    yield LEAD, np.tanh(evals / 100)
    yield LEAD, np.sign(evals) * (abs(evals) > MAX_EVAL_CP) / np.sqrt(MATE_INPUT - abs(evals))
    yield from _trend(games, 2 * win_chance(games.scaled_evals) - 1)


def clock_features(games: Timelines) -> Features:
    """Describe the clocks, weighted by time pressure. Without it they help only in bullet."""
    base, increment = games.time_controls[games.game].T
    left = np.array([earlier(games.clocks, games.ply, 1), games.clocks])  # Ours, and theirs.
    spare = left + 10 * increment
    pressure = np.interp(spare.min(0), TIME_PRESSURE_S, (1, 0))
    yield SHARED, pressure
    yield LEAD, pressure * np.log((left[0] + 1) / (left[1] + 1)).clip(-3, 3)
    yield from _pair(*(pressure * ((left / (base + 10 * increment + 1)).clip(0, 1) - 1)))
    yield from _pair(*(pressure * np.exp(-spare / 20)))


def pool_features(games: Timelines) -> Features:
    """Describe the players and their venue, with its own slopes for each venue but Lichess."""
    white, black = games.ratings.T
    weights = games.pools.venue_weights((white + black) / 2)[games.game]
    lead = games.sign * (white - black).clip(-1000, 1000)[games.game] / 300
    for venue, weight in zip(Venue, weights.T, strict=True):
        if venue != Venue.LICHESS:
            yield SHARED, weight
            yield SHARED, weight * ((white + black).clip(2000, 6400)[games.game] - 4800) / 600
            yield LEAD, weight * lead
    yield SHARED, abs(lead)
    yield from rating_features(games)


def stage_features(games: Timelines, judged: Series) -> Features:
    """Say who is to move, and how far the game is under way."""
    yield LEAD, games.sign
    yield SHARED, _under_way(games, judged)


def eval_weight(games: Timelines, judged: Series) -> Features:
    """Say how far the evals count: like `_under_way`, but unknown where there is no eval."""
    yield SHARED, _under_way(games, np.hypot(judged, games.scaled_evals / DECIDING_CP))


def _under_way(games: Timelines, advantage: Series) -> NDArray[Any]:
    """Rise from 0 to 1 with the plies, or sooner as men go or a side leads on board or clock."""
    gone = (FULL_MATERIAL - games.static.material().sum(1)) / OPENING_TRADES
    on_clock = np.nan_to_num(np.subtract(*_time_used(games))) / DECIDING_CLOCK_SHARE
    squares = (_played(games) / OPENING_PLIES) ** 2 + gone**2 + advantage**2 + on_clock**2
    return np.asarray(-np.expm1(-squares))


def drawish_features(games: Timelines) -> Features:
    """Describe what makes a position dead or sharp: the pieces left, and the pawns' symmetry."""
    settled, positions = games.static.traits[:, SETTLED], games.games.positions
    for trait, large in _DRAWISH_TRAITS.items():
        yield from _pair(*(settled[:, :, trait] / np.float32(large)).T)
    bishops, pawns = (positions["colours"].T & positions["pieces"][:, n] for n in (BISHOP, PAWN))
    light, dark = (bishops & _LIGHT_SQUARES) != 0, (bishops & ~_LIGHT_SQUARES) != 0
    yield SHARED, (light != dark).all(0) & (light[0] != light[1])  # Opposite-coloured bishops.
    ranks = np.ascontiguousarray(pawns).view(np.uint8).reshape(2, -1, SIDE)
    files = np.bitwise_or.reduce(ranks, axis=2)
    yield SHARED, np.bitwise_count(files[0] ^ files[1]) / 3  # Half-open files.
    yield SHARED, np.bitwise_count(~(files[0] | files[1])) / 3  # Open files.


def pace_features(games: Timelines) -> Features:
    """Describe the time used in blitz. In bullet it misleads, and `clock_features` see it all."""
    is_blitz = np.interp(games.pools.expected_s, BLITZ_FROM_S, (0, 1))[games.game]
    return _pair(*(-2 * is_blitz * _time_used(games)))


def _time_used(games: Timelines) -> NDArray[Any]:
    """Give the share of our time and of theirs that is gone, in blitz and faster games.

    There a lead on the clock counts before time is short.
    """
    is_fast = np.interp(games.pools.expected_s, BLITZ_BELOW_S, (1, 0))[games.game]
    left = np.array([earlier(games.clocks, games.ply, 1), games.clocks])
    return np.asarray(is_fast * (1 - (left / (games.time_controls[games.game, 0] + 1)).clip(0, 1)))


def history_features(games: Timelines) -> Features:
    for white, black in games.history.transpose(2, 1, 0):
        yield LEAD, games.sign * (white - black)[games.game]
        yield SHARED, ((white + black) / 2)[games.game]
