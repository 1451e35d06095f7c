"""Tell which of a player's games came before another, by tags that are often wrong.

A game is earlier if its day is. On the same day it needs an earlier `UTCTime`, or else an earlier
round of the same event. A game whose order cannot be told is not earlier.
"""

import pandas as pd

from tabiya.games.library.pool_columns import IS_OVER_THE_BOARD
from tabiya.games.library.reader import ROUND

LONGEST_BREAK_DAYS = 30  # After a longer one, the same name is that of another event.

# A broadcast's stamp says when its board was set up, which may be before the first round.
_UTC = f"""if({IS_OVER_THE_BOARD} AND {ROUND} IS NOT NULL, NULL,
    try_strptime(tags['UTCDate'] || ' ' || tags['UTCTime'], '%Y.%m.%d %H:%M:%S'))"""
# A broadcast may give a game no `Event`, or one of its own, as in "Round 1: A - B".
_EVENT = r"coalesce(tags['BroadcastName'], regexp_replace(event, '^Round \d+: .*', ''), '')"
DAY = f"coalesce({_UTC}::DATE, date) - DATE '0001-01-01'"
# The games of one day and `series` are ordered by `step`. Where it is 0, none precedes another.
ORDER = f"""{DAY} AS day, if({_UTC} IS NULL, {ROUND}, NULL) AS round,
    CASE WHEN {_UTC} IS NOT NULL THEN 'timed' WHEN {ROUND} IS NOT NULL THEN {_EVENT} END AS series,
    if(series IS NULL, 0, coalesce(epoch({_UTC}::TIME)::BIGINT, {ROUND})) AS step"""
IS_ONLY_STAMPED = "NOT regexp_matches(coalesce(tags['Date'], ''), '[0-9]{4}')"


def earliest_days(sides: pd.DataFrame) -> "pd.Series[int]":
    """Give the first day on which each game can have been over: none before an earlier round.

    `sides` has the columns of `ORDER`, with `player` and `opponent`. Rows may be copies of a game.
    """
    rounds = sides.dropna(subset="round").sort_values("day")
    is_later_event = rounds.groupby(["player", "series"])["day"].diff() > LONGEST_BREAK_DAYS
    rounds = rounds.assign(
        edition=is_later_event.groupby([rounds["player"], rounds["series"]]).cumsum()
    )
    event = ["player", "series", "edition"]
    # A player has one opponent in a round. With more, weekly events share a name, and dates hold.
    rounds["opponents"] = rounds.groupby([*event, "round"])["opponent"].transform("nunique")
    rounds = rounds[rounds.groupby(event)["opponents"].transform("max") <= 1]
    rounds = rounds.sort_values(["round", "day"], ascending=[True, False])
    return (
        rounds.groupby(event)["day"].cummax().reindex(sides.index).fillna(sides["day"]).astype(int)
    )
