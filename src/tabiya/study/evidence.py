"""What is analysed: results by cell, whether they came from a run or from a file of counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Self

from tabiya.play.game import CENSORED, DRAW
from tabiya.stats.rates import Kind, Rates, Tally
from tabiya.study.design.spec import Side

Outcome = Literal["score", "win", "draw", "loss", "white_score"]


class Unit(NamedTuple):
    """An independent piece of evidence: one game, or the finished games of a pair."""

    block: int
    games: int
    wins: int
    draws: int
    white_wins: int


POINTS: dict[Outcome, Callable[[Unit], float]] = {
    "score": lambda unit: unit.wins + unit.draws / 2,
    "win": lambda unit: unit.wins,
    "draw": lambda unit: unit.draws,
    "loss": lambda unit: unit.games - unit.wins - unit.draws,
    "white_score": lambda unit: unit.white_wins + unit.draws / 2,
}


class Observation(NamedTuple):
    """One game. Games with the same `moves_key` are the same game."""

    block: int
    pair: int | None
    counts_for: Side
    result: str
    termination: str
    plies: int
    moves_key: int


@dataclass
class CellResults:
    family: str
    start: str
    condition: str
    counts_for: str = ""  # In words, where that is known: "White", or a player's name.
    opponent: str | None = None  # Set in a match.
    knows_draws: bool = True
    knows_colours: bool = True
    plays_at_random: bool = False
    censored: int = 0
    distinct: int | None = None
    units: Counter[Unit] = field(default_factory=Counter)
    terminations: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)

    def observe(self, games: Iterable[Observation]) -> Self:
        """Take in all of the cell's games."""
        seen: set[int] = set()
        unmatched: dict[int, Unit] = {}
        for game in games:
            seen.add(game.moves_key)
            self.terminations[game.termination] += 1
            self.lengths[game.plies] += 1
            if game.result == CENSORED:
                self.censored += 1
                continue
            won = game.result == ("1-0" if game.counts_for == "white" else "0-1")
            unit = Unit(game.block, 1, won, game.result == DRAW, game.result == "1-0")
            if game.pair is None:
                self.units[unit] += 1
            elif mate := unmatched.pop(game.pair, None):
                summed = (a + b for a, b in zip(mate[1:], unit[1:], strict=True))
                self.units[Unit(mate.block, *summed)] += 1
            else:
                unmatched[game.pair] = unit
        self.units.update(unmatched.values())
        self.distinct = len(seen)
        return self

    @cached_property
    def games(self) -> int:
        """The games with a result, which leaves out the censored."""
        return sum(unit.games * count for unit, count in self.units.items())

    @property
    def repeated(self) -> int | None:
        return None if self.distinct is None else self.games + self.censored - self.distinct

    @property
    def is_repetitive(self) -> bool:
        """Whether half the games or more are copies, with no known chance at work to excuse it."""
        return not self.plays_at_random and 0 < (self.distinct or 0) <= (self.repeated or 0)

    def total(self, outcome: Outcome) -> float:
        return sum(POINTS[outcome](unit) * count for unit, count in self.units.items())

    def kinds(self, outcome: Outcome) -> list[Kind]:
        """Give the units for inference. A repetitive cell is worth only its distinct games."""
        weight = 1.0
        if self.is_repetitive and self.distinct and self.units:
            weight = max(self.distinct / (self.games + self.censored), 1 / self.units.total())
        merged: Counter[tuple[float, int]] = Counter()
        for unit, count in self.units.items():
            merged[POINTS[outcome](unit), unit.games] += count
        return [Kind(*kind, count * weight) for kind, count in merged.items()]


def tally(cells: Iterable[CellResults], outcome: Outcome) -> Tally:
    """Pool cells. Their differences then count as noise, which errs on the wide side."""
    return Tally([kind for cell in cells for kind in cell.kinds(outcome)])


class Family:
    """Starts that are compared with each other, as a grid of starts × conditions."""

    def __init__(self, cells: Sequence[CellResults]) -> None:
        self.name = cells[0].family
        self.cells = cells
        self.starts = list(dict.fromkeys(cell.start for cell in cells))
        self.conditions = list(dict.fromkeys(cell.condition for cell in cells))
        self.knows_draws = all(cell.knows_draws for cell in cells)
        self.outcomes: list[Outcome] = ["score", "win"] if self.knows_draws else ["win"]
        self._by_place = {(cell.start, cell.condition): cell for cell in cells}
        self._grids: dict[Outcome, Rates] = {}

    @property
    def main_outcome(self) -> Outcome:
        """The score where draws are known, since wins alone fall whenever draws rise."""
        return self.outcomes[0]

    def column(self, condition: str) -> list[CellResults]:
        return [self._by_place[start, condition] for start in self.starts]

    def grid(self, outcome: Outcome) -> Rates:
        """Shape: [starts, conditions]."""
        if outcome not in self._grids:
            columns = ([tally([c], outcome) for c in self.column(each)] for each in self.conditions)
            self._grids[outcome] = Rates.side_by_side([Rates.of_tallies(c) for c in columns])
        return self._grids[outcome]


@dataclass(frozen=True)
class Evidence:
    """Within a family, `cells` holds every start under every condition, even if empty.

    `size_was_fixed` is False for a run that was stopped or extended, perhaps on a look at it.
    """

    title: str
    cells: Sequence[CellResults]
    seed: int = 0
    size_was_fixed: bool = True
    cautions: Sequence[str] = ()

    @cached_property
    def families(self) -> list[Family]:
        grouped: dict[str, list[CellResults]] = {}
        for cell in self.cells:
            grouped.setdefault(cell.family, []).append(cell)
        return [Family(cells) for cells in grouped.values()]
