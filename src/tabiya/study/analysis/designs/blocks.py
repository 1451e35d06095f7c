"""Test differences between starts by paired t tests, with each block as one observation."""

from collections.abc import Sequence

import numpy as np

from tabiya.report.tables import Row
from tabiya.stats.comparisons.blocks import BlockContrast
from tabiya.stats.intervals import with_interval
from tabiya.study.data import CellResults, Family, OutcomeMeasure, block_totals

WeightedCells = list[tuple[CellResults, float]]


def block_contrast(terms: WeightedCells, outcome: OutcomeMeasure = "score") -> BlockContrast:
    """Test a weighted sum of cells' means, over the blocks in which all of them have a result."""
    cells, weights = zip(*terms, strict=True)
    points, games = block_totals(cells, outcome)
    means = np.divide(points, games, out=np.full_like(points, np.nan), where=games > 0)
    contrast = BlockContrast.of(np.array(weights) @ means)
    if any(cell.is_repetitive for cell in cells):  # Blocks of copies are not independent.
        return contrast._replace(standard_error=np.nan)
    return contrast


def difference_terms(
    families: Sequence[Family], conditions: Sequence[str], start: str, against: str
) -> WeightedCells:
    """Take one start less another, with equal weight on each of these families and conditions."""
    weight = 1 / (len(families) * len(conditions))
    return [
        (family.cell(name, condition), sign * weight)
        for family in families
        for condition in conditions
        for name, sign in ((start, 1), (against, -1))
    ]


def contrast_row(contrast: BlockContrast) -> Row:
    interval = with_interval("difference", contrast.interval())
    return {**interval, "blocks": contrast.blocks, "p": contrast.p}
