"""Give a search for even odds as a curve: each handicap's score against its size."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.study.analysis.groups import pooled_score
from tabiya.study.data import StudyData
from tabiya.study.design.spec import Spec
from tabiya.study.runs.fairest import odds_size, score_curve


def odds_curve_table(spec: Spec, data: StudyData) -> pd.DataFrame:
    """Give a row for each surveyed handicap. One that was never played has only the `curve`."""
    families = dict.fromkeys(start.best_of for start in spec.starts if start.aim and start.best_of)
    return pd.DataFrame(row for name in families for row in _rows(spec, data, name))


def _rows(spec: Spec, data: StudyData, name: str) -> Iterator[Row]:
    family, sizes = data.family(name), np.array(list(map(odds_size, spec.families[name])))
    for condition in family.played():
        cells = family.column(condition)
        for cell, size, curve in zip(cells, sizes, score_curve(cells, sizes), strict=True):
            results = pooled_score([cell], data)
            place = {"family": name, "condition": condition, "handicap": cell.start, "size": size}
            scores = {key: results[key] for key in ("games", "score", "score_low", "score_high")}
            yield place | scores | {"curve": curve}
