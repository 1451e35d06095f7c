"""The tables of `fairplay screen`."""

import numpy as np
import pandas as pd

from tabiya.fairplay.calibration.ranking import MIN_PLAYER_DECISIONS
from tabiya.fairplay.scoring.feature_names import SHOWN_Z
from tabiya.fairplay.scoring.predicted_decisions import MIN_GAME_DECISIONS, PredictedDecisions
from tabiya.fairplay.screener import Screener
from tabiya.games.library.reader import ORDINARY, Library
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


def skipped_table(library: Library, anonymise: bool) -> pd.DataFrame:
    """List the games that cannot be read or screened, each with the reason."""
    # The reader's own reason quotes the file, where any word may be a name.
    reason = "'it cannot be read'" if anonymise else "reason"
    frame: pd.DataFrame = library.read(
        f"""SELECT NULL::BIGINT AS game, line, {reason} AS reason FROM set_aside UNION ALL
        SELECT {library.numbering}, line, CASE
            WHEN chess960 THEN 'it is Chess960'
            ELSE 'it is an odds game, or starts from a set-up position' END
        FROM games WHERE NOT ({ORDINARY}) ORDER BY line"""
    ).to_pandas()
    return frame.astype({"game": "Int64"})


def descriptions_of(
    predicted: PredictedDecisions, scored: pd.DataFrame, screener: Screener, untested: set[str]
) -> pd.DataFrame:
    """Give each scored player's z-scores, pooled as the score is, and intrinsic rating.

    Those ratings are on the calibration's scale, so the `untested` players get none.
    """
    own = scored.groupby("player")
    z_scores = own[SHOWN_Z].mean().apply(screener.calibration.reference.pooled, games=own.size())
    codes, players = pd.factorize(predicted.decisions.of_side("player"))
    estimates = (
        screener.models.regan().intrinsic_ratings(
            predicted.decisions.turns, predicted.played.columns, codes
        )
        if len(codes)
        else []
    )
    intrinsic = pd.DataFrame(
        [with_interval("intrinsic_rating", each) for each in estimates], players
    )
    intrinsic.loc[intrinsic.index.isin(untested)] = np.nan
    return intrinsic.round().join(z_scores)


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
    return players[[*_PLAYER_COLUMNS, *players.columns.drop(_PLAYER_COLUMNS)]]


def games_table(examined: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    games = examined.assign(
        game=examined["number"], colour=np.where(examined["is_white"], "white", "black")
    )
    measured = scored[["score", "p_value", "extrapolated", "top1_rate", "mean_loss", *SHOWN_Z]]
    return games[_GAME_COLUMNS].join(measured).sort_values("score", ascending=False, kind="stable")


def anonymous(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Name players by their rank, and round the ratings, which a crosstable would match."""
    players, games = (tables[name].round({"rating": -2}) for name in ("players", "games"))
    labels = {name: f"Player {rank}" for rank, name in enumerate(players["player"], 1)}
    return {
        "players": players.assign(player=players["player"].map(labels)),
        "games": games.assign(**{role: games[role].map(labels) for role in ("player", "opponent")}),
    }
