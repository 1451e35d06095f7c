"""Find one player's games among those given, the newest first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self, get_args

import chess
import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.player_names import PlayerNames
from tabiya.decisions.sides import with_moves
from tabiya.decisions.turns import FloatArray
from tabiya.engines.query import Query
from tabiya.games.filters import Colour, GameFilter
from tabiya.games.library.pool_notes import pool_assumptions, pools_in_words
from tabiya.games.library.reader import ORDINARY, PLAYED, ROUND, Library
from tabiya.games.ratings import MAX_RATING, MIN_RATING
from tabiya.rules.colours import BLACK, WHITE
from tabiya.rules.results import GameResult
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import check_choice, check_count, parameter
from tabiya.runtime.words import counted

MAX_GAMES, RECENT_GAMES = 20_000, 20
_DAY = "coalesce(date, make_date(year, 1, 1))"
_TIME = "try_cast(left(coalesce(tags['UTCTime'], tags['EndTime'], tags['Time']), 8) AS TIME)"
_NEWEST_FIRST = f"{_DAY} DESC NULLS LAST, {_TIME} DESC, {ROUND} DESC, game DESC"
# chess.com names the opening only in an address.
_OPENING = r"""coalesce(opening || coalesce(': ' || nullif(tags['Variation'], '?'), ''),
    nullif(replace(regexp_extract(tags['ECOUrl'], '/openings/(.*)', 1), '-', ' '), ''))"""


@dataclass(frozen=True)
class Selection:
    """Which of a player's games to use."""

    keep: GameFilter
    colour: Colour | None
    most: int

    @classmethod
    def of(
        cls,
        colour: Colour | None,
        speeds: str | Sequence[str],
        since: date | str | None,
        until: date | str | None,
        max_games: int,
    ) -> Self:
        if colour is not None:
            check_choice("colour", colour, get_args(Colour))
        check_count("max_games", max_games, MAX_GAMES)
        keep = GameFilter(speeds=speeds, since=since, until=until)  # type: ignore[arg-type]
        return cls(keep, colour, max_games)

    def condition(self, names: PlayerNames) -> str:
        """Write the SQL condition for the games that the filters let pass."""
        speeds, since, until = self.keep.speeds, self.keep.since, self.keep.until
        conditions = [names.plays(self.colour)]
        conditions += [f"pool_speed IN {list(speeds)}"] if speeds else []
        # A game that has only its year passes if all of that year does.
        conditions += [f"{_DAY} >= '{since}'"] if since else []
        conditions += [f"coalesce(date, make_date(year, 12, 31)) <= '{until}'"] if until else []
        return f"coalesce({' AND '.join(conditions)}, false)"


@dataclass(frozen=True)
class PlayerGames:
    """A player's side of each game. `sides` and `batch` have the same rows, the newest first."""

    name: str
    sides: pd.DataFrame
    batch: pa.RecordBatch  # With the moves and clocks.
    pools: str  # In words.
    cautions: list[str]

    @classmethod
    def of(
        cls,
        library: Library,
        names: PlayerNames,
        selection: Selection,
        rating: int | None,
        rating_parameter: str = "rating",
    ) -> Self:
        """Read the games. A `rating` replaces the player's own."""
        check_count(rating_parameter, rating, MAX_RATING, MIN_RATING)
        passing = f"{selection.condition(names)} AND {PLAYED}"
        usable = f"{passing} AND {ORDINARY} AND plies >= 2"
        sides = _listed(library, names, usable, selection.most)
        if sides.empty:
            raise InputError(
                f"{names} has {counted(library.count(names.plays()), 'game')} here, but none of "
                "standard chess that has moves and passes the filters."
            )
        if rating is None and sides["rating"].isna().all():
            raise InputError(
                f"no game gives a rating of {names}. Give {parameter(rating_parameter)}."
            )
        used = f"game IN {sides['game'].tolist()}"
        cautions = names.cautions + _left_out(library, names, selection, passing, usable)
        cautions += pool_assumptions(library, used) + _rating_cautions(sides, rating)
        batch = with_moves(library, _with_ratings(sides, rating))
        frame = batch.drop_columns(["moves", "clocks_s"]).to_pandas()
        frame = frame.assign(
            points=points_of(batch), colour=np.where(frame["is_white"], "white", "black")
        )
        return cls(str(names), frame, batch, pools_in_words(library, used), cautions)

    def __len__(self) -> int:
        return len(self.sides)

    @property
    def rating(self) -> int:
        """The player's rating in their `usual_side`."""
        return int(self.usual_side()["rating"][0].as_py())

    def usual_side(self) -> pa.RecordBatch:
        """Give the newest game of the pool and speed that the player has played most of late."""
        kinds = (self.sides["pool"] + self.sides["pool_speed"]).head(RECENT_GAMES)
        return self.batch.slice(kinds.tolist().index(kinds.value_counts().idxmax()), 1)

    def boards_before(self, decisions: pd.DataFrame) -> list[chess.Board]:
        """Give the board before each decision, by its `side` and its `ply` from 1."""
        return [
            Query(chess.STARTING_FEN, tuple(self.batch["moves"][side].as_py()[: ply - 1])).board()
            for side, ply in zip(decisions["side"], decisions["ply"], strict=True)
        ]

    def summary(self) -> str:
        """Say how many games there are, when they were played, and in which pools."""
        days = self.sides["date"].dropna()
        span = " to ".join(dict.fromkeys(map(str, [days.min(), days.max()]))) if len(days) else ""
        parts = [counted(len(self), "game"), span, f"rated {self.rating} ({self.pools})"]
        return ", ".join(filter(None, parts))


