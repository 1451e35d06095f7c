"""Say where games lie outside what a model was trained on."""

import pandas as pd
import pyarrow as pa

from tabiya.forecast.model import Coverage
from tabiya.games.ratings import USUAL_RATING
from tabiya.rules.position import STANDARD_FEN
from tabiya.runtime.words import counted, listed

LEAST_GAMES = 200  # Of a speed or a site, for the model to have learnt it.
_LIKE_MINUTES = "base_s <= 150 and (increment_s >= 10 or base_s % 15 != 0 or base_s == 15)"
_COLUMNS = [
    "chess960",
    "start_fen",
    "white_elo",
    "black_elo",
    "speed",
    "base_s",
    "increment_s",
    "site",
    "has_bot",
]


def outside(batch: pa.RecordBatch, coverage: Coverage) -> pd.DataFrame:
    """Mark for each game the ways in which it is unlike the training games."""
    games = batch.select(_COLUMNS).to_pandas()
    ratings, (low, high) = games[["white_elo", "black_elo"]], coverage.ratings
    speeds, sites = (_learnt(counts) for counts in (coverage.speeds, coverage.sites))
    site = games["site"]
    return pd.DataFrame(
        {
            "Chess960": games["chess960"],
            "set-up position": ~games["chess960"] & (games["start_fen"] != STANDARD_FEN),
            "no rating": ratings.isna().any(axis=1),
            "rating out of range": ((ratings < low) | (ratings > high)).any(axis=1),
            "rating pool": ratings.notna().any(axis=1) & ~site.isin(sites) & bool(sites),
            "no time control": games["base_s"].isna(),
            "minutes": (site == "unknown") & games.eval(_LIKE_MINUTES),
            "speed": games["speed"].notna() & ~games["speed"].isin(speeds),
            "bot": games["has_bot"],
        }
    )


def cautions(flags: pd.DataFrame, coverage: Coverage) -> list[str]:
    (low, high) = coverage.ratings
    sites = listed([site.title() for site in _learnt(coverage.sites)])
    explanations = {
        "Chess960": "Chess960, which the model never saw",
        "set-up position": "odds or a set-up position, and the model knows only the usual start",
        "no rating": "a rating is missing, and is taken to be the opponent's or else "
        f"{USUAL_RATING}. Give it with --white-elo and --black-elo",
        "rating out of range": f"a rating lies outside the training games' {low} to {high}",
        "rating pool": f"the ratings may be from another pool, and are read as {sites}'s",
        "no time control": "the time control is unknown, and is taken to be 10+0. "
        "Give it with --time-control",
        "minutes": "the time control is read in seconds, but looks like minutes. For 90 minutes, "
        "give --time-control 5400+30",
        "speed": "the model saw few games at this speed",
        "bot": "a bot plays, and the model is of people",
    }
    return [
        f"In {counted(count, 'game')}: {explanations[str(flag)]}."
        for flag, count in flags.sum().items()
        if count
    ]


def _learnt(counts: dict[str, int]) -> list[str]:
    least = min(LEAST_GAMES, sum(counts.values()) / 4)
    return [name for name, count in counts.items() if count >= least]
