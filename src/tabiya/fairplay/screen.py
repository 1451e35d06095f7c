"""Rank the players of a tournament, or one player, by how much their play resembles assistance."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from tabiya.engines.analysis import analyst
from tabiya.fairplay.evidence import LEAST_DECISIONS, Evidence
from tabiya.fairplay.field import LEAST_IN_ALL, field_cautions, mean_scores, rank_players
from tabiya.fairplay.glossary import SHOWN_Z
from tabiya.fairplay.roster import Roster
from tabiya.fairplay.screen_page import screen_page
from tabiya.fairplay.setup import Setup
from tabiya.games.library import ORDINARY, Library, open_games
from tabiya.human.decisions import examine
from tabiya.human.registry import load_regan
from tabiya.human.sides import MOST_CANDIDATES, list_sides, with_moves
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_count, errors_at
from tabiya.runtime.files import PathName
from tabiya.runtime.words import counted
from tabiya.stats.intervals import with_interval

MOST_GAMES = 20_000
_ALONE = (
    "One player is reported, and the field is their opponents. So q is not corrected for anyone "
    "else, and holds only if this player was chosen before their results or scores were seen."
)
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


def screen_games(
    games: PathName,
    out: PathName | None = None,
    *,
    ratings: PathName | None = None,
    player: str | None = None,
    anonymise: bool = False,
    model: str | None = None,
    calibration: PathName | None = None,
    engine: str | Sequence[str] = "stockfish",
    depth: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> Report:
    """Screen every player, or only `player`. The result is a screen, and never a verdict.

    `ratings` is a CSV file with the columns player, rating and, if wanted, spellings.
    """
    check_count("workers", workers)
    roster = Roster.read(ratings)
    setup = Setup.prepare(engine, depth, model, calibration)
    with open_games(Path(games), workers) as library, errors_at(games):
        skipped = _skipped(library)
        sides, cautions = _field(library, roster, player, anonymise)
        if player is not None:  # The opponents are analysed too, as the field to measure from.
            player = _spelling(sides, roster, player, anonymise)
            sides = sides[(sides["player"] == player) | (sides["opponent"] == player)]
        if sides.empty:
            reason = f" The first was skipped: {skipped['reason'].iloc[0]}." if len(skipped) else ""
            raise InputError(f"there is no game of standard chess by a named player.{reason}")
        rated = with_moves(library, sides.dropna(subset="rating"))
    with analyst(setup.method, workers, cluster) as running:
        evidence = Evidence.of(examine(rated, running), setup.people)
    scored, examined = setup.score_games(evidence), evidence.decisions.side_frame()
    ranking, excess = rank_players(means := mean_scores(scored), setup.calibration.reference)
    descriptions = _descriptions(evidence, scored, setup).reindex(ranking.index)
    players = _players(sides, examined, ranking, descriptions, setup)
    tables = {"players": players, "games": _games(examined, setup.with_p_values(scored, excess))}
    if player is not None:
        tables = {name: table[table["player"] == player] for name, table in tables.items()}
        tables["players"] = tables["players"].assign(q_value=tables["players"]["p_value"])
        cautions.append(_ALONE)
    cautions += [*field_cautions(means), *setup.cautions(examined)]
    cautions += [f"For intrinsic ratings, {each}" for each in load_regan().cautions(setup.method)]
    if unread := skipped["game"].count():
        cautions.append(f"{counted(unread, 'game')} skipped: Chess960, odds or a set-up position.")
    tables = (_anonymous(tables) if anonymise else tables) | {"skipped": skipped}
    page = screen_page("" if anonymise else Path(games).name, tables, setup, cautions)
    return Report.write(page, tables, out, ["players", "skipped"])


def _field(
    library: Library, roster: Roster, player: str | None, anonymise: bool
) -> tuple[pd.DataFrame, list[str]]:
    """List the sides of named players, with cautions on what that leaves out."""
    if len(library) > (most := MOST_CANDIDATES if player else MOST_GAMES):
        raise InputError(
            f"it has {len(library):,} games, and this screen takes up to {most:,}. "
            "Choose some with `tabiya games export`."
        )
    listed, cautions = list_sides(library, ORDINARY), library.omissions()
    distinct = roster.applied(listed)
    named = distinct.dropna(subset="player")
    if copies := listed["game"].drop(distinct.index).nunique():
        cautions.append(f"{counted(copies, 'game')} came twice, move for move, and counted once.")
    if unnamed := len(distinct) - len(named):
        cautions.append(f"{counted(unnamed, 'side')} without a real name had to be left out.")
    return named, cautions + roster.doubts(listed["player"].dropna(), not anonymise)


def _spelling(sides: pd.DataFrame, roster: Roster, player: str, anonymise: bool) -> str:
    names = list(sides["player"].unique())
    if (name := roster.identify([*names, player])[player]) not in names:
        near = [] if anonymise else get_close_matches(player, names, 3)
        raise InputError(
            f'no game here is by "{player}".' + f" Did you mean {' or '.join(near)}?" * bool(near)
        )
    return name


def _skipped(library: Library) -> pd.DataFrame:
    frame: pd.DataFrame = library.read(
        f"""SELECT NULL::BIGINT AS game, line, reason FROM set_aside UNION ALL
        SELECT {library.numbering}, line, CASE
            WHEN chess960 THEN 'it is Chess960'
            ELSE 'it is an odds game, or starts from a set-up position' END
        FROM games WHERE NOT ({ORDINARY}) ORDER BY line"""
    ).to_pandas()
    return frame.astype({"game": "Int64"})


def _descriptions(evidence: Evidence, scored: pd.DataFrame, setup: Setup) -> pd.DataFrame:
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


def _players(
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


def _games(examined: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    games = examined.assign(
        game=examined["number"], colour=np.where(examined["is_white"], "white", "black")
    )
    measured = scored[["score", "p_value", "extrapolated", "top1_rate", "mean_loss", *SHOWN_Z]]
    return games[_GAME_COLUMNS].join(measured).sort_values("score", ascending=False, kind="stable")


def _anonymous(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Players go by their rank, and ratings are rounded, as a crosstable would give them away."""
    players, games = (tables[name].round({"rating": -2}) for name in ("players", "games"))
    labels = {name: f"Player {rank}" for rank, name in enumerate(players["player"], 1)}
    return {
        "players": players.assign(player=players["player"].map(labels)),
        "games": games.assign(**{role: games[role].map(labels) for role in ("player", "opponent")}),
    }
