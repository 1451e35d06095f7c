"""What is analysed: results by cell, whether they came from a run or from a file of counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from tabiya.play.game import CENSORED, DRAW
from tabiya.play.handicaps import Handicap
from tabiya.stats.rates import Floats, Kind, Rates, Tally
from tabiya.study.design.spec import Attribute, Side

Outcome = Literal["score", "win", "draw", "loss", "white_score"]

TOLERATED_COPIES = 0.1  # Players who search by time repeat a few games by chance.
SURE_COPIES = 20
MINORS_LOST, ROOKS_LOST = "minor pieces lost", "rooks lost"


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
    colours_are_alike: bool = False  # It has both, and nothing but the first move parts them.
    plays_at_random: bool = False
    handicap: Handicap | None = None
    given_attributes: Mapping[str, Attribute] = field(default_factory=dict)
    censored: int = 0
    units: Counter[Unit] = field(default_factory=Counter)
    points_by_colour: Counter[tuple[Side, float]] = field(default_factory=Counter)
    terminations: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    moves_keys: set[int] = field(default_factory=set)
    _unmatched: dict[int, Unit] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, str, str]:
        return self.family, self.start, self.condition

    @cached_property
    def attributes(self) -> Mapping[str, Attribute]:
        """What its start can be grouped by: a handicap's composition, and what the spec says."""
        if not self.handicap:
            return self.given_attributes
        lost = self.handicap.own.pieces
        composition = {
            MINORS_LOST: lost["B"] + lost["N"],
            ROOKS_LOST: lost["R"],
            "pawns lost": lost["P"],
            "pieces lost": lost.total(),
            "points given": self.handicap.points_given,
        }
        return {**self.given_attributes, **composition}

    def observe(self, games: Iterable[Observation]) -> Self:
        """Take in more games. One of a pair is a unit alone until its mate comes."""
        for game in games:
            # The legs of a pair may be alike, which is a result and no repetition.
            self.moves_keys.add(hash((game.moves_key, game.counts_for)))
            self.terminations[game.termination] += 1
            self.lengths[game.plies] += 1
            if game.result == CENSORED:
                self.censored += 1
                continue
            won = game.result == ("1-0" if game.counts_for == "white" else "0-1")
            unit = Unit(game.block, 1, won, game.result == DRAW, game.result == "1-0")
            self.points_by_colour[game.counts_for, POINTS["score"](unit)] += 1
            if game.pair in self._unmatched:
                mate = self._unmatched.pop(game.pair)
                self._remove(mate)
                unit = Unit(mate.block, *(a + b for a, b in zip(mate[1:], unit[1:], strict=True)))
            elif game.pair is not None:
                self._unmatched[game.pair] = unit
            self.units[unit] += 1
        return self

    def _remove(self, unit: Unit) -> None:
        self.units[unit] -= 1
        if not self.units[unit]:
            del self.units[unit]

    @property
    def games(self) -> int:
        """The games with a result, which leaves out the censored."""
        return sum(unit.games * count for unit, count in self.units.items())

    @property
    def distinct(self) -> int | None:
        """How many different games there are, where the moves of all are known."""
        knows_moves = self.moves_keys and self.lengths.total() == self.games + self.censored
        return len(self.moves_keys) if knows_moves else None

    @property
    def repeated(self) -> int | None:
        return None if self.distinct is None else self.games + self.censored - self.distinct

    @property
    def is_repetitive(self) -> bool:
        """Whether many games are copies, with no known chance at work to excuse it."""
        copies = 0 if self.plays_at_random else self.repeated or 0
        return copies > TOLERATED_COPIES * (self.games + self.censored)

    @property
    def is_exhausted(self) -> bool:
        """Whether more games would only be more copies."""
        return self.is_repetitive and (self.repeated or 0) >= min(self.distinct or 0, SURE_COPIES)

    def total(self, outcome: Outcome) -> float:
        return sum(POINTS[outcome](unit) * count for unit, count in self.units.items())

    @property
    def _weight(self) -> float:
        """A repetitive cell is worth only its distinct games."""
        if self.is_repetitive and self.distinct and self.units:
            return max(self.distinct / (self.games + self.censored), 1 / self.units.total())
        return 1

    def kinds(self, outcome: Outcome) -> list[Kind]:
        """Give the units for inference."""
        merged: Counter[tuple[float, int]] = Counter()
        for unit, count in self.units.items():
            merged[POINTS[outcome](unit), unit.games] += count
        weight = self._weight
        return [Kind(*kind, count * weight) for kind, count in merged.items()]

    def kinds_as(self, colour: Side) -> list[Kind]:
        """Give the scores of the games that count for one colour."""
        counts = self.points_by_colour.items()
        return [Kind(points, 1, n * self._weight) for (side, points), n in counts if side == colour]

    def pentanomial(self) -> list[float]:
        """Count the whole pairs that scored 0, ½, 1, 1½ and 2 points."""
        pairs = {kind.points: kind.units for kind in self.kinds("score") if kind.games == 2}
        return [pairs.get(halves / 2, 0) for halves in range(5)]


def army_of(side: str) -> str:
    """Name what a result counts for, in a start that is also played mirrored."""
    return f"{side.title()}’s army (in both colours)"


def block_totals(cells: Sequence[CellResults], outcome: Outcome) -> tuple[Floats, Floats]:
    """Give the points and the games in each block. Both are [cells, blocks]."""
    blocks = max((unit.block for cell in cells for unit in cell.units), default=0)
    points, games = np.zeros((2, len(cells), blocks))
    for row, cell in enumerate(cells):
        for unit, count in cell.units.items():
            points[row, unit.block - 1] += POINTS[outcome](unit) * count
            games[row, unit.block - 1] += unit.games * count
    return points, games


def won_and_units(
    cells: Sequence[CellResults], outcome: Outcome = "score"
) -> tuple[Floats, Floats]:
    """Give the sums of the units' results from 0 to 1, and their numbers. Both are [cells]."""
    tallies = [tally([cell], outcome) for cell in cells]
    won = [each.mean * each.units if each.games else 0.0 for each in tallies]
    return np.array(won), np.array([each.units for each in tallies], float)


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

    @property
    def counts_for(self) -> list[str]:
        """Those whose results its cells count, where that is known."""
        return list(dict.fromkeys(cell.counts_for for cell in self.cells if cell.counts_for))

    def cell(self, start: str, condition: str) -> CellResults:
        return self._by_place[start, condition]

    def column(self, condition: str) -> list[CellResults]:
        return [self._by_place[start, condition] for start in self.starts]

    def played(self) -> dict[str, list[CellResults]]:
        """Give each condition that has results, with the cells that have them."""
        columns = {each: [c for c in self.column(each) if c.games] for each in self.conditions}
        return {condition: cells for condition, cells in columns.items() if cells}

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
    Where results were meant to decide the sizes, it `is_sequential` too, and no test that assumes
    a fixed design is made.
    """

    title: str
    cells: Sequence[CellResults]
    seed: int = 0
    size_was_fixed: bool = True
    cautions: Sequence[str] = ()
    is_sequential: bool = False
    is_experiment: bool = True

    @cached_property
    def families(self) -> list[Family]:
        grouped: dict[str, list[CellResults]] = {}
        for cell in self.cells:
            grouped.setdefault(cell.family, []).append(cell)
        return [Family(cells) for cells in grouped.values()]

    def family(self, name: str) -> Family:
        return next(family for family in self.families if family.name == name)
