"""Compute the opening paper's complexity index, and test it against a run's results.

The index is (z of narrowness + z of cost − z of breadth) / 3, standardised within each family.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.comparisons.blocks import BlockContrast
from tabiya.stats.intervals import ALPHA, Estimate, with_interval
from tabiya.stats.rates import Floats
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.analysis.designs.hypotheses import (
    complexity_slope,
    extension_table,
    hypotheses_table,
    relative_changes,
)
from tabiya.study.sources import LoadedStudy

_SIGNS = {"breadth": -1, "narrowness": 1, "cost": 1}


@dataclass(frozen=True, repr=False, eq=False)
class ComplexityAnalysis:
    """The complexity index, and for a run its test against the results, as plain data.

    Attributes:
        study: The run whose results were tested, if there is one.
        tables: Every table, by the name of its CSV file.
        changes: For each family that was tested, a row for each start, with its `index`, its
            relative `change` from the first condition to the last, and that change's `margin`.
        has_slope: Whether any family's slope is significant, after Bonferroni's correction.
    """

    study: LoadedStudy | None
    tables: TablesByName
    changes: dict[str, pd.DataFrame]
    has_slope: bool


def analyse_complexity(table: pd.DataFrame, study: LoadedStudy | None) -> ComplexityAnalysis:
    """Test the indices in a `complexity_table` against a run's results, if there is a run."""
    indices = {(row["family"], row["start"]): row["index"] for _, row in table.iterrows()}
    rows, changes = [], {}
    for family in study.data.families if study and not study.data.is_sequential else ():
        test = complexity_slope(family, "score", indices)
        if test.measure and (relative := relative_changes(family, "score")):
            rows.append(
                {"family": family.name, **with_interval("slope", test.estimate), "p": test.p}
            )
            index = [indices[family.name, start] for start in family.starts]
            columns = {"index": index, "change": relative.value, "margin": relative.margin}
            changes[family.name] = pd.DataFrame(columns, index=family.starts)
    tables = filled(complexity=table, complexity_tests=pd.DataFrame(rows))
    if study:
        tables |= filled(
            hypotheses=hypotheses_table(study, indices),
            extended_hypotheses=extension_table(study, indices),
        )
    has_slope = any(row["p"] < ALPHA / len(rows) for row in rows)
    return ComplexityAnalysis(study, tables, changes, has_slope)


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
        influences = _influences(rows, mean)
        yield {
            "start": start,
            "positions": len(rows),
            **with_interval(
                "index", _interval((mean - means.mean(axis=0)) @ weights, influences @ weights)
            ),
            **with_interval("breadth", _interval(mean[0], influences[:, 0], 1)),
            **with_interval("narrowness", _interval(mean[1], influences[:, 1], 0, 1)),
            **with_interval("cost", _interval(mean[2], influences[:, 2], 0)),
            "capped": rows["capped"].mean(),
        }


def _influences(rows: pd.DataFrame, mean: Floats) -> Floats:
    """Give each continuation's influence on the means. Shape: [continuations, measures].

    The variance of these values gives a standard error that is clustered by continuation.
    """
    grouped = rows.groupby("continuation")
    sums, sizes = grouped[list(_SIGNS)].sum().to_numpy(float), grouped.size().to_numpy()
    return np.asarray((sums - np.outer(sizes, mean)) / sizes.mean())


def _interval(
    value: float, influences: Floats, least: float = -np.inf, most: float = np.inf
) -> Estimate:
    """Give Student's interval over continuations, since positions within one are correlated."""
    _, low, high = BlockContrast.of(value + influences).interval()
    return Estimate(value, *np.clip([low, high], least, most))
