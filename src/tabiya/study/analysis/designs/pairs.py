"""Compare every two starts of a family block by block, as in the opening paper's Study 6."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.comparisons.contrasts import adjusted_p_values
from tabiya.stats.intervals import ALPHA
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.analysis.designs.blocks import (
    WeightedCells,
    block_contrast,
    contrast_row,
    difference_terms,
)
from tabiya.study.data import Family


def pair_tables(families: Sequence[Family]) -> TablesByName:
    """Test each difference under each condition, and its change from the first to the last."""
    differences, changes = [], []
    for family in families:
        first, last = family.conditions[0], family.conditions[-1]
        for start, against in combinations(family.starts, 2):
            pair = {"start": start, "against": against}
            for condition in family.conditions:
                terms = difference_terms([family], [condition], start, against)
                differences.append(({"family": family.name, "condition": condition, **pair}, terms))
            if first != last:
                terms = difference_terms([family], [last], start, against)
                terms += difference_terms([family], [first], against, start)
                changes.append(
                    ({"family": family.name, **pair, "first": first, "last": last}, terms)
                )
    pairs = _corrected(differences)
    return {} if pairs.empty else filled(pairs=pairs, pair_changes=_corrected(changes))


def _corrected(comparisons: list[tuple[Row, WeightedCells]]) -> pd.DataFrame:
    """Test these comparisons, corrected together. The table is empty if the blocks allow none."""
    rows = []
    for label, terms in comparisons:
        contrast = block_contrast(terms)
        _, low, high = contrast.interval(ALPHA / len(comparisons))
        rows.append(
            {**label, **contrast_row(contrast), "simultaneous_low": low, "simultaneous_high": high}
        )
    frame = pd.DataFrame(rows)
    if frame.empty or frame["p"].isna().all():
        return pd.DataFrame()
    return frame.assign(p_holm=adjusted_p_values(frame["p"].to_numpy(), "holm"))
