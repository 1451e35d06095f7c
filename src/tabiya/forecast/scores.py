"""Score forecasters on the same games, with intervals and differences that resample those games."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tabiya.forecast.baselines import BASELINES, EVAL, MATERIAL
from tabiya.forecast.timelines import Chances
from tabiya.forecast.trials import WITHOUT_CLOCKS, WITHOUT_EVALS, Trials
from tabiya.report.tables import Row
from tabiya.stats import scoring
from tabiya.stats.bootstrap import Array, percentile_interval, resampled_means
from tabiya.stats.intervals import wilson, with_interval

ALL, DECISIVE = "all", "decisive"
RESULT_NAMES = ("White wins", "draw", "Black wins")
PAIRED_METRICS = ("log_loss", "brier", "accuracy")
RATING_EDGES = (0, 1200, 1600, 2000, 2400, np.inf)
RATING_BANDS = ("under 1200", "1200–1599", "1600–1999", "2000–2399", "2400 and over")

Resampled = dict[str, dict[str, Array]]  # By forecaster and metric.


class Scores(NamedTuple):
    scores: pd.DataFrame
    differences: pd.DataFrame
    gap: pd.DataFrame


def score_groups(groups: Iterator[tuple[Row, Trials]], seed: int) -> Scores:
    """Each group holds a game at most once. It is scored on all games and on the decisive ones."""
    scores, differences, gaps = [], [], []
    for label, trials in groups:
        for population in (ALL, DECISIVE):
            results, chances = trials.comparable().outcomes(population == DECISIVE)
            if not (len(results) and chances):
                continue
            resampled = resampled_metrics(results, chances, seed)
            head = label | {"results": population, "games": len(results)}
            for name, metrics in resampled.items():
                scores.append(head | {"forecaster": name} | _intervals(metrics))
            differences += [head | row for row in _differences(resampled)]
            gaps += [head | row for row in _gaps(resampled)]
    return Scores(*map(pd.DataFrame, (scores, differences, gaps)))


def by_ply(trials: Trials) -> Iterator[tuple[Row, Trials]]:
    for ply in sorted(trials.moments["ply"].unique()):
        yield {"ply": ply}, trials[trials.moments["ply"] == ply]


def by_ply_and(column: str, trials: Trials, plies: Sequence[int]) -> Iterator[tuple[Row, Trials]]:
    """Group by "rating" or by "speed"."""
    moments = trials.moments
    bands = pd.cut(moments["rating"], RATING_EDGES, right=False, labels=RATING_BANDS)
    keys = bands if column == "rating" else moments[column]
    for ply in plies:
        for key in keys[moments["ply"] == ply].sort_values().unique():
            yield {"ply": ply, column: key}, trials[(moments["ply"] == ply) & (keys == key)]


def resampled_metrics(results: Array, chances: Mapping[str, Chances], seed: int) -> Resampled:
    def columns(forecast: Chances) -> Array:
        named, white_won = forecast.argmax(1), results == 0
        plain = [scoring.log_losses(forecast, results), scoring.brier_scores(forecast, results)]
        plain += [named == results, white_won, (named == 0) & white_won, (named == 0) & ~white_won]
        return np.column_stack([*plain, scoring.calibration_gaps(forecast, results)])

    means = resampled_means(np.stack(list(map(columns, chances.values())), 1), seed=seed)
    resampled = {}
    for name, (loss, brier, accuracy, won, hit, alarm, *gaps) in zip(
        chances, means.transpose(1, 2, 0), strict=True
    ):
        with np.errstate(invalid="ignore", divide="ignore"):
            rates = {"tpr": hit / won, "fpr": alarm / (1 - won)}
        ece = scoring.calibration_error(np.transpose(gaps))
        resampled[name] = dict(accuracy=accuracy, log_loss=loss, brier=brier, ece=ece, **rates)
    return resampled


def _intervals(metrics: Mapping[str, Array]) -> Row:
    rows = (with_interval(name, percentile_interval(each)) for name, each in metrics.items())
    return {key: value for row in rows for key, value in row.items()}


def _differences(resampled: Resampled) -> Iterator[Row]:
    for name in (name for name in resampled if name not in BASELINES):
        for rival in (each for each in (*BASELINES, name + WITHOUT_CLOCKS) if each in resampled):
            changes = {key: resampled[name][key] - resampled[rival][key] for key in PAIRED_METRICS}
            yield {"forecaster": name, "against": rival} | _intervals(changes)


def _gaps(resampled: Resampled) -> Iterator[Row]:
    """How far a model without evals gets from counting material toward asking an engine."""
    for name in (name for name in resampled if name.endswith(WITHOUT_EVALS) and EVAL in resampled):
        material, engine, own = (resampled[each]["log_loss"] for each in (MATERIAL, EVAL, name))
        if percentile_interval(material - engine).low > 0:  # Else there is no gap to close.
            with np.errstate(invalid="ignore", divide="ignore"):
                closed = (material - own) / (material - engine)
            yield {"forecaster": name} | _intervals({"gap_closed": closed})


def confusion_table(trials: Trials, plies: Sequence[int]) -> pd.DataFrame:
    """Count each result by the one that was thought likeliest."""
    rows = []
    for ply in plies:
        at_ply = trials[trials.moments["ply"] == ply].comparable()
        for name, chances in at_ply.chances.items():
            cells = np.bincount(3 * at_ply.moments["result"] + chances.argmax(1), minlength=9)
            for result, counts in zip(RESULT_NAMES, cells.reshape(3, 3), strict=True):
                named = dict(zip(("named_white", "named_draw", "named_black"), counts, strict=True))
                rows.append({"ply": ply, "forecaster": name, "result": result} | named)
    return pd.DataFrame(rows)


def calibration_table(trials: Trials, plies: Sequence[int]) -> pd.DataFrame:
    """Set each result's mean forecast beside how often it came about, in ten bins."""
    rows = []
    for ply in plies:
        at_ply = trials[trials.moments["ply"] == ply].comparable()
        for name, chances in at_ply.chances.items():
            for column, result in enumerate(RESULT_NAMES):
                happened = at_ply.moments["result"].to_numpy() == column
                pairs = pd.DataFrame({"forecast": chances[:, column], "happened": happened})
                for _, group in pairs.groupby(scoring.bin_of(chances[:, column])):
                    head = {"ply": ply, "forecaster": name, "result": result, "games": len(group)}
                    observed = with_interval(
                        "observed", wilson(group["happened"].mean(), len(group))
                    )
                    rows.append(head | {"forecast": group["forecast"].mean()} | observed)
    return pd.DataFrame(rows)
