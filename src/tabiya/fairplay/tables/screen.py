"""The tables of `fairplay screen`."""

from typing import Any

import numpy as np
import pandas as pd

from tabiya.engines.analysis import Analyst
from tabiya.fairplay.calibration.ranking import MIN_PLAYER_DECISIONS
from tabiya.fairplay.scoring.evidence import analyse_deeply
from tabiya.fairplay.scoring.feature_names import SHOWN_Z
from tabiya.fairplay.scoring.predicted_decisions import MIN_GAME_DECISIONS, PredictedDecisions
from tabiya.fairplay.screener import Screener
from tabiya.fairplay.tables.clock_use import CLOCK_COLUMNS, clock_use
from tabiya.fairplay.tables.decisions import decisions_table
from tabiya.runtime.parameters import parameter
from tabiya.stats.intervals import with_interval

_TOO_FEW = (
    f"too few decisions: {MIN_PLAYER_DECISIONS} are needed, "
    f"in games with {MIN_GAME_DECISIONS} or more"
)
_PLAYER_COLUMNS = [
    "player",
    "games",
    "decisions",
    "score",
    "p_value",
    "q_value",
    "extrapolated",
    "scored_games",
    "rating",
]
_GAME_COLUMNS = ["game", "player", "colour", "opponent", "rating", "result", "decisions"]
_EXPECTED = ["expected_top1_rate", "expected_mean_loss"]
_MEASURED = ["score", "p_value", "extrapolated", "top1_rate", "mean_loss", *SHOWN_Z, "passes"]


def descriptions_of(
    predicted: PredictedDecisions, scored: pd.DataFrame, screener: Screener, untested: set[str]
) -> pd.DataFrame:
    """Give each scored player's z-scores, intrinsic rating and use of the clock.

    Those ratings are on the calibration's scale, so the `untested` players get none.
    """
    own = scored.groupby("player")
    z_scores = own[SHOWN_Z].mean().apply(screener.calibration.reference.pooled, games=own.size())
    line = screener.calibration.intrinsic_line
    codes, players = pd.factorize(predicted.decisions.of_side("player"))
    estimates = (
        screener.models.regan().intrinsic_ratings(
            predicted.decisions.turns, predicted.played.columns, codes, line
        )
        if len(codes)
        else []
    )
    intrinsic = pd.DataFrame(
        [with_interval("intrinsic_rating", each) for each in estimates], players
    )
    intrinsic.loc[intrinsic.index.isin(untested)] = np.nan
    return intrinsic.round().join([z_scores, clock_use(predicted)])


def players_table(
    sides: pd.DataFrame,
    examined: pd.DataFrame,
    ranking: pd.DataFrame,
    descriptions: pd.DataFrame,
    screener: Screener,
) -> pd.DataFrame:
    players = sides.groupby("player").agg(games=("game", "size"), rating=("rating", "mean")).round()
    players["decisions"] = (
        examined.groupby("player")["decisions"].sum().reindex(players.index, fill_value=0)
    )
    players = (
        players.join(ranking)
        .join(descriptions)
        .sort_values("score", ascending=False, kind="stable")
    )
    players["scored_games"] = players["scored_games"].fillna(0).astype(int)
    low, high = screener.calibration.reference.ratings
    notes = {
        f"no rating: supply one with {parameter('ratings')}": players["rating"].isna(),
        _TOO_FEW: players["score"].isna(),
        "no calibration covers all their games": players["p_value"].isna(),
        f"rated outside the calibration's {low:.0f} to {high:.0f}": ~players["rating"].between(
            low, high
        ),
    }
    players = players.assign(note=np.select(list(notes.values()), list(notes), "")).reset_index()
    others = players.columns.drop([*_PLAYER_COLUMNS, *CLOCK_COLUMNS])
    return players[[*_PLAYER_COLUMNS, *others, *CLOCK_COLUMNS]]


def games_table(sides: pd.DataFrame, examined: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    rounds = sides.drop_duplicates("game").set_index("game")["round"]
    games = examined.assign(
        game=examined["number"], colour=np.where(examined["is_white"], "white", "black")
    )
    expected = scored.dropna(subset="p_value").filter(_EXPECTED)
    games = games[_GAME_COLUMNS].join(scored.filter(_MEASURED)).join(expected)
    games = games.assign(round=examined["game"].map(rounds))
    return games.sort_values("score", ascending=False, kind="stable")


def examined_decisions(
    predicted: PredictedDecisions, deeply: Any, screener: Screener, analyst: Analyst
) -> pd.DataFrame:
    """List the decisions, with the deep pass for the sides that are in `deeply`."""
    is_deep = np.isin(predicted.side, deeply)
    quick, deep = predicted[~is_deep], predicted[is_deep]
    tables = [decisions_table(quick, screener, None)]
    tables += [decisions_table(deep, screener, analyse_deeply(deep, analyst))] if len(deep) else []
    table = pd.concat(tables)
    return table.sort_values(["game", "ply"], ignore_index=True) if len(table) else table


def anonymous(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Name players by their rank, and round the ratings, which a crosstable would match."""
    players, games = (tables[name].round({"rating": -2}) for name in ("players", "games"))
    games = games.drop(columns=_EXPECTED, errors="ignore")  # They give the exact rating away.
    labels = {name: f"Player {rank}" for rank, name in enumerate(players["player"], 1)}
    return {
        "players": players.assign(player=players["player"].map(labels)),
        "games": games.assign(**{role: games[role].map(labels) for role in ("player", "opponent")}),
    }
