"""The tables of MoveLens. Intervals resample whole games, with the fitted systems fixed."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from tabiya.decisions.sides import band_of
from tabiya.fairplay.benchmark.systems import Detectors
from tabiya.fairplay.scoring.boosted_trees import BoostedTrees, balanced
from tabiya.fairplay.scoring.feature_names import ADDED_FEATURES, FEATURES, LABELS, Z_SCORES
from tabiya.fairplay.scoring.substitution import ORIGINAL, STRATEGIES
from tabiya.report.tables import Row
from tabiya.stats.bootstrap import Array, percentile_interval
from tabiya.stats.intervals import with_interval
from tabiya.stats.prediction.roc import resampled_areas

PAIRS = [
    ("A0", "A"),
    ("A", "B"),
    ("B", "C"),
    ("C", "D"),
    ("A", "C"),
    ("A", "D"),
    ("B", "D"),
    ("D", "E"),
]
TARGETS = (1, 5)  # False alarms, in percent.
POOLED_GAMES, PSEUDO_EVENTS = (1, 3, 5, 9), 1000


def with_scores(games: pd.DataFrame, systems: Detectors) -> pd.DataFrame:
    return games.assign(**{name: system.score(games) for name, system in systems.items()})


def areas(games: pd.DataFrame, column: str, seed: int) -> tuple[Array, Array]:
    """Return the ROC-AUC and PR-AUC of a column, for the sample and then for each resample."""
    scores, is_helped, game = (games[name].to_numpy() for name in (column, "is_helped", "game"))
    return resampled_areas(scores, is_helped, game, seed=seed)


def auc_rows(games: pd.DataFrame, names: Any, seed: int, **label: Any) -> Iterator[Row]:
    count = int((~games["is_helped"]).sum())
    for name in names:
        yield (
            label
            | {"games": count, "system": name}
            | with_interval("auc", percentile_interval(areas(games, name, seed)[0]))
        )


def headline_tables(
    scored: pd.DataFrame, validation: pd.DataFrame, systems: Detectors, seed: int
) -> dict[str, pd.DataFrame]:
    """Compare the systems overall. Thresholds come from the `validation` originals."""
    draws = {name: areas(scored, name, seed) for name in systems}
    is_helped, rows = scored["is_helped"], []
    for name, system in systems.items():
        row: Row = {"system": name, "features": len(FEATURES.get(name, "z"))}
        for key, area in zip(("auc", "pr_auc"), draws[name], strict=True):
            row |= with_interval(key, percentile_interval(area))
        for target in TARGETS:
            is_over = scored[name] > validation.loc[~validation["is_helped"], name].quantile(
                1 - target / 100
            )
            row |= {
                f"recall_{target}": is_over[is_helped].mean(),
                f"false_alarms_{target}": is_over[~is_helped].mean(),
            }
        if system.intensity:
            errors = np.clip(system.intensity(scored), 0, 1) - scored["share"]
            brier = np.average((expit(scored[name]) - is_helped) ** 2, weights=balanced(is_helped))
            row |= {
                "brier": brier,
                "intensity_mae": abs(errors).mean(),
                "intensity_rmse": np.sqrt(np.mean(errors**2)),
            }
        rows.append(row)
    differences = [
        {"step": f"{first} → {second}"}
        | with_interval("change", percentile_interval(change := draws[second][0] - draws[first][0]))
        | {"share_at_most_0": np.mean(change[1:] <= 0)}
        for first, second in PAIRS
    ]
    return {"systems": pd.DataFrame(rows), "differences": pd.DataFrame(differences)}


def conditions(games: pd.DataFrame) -> Iterator[tuple[Row, pd.DataFrame]]:
    """Yield each strategy and level, with its games and the originals."""
    for (strategy, level), helped in games[games["is_helped"]].groupby(
        ["strategy", "level"], sort=False
    ):
        yield (
            {"strategy": strategy, "level": level},
            pd.concat([games[~games["is_helped"]], helped]),
        )


def breakdowns(scored: pd.DataFrame, systems: Detectors, seed: int) -> dict[str, pd.DataFrame]:
    by_condition = (
        row
        for label, games in conditions(scored)
        for row in auc_rows(games, systems, seed, **label)
    )
    bands = scored.groupby(band_of(scored["rating"]), observed=True)
    by_rating = (
        row for band, games in bands for row in auc_rows(games, systems, seed, rating=band)
    )
    return {"by_condition": pd.DataFrame(by_condition), "by_rating": pd.DataFrame(by_rating)}


def curves(scored: pd.DataFrame, systems: Detectors) -> dict[str, pd.DataFrame]:
    """Return the points of the ROC, reliability and intensity curves."""
    roc, reliability, intensity, weights = [], [], [], balanced(scored["is_helped"])
    for name, system in systems.items():
        alarms, recall, _ = roc_curve(scored["is_helped"], scored[name])
        roc.append(pd.DataFrame({"system": name, "false_alarms": alarms, "recall": recall}))
        if system.intensity:
            pairs = pd.DataFrame(
                {"score": expit(scored[name]), "observed": scored["is_helped"], "weight": 1}
            ).mul(weights, axis=0)
            sums = pairs.groupby(pd.qcut(scored[name], 10, duplicates="drop"), observed=True).sum()
            reliability.append(
                sums[["score", "observed"]].div(sums["weight"], axis=0).assign(system=name)
            )
            estimates = scored[["level", "share"]].assign(
                estimate=np.clip(system.intensity(scored), 0, 1)
            )
            intensity.append(estimates.groupby("level", as_index=False).mean().assign(system=name))
    return {
        "roc": pd.concat(roc),
        "reliability": pd.concat(reliability),
        "intensity": pd.concat(intensity),
    }


def z_tails(originals: pd.DataFrame) -> pd.DataFrame:
    """Compare the z-scores of untouched games with a standard normal variable."""
    return pd.DataFrame(
        {
            "statistic": LABELS[name],
            "games": len(z := originals[name]),
            "mean": z.mean(),
            "sd": z.std(),
        }
        | {f"over_{limit}": np.mean(z > limit) for limit in (2, 3)}
        | {f"normal_over_{limit}": stats.norm.sf(limit) for limit in (2, 3)}
        for name in Z_SCORES
    )


def importance(scored: pd.DataFrame, trees: Mapping[str, BoostedTrees]) -> pd.DataFrame:
    """Rank each system's features by their mean absolute SHAP value."""
    groups = {name: system for system, added in ADDED_FEATURES.items() for name in added}
    return pd.DataFrame(
        {
            "system": system,
            "feature": LABELS[str(name)],
            "enters_in": groups[str(name)],
            "mean_shap": size,
        }
        for system, each in trees.items()
        for name, size in each.contributions(scored)
        .abs()
        .mean()
        .sort_values(ascending=False)
        .items()
    )


