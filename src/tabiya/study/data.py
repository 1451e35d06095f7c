"""A study's results by cell, in one form whether they came from a run, from games or from counts.

A cell is one start under one condition. A family is a set of starts that are compared with each
other. A block is a stretch of the schedule in which every cell plays a few games.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from tabiya.play.forfeits import Forfeits
from tabiya.play.handicaps import Handicap
from tabiya.play.starts import Opening
from tabiya.rules.colours import ColourName
from tabiya.rules.results import GameResult
from tabiya.stats.rates import Floats, Rates, Tally, UnitCount
from tabiya.study.design.groups import start_attributes
from tabiya.study.design.questions import Attribute

OutcomeMeasure = Literal["score", "win", "draw", "loss", "white_score"]

TOLERATED_REPEAT_SHARE = 0.1  # Players who search by time repeat a few games by chance.
REPEATS_TO_GIVE_UP = 20  # With this many copies, a repetitive cell is played no further.


class SamplingUnit(NamedTuple):
    """An independent observation: one game, or the finished games of a colour-swapped pair.

    `wins` and `draws` are those of the side whose result counts.
    """

    block: int
    games: int
    wins: int
    draws: int
    white_wins: int


POINTS: dict[OutcomeMeasure, Callable[[SamplingUnit], float]] = {
    "score": lambda unit: unit.wins + unit.draws / 2,
    "win": lambda unit: unit.wins,
    "draw": lambda unit: unit.draws,
    "loss": lambda unit: unit.games - unit.wins - unit.draws,
    "white_score": lambda unit: unit.white_wins + unit.draws / 2,
}


class ObservedGame(NamedTuple):
    """What the analysis needs of one game.

    Games with the same `pair` number form one sampling unit. `moves_key` is a hash of the start and
    the moves, so games with the same key are the same game.
    """

    block: int
    pair: int | None
    counts_for: ColourName
    result: str
    termination: str
    plies: int
    moves_key: int


@dataclass
class CellResults:
    """The results of one start under one condition.

    Attributes:
        counts_for: Whose results are counted, in words, such as "White" or a player's name.
        opponent: The other player, in a match.
        knows_draws: Whether draws can be told from losses. Some files of counts give only wins.
        knows_colours: Whether White's results are known.
        colours_are_alike: Whether it was played with both colours, and nothing but the first move
            differs between them. Only then is the gap between colours the first move's worth.
        plays_at_random: Whether a player chooses at random, so that repeated games are independent.
        line: The position from which its games began, if that is one and is known.
        handicap: The pieces that are missing at the start, if it is a handicap.
        given_attributes: The attributes that the spec gives its start.
        censored: The games that ended without a result.
        units: How often each sampling unit occurred.
        points_by_colour: The number of games, by the colour that counts and the points it scored.
        terminations: The number of games, by how they ended.
        lengths: The number of games, by their plies.
        moves_keys: A hash of each distinct game.
    """

    family: str
    start: str
    condition: str
    counts_for: str = ""
    opponent: str | None = None
    knows_draws: bool = True
    knows_colours: bool = True
    colours_are_alike: bool = False
    plays_at_random: bool = False
    line: Opening | None = None
    handicap: Handicap | None = None
    given_attributes: Mapping[str, Attribute] = field(default_factory=dict)
    censored: int = 0
    units: Counter[SamplingUnit] = field(default_factory=Counter)
    points_by_colour: Counter[tuple[ColourName, float]] = field(default_factory=Counter)
    terminations: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    moves_keys: set[int] = field(default_factory=set)
    _waiting_for_pair: dict[int, SamplingUnit] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, str, str]:
        return self.family, self.start, self.condition

    @cached_property
    def attributes(self) -> Mapping[str, Attribute]:
        """What its start can be grouped by: a handicap's composition, and what the spec says."""
        return start_attributes(self.given_attributes, self.handicap)

    def observe(self, games: Iterable[ObservedGame]) -> Self:
        """Add games. The first game of a pair is a unit of its own until the second is added."""
        for game in games:
            # The two games of a pair may have the same moves, and are then no repetition.
            self.moves_keys.add(hash((game.moves_key, game.counts_for)))
            self.terminations[game.termination] += 1
            self.lengths[game.plies] += 1
            if game.result == GameResult.UNFINISHED:
                self.censored += 1
                continue
            white_won, drawn = game.result == GameResult.WHITE_WINS, game.result == GameResult.DRAW
            won = game.result == ("1-0" if game.counts_for == "white" else "0-1")
            unit = SamplingUnit(game.block, 1, won, drawn, white_won)
            self.points_by_colour[game.counts_for, POINTS["score"](unit)] += 1
            if game.pair in self._waiting_for_pair:
                mate = self._waiting_for_pair.pop(game.pair)
                self._remove(mate)
                unit = SamplingUnit(
                    mate.block, *(a + b for a, b in zip(mate[1:], unit[1:], strict=True))
                )
            elif game.pair is not None:
                self._waiting_for_pair[game.pair] = unit
            self.units[unit] += 1
        return self

    def _remove(self, unit: SamplingUnit) -> None:
        self.units[unit] -= 1
        if not self.units[unit]:
            del self.units[unit]

    @property
    def games(self) -> int:
        """The games with a result, which leaves out the censored."""
        return sum(unit.games * count for unit, count in self.units.items())

    @property
    def games_played(self) -> int:
        """All games, the censored included."""
        return self.games + self.censored

    @property
    def distinct(self) -> int | None:
        """How many different games there are, where the moves of all are known."""
        knows_moves = self.moves_keys and self.lengths.total() == self.games_played
        return len(self.moves_keys) if knows_moves else None

    @property
    def repeated(self) -> int | None:
        """How many games are copies of an earlier one, where the moves of all are known."""
        return None if self.distinct is None else self.games_played - self.distinct

    @property
    def is_repetitive(self) -> bool:
        """Whether many games are copies, although no player is known to choose at random."""
        copies = 0 if self.plays_at_random else self.repeated or 0
        return copies > TOLERATED_REPEAT_SHARE * self.games_played

    @property
    def is_exhausted(self) -> bool:
        """Whether more games would only be more copies."""
        enough_copies = min(self.distinct or 0, REPEATS_TO_GIVE_UP)
        return self.is_repetitive and (self.repeated or 0) >= enough_copies

    def total(self, outcome: OutcomeMeasure) -> float:
        return sum(POINTS[outcome](unit) * count for unit, count in self.units.items())

    @property
    def _weight(self) -> float:
        """The weight of each unit: 1, except that a repetitive cell counts only distinct games."""
        if self.is_repetitive and self.distinct and self.units:
            return max(self.distinct / self.games_played, 1 / self.units.total())
        return 1

    def unit_counts(self, outcome: OutcomeMeasure) -> list[UnitCount]:
        """Count the units by their points and games, weighted, for intervals and tests."""
        merged: Counter[tuple[float, int]] = Counter()
        for unit, count in self.units.items():
            merged[POINTS[outcome](unit), unit.games] += count
        weight = self._weight
        return [UnitCount(*kind, count * weight) for kind, count in merged.items()]

    def unit_counts_as(self, colour: ColourName) -> list[UnitCount]:
        """Count the single games whose results count for one colour, by their points."""
        counts = self.points_by_colour.items()
        return [
            UnitCount(points, 1, n * self._weight) for (side, points), n in counts if side == colour
        ]

    def pentanomial(self) -> list[float]:
        """Count the whole pairs that scored 0, ½, 1, 1½ and 2 points."""
        pairs = {kind.points: kind.units for kind in self.unit_counts("score") if kind.games == 2}
        return [pairs.get(halves / 2, 0) for halves in range(5)]


