"""Prepare for an opponent: their likely lines, and where those meet a player's own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from math import prod, sqrt
from typing import Self

import pandas as pd

from tabiya.decisions.player_names import PlayerNames
from tabiya.decisions.sides import with_columns
from tabiya.games.filters import Colour
from tabiya.games.library.reader import open_games
from tabiya.human.model import MoveModel
from tabiya.human.registry import load_move_model
from tabiya.players.moves.peers import BASE_MODEL
from tabiya.players.openings.forecasts import chances_after
from tabiya.players.openings.habits import Habits
from tabiya.players.openings.likely_lines import LikelyLine, likely_lines
from tabiya.players.openings.lines import Line, spelled
from tabiya.players.openings.names import OpeningNames
from tabiya.players.openings.repertoire import Repertoire
from tabiya.players.pages.preparation import preparation_page
from tabiya.players.selection import PlayerGames, Selection
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.report.tables import Row
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.parameters import parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.runtime.words import listed

MOST_LINES, MOST_MEETINGS, MOST_CHOICES = 7, 5, 3
OTHER_COLOUR = {"white": "black", "black": "white"}
USUAL_FIRST_MOVES = ("e2e4", "d2d4")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Preparation(Report):
    """What an opponent is likely to play. A `colour` in its tables is always the opponent's.

    The tables are `lines`, which is its frame, the first `choices` and the whole `repertoire`.
    Prepared for a player, it also has `meetings`, with that player's chances in each line.

    Attributes:
        player: The opponent.
        for_player: The player who prepares, or None.
        summary: How many games of each were used, in words.
        cautions: What limits the result.

    Example:
        >>> import tabiya
        >>> tabiya.prepare_for_opponent("games.pgn", player="Ann").to_frame()  # doctest: +SKIP
    """

    main_tables = ("lines", "choices", "meetings")
    other_tables = ("repertoire",)

    player: str
    for_player: str | None
    summary: str
    cautions: list[str]

    def _page(self) -> Page:
        return preparation_page(self)


@dataclass(frozen=True)
class _Person:
    games: PlayerGames
    repertoire: Repertoire
    own: Habits
    opponents: Habits  # The moves that they have met.

    @classmethod
    def of(cls, games: PlayerGames, names: OpeningNames, peers: MoveModel) -> Self:
        repertoire = Repertoire.of(games, names)
        moves, side = repertoire.moves, games.usual_side()
        own = Habits.of(moves[moves["is_own"]], side, peers)
        opponents = Habits.of(moves[~moves["is_own"]], side, peers, half_life=float("inf"))
        return cls(games, repertoire, own, opponents)

    def games_after(self, colour: str, line: Line) -> int:
        return len(self.repertoire.games_after(colour, line))

    def often_reaches(self, colour: str, line: Line, least: int) -> bool:
        """Ask for more games of someone who has many, so that lines end while they are likely."""
        return self.games_after(colour, line) >= max(least, least * sqrt(len(self.games)) / 8)


@takes_numpy_numbers
def prepare_for_opponent(
    games: PathName | Iterable[PathName],
    out: PathName | None = None,
    *,
    player: str | Sequence[str] | None = None,
    for_player: str | Sequence[str] | None = None,
    rating: int | None = None,
    for_rating: int | None = None,
    speeds: str | Sequence[str] = (),
    colour: Colour | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    max_games: int = defaults.PLAYER_GAMES,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> Preparation:
    """Say what an opponent is likely to play, and where they score badly. It needs no engine.

    Args:
        games: PGN files, which may be compressed, a folder of them, or a library.
        out: A folder for the page, its tables and its figures. By default, nothing is written.
        player: The opponent's name, or their several names. It may be left out if one player is in
            nearly every game.
        for_player: The player who prepares, whose games must be among `games` too.
        rating: One to use in place of the opponent's own.
        for_rating: Likewise, for the player who prepares.
        speeds: Use only games of these speeds, such as "rapid".
        colour: The opponent's colour in the coming game, "white" or "black". By default, both.
        since: The first day of the games to use.
        until: The last day.
        max_games: The most games to use of each player. The newest are taken.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.

    Returns:
        The opponent's likely lines with their chances, and how they have scored in each.

    Example:
        >>> import tabiya
        >>> tabiya.prepare_for_opponent("club.pgn", player="Ann", for_player="Bo")  # doctest: +SKIP
    """
    paths, filters = as_paths(games), (speeds, since, until, max_games)
    Preparation.check_out(out, *paths)
    selection = Selection.of(colour, *filters)
    if for_rating is not None and not for_player:
        raise InputError(f"{parameter('for_rating')} needs {parameter('for_player')}.")
    names, peers, me = OpeningNames.load(), load_move_model(BASE_MODEL), None
    with (
        open_games(paths, None, encoding, time_control, pool) as library,
        errors_at(listed(list(map(str, paths)))),
    ):
        found = PlayerNames.find(library, player)
        them = _Person.of(PlayerGames.of(library, found, selection, rating), names, peers)
        if for_player:
            if (mine := PlayerNames.find(library, for_player)).spellings == found.spellings:
                raise InputError(
                    f"{found} is both players. Name the opponent as {parameter('player')}."
                )
            own_games = PlayerGames.of(
                library, mine, Selection.of(None, *filters), for_rating, "for_rating"
            )
            me = _Person.of(own_games, names, peers)
    colours = [colour] if colour else list(OTHER_COLOUR)
    tables = {
        "lines": pd.DataFrame(row for each in colours for row in _lines(them, each)),
        "choices": pd.DataFrame(row for each in colours for row in _choices(them, each)),
        "repertoire": them.repertoire.tree(),
    }
    summary = f"{found}: {them.games.summary()}."
    ratings = them.games.sides[["rating", "rating"]].to_numpy()
    cautions = them.games.cautions + peers.pool_cautions(them.games.batch, ratings, "game")
    if me:
        meetings = [_meetings(them, me, each) for each in colours]
        tables["meetings"] = pd.concat(meetings, ignore_index=True)
        summary += f" {me.games.name}: {me.games.summary()}."
        cautions = cautions + _about_both(them.games, me.games)
    return Preparation(
        tables=tables,
        player=str(found),
        for_player=me.games.name if me else None,
        summary=summary,
        cautions=cautions,
    ).save(out)


def _choices(them: _Person, colour: str) -> Iterator[Row]:
    for line in [()] if colour == "white" else [(move,) for move in USUAL_FIRST_MOVES]:
        for move, chance in islice(them.own.chances(line).items(), MOST_CHOICES):
            yield {
                "colour": colour,
                "after": " ".join(spelled(line)),
                "move": spelled((*line, move))[-1],
                "chance": chance,
                "games": them.games_after(colour, (*line, move)),
            }


def _lines(them: _Person, colour: str) -> Iterator[Row]:
    """List their lines against the moves that they usually meet. A `chance` is of their moves."""
    habits = {colour: them.own, OTHER_COLOUR[colour]: them.opponents}
    found = likely_lines(**habits, is_known=lambda line: them.often_reaches(colour, line, 2))
    for line in islice(found, MOST_LINES):
        theirs = line.chances[::2] if colour == "white" else line.chances[1::2]
        yield _described(them, colour, line) | {"chance": prod(theirs)}


def _meetings(them: _Person, me: _Person, colour: str) -> pd.DataFrame:
    """List the lines of both repertoires. A `chance` is of both players' moves."""
    mine = OTHER_COLOUR[colour]

    def is_known(line: Line) -> bool:
        return them.often_reaches(colour, line, 1) and me.often_reaches(mine, line, 1)

    found = likely_lines(**{colour: them.own, mine: me.own}, is_known=is_known)
    lines = sorted(islice(found, MOST_MEETINGS), key=lambda line: -prod(line.chances))
    table = pd.DataFrame(
        _described(them, colour, line)
        | {"chance": prod(line.chances), "own_games": me.games_after(mine, line.moves)}
        for line in lines
    )
    pairing = with_columns(
        them.games.usual_side(),
        is_white=[mine == "white"],
        rating=[me.games.rating],
        opponent_rating=[them.games.rating],
    )
    sides = pairing.take([0] * len(lines))
    table[["p_win", "p_draw", "p_loss"]] = chances_after(sides, [line.moves for line in lines])
    return table


def _described(them: _Person, colour: str, line: LikelyLine) -> Row:
    chances = " ".join(f"{chance:.3f}" for chance in line.chances)
    return them.repertoire.describe(colour, line.moves) | {"move_chances": chances}


def _about_both(them: PlayerGames, me: PlayerGames) -> list[str]:
    cautions = [f"Of {me.name}: {each}" for each in me.cautions if each not in them.cautions]
    if them.usual_side()["pool"] != me.usual_side()["pool"]:
        cautions.append(
            "The two ratings are of different pools, and the forecasts take both to be of the "
            f"opponent's. Give {me.name}'s rating there as {parameter('for_rating')}."
        )
    return cautions
