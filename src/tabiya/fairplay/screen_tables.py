"""The tables of `fairplay screen`."""

import numpy as np
import pandas as pd

from tabiya.fairplay.evidence import LEAST_DECISIONS, Evidence
from tabiya.fairplay.field import LEAST_IN_ALL
from tabiya.fairplay.glossary import SHOWN_Z
from tabiya.fairplay.setup import Setup
from tabiya.games.library import ORDINARY, Library
from tabiya.human.registry import load_regan
from tabiya.stats.intervals import with_interval

_TOO_FEW = f"too few decisions: {LEAST_IN_ALL} are needed, in games with {LEAST_DECISIONS} or more"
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


def skipped_table(library: Library) -> pd.DataFrame:
    frame: pd.DataFrame = library.read(
        f"""SELECT NULL::BIGINT AS game, line, reason FROM set_aside UNION ALL
        SELECT {library.numbering}, line, CASE
            WHEN chess960 THEN 'it is Chess960'
            ELSE 'it is an odds game, or starts from a set-up position' END
        FROM games WHERE NOT ({ORDINARY}) ORDER BY line"""
    ).to_pandas()
    return frame.astype({"game": "Int64"})


def descriptions_of(evidence: Evidence, scored: pd.DataFrame, setup: Setup) -> pd.DataFrame:
    """Give each scored player's z-scores, pooled as the score is, and intrinsic rating."""
    own = scored.groupby("player")
    z_scores = own[SHOWN_Z].mean().apply(setup.calibration.reference.pooled, games=own.size())
    codes, players = pd.factorize(evidence.decisions.of_side("player"))
    estimates = (
        load_regan().intrinsic_ratings(evidence.decisions.turns, evidence.played.columns, codes)
        if len(codes)
        else []
    )
    intrinsic = pd.DataFrame(
        [with_interval("intrinsic_rating", each) for each in estimates], players
    )
    return intrinsic.round().join(z_scores)


def players_table(
    sides: pd.DataFrame,
    examined: pd.DataFrame,
    ranking: pd.DataFrame,
    descriptions: pd.DataFrame,
    setup: Setup,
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
    low, high = setup.calibration.reference.ratings
    notes = {
        "no rating: supply one with --ratings": players["rating"].isna(),
        _TOO_FEW: players["score"].isna(),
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
    """Players go by their rank, and ratings are rounded, as a crosstable would give them away."""
    players, games = (tables[name].round({"rating": -2}) for name in ("players", "games"))
    labels = {name: f"Player {rank}" for rank, name in enumerate(players["player"], 1)}
    return {
        "players": players.assign(player=players["player"].map(labels)),
        "games": games.assign(**{role: games[role].map(labels) for role in ("player", "opponent")}),
    }