def block_totals(cells: Sequence[CellResults], outcome: OutcomeMeasure) -> tuple[Floats, Floats]:
    """Give the points and the games in each block. Both are [cells, blocks]."""
    blocks = max((unit.block for cell in cells for unit in cell.units), default=0)
    points, games = np.zeros((2, len(cells), blocks))
    for row, cell in enumerate(cells):
        for unit, count in cell.units.items():
            points[row, unit.block - 1] += POINTS[outcome](unit) * count
            games[row, unit.block - 1] += unit.games * count
    return points, games


def points_and_units(
    cells: Sequence[CellResults], outcome: OutcomeMeasure = "score"
) -> tuple[Floats, Floats]:
    """Give each cell's sum of unit scores, each from 0 to 1, and its units. Both are [cells]."""
    tallies = [tally([cell], outcome) for cell in cells]
    won = [each.mean * each.units if each.games else 0.0 for each in tallies]
    return np.array(won), np.array([each.units for each in tallies], float)


def tally(cells: Iterable[CellResults], outcome: OutcomeMeasure) -> Tally:
    """Pool cells. Differences between them then count as noise, which widens intervals a little."""
    return Tally([kind for cell in cells for kind in cell.unit_counts(outcome)])


def cell_rates(cells: Iterable[CellResults], outcome: OutcomeMeasure) -> Rates:
    """Give each cell's own rate and effective size. Shape: [cells]."""
    return Rates.of_tallies([tally([cell], outcome) for cell in cells])


