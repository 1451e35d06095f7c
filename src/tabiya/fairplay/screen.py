"""Rank the players of a tournament, or one player, by how much their play resembles assistance."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from tabiya.decisions.roster import Roster
from tabiya.decisions.sides import MAX_CANDIDATES, list_sides, with_moves
from tabiya.fairplay import NOT_A_VERDICT
from tabiya.fairplay.calibration.ranking import (
    field_cautions,
    field_median,
    mean_scores,
    rank_players,
    usual_scores,
)
from tabiya.fairplay.pages.screen import screen_page
from tabiya.fairplay.scoring.human_models import ScreeningModel
from tabiya.fairplay.screen_tables import (
    anonymous,
    descriptions_of,
    games_table,
    players_table,
    skipped_table,
)
from tabiya.fairplay.screener import Screener
from tabiya.games.library.reader import ORDINARY, Library, open_games
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import takes_numpy_numbers
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.words import counted

MAX_GAMES = 20_000
_ONE_PLAYER_CAUTION = (
    "One player is reported, and the field is their opponents. So q is not corrected for anyone "
    "else, and holds only if this player was chosen before their results or scores were seen."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FairPlayScreen(Report):
    """Players, ranked by how much their play resembles engine assistance. It is never a verdict.

    The tables are `players`, which is its frame, `games` and `skipped`.

    Attributes:
        source: The name of the file or library. It is empty in an anonymous screen.
        usual_scores: For each rank, the range of 95% of honest fields, as `low` and `high`.
        least_p_value: The smallest p-value that the calibration's own games support.
        not_covered: Why the calibration does not hold for some games, if that is so. A player with
            such a game gets no p-value, q-value or intrinsic rating.
        method: The engine, the model and the calibration.
        cautions: What limits the result.
    """

    main_tables = ("players", "skipped")
    other_tables = ("games",)

    source: str
    usual_scores: pd.DataFrame
    least_p_value: float
    not_covered: list[str]
    method: dict[str, str]
    cautions: list[str]

    def _page(self) -> Page:
        return screen_page(self)


@takes_numpy_numbers
def screen_games(
    games: PathName,
    out: PathName | None = None,
    *,
    ratings: PathName | None = None,
    player: str | None = None,
    anonymise: bool = False,
    model: ScreeningModel = None,
    calibration: PathName | None = None,
    engine: str | Sequence[str] = defaults.ENGINE,
    depth: int | None = None,
    workers: int | Workers | None = None,
    cluster: str | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> FairPlayScreen:
    """Rank players by how much their play resembles engine assistance.

    This is a screen, not a verdict. It says whose games to look at, and gives no probability of
    cheating.

    Args:
        games: A PGN file, which may be compressed, or a library.
        out: A folder for the page, its tables and its figures. By default, nothing is written.
        ratings: A CSV file with the column player, and rating or spellings or both. It replaces the
            games' ratings, and joins the spellings of one name.
        player: Report this player alone, measured from the field of their opponents.
        anonymise: Whether to hide the names, and round the ratings to hundreds.
        model: "builtin", "maia1" or a blend, by its folder or from `load_move_model`. By default,
            the calibration's, or else Maia-1 if it is installed.
        calibration: The folder of a calibration, or "lichess-rapid". By default the shipped one,
            but then only the games that it covers get p-values.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the engine searches. By default, as for the calibration.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, to analyse there.
        encoding: Of PGN and CSV files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.

    Returns:
        Each player's score, p-value and q-value, and the score of each game.

    Example:
        >>> import tabiya
        >>> screen = tabiya.screen_games("event.pgn", anonymise=True)  # doctest: +SKIP
        >>> screen.to_frame().query("q_value <= 0.05")  # doctest: +SKIP
    """
    workers = Workers.of(workers, cluster)
    FairPlayScreen.check_out(out, games, ratings)
    roster = Roster.read(ratings, encoding)
    screener = Screener.prepare(engine, depth, model, calibration)
    with (
        open_games(Path(games), workers, encoding, time_control, pool) as library,
        errors_at(games),
    ):
        skipped = skipped_table(library, anonymise)
        sides, cautions = _named_sides(library, roster, player, anonymise)
        if player is not None:  # The opponents are analysed too, as the field to measure from.
            player = _find_player(sides, roster, player, anonymise)
            sides = sides[(sides["player"] == player) | (sides["opponent"] == player)]
        if sides.empty:
            reason = f" The first was skipped: {skipped['reason'].iloc[0]}." if len(skipped) else ""
            raise InputError(f"there is no game of standard chess by a named player.{reason}")
        rated = with_moves(library, sides.dropna(subset="rating"))
    predicted = screener.predict(rated, workers)
    scored, examined = screener.score_games(predicted), predicted.decisions.side_frame()
    means = mean_scores(scored)
    coverage = screener.coverage(examined.loc[scored.index], field_median(means))
    untested = set(scored.loc[coverage.uncovered, "player"])
    ranking, excess = rank_players(means, screener.calibration.reference, untested)
    descriptions = descriptions_of(predicted, scored, screener, untested).reindex(ranking.index)
    players = players_table(sides, examined, ranking, descriptions, screener)
    tables = {
        "players": players,
        "games": games_table(examined, screener.with_p_values(scored, coverage, excess)),
    }
    if player is not None:
        tables = {name: table[table["player"] == player] for name, table in tables.items()}
        tables["players"] = tables["players"].assign(q_value=tables["players"]["p_value"])
    cautions += coverage.cautions
    if tables["players"]["p_value"].notna().any():
        cautions += [_ONE_PLAYER_CAUTION] if player is not None else []
        cautions += field_cautions(means)
        regan_cautions = screener.models.regan().cautions(screener.settings)
        cautions += [f"For intrinsic ratings, {each}" for each in regan_cautions]
    if unread := skipped["game"].count():
        cautions.append(f"{counted(unread, 'game')} skipped: Chess960, odds or a set-up position.")
    tables = (anonymous(tables) if anonymise else tables) | {"skipped": skipped}
    return FairPlayScreen(
        tables=tables,
        source="" if anonymise else Path(games).name,
        usual_scores=usual_scores(tables["players"]["score"].count()),
        least_p_value=screener.calibration.reference.conformal.least_supported,
        not_covered=coverage.reasons,
        method=screener.method(),
        cautions=[NOT_A_VERDICT, *cautions],
    ).save(out)


def _named_sides(
    library: Library, roster: Roster, player: str | None, anonymise: bool
) -> tuple[pd.DataFrame, list[str]]:
    """List the sides of named players, with cautions on what that leaves out."""
    if len(library) > (most := MAX_CANDIDATES if player else MAX_GAMES):
        raise InputError(
            f"it has {len(library):,} games, and this screen takes up to {most:,}. "
            "Choose some with `tabiya games export`."
        )
    listed, cautions = list_sides(library, ORDINARY), library.omissions()
    cautions += library.control_cautions()
    distinct = roster.applied(listed)
    named = distinct.dropna(subset="player")
    if copies := listed["game"].drop(distinct.index).nunique():
        cautions.append(f"{counted(copies, 'game')} came twice, move for move, and counted once.")
    if unnamed := len(distinct) - len(named):
        cautions.append(f"{counted(unnamed, 'side')} without a real name had to be left out.")
    return named, cautions + roster.cautions(listed["player"].dropna(), not anonymise)


def _find_player(sides: pd.DataFrame, roster: Roster, player: str, anonymise: bool) -> str:
    names = list(sides["player"].unique())
    if (name := roster.identify([*names, player])[player]) not in names:
        near = [] if anonymise else get_close_matches(player, names, 3)
        raise InputError(
            f'no game here is by "{player}".' + f" Did you mean {' or '.join(near)}?" * bool(near)
        )
    return name
