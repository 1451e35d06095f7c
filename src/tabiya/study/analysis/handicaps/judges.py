"""Measure whether judges put the same handicaps in the same order.

A judge is a condition under which handicaps were played, such as one engine against itself.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.comparisons.agreement import spearman
from tabiya.stats.comparisons.dirichlet import sample_scores
from tabiya.stats.intervals import ALPHA, Estimate, with_interval
from tabiya.study.analysis import by_family
from tabiya.study.data import Family, StudyData, tally

MIN_STARTS, MAX_STARTS, MAX_JUDGES = 3, 40, 12


def agreement_table(data: StudyData) -> pd.DataFrame:
    """Give the rank correlation of every two judges, as played and for their true scores."""
    rng = np.random.default_rng(data.seed)
    return by_family(data.families, lambda family: _rows(family, rng))


def _rows(family: Family, rng: np.random.Generator) -> Iterator[Row]:
    for first, second in combinations(family.conditions[:MAX_JUDGES], 2):
        both = zip(family.column(first), family.column(second), strict=True)
        pairs = [pair for pair in both if all(cell.games and cell.handicap for cell in pair)]
        if not MIN_STARTS <= len(pairs) <= MAX_STARTS:
            continue
        tallies = [[tally([cell], "score") for cell in cells] for cells in zip(*pairs, strict=True)]
        one, other = np.array([[each.mean for each in judge] for judge in tallies]).round(12)
        draws = spearman(*(sample_scores(judge, rng) for judge in tallies))
        estimate = Estimate(*np.quantile(draws, [0.5, ALPHA / 2, 1 - ALPHA / 2]))
        yield {
            "first": first,
            "second": second,
            "starts": len(pairs),
            "spearman": spearman(one, other) if np.ptp(one) and np.ptp(other) else np.nan,
            **with_interval("true_spearman", estimate),
            "mean_gap": np.abs(one - other).mean(),
        }
