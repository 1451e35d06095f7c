"""Measure a screen on players outside its calibration: its false alarms and its power."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tabiya.fairplay.calibration.ranking import FLAG_Q, rank_players, scored_players
from tabiya.fairplay.calibration.reference import ReferenceScores
from tabiya.report.tables import Row
from tabiya.stats.intervals import wilson, with_interval

LEVELS = (0.01, 0.05)
MANY_GAMES = 10
FIELD_SIZE, ROUNDS, SIMULATED_FIELDS = 50, 9, 400  # A field is like a Swiss tournament's.


def false_alarms(unit: str, scores: Any, reference: ReferenceScores) -> Iterator[Row]:
    """Count the honest cases whose p-value is at most each of the `LEVELS`."""
    p_values, _ = reference.conformal.p_values(np.asarray(scores))
    for level in LEVELS if len(p_values) else ():
        head = {
            "unit": unit,
            "cases": len(p_values),
            "level": level,
            "alarms": np.sum(p_values <= level),
        }
        yield head | with_interval("rate", wilson(float(np.mean(p_values <= level)), len(p_values)))


def player_alarms(games: pd.DataFrame, reference: ReferenceScores) -> Iterator[Row]:
    """Count false alarms among players, each taken alone, so with no field's excess."""
    own = pd.Series(reference.game_scores(games), games["player"]).groupby(level=0)
    scores = reference.pooled(own.mean(), own.size())[own.size() >= MANY_GAMES]
    return false_alarms(f"players with {MANY_GAMES} or more games", scores, reference)


def planted_fields(
    honest: pd.DataFrame,
    helped: Mapping[tuple[Any, ...], pd.DataFrame],
    reference: ReferenceScores,
    seed: int,
) -> pd.DataFrame:
    """Draw fields of real players, give one of them help, and count how often that one is flagged.

    The first row is for clean fields, and counts a flag on anyone. The fields share their players,
    so the rates are only as sure as that number of players makes them.
    """
    clean, rows = _by_player(honest, reference), []
    players, random = clean.index.to_numpy(), np.random.default_rng(seed)
    fields = [
        random.choice(players, min(FIELD_SIZE, len(players)), replace=False)
        for _ in range(SIMULATED_FIELDS)
    ]
    for (strategy, level), games in {("none", 0.0): honest, **helped}.items():
        changed, flags = _by_player(games, reference), 0
        for field in fields:
            means = pd.concat([changed.loc[field[:1]], clean.loc[field[1:]]])
            q_values = rank_players(means, reference)[0]["q_value"]
            flags += (q_values[field[0]] if level else q_values.min()) <= FLAG_Q
        rows.append(
            {
                "strategy": strategy,
                "level": level,
                "field": len(fields[0]),
                "players": len(players),
                "flagged": flags / SIMULATED_FIELDS,
            }
        )
    return pd.DataFrame(rows)


def _by_player(games: pd.DataFrame, reference: ReferenceScores) -> pd.DataFrame:
    return scored_players(games.assign(score=reference.game_scores(games)))