def pseudo_events(scored: pd.DataFrame, systems: Detectors, seed: int) -> pd.DataFrame:
    """Average games of different players in one rating band, all untouched or all helped alike."""
    random, originals, rows = np.random.default_rng(seed), scored[~scored["is_helped"]], []
    bands = [
        group["side"].to_numpy()
        for _, group in originals.groupby(band_of(originals["rating"]), observed=True)
    ]
    for size in POOLED_GAMES:
        if not (large := [sides for sides in bands if len(sides) >= size]):
            continue
        events = np.array(
            [
                random.choice(large[n % len(large)], size, replace=False)
                for n in range(PSEUDO_EVENTS)
            ]
        )
        for label, games in conditions(scored):
            classes = [
                group.set_index("side").loc[events.ravel(), list(systems)]
                for _, group in games.groupby("is_helped")
            ]
            means = np.concatenate(
                [each.to_numpy().reshape(len(events), size, -1).mean(1) for each in classes]
            )
            for name, column in zip(systems, means.T, strict=True):
                auc = roc_auc_score(np.repeat([False, True], len(events)), column)
                rows.append(label | {"pooled_games": size, "system": name, "auc": auc})
    return pd.DataFrame(rows)


def decision_table(decisions: pd.DataFrame, trees: BoostedTrees, seed: int) -> pd.DataFrame:
    """Score the model of single decisions. Its PR-AUC is unweighted, as in MoveLens."""
    decisions, rows = decisions.assign(score=trees(decisions)), []
    for strategy in ("all", *STRATEGIES):
        own = (
            decisions
            if strategy == "all"
            else decisions[decisions["strategy"].isin([strategy, ORIGINAL])]
        )
        rounded = own.assign(score=own["score"].round(2))  # Fewer levels resample faster.
        auc = percentile_interval(areas(rounded, "score", seed)[0])
        precision = average_precision_score(own["is_helped"], own["score"])
        head = {"strategy": strategy, "decisions": len(own), "substituted": own["is_helped"].mean()}
        rows.append(head | with_interval("auc", auc) | {"pr_auc": precision})
    return pd.DataFrame(rows)
