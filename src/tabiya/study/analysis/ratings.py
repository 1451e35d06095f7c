"""Rate three or more players from their matches, and test whether one Elo scale fits them all."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tabiya.stats.intervals import with_interval
from tabiya.stats.rates import Rates
from tabiya.stats.ratings import is_connected, one_scale_test, ratings
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.data import CellResults, tally

MIN_PLAYERS = 3


def rating_tables(cells: Sequence[CellResults]) -> TablesByName:
    """Give `ratings` if the matches link all players, and `one_scale` if they also form a loop."""
    matches: dict[tuple[str, str], list[CellResults]] = {}
    for cell in cells:
        if cell.games and cell.opponent not in (None, cell.counts_for):
            matches.setdefault((cell.counts_for, cell.opponent or ""), []).append(cell)
    players = list(dict.fromkeys(name for names in matches for name in names))
    seats = np.array(
        [[(p == one) - (p == other) for p in players] for one, other in matches], float
    )
    if len(players) < MIN_PLAYERS or not is_connected(seats):
        return {}
    scores = Rates.of_tallies([tally(each, "score") for each in matches.values()])
    games = np.abs(seats).T @ [sum(cell.games for cell in each) for each in matches.values()]
    frame = pd.DataFrame(
        {"player": player, "games": int(count), **with_interval("elo", rating)}
        for player, count, rating in zip(players, games, ratings(seats, scores), strict=True)
    ).sort_values("elo", ascending=False)
    test = one_scale_test(seats, scores)
    return filled(ratings=frame, one_scale=pd.DataFrame([test] if test else []))
