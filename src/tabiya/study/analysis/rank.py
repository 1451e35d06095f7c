"""Tables that rank the starts, and the one rule by which a start may be called the best."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from tabiya.report.tables import Row
from tabiya.stats.intervals import ALPHA
from tabiya.stats.leader import is_within
from tabiya.stats.ranks import (
    Ranking,
    beats_every_rival,
    bootstrap_ranking,
    posterior_ranking,
    rank_correlation,
    shrunk_ranking,
)
from tabiya.study.analysis.rows import Rivals, rivals
from tabiya.study.evidence import Evidence, Family, won_and_units

MIN_STARTS_TO_CORRELATE = 3


class Ranked(NamedTuple):
    group: Rivals
    bootstrap: Ranking | None  # It replays a fixed design.
    shrunk: Ranking
    best: int | None


def rank_family(family: Family, evidence: Evidence) -> Iterator[Ranked]:
    for group in rivals(family, *family.outcomes):
        rng = np.random.default_rng(evidence.seed)
        if evidence.is_sequential:
            bootstrap, shrunk = None, posterior_ranking(group.rates, rng)
        else:
            bootstrap = bootstrap_ranking(group.rates, rng)
            shrunk = shrunk_ranking(group.rates, rng)
        yield Ranked(group, bootstrap, shrunk, shown_best(group, shrunk, evidence.size_was_fixed))


def shown_best(group: Rivals, shrunk: Ranking, size_was_fixed: bool) -> int | None:
    """Give the leader if it is 95% likely to be the best, and beats each rival in a test.

    Where the run may have been stopped on a look, that must also hold at any stopping point.
    """
    leader = int(np.argmax(group.rates.mean))
    if shrunk.p_best[leader] < 1 - ALPHA or not beats_every_rival(group.rates, leader):
        return None
    holds = size_was_fixed or is_within(*won_and_units(group.cells, group.outcome), 0, 1 - ALPHA)
    return leader if holds else None


def ranks(rankings: Iterable[Ranked]) -> Iterator[Row]:
    for group, bootstrap, shrunk, best in rankings:
        is_best = np.arange(len(group.cells)) == best
        columns = {
            "rate": group.rates.mean,
            "rank": rankdata(-group.rates.mean.round(12), method="min").astype(int),
            **(_bootstrap_columns(bootstrap) if bootstrap else {}),
            "shrunk_rate": shrunk.means,
            "shrunk_rank": rankdata(-shrunk.means.round(12), method="min").astype(int),
            **dict(zip(("shrunk_rank_low", "shrunk_rank_high"), shrunk.interval(), strict=True)),
            "p_best_shrunk": shrunk.p_best,
            "shortlist": shrunk.shortlist(at_least=2) if best is None else is_best,
            "shown_best": is_best,
        }
        for index in np.argsort(columns["rank"], kind="stable"):
            values = {name: column[index] for name, column in columns.items()}
            yield {**group.label, "start": group.cells[index].start, **values}


def _bootstrap_columns(bootstrap: Ranking) -> Row:
    low, high = bootstrap.interval()
    return {"rank_low": low, "rank_high": high, "p_best": bootstrap.p_best}


def rank_chances(rankings: Iterable[Ranked]) -> Iterator[Row]:
    """The chance of each start holding each rank. Ranks that it never held are left out."""
    for group, bootstrap, shrunk, _ in rankings:
        replayed = bootstrap.chances if bootstrap else np.full_like(shrunk.chances, np.nan)
        for index, rank in np.argwhere((replayed > 0) | (shrunk.chances > 0)):
            yield {
                **group.label,
                "start": group.cells[index].start,
                "rank": rank + 1,
                "chance": replayed[index, rank],
                "chance_shrunk": shrunk.chances[index, rank],
            }


def correlations(family: Family) -> Iterator[Row]:
    for outcome in family.outcomes:
        grid = family.grid(outcome)
        for (i, first), (j, second) in combinations(enumerate(family.conditions), 2):
            both = grid.played[:, i] & grid.played[:, j]
            if both.sum() >= MIN_STARTS_TO_CORRELATE:
                spearman = rank_correlation(grid[both, i], grid[both, j])
                yield {"outcome": outcome, "first": first, "second": second, "spearman": spearman}
