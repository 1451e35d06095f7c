"""Warn of games that are unlike those that a model was trained on."""

import pandas as pd
import pyarrow as pa

from tabiya.forecast.models.card import Coverage
from tabiya.games.library.pool_columns import NO_PLACE, OTHER_SITE
from tabiya.games.library.pool_notes import GAP_WORDS, LEAST_GAMES, pool_gaps
from tabiya.games.pools import RatingPool, Venue
from tabiya.games.ratings import USUAL_RATING
from tabiya.rules.position import STANDARD_FEN
from tabiya.runtime.parameters import parameter
from tabiya.runtime.words import counted, listed


def known_venues(batch: pa.RecordBatch) -> "pd.Series[str]":
    """Name each game's `Venue`, or give nothing where it was only assumed."""
    games = batch.select(["pool", "pool_basis"]).to_pandas()
    venues = games["pool"].map({pool.value: pool.venue.value for pool in RatingPool})
    return pd.Series(venues.mask(games["pool_basis"].isin((NO_PLACE, OTHER_SITE))))


def outside(batch: pa.RecordBatch, coverage: Coverage) -> pd.DataFrame:
    """Mark for each game the ways in which it is unlike the training games."""
    setting = ["chess960", "start_fen", "speed", "base_s"]
    games = batch.select([*setting, "white_elo", "black_elo", "has_bot"]).to_pandas()
    ratings, (low, high) = games[["white_elo", "black_elo"]], coverage.ratings
    speeds, sites = (_well_covered(counts) for counts in (coverage.speeds, coverage.sites))
    is_other_pool = ~known_venues(batch).isin(sites) & bool(sites)
    flags = pd.DataFrame(
        {
            "Chess960": games["chess960"],
            "set-up position": ~games["chess960"] & (games["start_fen"] != STANDARD_FEN),
            "no rating": ratings.isna().any(axis=1),
            "rating out of range": ((ratings < low) | (ratings > high)).any(axis=1),
            "rating pool": ratings.notna().any(axis=1) & is_other_pool,
            "no time control": games["base_s"].isna(),
            "speed": games["speed"].notna() & ~games["speed"].isin(speeds),
            "bot": games["has_bot"],
        }
    )
    return _by_pool(flags, batch, ratings, coverage) if coverage.pools else flags


def _by_pool(
    flags: pd.DataFrame, batch: pa.RecordBatch, ratings: pd.DataFrame, coverage: Coverage
) -> pd.DataFrame:
    """Judge the speeds and ratings by the training games of each game's own venue."""
    gaps = pool_gaps(batch, ratings.to_numpy(float), coverage.pools)
    gaps["rating out of range"] |= gaps["speed"] & flags["rating out of range"]
    # Nor did the training games from a board have a time control.
    flags["no time control"] &= known_venues(batch) != Venue.BOARD
    return flags.assign(**{name: gaps[name] for name in GAP_WORDS})


def cautions(flags: pd.DataFrame, coverage: Coverage) -> list[str]:
    """Write a sentence for each column of `outside` that marks any game."""
    low, high = coverage.ratings
    sites = listed([site.title() for site in _well_covered(coverage.sites)])
    explanations = {
        "Chess960": "Chess960, which the model never saw",
        "set-up position": "odds or a set-up position, and the model knows only the usual start",
        "no rating": "a rating is missing, and is taken to be the opponent's or else "
        f"{USUAL_RATING}. Give it with {parameter('white_elo')} and {parameter('black_elo')}",
        "rating out of range": f"a rating lies outside the training games' {low} to {high}",
        "rating pool": f"the ratings may be from another pool, and are read as {sites}'s",
        "no time control": "the time control is unknown, and is taken to be 10+0. "
        f"Give it with {parameter('time_control')}",
        "speed": "the model saw few games at this speed",
        "bot": "a bot plays, and the model is of people",
    }
    if coverage.pools:
        # `pool_assumptions` says what such a model takes the pool and the time control to be.
        flags = flags.drop(columns=["rating pool", "no time control"])
        explanations |= GAP_WORDS
    return [
        f"In {counted(count, 'game')}: {explanations[str(flag)]}."
        for flag, count in flags.sum().items()
        if count
    ]


def _well_covered(counts: dict[str, int]) -> list[str]:
    least = min(LEAST_GAMES, sum(counts.values()) / 4)
    return [name for name, count in counts.items() if count >= least]
