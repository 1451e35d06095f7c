"""Score forecasters on the same games, with paired bootstrap intervals."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tabiya.forecast.evaluation.predictions import (
    WITHOUT_CLOCKS,
    WITHOUT_EVALS,
    WITHOUT_HISTORY,
    Predictions,
)
from tabiya.forecast.inputs.timelines import Chances
from tabiya.forecast.models.baselines import BASELINES, EVAL, MATERIAL
from tabiya.report.tables import Row
from tabiya.rules.results import DRAW, WIN
from tabiya.stats.bootstrap import Array, percentile_interval, resampled_means
from tabiya.stats.intervals import wilson, with_interval
from tabiya.stats.prediction import scoring

ALL, DECISIVE = "all", "decisive"
RESULT_NAMES = ("White wins", "draw", "Black wins")
NAMED_COLUMNS = ("named_white", "named_draw", "named_black")
PAIRED_METRICS = ("log_loss", "brier", "accuracy")

Resampled = dict[str, dict[str, Array]]  # By forecaster and metric.


class ScoreTables(NamedTuple):
    scores: pd.DataFrame
    differences: pd.DataFrame
    gap: pd.DataFrame


def score_tables(
    predictions: Predictions, plies: Sequence[int], seed: int
) -> dict[str, pd.DataFrame]:
    """Score every ply as a whole, and look at the main `plies` by group, clock and history."""
    plain = predictions.dropping(WITHOUT_CLOCKS).dropping(WITHOUT_HISTORY)
    tables, main = _grouped(plain, ["ply"], seed)._asdict(), plain.at(plies)
    for column in ("rating", "speed", *["pool"] * (main.snapshots["pool"].nunique() > 1)):
        grouped = _grouped(main, ["ply", column], seed)
        tables |= {f"by_{column}": grouped.scores, f"differences_by_{column}": grouped.differences}
    if predictions.snapshots["has_history"].any():
        gains = _grouped(predictions.at(plies), ["ply", "pool"], seed).differences
        tables["history"] = gains[gains["against"] == gains["forecaster"] + WITHOUT_HISTORY]
    clocked = predictions[predictions.snapshots["has_clock"]].at(plies).dropping(WITHOUT_HISTORY)
    if len(clocks := _grouped(clocked, ["ply", "speed"], seed).differences):
        tables["clocks"] = clocks[clocks["against"] == clocks["forecaster"] + WITHOUT_CLOCKS]
    return tables | {"confusion": _confusion_table(main), "calibration": _calibration_table(main)}


def _grouped(predictions: Predictions, columns: Sequence[str], seed: int) -> ScoreTables:
    """Score each group on all its games, and on the decisive ones.

    The `columns` include the ply, so a group holds a game at most once, as the bootstrap needs.
    """
    scores, differences, gaps = [], [], []
    for label, group in predictions.groups(*columns):
        for population in (ALL, DECISIVE):
            results, chances = group.comparable().outcomes(population == DECISIVE)
            if not (len(results) and chances):
                continue
            resampled = _resampled_metrics(results, chances, seed)
            head = label | {"results": population, "games": len(results)}
            for name, metrics in resampled.items():
                noise = {"ece_noise": calibration_noise(chances[name].max(1))}
                if population == ALL:
                    noise |= draw_calibration(chances[name][:, DRAW], results == DRAW)
                scores.append(head | {"forecaster": name} | _intervals(metrics) | noise)
            differences += [head | row for row in _differences(resampled)]
            gaps += [head | row for row in _gaps(resampled)]
    return ScoreTables(*map(pd.DataFrame, (scores, differences, gaps)))


def _resampled_metrics(results: Array, chances: Mapping[str, Chances], seed: int) -> Resampled:
    """Compute every metric on each resample of the games. Element 0 is for the sample itself."""

    def columns(forecast: Chances) -> Array:
        named, white_won = forecast.argmax(1), results == WIN
        plain = [scoring.log_losses(forecast, results), scoring.brier_scores(forecast, results)]
        says_white = named == WIN
        plain += [named == results, white_won, says_white & white_won, says_white & ~white_won]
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


def calibration_noise(confidences: Array) -> float:
    """Give the calibration error that a perfectly calibrated forecast would show on average.

    Each bin's error is then about normal, and the mean of its size is √(2 / π) standard deviations.

    >>> round(calibration_noise(np.full(10_000, 0.5)), 4)
    0.004
    """
    variances = np.bincount(scoring.bin_of(confidences), confidences * (1 - confidences))
    return float(np.sqrt(2 / np.pi * variances).sum() / len(confidences))


def draw_calibration(chances: Array, is_drawn: Array) -> Row:
    """Score the chance of a draw by itself, as it is seldom the likeliest result."""
    error = abs(np.bincount(scoring.bin_of(chances), is_drawn - chances)).sum() / len(chances)
    return {"draw_ece": error, "draws_forecast": chances.mean(), "draws": is_drawn.mean()}


def _intervals(metrics: Mapping[str, Array]) -> Row:
    rows = (with_interval(name, percentile_interval(each)) for name, each in metrics.items())
    return {key: value for row in rows for key, value in row.items()}


def _differences(resampled: Resampled) -> Iterator[Row]:
    """Set each model against the baselines, itself with less to read, and the models after it."""
    models = [name for name in resampled if name not in BASELINES]
    for place, name in enumerate(models):
        later = [each for each in models[place + 1 :] if _hidden(each) == _hidden(name)]
        others = (*BASELINES, name + WITHOUT_CLOCKS, name + WITHOUT_HISTORY)
        for baseline in (*(each for each in others if each in resampled), *later):
            changes = {
                key: resampled[name][key] - resampled[baseline][key] for key in PAIRED_METRICS
            }
            yield {"forecaster": name, "against": baseline} | _intervals(changes)


def _hidden(name: str) -> list[bool]:
    return [name.endswith(each) for each in (WITHOUT_EVALS, WITHOUT_CLOCKS, WITHOUT_HISTORY)]


def _gaps(resampled: Resampled) -> Iterator[Row]:
    """Give the share of the gap from the material to the eval baseline, closed without evals."""
    for name in (name for name in resampled if name.endswith(WITHOUT_EVALS) and EVAL in resampled):
        material, engine, own = (resampled[each]["log_loss"] for each in (MATERIAL, EVAL, name))
        if percentile_interval(material - engine).low > 0:  # Else there is no gap to close.
            with np.errstate(invalid="ignore", divide="ignore"):
                closed = (material - own) / (material - engine)
            yield {"forecaster": name} | _intervals({"gap_closed": closed})


def _by_forecaster(predictions: Predictions) -> Iterator[tuple[Row, Array, Chances]]:
    """Yield a label, White's outcomes and the chances, for each ply and forecaster."""
    for label, group in predictions.groups("ply"):
        kept = group.comparable()
        for name, chances in kept.chances.items():
            yield label | {"forecaster": name}, kept.snapshots["result"].to_numpy(), chances


def _confusion_table(predictions: Predictions) -> pd.DataFrame:
    """Count the games by their result, and by the result that was forecast as the likeliest."""
    rows = []
    for label, results, chances in _by_forecaster(predictions):
        for outcome, result in enumerate(RESULT_NAMES):
            counts = np.bincount(chances[results == outcome].argmax(1), minlength=3)
            rows.append(label | {"result": result} | dict(zip(NAMED_COLUMNS, counts, strict=True)))
    return pd.DataFrame(rows)


def _calibration_table(predictions: Predictions) -> pd.DataFrame:
    """Give the points of reliability diagrams: mean forecast and observed share, in ten bins."""
    rows = []
    for label, results, chances in _by_forecaster(predictions):
        for outcome, result in enumerate(RESULT_NAMES):
            pairs = pd.DataFrame({"forecast": chances[:, outcome], "happened": results == outcome})
            for _, group in pairs.groupby(scoring.bin_of(chances[:, outcome])):
                head = {"result": result, "games": len(group), "forecast": group["forecast"].mean()}
                observed = wilson(group["happened"].mean(), len(group))
                rows.append(label | head | with_interval("observed", observed))
    return pd.DataFrame(rows)
