"""Summarise each player's earlier games: form against rating, draw rate and clock habits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.forecast.inputs.game_order import DAY, IS_ONLY_STAMPED, ORDER, earliest_days
from tabiya.games.library.reader import PLAYED, RATED, Library
from tabiya.games.pool_context import CONTEXT_COLUMNS, PoolContext
from tabiya.games.pools import Venue
from tabiya.rules.results import GameResult

KEY_COLUMN = "history_key"  # By which a batch's games find their histories.
LONG_DAYS, RECENT_DAYS = 730, 14
CLOCK_PLY, LOW_CLOCK_SHARE = 40, 0.1
USUAL_DRAW_RATES = {Venue.LICHESS: 0.06, Venue.CHESS_COM: 0.09, Venue.BOARD: 0.3}

_NAMELESS = ("", "?", "nn", "n.n.", "anonymous", "white", "black")
IS_NAMED = f"player NOT IN {_NAMELESS}"  # For a `player` in lower case.
SCORE = f"""CASE result WHEN '{GameResult.WHITE_WINS}' THEN 1
    WHEN '{GameResult.BLACK_WINS}' THEN 0 ELSE 0.5 END::DOUBLE"""  # White's.
# A correspondence game is dated by its start, and may have ended long after.
_IS_OVER = (
    f"{RATED} AND {PLAYED} AND result != '{GameResult.UNFINISHED}' "
    "AND pool_speed != 'correspondence'"
)
_MEASURES = ("games", "surplus", "rating", "extra_draws", "clocked", "clock_lead", "low_clock")


def _total(measure: str, span: str) -> str:
    """Sum a measure over a span of earlier days, and always over today's earlier games too."""
    spans = dict.fromkeys((span, "today"))
    return "(" + " + ".join(f"coalesce(sum({measure}) OVER {each}, 0)" for each in spans) + ")"


def _mean(measure: str, span: str, prior_games: int, count: str = "games") -> str:
    """Average a measure with so many games of 0, so that a short history says little."""
    return f"{_total(measure, span)} / ({_total(count, span)} + {prior_games})"


def _rating_fall(span: str) -> str:
    """Set the mean rating against the latest earlier one.

    The game's own tag must not be used here: chess.com's gives the rating after the game.
    """
    latest = ", ".join(f"arg_max(rating, moment) OVER {each}" for each in ("today", "long"))
    games = _total("games", span)
    return f"({_total('rating', span)} - {games} * coalesce({latest})) / ({games} + 3)"


# Each is 0 for a player without history, and is scaled to about 1. Trained models depend on them.
HISTORY_FEATURES = {
    "form": f"20 * {_mean('surplus', 'long', 30)}",
    "recent_form": f"20 * {_mean('surplus', 'recent', 10)}",
    "form_today": f"20 * {_mean('surplus', 'today', 10)}",
    "rating_fall": f"tanh({_rating_fall('long')} / 100)",
    "recent_rating_fall": f"tanh({_rating_fall('recent')} / 100)",
    "draw_rate": f"10 * {_mean('extra_draws', 'long', 15)}",
    "clock_lead": f"5 * {_mean('clock_lead', 'long', 5, 'clocked')}",
    "low_clock": f"3 * {_mean('low_clock', 'long', 5, 'clocked')}",
}
# `moment` orders by day, then by step, and breaks ties by rating, so that results are repeatable.
_PLAYER = "PARTITION BY player, venue, speed"
_SUMMARY = f"""SELECT key, side, {", ".join(f"{sql} AS {n}" for n, sql in HISTORY_FEATURES.items())}
    FROM (SELECT *, day * 1e9 + step * 1e4 + rating AS moment FROM sides)
    WINDOW long AS ({_PLAYER} ORDER BY day RANGE BETWEEN {LONG_DAYS} PRECEDING AND 1 PRECEDING),
    recent AS ({_PLAYER} ORDER BY day RANGE BETWEEN {RECENT_DAYS} PRECEDING AND 1 PRECEDING),
    today AS ({_PLAYER}, day, series ORDER BY step
        RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    QUALIFY key IS NOT NULL AND {_total("games", "long")} > 0"""


