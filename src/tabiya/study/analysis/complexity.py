"""The opening paper's complexity index: (z of narrowness + z of cost − z of breadth) / 3."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tabiya.stats.intervals import ALPHA, Estimate
from tabiya.stats.rates import Floats
from tabiya.study.analysis.rows import Row, with_interval

RESAMPLES = 2_000
_SIGNS = {"breadth": -1, "narrowness": 1, "cost": 1}


def complexity_table(positions: pd.DataFrame, lines: int, seed: int) -> pd.DataFrame:
    """Summarise rows of `family`, `start`, `continuation`, `breadth` and `cost` by start."""
    positions = positions.assign(
        narrowness=positions["breadth"] == 1, capped=positions["breadth"] == lines
    )
    rng = np.random.default_rng(seed)
    families = positions.groupby("family", sort=False)
    return pd.DataFrame(
        {"family": name, **row} for name, rows in families for row in _rows(rows, rng)
    )


def _rows(positions: pd.DataFrame, rng: np.random.Generator) -> Iterator[Row]:
    starts = dict(iter(positions.groupby("start", sort=False)))
    means = np.array([rows[list(_SIGNS)].mean() for rows in starts.values()])  # [starts, measures]
    spread = means.std(axis=0, ddof=1) if len(starts) > 1 else np.full(len(_SIGNS), np.nan)
    weights = np.array(list(_SIGNS.values())) / np.where(spread == 0, np.inf, spread) / len(_SIGNS)
    for (start, rows), mean in zip(starts.items(), means, strict=True):
        draws = np.vstack([mean, _resampled_means(rows, rng)])
        row = {"start": start, "positions": len(rows), "capped": rows["capped"].mean()}
        columns = {
            "index": (draws - means.mean(axis=0)) @ weights,
            **dict(zip(_SIGNS, draws.T, strict=True)),
        }
        for name, values in columns.items():
            low, high = np.quantile(values[1:], [ALPHA / 2, 1 - ALPHA / 2])
            row |= with_interval(name, Estimate(values[0], low, high))
        yield row


def _resampled_means(rows: pd.DataFrame, rng: np.random.Generator) -> Floats:
    """Resample whole continuations, whose positions are alike. Shape: [resamples, measures].

    Drawing one fewer than there are undoes the bootstrap's narrowness with few of them.
    """
    grouped = rows.groupby("continuation")
    sums, sizes = grouped[list(_SIGNS)].sum().to_numpy(float), grouped.size().to_numpy()
    times = rng.multinomial(max(len(sizes) - 1, 1), np.full(len(sizes), 1 / len(sizes)), RESAMPLES)
    means: Floats = times @ sums / (times @ sizes)[:, None]
    return means
