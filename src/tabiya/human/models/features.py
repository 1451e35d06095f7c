"""What the trained models read of a turn's ratings, pool, time control and clocks.

Stored models depend on each of these, so none may change its meaning.
"""

import numpy as np

from tabiya.decisions.turns import FloatArray, Turns

_RATINGS = (600, 3100)  # Beyond these there were too few games to learn from.
FIRST_RATINGS = (600, 2800)  # The same for the models of format 1 and 2.
PRESSURE_S = (20, 90)  # Time trouble, and a clock that is merely low.
SETTING_FEATURES = 7 + 2 * len(PRESSURE_S)


def scaled_ratings(turns: Turns) -> FloatArray:
    """Give the mover's rating and the opponent's, on their venue's scale. (turns, 2)"""
    return np.asarray((turns.venue_ratings.clip(*_RATINGS) - 1600) / 400)


def setting_features(turns: Turns) -> FloatArray:
    """Describe who plays, where and how fast. (turns, SETTING_FEATURES)

    The clocks enter as pressure, which is 0 where they are unknown and fades as time grows. So the
    clocks of slow games, which few training games have, change little.
    """
    context, (own, other) = turns.context, scaled_ratings(turns).T
    _, chess_com, board = context.venue_weights(turns.ratings[:, 0]).T
    spare_s = turns.clocks_s[:, :2] + 5 * context.increment_s[:, None]
    columns = [own / 2, (other - own).clip(-1, 1), chess_com, board]
    columns += [chess_com * (own - 2.5), board * (own - 1.5)]
    columns.append(np.log(context.expected_s.clip(30, 7200) / 600) / 2)
    columns += [2 * np.nan_to_num(np.exp(-spare_s / seconds)) for seconds in PRESSURE_S]
    return np.column_stack(columns)


def first_scaled_ratings(turns: Turns) -> FloatArray:
    """Give the ratings as the models of format 1 and 2 read them: as Lichess's."""
    return np.asarray((turns.ratings.clip(*FIRST_RATINGS) - 1600) / 400)