class Family:
    """Starts that are compared with each other, as a grid of starts × conditions."""

    def __init__(self, cells: Sequence[CellResults]) -> None:
        self.name = cells[0].family
        self.cells = cells
        self.starts = list(dict.fromkeys(cell.start for cell in cells))
        self.conditions = list(dict.fromkeys(cell.condition for cell in cells))
        self.knows_draws = all(cell.knows_draws for cell in cells)
        self.outcomes: list[OutcomeMeasure] = ["score", "win"] if self.knows_draws else ["win"]
        self._by_place = {(cell.start, cell.condition): cell for cell in cells}
        self._grids: dict[OutcomeMeasure, Rates] = {}

    @property
    def main_outcome(self) -> OutcomeMeasure:
        """The score where draws are known, since wins alone fall whenever draws rise."""
        return self.outcomes[0]

    @property
    def counts_for(self) -> list[str]:
        """The colours or players whose results its cells count, where that is known."""
        return list(dict.fromkeys(cell.counts_for for cell in self.cells if cell.counts_for))

    def cell(self, start: str, condition: str) -> CellResults:
        return self._by_place[start, condition]

    def column(self, condition: str) -> list[CellResults]:
        return [self._by_place[start, condition] for start in self.starts]

    def played(self) -> dict[str, list[CellResults]]:
        """Give each condition that has results, with the cells that have them."""
        columns = {each: [c for c in self.column(each) if c.games] for each in self.conditions}
        return {condition: cells for condition, cells in columns.items() if cells}

    def grid(self, outcome: OutcomeMeasure) -> Rates:
        """Give every cell's rate and effective size. Shape: [starts, conditions]."""
        if outcome not in self._grids:
            columns = [cell_rates(self.column(each), outcome) for each in self.conditions]
            self._grids[outcome] = Rates.side_by_side(columns)
        return self._grids[outcome]


@dataclass(frozen=True)
class StudyData:
    """The results of every cell of a study, and what they may be used for.

    Attributes:
        title: The title of the report.
        cells: Every start under every condition of its family, even if it has no games.
        seed: The seed for the analysis's simulations.
        size_was_fixed: False for a run that was stopped or extended, perhaps after a look at its
            results. Its intervals must then be valid at any stopping point.
        cautions: What a reader must know about how the results were obtained.
        is_sequential: Whether results were meant to decide the number of games. No test that
            assumes a fixed design is then made.
        is_experiment: False for people's games, in which the players chose their own starts.
        forfeits: Each player's losses on time or by a fault.
    """

    title: str
    cells: Sequence[CellResults]
    seed: int = 0
    size_was_fixed: bool = True
    cautions: Sequence[str] = ()
    is_sequential: bool = False
    is_experiment: bool = True
    forfeits: Forfeits = field(default_factory=Forfeits)

    @cached_property
    def families(self) -> list[Family]:
        grouped: dict[str, list[CellResults]] = {}
        for cell in self.cells:
            grouped.setdefault(cell.family, []).append(cell)
        return [Family(cells) for cells in grouped.values()]

    def family(self, name: str) -> Family:
        return next(family for family in self.families if family.name == name)
