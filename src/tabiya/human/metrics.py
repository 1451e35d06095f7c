"""Score models of people's moves on the same decisions, resampling whole games."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from tabiya.decisions.examine import Decisions
from tabiya.decisions.turns import FloatArray, IntArray, picked
from tabiya.human.model import MoveModel
from tabiya.human.models.projection import EVENTS
from tabiya.human.models.think_time import INTERVALS, time_taken
from tabiya.stats.bootstrap import percentile_interval, resampled_means
from tabiya.stats.intervals import with_interval
from tabiya.stats.prediction.scoring import brier_scores, log_losses

MOVE_METRICS = ("top1", "top3", "nll", "brier", "mean_rank")
EVENT_METRICS = tuple(
    f"{event}_event_{score}" for event in EVENTS for score in ("log_loss", "brier")
)
METRICS = MOVE_METRICS + EVENT_METRICS


def move_scores(chances: FloatArray, decisions: Decisions) -> pd.DataFrame:
    """Score each decision. Moves with equal probabilities share their ranks evenly."""
    turns, played = decisions.turns, decisions.played
    own = picked(chances, played)[:, None]
    above, tied = (chances > own).sum(1), ((chances == own) & turns.is_legal).sum(1)
    scores = [np.clip((most - above) / tied, 0, 1) for most in (1, 3)]
    scores += [log_losses(chances, played), brier_scores(chances, played), above + (tied + 1) / 2]
    events = [np.sum(chances * (turns.analysis.ranks <= worst), 1) for worst in EVENTS.values()]
    return event_scores(np.column_stack(events), decisions).assign(
        **dict(zip(MOVE_METRICS, scores, strict=True))
    )


def event_scores(chances: FloatArray, decisions: Decisions) -> pd.DataFrame:
    """Score the chances of the `EVENTS`, (decisions, events). The `MOVE_METRICS` are NaN."""
    ranks, scores = picked(decisions.turns.analysis.ranks, decisions.played), []
    for chance, worst in zip(chances.T, EVENTS.values(), strict=True):
        happened = (ranks <= worst).astype(int)
        scores += [
            log_losses(np.column_stack([1 - chance, chance]), happened),
            (chance - happened) ** 2,
        ]
    return pd.DataFrame(dict(zip(EVENT_METRICS, scores, strict=True))).reindex(columns=METRICS)


def summarise(
    scores: Mapping[str, pd.DataFrame], games: IntArray, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each model's means, and for every two models the second's less the first's."""
    means = resampled_means(
        np.stack([each.to_numpy() for each in scores.values()], 1), games, seed=seed
    )
    draws = dict(zip(scores, means.transpose(1, 0, 2), strict=True))
    models = [
        {"model": name, "decisions": len(games)}
        | dict(_intervals(draws[name]))
        | {"median_rank": scores[name]["mean_rank"].quantile(0.5)}
        for name in scores
    ]
    differences = [
        {"first": first, "second": second} | dict(_intervals(draws[second] - draws[first]))
        for first, second in combinations(scores, 2)
    ]
    return pd.DataFrame(models), pd.DataFrame(differences)


def _intervals(draws: FloatArray) -> Iterator[tuple[str, Any]]:
    for metric, each in zip(METRICS, draws.T, strict=True):
        yield from with_interval(metric, percentile_interval(each)).items()


def think_time_coverage(
    models: Mapping[str, MoveModel], decisions: Decisions, seed: int
) -> pd.DataFrame:
    """Give how often the time of a move lies in each of a model's central intervals."""
    turns, rows = decisions.turns, []
    seconds = time_taken(turns, decisions.sides, np.random.default_rng(seed))
    if not (is_timed := np.isfinite(seconds)).any():
        return pd.DataFrame()
    seconds, games = seconds[is_timed], decisions.of_side("game")[is_timed]
    for name, model in models.items():
        quantiles = model.think_times(turns[is_timed].without_future())
        if quantiles is None or not (is_given := np.isfinite(quantiles[:, 0])).any():
            continue
        for share, (low, high) in INTERVALS.items():
            is_inside = (quantiles[:, low] <= seconds) & (seconds <= quantiles[:, high])
            draws = resampled_means(1.0 * is_inside[is_given], games[is_given], seed=seed)
            head = {"model": name, "moves": is_given.sum(), "interval": share}
            rows.append(head | with_interval("coverage", percentile_interval(draws)))
    return pd.DataFrame(rows)
