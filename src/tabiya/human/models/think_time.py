"""How long a person would think: quantiles of the time, from the clocks and the choice at hand.

Times are measured in a game's seconds for one move, so that one network serves every time control.
Stored models read these features, so none may change its meaning.
"""

import numpy as np
import pyarrow as pa
from scipy.special import entr

from tabiya.decisions.turns import FloatArray, GameTurns, Turns, clocks_after
from tabiya.games.time_controls import EXPECTED_MOVES, SPEED_BELOW_S
from tabiya.human.models.features import setting_features
from tabiya.human.models.move_traits import describe_turns
from tabiya.rules.clocks import think_seconds

THINK_TIME_FILE = "think_time.onnx"
QUANTILES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
QUANTILE_COLUMNS = [f"seconds_q{round(100 * share)}" for share in QUANTILES]
# The central intervals that those bound: the share of times in each, and its two columns.
INTERVALS = {0.5: (2, 4), 0.8: (1, 5), 0.9: (0, 6)}
_INSTANT = 0.02  # Of a move's seconds. Added before the logarithm, as a premove takes no time.


def to_log_time(seconds: FloatArray, turns: Turns) -> FloatArray:
    """Put times on the network's scale. Both have the shape (turns, any)."""
    return np.asarray(np.log(seconds / _seconds_a_move(turns) + _INSTANT))


def to_seconds(log_times: FloatArray, turns: Turns) -> FloatArray:
    """Undo `to_log_time`. Nobody thinks for longer than their clock allows."""
    seconds = (np.exp(log_times) - _INSTANT) * _seconds_a_move(turns)
    allowed = turns.clocks_s[:, 1] + turns.context.increment_s  # A delay counts as an increment.
    return np.asarray(seconds.clip(0, np.nan_to_num(allowed, nan=np.inf)[:, None]))


def think_time_features(turns: Turns, chances: FloatArray) -> FloatArray:
    """Describe each turn, given each legal move's probability. (turns, features)"""
    clocks, increment = turns.clocks_s, turns.context.increment_s[:, None]
    last_thinks = think_seconds(clocks[:, 2:], clocks[:, :2], increment)
    described, starts = describe_turns(turns), np.cumsum(turns.is_legal.sum(1))
    likely_traits = np.add.reduceat(
        described.move_traits * chances[turns.is_legal][:, None], np.append(0, starts[:-1])
    )
    columns = [
        setting_features(turns),
        np.isnan(clocks[:, 1:3]),
        np.nan_to_num(to_log_time(clocks[:, :2], turns) - np.log(EXPECTED_MOVES)),
        np.nan_to_num(to_log_time(last_thinks, turns) + 1) / 2,
        increment / _seconds_a_move(turns),
        np.minimum(turns.game_ply, 120) / 40,
        np.exp(-turns.game_ply / 10),
        entr(chances).sum(1) - 1.5,
        np.log(1.01 - chances.max(1)) / 2,
        np.log(turns.is_legal.sum(1) / 30),
        likely_traits / 2,
        described.traits.reshape(len(turns), -1) / 6,
    ]
    return np.column_stack(columns).astype(np.float32)


def time_taken(turns: GameTurns, games: pa.RecordBatch, random: np.random.Generator) -> FloatArray:
    """Return the seconds that each turn's move took, or NaN where the clocks do not tell.

    Clocks are rounded, often to whole seconds. Each time is spread evenly over its rounding, or no
    interval could hold a stated share of the many equal times in fast games.
    """
    seconds = turns.seconds_taken(games)
    clock_after_s = clocks_after(games, turns.game, turns.ply + 1)
    has_tenths = (np.column_stack([turns.clocks_s, clock_after_s]) % 1 > 0).any(1)
    return np.asarray(
        abs(seconds + (random.random(len(turns)) - 0.5) * np.where(has_tenths, 0.1, 1))
    )


def _seconds_a_move(turns: Turns) -> FloatArray:
    """NaN in correspondence games, where a move's time is not time spent thinking. (turns, 1)"""
    expected_s = turns.context.expected_s[:, None]
    return np.where(expected_s < SPEED_BELOW_S["classical"], expected_s / EXPECTED_MOVES, np.nan)
