"""Tables that test whether starts, conditions or blocks differ."""

from collections.abc import Iterator
from itertools import compress, permutations
from typing import NamedTuple

import numpy as np

from tabiya.report.tables import Row
from tabiya.stats.comparisons import contrasts
from tabiya.stats.comparisons.contrasts import Contrast, adjusted_p_values
from tabiya.stats.comparisons.dirichlet import (
    WITH_DRAWS,
    WITHOUT_DRAWS,
    chances_above,
    sample_scores,
)
from tabiya.stats.comparisons.factorial import likelihood_ratio_tests
from tabiya.stats.comparisons.spread import block_dispersion, homogeneity, range_test, true_spread
from tabiya.stats.intervals import ALPHA, share_interval, with_interval
from tabiya.stats.rates import Rates
from tabiya.study.analysis import TablesByName
from tabiya.study.data import CellResults, Family, OutcomeMeasure, block_totals, tally

MAX_PAIRED = 40


class ComparedCells(NamedTuple):
    """The two or more cells of a family that have results under one condition."""

    outcome: OutcomeMeasure
    condition: str
    cells: list[CellResults]
    rates: Rates

    @property
    def label(self) -> Row:
        return {"outcome": self.outcome, "condition": self.condition}


def compared_cells(family: Family, *outcomes: OutcomeMeasure) -> Iterator[ComparedCells]:
    """Yield a group for each outcome and each condition under which two or more starts played."""
    for outcome in outcomes:
        for column, condition in enumerate(family.conditions):
            rates = family.grid(outcome)[:, column]
            cells = list(compress(family.column(condition), rates.played))
            if len(cells) > 1:
                yield ComparedCells(outcome, condition, cells, rates[rates.played])


def spread(family: Family, seed: int) -> Iterator[Row]:
    """Test whether the starts differ under each condition, and estimate their true SD."""
    for group in compared_cells(family, *family.outcomes):
        yield {
            **group.label,
            "mean": group.rates.pooled,
            **homogeneity(group.rates)._asdict(),
            **range_test(group.rates, np.random.default_rng(seed))._asdict(),
            **true_spread(group.rates)._asdict(),
        }


def tests(family: Family) -> Iterator[Row]:
    """Make the likelihood-ratio tests of condition, start, their interaction and its trend."""
    for outcome in family.outcomes:
        for term, test in likelihood_ratio_tests(family.grid(outcome)).items():
            yield {"outcome": outcome, "term": term, **test._asdict()}


def changes(family: Family) -> Iterator[Row]:
    """Give each start's change from the first condition to the last.

    `relative` is the difference in differences: that change less the other starts' mean change.
    """
    for outcome in family.outcomes:
        grid = family.grid(outcome)
        played = np.flatnonzero(grid.played.any(axis=0))
        if len(played) < 2:
            continue
        first, last = played[[0, -1]]
        both = grid.played[:, first] & grid.played[:, last]
        change = contrasts.change(grid[both, first], grid[both, last])
        columns = _contrast_columns("change", change)
        if both.sum() > 1:
            relative = change.against_rest()
            columns |= _contrast_columns("relative", relative)
            columns["relative_detectable"] = relative.detectable
        span = {"first": family.conditions[first], "last": family.conditions[last]}
        for index, start in enumerate(compress(family.starts, both)):
            values = {name: column[index] for name, column in columns.items()}
            yield {"outcome": outcome, "start": start, **span, **values}


def _contrast_columns(name: str, contrast: Contrast) -> Row:
    return {
        name: contrast.value,
        f"{name}_low": contrast.value - contrast.margin,
        f"{name}_high": contrast.value + contrast.margin,
        f"{name}_p": contrast.p,
        f"{name}_p_holm": adjusted_p_values(contrast.p, "holm"),
        f"{name}_p_bh": adjusted_p_values(contrast.p, "fdr_bh"),
    }


def against_rest(family: Family) -> Iterator[Row]:
    """Test each start against all the others. `p_picked` allows for choosing it afterwards."""
    for outcome in family.outcomes:
        grid = family.grid(outcome)
        lead = contrasts.lead(grid)
        compared = np.flatnonzero(~np.isnan(lead.value))
        # With two starts, either one against the rest is the same test.
        choices = len(compared) if len(compared) > 2 else 1
        for index in compared:
            cells = [family.column(condition)[index] for condition in family.conditions]
            odds = contrasts.mantel_haenszel(grid, int(index))
            yield {
                "outcome": outcome,
                "start": family.starts[index],
                "games": sum(cell.games for cell in cells),
                **with_interval("rate", share_interval(tally(cells, outcome))),
                **with_interval("lead", lead.estimate(int(index))),
                **with_interval("odds_ratio", odds.odds_ratio),
                "p": odds.p,
                "p_picked": np.minimum(odds.p * choices, 1),
                "homogeneity_p": odds.homogeneity_p,
            }


def draw_tests(family: Family) -> Iterator[Row]:
    """Test whether draw rates differ between the starts of a condition, and between conditions."""
    if not family.knows_draws:
        return
    for group in compared_cells(family, "draw"):
        yield {**group.label, "between": "starts", **homogeneity(group.rates)._asdict()}
    pooled = Rates.of_tallies([tally(family.column(each), "draw") for each in family.conditions])
    if pooled.played.sum() > 1:
        test = homogeneity(pooled[pooled.played])
        yield {"outcome": "draw", "condition": None, "between": "conditions", **test._asdict()}


def dispersion(family: Family) -> Iterator[Row]:
    """Test whether results vary between blocks more than independent games would."""
    for outcome in family.outcomes:
        for column, condition in enumerate(family.conditions):
            cells, rates = family.column(condition), family.grid(outcome)[:, column]
            points, games = block_totals(cells, outcome)
            played = rates.played
            if test := block_dispersion(points[played], games[played], rates[played]):
                label = {"outcome": outcome, "condition": condition}
                yield {**label, "ratio": test.statistic / test.df, **test._asdict()}


def pairwise(family: Family, seed: int) -> Iterator[Row]:
    """Give the chance that one start truly scores more than another, for the leading starts."""
    imagined = WITH_DRAWS if family.knows_draws else WITHOUT_DRAWS
    for each in compared_cells(family, family.main_outcome):
        cells = [each.cells[i] for i in np.argsort(-each.rates.mean, stable=True)[:MAX_PAIRED]]
        tallies = [tally([cell], each.outcome) for cell in cells]
        chances = chances_above(sample_scores(tallies, np.random.default_rng(seed), imagined))
        for (row, one), (column, other) in permutations(enumerate(cells), 2):
            pair = {"start": one.start, "against": other.start}
            yield {**each.label, **pair, "p_above": chances[row, column]}


def blocks_vary(tables: TablesByName) -> bool:
    """Tell whether any test of dispersion is significant, after Holm's correction."""
    tests = tables.get("dispersion")
    return tests is not None and bool(adjusted_p_values(list(tests["p"]), "holm").min() < ALPHA)
