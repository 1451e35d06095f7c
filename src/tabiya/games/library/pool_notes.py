"""Say which rating pool and speed games were taken to have, and which of them a model never saw."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel

from tabiya.games.library.pool_columns import (
    BOARD_NAMED,
    IS_IN_MINUTES,
    NO_PLACE,
    OTHER_SITE,
    VENUE,
)
from tabiya.games.library.reader import PLAYED, Library
from tabiya.games.pool_context import CHESS_COM_KNOWN_FROM, Floats, PoolContext, on_old_fide_scale
from tabiya.games.pools import RatingPool, Venue
from tabiya.runtime.parameters import parameter
from tabiya.runtime.words import counted, listed

LEAST_GAMES = 200  # Of a venue and speed, for a model to know it; or a quarter of all its games.
RATING_QUANTILES = (0.005, 0.995)
GAP_WORDS = {
    "chess.com amateur": "the model has no data on amateurs on chess.com, and reads their ratings "
    "as Lichess's",
    "speed": "the model has no data on this speed in this pool, and goes by other games",
    "rating out of range": "a rating lies outside those of the training games of this pool and "
    "speed, which the model's card gives",
}

_IS_RATED = "coalesce(white_elo, black_elo) IS NOT NULL"


class PoolCoverage(BaseModel):
    """The games of one venue and speed that a model was trained on."""

    venue: Venue
    speed: str
    games: int
    ratings: tuple[int, int]  # Their `RATING_QUANTILES`, on the venue's scale.


def coverage_of(selections: Iterable[tuple[Library, str]]) -> list[PoolCoverage]:
    """Describe, for a card, the games of each library that meet its SQL condition."""
    sides = pd.concat(
        library.query(
            f"""SELECT venue, pool, speed, rating, count(*) AS sides FROM (
                SELECT {VENUE} AS venue, pool, pool_speed AS speed,
                    unnest([white_elo, black_elo]) AS rating
                FROM games WHERE {where}
            ) WHERE rating IS NOT NULL GROUP BY ALL"""
        )
        for library, where in selections
    )
    ratings = sides["rating"].to_numpy(float)
    sides["rating"] = np.where(
        sides["pool"] == RatingPool.FIDE, on_old_fide_scale(ratings), ratings
    )
    coverage = []
    for (venue, speed), rows in sides.sort_values("rating").groupby(["venue", "speed"]):
        shares = rows["sides"].cumsum() / rows["sides"].sum()
        low, high = (int(rows["rating"][shares >= share].iloc[0]) for share in RATING_QUANTILES)
        games = int(rows["sides"].sum()) // 2
        about = {"venue": venue, "speed": speed, "games": games, "ratings": (low, high)}
        coverage.append(PoolCoverage.model_validate(about))
    return coverage


def well_covered(coverage: Sequence[PoolCoverage]) -> list[PoolCoverage]:
    least = min(LEAST_GAMES, sum(each.games for each in coverage) / 4)
    return [each for each in coverage if each.games >= least]


def pools_in_words(library: Library, where: str = "true") -> str:
    """Name the pools and speeds of the games, as in "FIDE ratings, classical"."""
    found = library.query(
        f"SELECT pool, pool_speed FROM games WHERE {PLAYED} AND ({where}) "
        "GROUP BY ALL ORDER BY count(*) DESC, 1, 2"
    )
    return "; ".join(
        f"{RatingPool(str(pool)).ratings}, {listed(list(speeds))}"
        for pool, speeds in found.groupby("pool", sort=False)["pool_speed"]
    )


def pool_assumptions(library: Library, where: str = "true") -> list[str]:
    """Say what was assumed of the pool and speed of the games that meet an SQL condition."""
    pool, control = parameter("pool"), parameter("time_control")
    as_lichess = "so the ratings are taken to be Lichess's"
    from_a_board = f"pool_basis = '{BOARD_NAMED}' AND pool != '{RatingPool.NATIONAL}'"
    assumptions = {
        f"pool_basis = '{NO_PLACE}'": f"no site or round is named, {as_lichess}. "
        f"If they are not, give {pool}, such as fide",
        f"pool_basis = '{OTHER_SITE}'": f"the site is one on which there are no data, {as_lichess}",
        f"{from_a_board} AND {_IS_RATED}": "play seems to be over the board, so the ratings are "
        f"taken to be FIDE's, on its scale at the time. If they are not, give {pool}",
        f"pool = '{RatingPool.NATIONAL}'": "national ratings are read as FIDE's from before "
        "March 2024, which is only an approximation",
        IS_IN_MINUTES: "the time control is read in minutes, as is usual at a board",
        f"control_ambiguous AND NOT ({IS_IN_MINUTES})": "the time control is read in seconds, but "
        f"looks like minutes. Settle it with {control}, such as 90min+30s or 90s+30s",
    }
    for speed in library.query(f"SELECT DISTINCT pool_speed FROM games WHERE {where}")[
        "pool_speed"
    ]:
        assumptions[f"speed IS NULL AND pool_speed = '{speed}'"] = (
            f"the time control is unknown, and is taken to be {speed}. Give it with {control}"
        )
    return list(_counted(library, where, assumptions)) + library.control_cautions(
        where, ambiguous=False
    )


def pool_gaps(
    batch: pa.RecordBatch, ratings: Floats, coverage: Sequence[PoolCoverage]
) -> pd.DataFrame:
    """Mark the rows on whose venue, speed or ratings a model has no data, under `GAP_WORDS`' keys.

    `batch` has the `CONTEXT_COLUMNS`, and `ratings` has the shape (rows, 2).
    """
    context, speeds = PoolContext.of(batch), batch["pool_speed"].to_numpy(zero_copy_only=False)
    scaled = context.on_venue_scale(ratings)
    is_covered, is_beyond = np.zeros((2, len(batch)), bool)
    is_amateur = context.is_at(Venue.CHESS_COM) & (scaled < CHESS_COM_KNOWN_FROM[0]).any(1)
    for each in well_covered(coverage):
        rows, (low, high) = context.is_at(each.venue) & (speeds == each.speed), each.ratings
        is_covered |= rows
        is_beyond |= rows & ((scaled < low) | (scaled > high)).any(1)
        is_amateur &= each.venue != Venue.CHESS_COM or low >= CHESS_COM_KNOWN_FROM[0]
    gaps = is_amateur, ~is_covered & ~is_amateur, is_beyond & ~is_amateur
    return pd.DataFrame(dict(zip(GAP_WORDS, gaps, strict=True)))


def gap_cautions(gaps: pd.DataFrame, unit: str = "game") -> list[str]:
    """Write a sentence for each column of `pool_gaps` that marks any row."""
    counts = {words: gaps[name].sum() for name, words in GAP_WORDS.items()}
    return [f"In {counted(count, unit)}: {words}." for words, count in counts.items() if count]


def _counted(library: Library, where: str, remarks: dict[str, str]) -> Iterator[str]:
    counts = ", ".join(f"count(*) FILTER ({condition})" for condition in remarks)
    row = library.read(f"SELECT {counts} FROM games WHERE {PLAYED} AND ({where})")
    for remark, column in zip(remarks.values(), row.columns, strict=True):
        if count := column[0].as_py():
            yield f"In {counted(count, 'game')}: {remark}."