@dataclass(frozen=True)
class Histories:
    """The `HISTORY_FEATURES` of the games in which either player has a history."""

    keys: NDArray[np.int64]  # In order. (games,)
    features: NDArray[np.float32]  # White's and Black's. (games, 2, features)

    @classmethod
    def of(
        cls, games: Library, key: str, where: str, history: Library, usable: str = "true"
    ) -> Self:
        """Look up the players of the `games` that meet `where`, in the `usable` games of `history`.

        All three are SQL, and `key` numbers the games. Players match by name, venue and speed.
        """
        asked = _sides(games, key, where)
        players = pa.table({"player": pa.array(asked["player"].unique(), pa.string())})
        plays = "lower(white) IN (FROM players) OR lower(black) IN (FROM players)"
        past = _sides(history, "0", f"{_IS_OVER} AND ({usable}) AND ({plays})", players=players)
        # A game that is asked about is a row without measures, so it adds to no history.
        asked = asked.drop(columns=list(_MEASURES)).astype({"key": "Int64"})
        sides = pd.concat([asked, past.drop(columns="key")], ignore_index=True)
        # A later day would show a game that is asked about more, so its own `Date` stands.
        may_be_later = sides["key"].isna() | sides["is_only_stamped"]
        sides["day"] = sides["day"].mask(may_be_later, earliest_days(sides))
        found = games.read(_SUMMARY, sides=pa.Table.from_pandas(sides)).to_pandas()
        keys, rows = np.unique(found["key"].to_numpy(np.int64), return_inverse=True)
        features = np.zeros((len(keys), 2, len(HISTORY_FEATURES)), np.float32)
        features[rows, found["side"]] = np.nan_to_num(found[list(HISTORY_FEATURES)].astype(float))
        return cls(keys, features)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Join the histories of libraries whose keys rise from each to the next."""
        return cls(*(np.concatenate([vars(each)[n] for each in parts]) for n in vars(parts[0])))

    def for_batch(self, batch: pa.RecordBatch) -> NDArray[np.float32]:
        """Give the features of a batch that has the `KEY_COLUMN`."""
        keys, found = batch[KEY_COLUMN].to_numpy(), no_history(len(batch))
        is_known = np.isin(keys, self.keys)
        found[is_known] = self.features[np.searchsorted(self.keys, keys[is_known])]
        return found


def no_history(games: int) -> NDArray[np.float32]:
    return np.zeros((games, 2, len(HISTORY_FEATURES)), np.float32)


def _sides(library: Library, key: str, where: str, **tables: pa.Table) -> pd.DataFrame:
    """Give a row for each named player of each dated game, with its order and its `_MEASURES`."""
    batch = library.read(
        f"""SELECT ({key})::BIGINT AS key, {ORDER}, {CONTEXT_COLUMNS}, white_elo, black_elo,
            lower(white) AS white, lower(black) AS black, {SCORE} AS score,
            {IS_ONLY_STAMPED} AS is_only_stamped,
            clocks_s[{CLOCK_PLY - 1}] AS white_clock, clocks_s[{CLOCK_PLY}] AS black_clock,
            list_min(clocks_s[1:-1:2]) AS white_least, list_min(clocks_s[2:-1:2]) AS black_least
        FROM games WHERE {DAY} IS NOT NULL AND ({where})""",
        **tables,
    )
    games, pools = batch.to_pandas(), PoolContext.of(batch)
    ratings = pools.on_venue_scale(games[["white_elo", "black_elo"]].to_numpy(float))
    venues = np.argmax([pools.is_at(venue) for venue in Venue], axis=0)
    surplus = games["score"] - 1 / (1 + 10 ** ((ratings[:, 1] - ratings[:, 0]) / 400))
    usual_draws = np.array([USUAL_DRAW_RATES[venue] for venue in Venue])[venues]
    clock_lead = ((games["white_clock"] - games["black_clock"]) / (pools.base_s + 1)).clip(-1, 1)
    shared = games[["key", "day", "round", "series", "step", "is_only_stamped"]].assign(
        venue=venues,
        speed=games["pool_speed"],
        games=1.0,
        extra_draws=(games["score"] == 0.5) - usual_draws,
        clocked=1.0 * clock_lead.notna(),
    )
    low = (LOW_CLOCK_SHARE * pools.base_s > games[["white_least", "black_least"]].T).to_numpy()
    sides = pd.concat(
        shared.assign(
            side=side,
            player=games[colour],
            opponent=games["black" if colour == "white" else "white"],
            rating=ratings[:, side],
            surplus=sign * surplus,
            clock_lead=sign * clock_lead,
            low_clock=shared["clocked"] * low[side],
        )
        for side, (colour, sign) in enumerate((("white", 1), ("black", -1)))
    )
    return pd.DataFrame(sides[sides["player"].notna() & ~sides["player"].isin(_NAMELESS)])
