"""Spend each block's games on the starts that are still in contention."""

from collections.abc import Iterator
from itertools import count
from typing import TypedDict

import numpy as np

from tabiya.stats.comparisons.leader import allocate, is_within
from tabiya.study.data import points_and_units
from tabiya.study.design.schedule import ScheduledGame, Scheduler, cells_of
from tabiya.study.runs.records import Records
from tabiya.study.runs.results import empty_results, without_block


class Allocation(TypedDict):
    """One block: the budget spent by its end, in games a cell, and each cell's units in it."""

    games_per_cell: int
    units: list[int]


def adaptive_stages(
    records: Records, scheduler: Scheduler, deciding: bool
) -> Iterator[Iterator[ScheduledGame]]:
    cells, allocator = cells_of(records.spec), _Allocator(records)
    scheduled, spent = [0] * len(cells), 0
    for block in count(1):
        allocation: Allocation | None = records.decision(name := f"block {block}")
        if deciding and not allocation and (allocation := allocator.next_block(spent)):
            records.decide(name, allocation)
        if not allocation:
            return
        before, spent = scheduled, allocation["games_per_cell"]
        scheduled = [units + more for units, more in zip(before, allocation["units"], strict=True)]
        yield scheduler.shuffled(block, zip(cells, map(range, before, scheduled), strict=True))


class _Allocator:
    """Shares out each block by the results so far.

    The starts of one family under one condition form a *contest*, which has its own budget.
    """

    def __init__(self, records: Records) -> None:
        self._records, self._cells = records, cells_of(records.spec)
        self._results = {cell.key: empty_results(records, cell) for cell in self._cells}
        self._games_read = 0
        self._contests: dict[tuple[str, str], list[int]] = {}
        for index, cell in enumerate(self._cells):
            self._contests.setdefault((cell.start.family, cell.condition.name), []).append(index)

    def next_block(self, spent: int) -> Allocation | None:
        """Allocate a block, or return None if the budget is spent or every contest is decided."""
        budget = self._records.games_per_cell()
        # Round up to whole pairs, or some blocks could hold no game.
        size = self._records.spec.games_per_block
        size += size % max(cell.unit_size for cell in self._cells)
        reached, units = min(spent + size, budget), np.zeros(len(self._cells), int)
        self._read_new_games()
        for members in self._contests.values():
            cell = self._cells[members[0]]
            each = cell.units_in(reached) - cell.units_in(spent)
            units[members] = self._shares(members, each) if spent else each
        return Allocation(games_per_cell=reached, units=units.tolist()) if units.any() else None

    def _read_new_games(self) -> None:
        while game := self._records.game(self._games_read + 1):
            results = self._results[game.family, game.start, game.condition]
            results.observe([without_block(game)])
            self._games_read = game.number

    def _shares(self, members: list[int], each: int) -> list[int]:
        results = [self._results[self._cells[index].key] for index in members]
        (points, units), stop = points_and_units(results), self._records.spec.stop
        is_decided = stop and is_within(points, units, stop.margin, stop.confidence)
        live, shares = np.array([not c.is_exhausted for c in results]), np.zeros(len(members), int)
        if not is_decided and live.sum() > 1:
            margin = stop.margin if stop else 0
            shares[live] = allocate(points[live], units[live], each * len(members), margin)
        return list(shares)
