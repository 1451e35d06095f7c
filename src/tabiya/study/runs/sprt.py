"""Stop a match as soon as its sequential test is decided.

The test reads pairs in schedule order and looks after each block, so its decision does not depend
on the number of workers. Games that were under way at that point are finished and kept.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, TypedDict

from tabiya.stats.comparisons.sprt import bounds, sprt_log_likelihood_ratio
from tabiya.study.data import CellResults
from tabiya.study.design.questions import Sprt
from tabiya.study.design.schedule import Cell, ScheduledGame
from tabiya.study.runs.records import Records
from tabiya.study.runs.results import empty_results, without_block


class Decision(TypedDict):
    """How a test ended. The verdict "copies" means that the players only repeat their games."""

    verdict: Literal["H0", "H1", "copies"]
    games: int
    llr: float


def ratio_of(results: CellResults, sprt: Sprt) -> float:
    return sprt_log_likelihood_ratio(results.pentanomial(), sprt.elo0, sprt.elo1, sprt.scale)


class SequentialTest:
    """Follows a match's recorded games, and stores the decision once there is one."""

    def __init__(self, records: Records, sprt: Sprt, cell: Cell, decision_name: str) -> None:
        self._records, self._sprt, self._name = records, sprt, decision_name
        self._results, self._games = empty_results(records, cell), 0
        self._games_per_look = 2 * max(1, records.spec.games_per_block // 2)
        self._is_decided = bool(records.decision(decision_name))

    def while_undecided(self, slots: Iterable[ScheduledGame]) -> Iterator[ScheduledGame]:
        for slot in slots:
            if slot.number % 2:  # Never between the games of a pair.
                self.catch_up()
                if self._is_decided:
                    return
            yield slot

    def catch_up(self) -> None:
        """Read on up to the first game that is missing, and record any decision."""
        while not self._is_decided and (game := self._records.game(self._games + 1)):
            self._results.observe([without_block(game)])
            self._games += 1
            if self._games % self._games_per_look == 0 and (decision := self._look()):
                self._records.decide(self._name, decision)
                self._is_decided = True

    def _look(self) -> Decision | None:
        llr = ratio_of(self._results, self._sprt)
        lower, upper = bounds(self._sprt.alpha, self._sprt.beta)
        if not lower < llr < upper:
            return Decision(verdict="H1" if llr > 0 else "H0", games=self._games, llr=llr)
        if self._results.is_exhausted:
            return Decision(verdict="copies", games=self._games, llr=llr)
        return None
