"""Spend each block's games on the starts that are still in contention."""

from collections.abc import Iterator
from itertools import count
from typing import TypedDict

import numpy as np

from tabiya.stats.leader import allocate, is_within
from tabiya.study.design.schedule import Dealer, Slot, cells_of
from tabiya.study.evidence import won_and_units
from tabiya.study.runs.records import Records
from tabiya.study.runs.results import empty_results, unblocked


class Allocation(TypedDict):
    """One block: the budget in games a cell that it uses up, and each cell's units in it."""

    games_per_cell: int
    units: list[int]


def adaptive_stages(records: Records, dealer: Dealer, deciding: bool) -> Iterator[Iterator[Slot]]:
    cells, allocator = cells_of(records.spec), _Allocator(records)
    dealt, spent = [0] * len(cells), 0
    for block in count(1):
        allocation: Allocation | None = records.decision(name := f"block {block}")
        if deciding and not allocation and (allocation := allocator.next_block(spent)):
            records.decide(name, allocation)
        if not allocation:
            return
        before, spent = dealt, allocation["games_per_cell"]
        dealt = [units + more for units, more in zip(before, allocation["units"], strict=True)]
        yield dealer.deal(block, zip(cells, map(range, before, dealt), strict=True))


class _Allocator:
    """Follows the results. Each family under each condition is a contest with its own budget."""

    def __init__(self, records: Records) -> None:
        self._records, self._cells = records, cells_of(records.spec)
        self._results = {cell.key: empty_results(records, cell) for cell in self._cells}
        self._games_read = 0
        self._contests: dict[tuple[str, str], list[int]] = {}
        for index, cell in enumerate(self._cells):
            self._contests.setdefault((cell.start.family, cell.condition.name), []).append(index)

    def next_block(self, spent: int) -> Allocation | None:
        """Give None once the budget is spent or every contest has ended."""
        budget = self._records.games_per_cell()
        # Whole pairs: with an odd block, every second one would be empty.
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
        for game in self._records.games_after(self._games_read):
            results = self._results[game.family, game.start, game.condition]
            results.observe([unblocked(game)])
            self._games_read = game.number

    def _shares(self, members: list[int], each: int) -> list[int]:
        results = [self._results[self._cells[index].key] for index in members]
        (won, units), stop = won_and_units(results), self._records.spec.stop
        is_decided = stop and is_within(won, units, stop.margin, stop.confidence)
        live, shares = np.array([not c.is_exhausted for c in results]), np.zeros(len(members), int)
        if not is_decided and live.sum() > 1:
            margin = stop.margin if stop else 0
            shares[live] = allocate(won[live], units[live], each * len(members), margin)
        return list(shares)
