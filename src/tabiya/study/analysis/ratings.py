"""Rank players by their matches, and test whether one Elo scale fits them all."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from tabiya.runtime.errors import InputError, suggestion
from tabiya.runtime.parameters import parameter
from tabiya.stats.comparisons.factorial import ENOUGH_EXPECTED
from tabiya.stats.intervals import ALPHA, with_interval
from tabiya.stats.rates import Rates
from tabiya.stats.ratings import Ratings, linked_groups, one_scale_test
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.data import CellResults, tally

MIN_PLAYERS = 3  # Without an anchor, two are told by their match alone.
MAX_PLAYERS_TESTED = 50  # The test of one scale is slow for more, whose matches are short anyway.

Matches = dict[tuple[str, str], list[CellResults]]


class Anchor(NamedTuple):
    """The player whose rating is fixed."""

    player: str
    elo: float


def matches_of(cells: Sequence[CellResults]) -> Matches:
    """Gather the cells that have results, by their player and its opponent."""
    matches: Matches = {}
    for cell in cells:
        if cell.games and cell.opponent not in (None, cell.counts_for):
            matches.setdefault((cell.counts_for, cell.opponent or ""), []).append(cell)
    return matches


def rating_tables(cells: Sequence[CellResults], anchor: Anchor | None = None) -> TablesByName:
    """Give `ratings` of the anchor's group of linked players, or else of the largest group.

    `unrated` lists the other players. `one_scale` needs a loop of matches.
    """
    matches = matches_of(cells)
    everyone = list(dict.fromkeys(name for names in matches for name in names))
    if anchor and anchor.player not in everyone:
        hint = suggestion(anchor.player, everyone) if everyone else "These games hold no match."
        raise InputError(f'{parameter("anchor")}: "{anchor.player}" played no match. {hint}')
    if not matches:
        return {}
    groups = linked_groups(_seats(matches, everyone))
    group = groups[everyone.index(anchor.player)] if anchor else np.bincount(groups).argmax()
    players = list(compress(everyone, groups == group))
    if len(players) < MIN_PLAYERS and not anchor:
        return {}
    matches = {names: each for names, each in matches.items() if names[0] in players}
    seats = _seats(matches, players)
    scores = Rates.of_tallies([tally(each, "score") for each in matches.values()])
    ratings = Ratings.fit(seats, scores)
    if anchor:
        ratings = ratings.anchored(players.index(anchor.player), anchor.elo)
    test = one_scale_test(seats, scores) if len(players) <= MAX_PLAYERS_TESTED else None
    is_sparse = bool(np.median(scores.size) < 2 * ENOUGH_EXPECTED)
    return filled(
        ratings=_ranked(matches, players, ratings),
        one_scale=pd.DataFrame([test._asdict() | {"sparse": is_sparse}] if test else []),
        unrated=pd.DataFrame({"player": list(compress(everyone, groups != group))}),
    )


def _seats(matches: Matches, players: list[str]) -> np.ndarray:
    places = {player: place for place, player in enumerate(players)}
    seats = np.zeros((len(matches), len(players)))
    for row, (player, opponent) in enumerate(matches):
        seats[row, [places[player], places[opponent]]] = 1, -1
    return seats


def _ranked(matches: Matches, players: list[str], ratings: Ratings) -> pd.DataFrame:
    seats = _seats(matches, players)
    played = np.array([sum(cell.games for cell in each) for each in matches.values()])
    won = np.array([sum(cell.total("score") for cell in each) for each in matches.values()])
    games, points = played @ np.abs(seats), won @ (seats > 0) + (played - won) @ (seats < 0)
    order = np.argsort(-ratings.values, stable=True).tolist()
    return pd.DataFrame(
        {
            "player": players[player],
            "games": int(games[player]),
            **with_interval("elo", ratings.estimate(player)),
            "rank": rank,
            "score": points[player] / games[player],
            "p_above_next": ratings.chance_above(player, order[rank]) if order[rank:] else np.nan,
            "shown_strongest": rank == 1
            and all(ratings.chance_above(player, other) > 1 - ALPHA / 2 for other in order[1:]),
        }
        for rank, player in enumerate(order, 1)
    )