def points_of(sides: pa.RecordBatch) -> FloatArray:
    """Give each side's points, or NaN if the game is unfinished."""
    rows = sides.select(["result", "is_white"]).to_pylist()
    points = [GameResult(r["result"]).points_for(WHITE if r["is_white"] else BLACK) for r in rows]
    return np.array(points, float)


def _listed(library: Library, names: PlayerNames, where: str, most: int) -> pd.DataFrame:
    return library.query(
        f"""SELECT game, {names.plays("white")} AS is_white, white, black, event, date, year, plies,
            if(is_white, black, white) AS opponent, termination, {_OPENING} AS opening,
            if(is_white, white_elo, black_elo)::DOUBLE AS rating,
            if(is_white, black_elo, white_elo)::DOUBLE AS opponent_rating
        FROM games WHERE {where} ORDER BY {_NEWEST_FIRST} LIMIT {most}"""
    )


def _with_ratings(sides: pd.DataFrame, given: int | None) -> pd.DataFrame:
    own = sides["rating"].bfill().ffill() if given is None else float(given)
    sides = sides.assign(rating=own, knows_opponent=sides["opponent_rating"].notna())
    return sides.assign(opponent_rating=sides["opponent_rating"].fillna(sides["rating"]))


def _rating_cautions(sides: pd.DataFrame, given: int | None) -> list[str]:
    if given is None:
        text = "the player has no rating, so that of a neighbouring game is used"
        remarks = {text: sides["rating"].isna().sum()}
    else:
        text = f"the player is taken to be rated {given}, in place of the rating that is stated"
        remarks = {text: (sides["rating"].dropna() != given).sum()}
    text = "the opponent has no rating, and is taken to be as strong as the player"
    remarks[text] = sides["opponent_rating"].isna().sum()
    return [f"In {counted(count, 'game')}: {text}." for text, count in remarks.items() if count]


def _left_out(
    library: Library, names: PlayerNames, selection: Selection, passing: str, usable: str
) -> list[str]:
    notes, count = library.omissions(), library.count(usable)
    if count > selection.most:
        more = parameter("max_games")
        has_days = library.count(f"{usable} AND {_DAY} IS NOT NULL")
        which = "newest" if has_days else "last"
        notes.append(f"These are the {which} {selection.most:,} of {count:,} games. See {more}.")
    if unusable := library.count(passing) - count:
        reason = "Chess960, odds, a set-up position or no moves"
        notes.append(f"{counted(unusable, 'game')} left out: {reason}.")
    has_dates = selection.keep.since or selection.keep.until
    if has_dates and (undated := library.count(f"{names.plays()} AND date IS NULL")):
        notes.append(
            f"The day of {counted(undated, 'game')} is not known. Such a game passes the filter "
            "only if all of its year does."
        )
    return notes
