"""What the tables' rows have in common."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from tabiya.report.tables import Row
from tabiya.stats.rates import Rates
from tabiya.study.evidence import CellResults, Family, Outcome


class Rivals(NamedTuple):
    """The two or more cells of a family that have results under one condition."""

    outcome: Outcome
    condition: str
    cells: list[CellResults]
    rates: Rates

    @property
    def label(self) -> Row:
        return {"outcome": self.outcome, "condition": self.condition}


def rivals(family: Family, *outcomes: Outcome) -> Iterator[Rivals]:
    for outcome in outcomes:
        for column, condition in enumerate(family.conditions):
            rates = family.grid(outcome)[:, column]
            cells = list(compress(family.column(condition), rates.played))
            if len(cells) > 1:
                yield Rivals(outcome, condition, cells, rates[rates.played])
