"""What the trained models read of a turn's ratings, pool, time control and clocks.

Stored models depend on each of these, so none may change its meaning.
"""

import numpy as np

from tabiya.decisions.turns import FloatArray, Turns

_RATINGS = (600, 3100)  # Beyond these there were too few games to learn from.
FIRST_RATINGS = (600, 2800)  # The same for the models of format 1 and 2.
_LEVEL, _UNIT = 1600, 400  # A scaled rating counts from this level, in these units.
_USUAL_ON_CHESS_COM, _USUAL_AT_A_BOARD = 2.5, 1.5  # Scaled: 2600 and 2200.
_USUAL_GAME_S, _GAME_RANGE_S = 600, (30, 7200)
_INCREMENTS_TO_SPARE = 5  # So many moves' increments count as time in hand.
PRESSURE_S = (20, 90)  # Time trouble, and a clock that is merely low.
SETTING_FEATURES = 7 + 2 * len(PRESSURE_S)


def scaled_ratings(turns: Turns) -> FloatArray:
    """Give the mover's rating and the opponent's, on their venue's scale. (turns, 2)"""
    return np.asarray((turns.venue_ratings.clip(*_RATINGS) - _LEVEL) / _UNIT)


def setting_features(turns: Turns) -> FloatArray:
    """Describe who plays, where and how fast. (turns, SETTING_FEATURES)

    The clocks enter as pressure, which is 0 where they are unknown and fades as time grows. So the
    clocks of slow games, which few training games have, change little.
    """
    context, (own, other) = turns.context, scaled_ratings(turns).T
    _, chess_com, board = context.venue_weights(turns.ratings[:, 0]).T
    spare_s = turns.clocks_s[:, :2] + _INCREMENTS_TO_SPARE * context.increment_s[:, None]
    columns = [own / 2, (other - own).clip(-1, 1), chess_com, board]
    columns += [chess_com * (own - _USUAL_ON_CHESS_COM), board * (own - _USUAL_AT_A_BOARD)]
    columns.append(np.log(context.expected_s.clip(*_GAME_RANGE_S) / _USUAL_GAME_S) / 2)
    columns += [2 * np.nan_to_num(np.exp(-spare_s / seconds)) for seconds in PRESSURE_S]
    return np.column_stack(columns)


def first_scaled_ratings(turns: Turns) -> FloatArray:
    """Give the ratings as the models of format 1 and 2 read them: as Lichess's."""
    return np.asarray((turns.ratings.clip(*FIRST_RATINGS) - _LEVEL) / _UNIT)
