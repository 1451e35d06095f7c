"""Choose player-games from a library. A *side* is one player's part in one game."""

from itertools import zip_longest
from typing import Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.games.library.pool_columns import GIVEN, IS_OVER_THE_BOARD, NO_PLACE, OTHER_SITE, VENUE
from tabiya.games.library.reader import (
    HAS_BOT,
    PLAYED,
    RATED,
    UNLESS_RATED,
    Library,
)
from tabiya.games.pool_context import CONTEXT_COLUMNS
from tabiya.games.splits import part_of
from tabiya.runtime.parameters import check_choice
from tabiya.runtime.seeds import seed_from

SamplingProtocol = Literal["all", "movelens"]

BAND_EDGES = (1000, 1400, 1800, 2200, 2700)
BANDS = ("under 1400", "1400–1799", "1800–2199", "2200 and over")

# Online, where every site states the time control, a speed is not assumed.
_SPEED = f"if({IS_OVER_THE_BOARD}, pool_speed, coalesce(speed, 'unknown'))"
_SITE = f"if(pool_basis IN ('{NO_PLACE}', '{OTHER_SITE}'), 'unknown', {VENUE})"
# A study's address names no place either, but its games may be from anywhere.
_NAMES_NO_PLACE = f"""pool_basis = '{NO_PLACE}' AND site_id IS NULL
    AND coalesce(tags['Site'], '') IN ('', '?')"""
# The games that MoveLens samples from. A file without `Termination` tags loses none for that.
MOVELENS = f"""{RATED} AND NOT {HAS_BOT} AND {_SPEED} IN ('rapid', 'classical')
    AND plies >= 50 AND coalesce(termination, 'normal') IN ('normal', 'time forfeit')
    AND NOT contains(lower(coalesce(event, '')), 'casual')
    AND least(white_elo, black_elo) >= {BAND_EDGES[0]}
    AND greatest(white_elo, black_elo) < {BAND_EDGES[-1]}
    AND white IS NOT NULL AND black IS NOT NULL"""
MAX_CANDIDATES = 1_000_000  # Games. A larger library is thinned evenly before the choice.


def band_of(ratings: pd.Series) -> pd.Series:
    """Name the rating band of each rating."""
    return pd.cut(ratings, [-np.inf, *BAND_EDGES[1:-1], np.inf], right=False, labels=BANDS)


def list_sides(library: Library, where: str, seed: int = 0) -> pd.DataFrame:
    """List both sides of the played games that meet the SQL condition `where`, without moves.

    `sort_key` is a random number for each game, which does not depend on the library's other games.
    """
    where = f"({where}) AND {PLAYED}"
    stride = -(-library.count(where) // MAX_CANDIDATES) or 1
    with library.connect() as connection:
        games = connection.sql(
            f"""SELECT game, white, black, white_elo, black_elo, date, plies,
                if(control_ambiguous, 'unclear', {_SPEED}) AS speed, {_SITE} AS site,
                {_NAMES_NO_PLACE} AS names_no_place,
                pool_basis = '{GIVEN}' AS is_pool_given, hash(moves) AS moves_hash,
                md5_number_lower(concat({int(seed)}, white, black, moves::VARCHAR)) AS sort_key
            FROM games WHERE ({where}) AND game % {stride} = 0"""
        ).df()
    common = games.drop(columns=["white", "black", "white_elo", "black_elo"])
    sides: pd.DataFrame = pd.concat(
        common.assign(
            is_white=own == "white",
            player=games[own],
            opponent=games[other],
            rating=games[f"{own}_elo"].astype(float),
            opponent_rating=games[f"{other}_elo"].astype(float),
        )
        for own, other in (("white", "black"), ("black", "white"))
    )
    sides["part"] = sides["player"].fillna("").map(part_of)
    return sides.sort_values(["game", "is_white"], ascending=[True, False], ignore_index=True)


def sampled_sides(library: Library, protocol: SamplingProtocol, seed: int) -> pd.DataFrame:
    """List sides in a random order, the two of a game together."""
    check_choice("protocol", protocol, get_args(SamplingProtocol))
    if protocol == "movelens":
        return one_game_each(list_sides(library, MOVELENS, seed))
    return shuffled(list_sides(library, f"{RATED} AND NOT {HAS_BOT}", seed))


def omissions(library: Library, protocol: SamplingProtocol) -> list[str]:
    """Return cautions that count the games which the protocol never samples."""
    reasons = UNLESS_RATED | {f"NOT {HAS_BOT}": "a bot plays"}
    reasons |= (
        {f"coalesce({MOVELENS}, false)": "MoveLens's filters"} if protocol == "movelens" else {}
    )
    return library.omissions() + library.left_out(reasons)


def shuffled(sides: pd.DataFrame) -> pd.DataFrame:
    return sides.sort_values("sort_key", kind="stable", ignore_index=True)


def one_game_each(sides: pd.DataFrame) -> pd.DataFrame:
    """Keep one game of a player, drawing from each rating band in turn while it has any.

    So the first rows of the result are a smaller sample of the same kind.
    """
    games = shuffled(sides[sides["is_white"]].dropna(subset="opponent"))
    bands = band_of((games["rating"] + games["opponent_rating"]) / 2)
    queues: dict[str, list[int]] = {band: [] for band in BANDS}
    used: set[str] = set()
    for game, white, black, band in zip(
        games["game"],
        games["player"].str.casefold(),
        games["opponent"].str.casefold(),
        bands,
        strict=True,
    ):
        if white != black and used.isdisjoint((white, black)):
            used |= {white, black}
            queues[band].append(game)
    order = [game for games in zip_longest(*queues.values()) for game in games if game is not None]
    return sides.set_index("game").loc[order].reset_index()


def regulars(sides: pd.DataFrame, games: int, seed: int = 0) -> pd.DataFrame:
    """Keep the latest `games` games of each player who has that many, in random player order."""
    latest = sides.sort_values(["date", "game"]).groupby("player").tail(games)
    full = latest[latest.groupby("player")["game"].transform("size") == games]
    keys = full["player"].map(lambda player: seed_from(seed, "regular", player))
    return full.iloc[np.argsort(keys.to_numpy(), kind="stable")].reset_index(drop=True)


def with_moves(library: Library, sides: pd.DataFrame) -> pa.RecordBatch:
    """Fetch the moves, clocks, pools and time controls of listed sides."""
    return library.read(
        f"""SELECT listed.* EXCLUDE (side), {library.numbering} AS number, result, start_fen,
            chess960, {CONTEXT_COLUMNS}, moves, clocks_s
        FROM listed JOIN games USING (game) ORDER BY side""",
        listed=pa.table(sides.reset_index(drop=True).reset_index(names="side")),
    )


def with_columns(sides: pa.RecordBatch, **columns: object) -> pa.RecordBatch:
    """Add columns to a batch, or replace them."""
    return pa.record_batch(dict(zip(sides.schema.names, sides.columns, strict=True)) | columns)
