"""Rank the players of a tournament, or one player, by how much their play resembles assistance."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from tabiya.engines.analysis import analyst
from tabiya.fairplay.evidence import Evidence
from tabiya.fairplay.field import field_cautions, mean_scores, rank_players
from tabiya.fairplay.roster import Roster
from tabiya.fairplay.screen_page import screen_page
from tabiya.fairplay.screen_tables import (
    anonymous,
    descriptions_of,
    games_table,
    players_table,
    skipped_table,
)
from tabiya.fairplay.setup import Setup
from tabiya.games.library import ORDINARY, Library, open_games
from tabiya.human.decisions import examine
from tabiya.human.registry import load_regan
from tabiya.human.sides import MOST_CANDIDATES, list_sides, with_moves
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_count, errors_at
from tabiya.runtime.files import PathName
from tabiya.runtime.words import counted

MOST_GAMES = 20_000
_ALONE = (
    "One player is reported, and the field is their opponents. So q is not corrected for anyone "
    "else, and holds only if this player was chosen before their results or scores were seen."
)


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
        skipped = skipped_table(library)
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
    descriptions = descriptions_of(evidence, scored, setup).reindex(ranking.index)
    players = players_table(sides, examined, ranking, descriptions, setup)
    tables = {
        "players": players,
        "games": games_table(examined, setup.with_p_values(scored, excess)),
    }
    if player is not None:
        tables = {name: table[table["player"] == player] for name, table in tables.items()}
        tables["players"] = tables["players"].assign(q_value=tables["players"]["p_value"])
        cautions.append(_ALONE)
    cautions += [*field_cautions(means), *setup.cautions(examined)]
    cautions += [f"For intrinsic ratings, {each}" for each in load_regan().cautions(setup.method)]
    if unread := skipped["game"].count():
        cautions.append(f"{counted(unread, 'game')} skipped: Chess960, odds or a set-up position.")
    tables = (anonymous(tables) if anonymise else tables) | {"skipped": skipped}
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
