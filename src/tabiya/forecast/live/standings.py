"""Project standings and match scores from each game's chances. The games count as independent."""

from functools import reduce

import numpy as np
import pandas as pd

from tabiya.forecast.inputs.timelines import Chances
from tabiya.forecast.prediction.batches import CHANCE_COLUMNS
from tabiya.rules.results import POINTS, GameResult

SIMULATIONS = 4000  # A chance is then within 0.016 of the exact one, 95 times in 100.
_MATCH_COLUMNS = ["round", "home", "away", "home_points", "away_points", "home_expected"]
_MATCH_COLUMNS += ["away_expected", "p_home", "p_tie", "p_away"]


def standings_table(games: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Give each player's points, those expected after these games, and the chance to lead then."""
    names = games[["white", "black"]].to_numpy()
    players = pd.Series(names.ravel()).dropna().unique()
    as_white, as_black = ((names[:, [side]] == np.array(players)) * 1.0 for side in (0, 1))

    def totals(white_points: Chances, rows: "pd.Series[bool]") -> Chances:
        return np.asarray(white_points @ as_white[rows] + (1 - white_points) @ as_black[rows])

    chances, is_over = _chances(games), games["result"] != GameResult.UNFINISHED
    points = totals(chances[is_over] @ POINTS, is_over)
    draws = np.random.default_rng(seed).random((SIMULATIONS, (~is_over).sum(), 1))
    outcomes = (draws > chances[~is_over].cumsum(1)[:, :2]).sum(2)
    finals = points + totals(np.array(POINTS)[outcomes], ~is_over)
    table = {
        "player": players,
        "points": points,
        "expected": points + totals(chances[~is_over] @ POINTS, ~is_over),
        "p_lead": (finals == finals.max(1, keepdims=True, initial=0)).mean(0),
    }
    return pd.DataFrame(table).sort_values("expected", ascending=False, kind="stable").round(3)


def matches_table(games: pd.DataFrame) -> pd.DataFrame:
    """List each match between two teams in a round, or the one match of two players."""
    sides = games[["white_team", "black_team"]].set_axis(["white", "black"], axis=1)
    rounds = games["round"]
    if sides.isna().all(axis=None) and games[["white", "black"]].stack().nunique() == 2:
        sides, rounds = games[["white", "black"]], pd.Series(np.nan, games.index)
    pairs, rows = pd.Series(map(frozenset, sides.to_numpy()), sides.index), []
    sides = sides.assign(round=rounds, pair=pairs).dropna(subset=["white", "black"])
    for _, boards in sides.groupby(["round", "pair"], sort=False, dropna=False):
        home, away, number = boards.iloc[0][["white", "black", "round"]]
        chances = _chances(games.loc[boards.index])
        for_home = np.where(boards[["white"]] == home, chances, chances[:, ::-1])
        is_over = (games.loc[boards.index, "result"] != GameResult.UNFINISHED).to_numpy()
        scores = [*_both_scores(for_home[is_over]), *_both_scores(for_home)]
        rows.append([number, home, away, *scores, *match_chances(for_home)])
    return pd.DataFrame(rows, columns=_MATCH_COLUMNS).astype({"round": "Int64"}).round(3)


def match_chances(chances: Chances) -> tuple[float, float, float]:
    """Give a side's chances to win, tie and lose a match, from its chances in each game.

    >>> match_chances(np.array([[1, 0, 0], [0.25, 0.25, 0.5]]))
    (0.5, 0.5, 0.0)
    """
    by_half_points_lost, level = reduce(np.convolve, chances), len(chances)
    win, tie, loss = (part.sum() for part in np.split(by_half_points_lost, [level, level + 1]))
    return float(win), float(tie), float(loss)


def _both_scores(chances: Chances) -> tuple[float, float]:
    own = float(np.sum(chances @ POINTS))
    return own, len(chances) - own


def _chances(games: pd.DataFrame) -> Chances:
    return games[list(CHANCE_COLUMNS)].to_numpy(float)
