"""Warn of games that are unlike those that a model was trained on."""

import pandas as pd
import pyarrow as pa

from tabiya.forecast.models.card import Coverage
from tabiya.games.ratings import USUAL_RATING
from tabiya.rules.position import STANDARD_FEN
from tabiya.runtime.parameters import parameter
from tabiya.runtime.words import counted, listed

LEAST_GAMES = 200  # The training games that a speed or a site needs, to count as covered.


def outside(batch: pa.RecordBatch, coverage: Coverage) -> pd.DataFrame:
    """Mark for each game the ways in which it is unlike the training games."""
    setting = ["chess960", "start_fen", "site", "speed", "base_s"]
    games = batch.select([*setting, "white_elo", "black_elo", "has_bot"]).to_pandas()
    ratings, (low, high) = games[["white_elo", "black_elo"]], coverage.ratings
    speeds, sites = (_well_covered(counts) for counts in (coverage.speeds, coverage.sites))
    site = games["site"]
    return pd.DataFrame(
        {
            "Chess960": games["chess960"],
            "set-up position": ~games["chess960"] & (games["start_fen"] != STANDARD_FEN),
            "no rating": ratings.isna().any(axis=1),
            "rating out of range": ((ratings < low) | (ratings > high)).any(axis=1),
            "rating pool": ratings.notna().any(axis=1) & ~site.isin(sites) & bool(sites),
            "no time control": games["base_s"].isna(),
            "speed": games["speed"].notna() & ~games["speed"].isin(speeds),
            "bot": games["has_bot"],
        }
    )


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
    return [
        f"In {counted(count, 'game')}: {explanations[str(flag)]}."
        for flag, count in flags.sum().items()
        if count
    ]


def _well_covered(counts: dict[str, int]) -> list[str]:
    least = min(LEAST_GAMES, sum(counts.values()) / 4)
    return [name for name, count in counts.items() if count >= least]
