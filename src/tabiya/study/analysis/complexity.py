"""The opening paper's complexity index: (z of narrowness + z of cost − z of breadth) / 3."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.blocks import BlockContrast
from tabiya.stats.intervals import Estimate, with_interval
from tabiya.stats.rates import Floats

_SIGNS = {"breadth": -1, "narrowness": 1, "cost": 1}


def complexity_table(positions: pd.DataFrame, lines: int) -> pd.DataFrame:
    """Summarise rows of `family`, `start`, `continuation`, `breadth` and `cost` by start."""
    positions = positions.assign(
        narrowness=positions["breadth"] == 1, capped=positions["breadth"] == lines
    )
    families = positions.groupby("family", sort=False)
    return pd.DataFrame({"family": name, **row} for name, rows in families for row in _rows(rows))


def _rows(positions: pd.DataFrame) -> Iterator[Row]:
    starts = dict(iter(positions.groupby("start", sort=False)))
    means = np.array([rows[list(_SIGNS)].mean() for rows in starts.values()])  # [starts, measures]
    spread = means.std(axis=0, ddof=1) if len(starts) > 1 else np.full(len(_SIGNS), np.nan)
    weights = np.array(list(_SIGNS.values())) / np.where(spread == 0, np.inf, spread) / len(_SIGNS)
    for (start, rows), mean in zip(starts.items(), means, strict=True):
        pulls = _pulls(rows, mean)
        yield {
            "start": start,
            "positions": len(rows),
            **with_interval(
                "index", _interval((mean - means.mean(axis=0)) @ weights, pulls @ weights)
            ),
            **with_interval("breadth", _interval(mean[0], pulls[:, 0], 1)),
            **with_interval("narrowness", _interval(mean[1], pulls[:, 1], 0, 1)),
            **with_interval("cost", _interval(mean[2], pulls[:, 2], 0)),
            "capped": rows["capped"].mean(),
        }


def _pulls(rows: pd.DataFrame, mean: Floats) -> Floats:
    """Give how far each continuation pulls the means. Shape: [continuations, measures]."""
    grouped = rows.groupby("continuation")
    sums, sizes = grouped[list(_SIGNS)].sum().to_numpy(float), grouped.size().to_numpy()
    return np.asarray((sums - np.outer(sizes, mean)) / sizes.mean())


def _interval(
    value: float, pulls: Floats, least: float = -np.inf, most: float = np.inf
) -> Estimate:
    """Student's interval over continuations, since the positions of one are alike."""
    _, low, high = BlockContrast.of(value + pulls).interval()
    return Estimate(value, *np.clip([low, high], least, most))
