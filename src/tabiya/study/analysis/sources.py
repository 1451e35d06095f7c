"""Analyse sources that are set side by side: each one's scores, and how far they agree."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, compress

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.comparisons.agreement import StartEffects, linked_starts, spearman
from tabiya.stats.comparisons.contrasts import Contrast
from tabiya.stats.intervals import ALPHA, Estimate, with_interval
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.analysis.families.rank import MIN_STARTS_TO_CORRELATE
from tabiya.study.analysis.families.tables import cell_table
from tabiya.study.data import Family, StudyData

# The starts that have games, and their effects, by the source's name.
_Effects = dict[str, tuple[list[str], StartEffects]]


def source_tables(sources: Mapping[str, StudyData], together: StudyData) -> TablesByName:
    """Give `cells` and `tests` with a column `source`, `source_leads` and `source_agreement`."""
    tests, leads, agreement = [], list[Row](), list[Row]()
    rng = np.random.default_rng(together.seed)
    for name in (family.name for family in together.families):
        effects: _Effects = {}
        for source, family in _families_named(name, sources).items():
            grid = family.grid(family.main_outcome)
            if (played := linked_starts(grid)).sum() < 2:
                continue
            starts, fitted = (
                list(compress(family.starts, played.tolist())),
                StartEffects.of(grid[played]),
            )
            effects[source], label = (starts, fitted), {"family": name, "source": source}
            term = {"outcome": family.main_outcome, "term": "start"}
            tests.append(label | term | fitted.test()._asdict())
            leads += (label | row for row in _lead_rows(starts, fitted))
        agreement += ({"family": name} | row for row in _agreement_rows(effects, rng))
    columns = ["family", "outcome", "term", "statistic", "df", "p", "source"]
    return {
        **by_source(sources, lambda data: {"cells": cell_table(data)}),
        "tests": pd.DataFrame(tests, columns=columns),
        **filled(source_leads=pd.DataFrame(leads), source_agreement=pd.DataFrame(agreement)),
    }


def by_source(
    sources: Mapping[str, StudyData], tables_of: Callable[[StudyData], TablesByName]
) -> TablesByName:
    """Make some tables of each source, and join those of one name with a column `source`."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for source, data in sources.items():
        for name, frame in tables_of(data).items():
            parts.setdefault(name, []).append(frame.assign(source=source))
    return {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}


def _families_named(name: str, sources: Mapping[str, StudyData]) -> dict[str, Family]:
    return {source: f for source, data in sources.items() for f in data.families if f.name == name}


def _lead_rows(starts: list[str], effects: StartEffects) -> Iterator[Row]:
    leads = Contrast(effects.values, effects.covariance.diagonal())
    for index in np.argsort(-effects.values, stable=True).tolist():
        yield {"start": starts[index], **with_interval("lead", leads.estimate(index))}


def _agreement_rows(effects: _Effects, rng: np.random.Generator) -> Iterator[Row]:
    for first, second in combinations(effects, 2):
        shared = [start for start in effects[first][0] if start in effects[second][0]]
        if len(shared) < 2:
            continue
        one, other = (
            fitted.among(np.array([starts.index(start) for start in shared]))
            for starts, fitted in (effects[first], effects[second])
        )
        gaps = one.less(other)
        widest = int(np.argmax(gaps.values**2 / gaps.covariance.diagonal()))
        row = {"first": first, "second": second, "starts": len(shared), "p": gaps.test().p}
        row |= {"widest": shared[widest], "widest_gap": gaps.values[widest]}
        if len(shared) >= MIN_STARTS_TO_CORRELATE and np.ptp(one.values) and np.ptp(other.values):
            draws = spearman(one.sample(rng), other.sample(rng))
            estimate = Estimate(*np.quantile(draws, [0.5, ALPHA / 2, 1 - ALPHA / 2]))
            row["spearman"] = spearman(one.values, other.values)
            row |= with_interval("true_spearman", estimate)
        yield row
