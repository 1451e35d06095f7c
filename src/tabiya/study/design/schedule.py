"""The order of a study's games, and each game's seed.

A study of N games a cell is N *rounds*. A round holds one game of every cell in a seeded random
order, so a run is balanced wherever it stops, and a larger N only adds rounds at the end. A pair
is played together, in every second round. A cell with its own size gets its share of each round.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from tabiya.play.starts import Opening
from tabiya.rules.colours import ColourName
from tabiya.runtime.seeds import seed_from
from tabiya.study.design.refinement import cells_worth
from tabiya.study.design.spec import Condition, Spec, Start

_OTHER: dict[ColourName, ColourName] = {"white": "black", "black": "white"}


@dataclass(frozen=True)
class Cell:
    """One start under one condition. Its games come in *units*: single games, or pairs."""

    start: Start
    condition: Condition
    games_per_round: Fraction

    @property
    def key(self) -> tuple[str, str, str]:
        return self.start.family, self.start.name, self.condition.name

    @property
    def unit_size(self) -> int:
        """The games in one independent unit: 2 where they come in pairs."""
        return 2 if self.condition.match or self.start.both_colours else 1

    def units_in(self, rounds: int) -> int:
        return math.ceil(rounds * self.games_per_round / self.unit_size)

    def games_in(self, rounds: int) -> int:
        return self.units_in(rounds) * self.unit_size


@dataclass(frozen=True)
class ScheduledGame:
    """One game's place in the schedule. Games, blocks and pairs are numbered from 1."""

    number: int
    cell: Cell
    block: int
    pair: int | None
    seed: int
    opening: Opening
    white: str
    black: str
    counts_for: ColourName


def cells_of(spec: Spec) -> list[Cell]:
    """List the cells. A start's own size comes before a condition's, and that before the spec's."""

    def share(start: Start, condition: Condition) -> Fraction:
        games = start.games_per_cell or condition.games_per_cell or spec.games_per_cell
        return Fraction(games, spec.games_per_cell)

    return [Cell(s, c, share(s, c)) for s in spec.starts for c in spec.conditions]


def total_games(spec: Spec, rounds: int) -> int:
    return sum(games_by_condition(spec, rounds).values())


def games_by_condition(spec: Spec, rounds: int, survey_rounds: int | None = None) -> Counter[str]:
    """Count the games. A survey whose choices are frozen keeps the `survey_rounds` that it had."""
    games: Counter[str] = Counter()
    all_cells, later = cells_of(spec), spec.evaluation_families
    for condition in spec.condition_names:
        cells = [cell for cell in all_cells if cell.condition.name == condition]
        survey = [cell for cell in cells if cell.start.family not in later]
        if spec.refines:
            survey = survey[:1] * cells_worth(len(survey))
        games[condition] += sum(cell.games_in(survey_rounds or rounds) for cell in survey)
        games[condition] += sum(
            cell.games_in(rounds) for cell in cells if cell.start.family in later
        )
    return games


def schedule(spec: Spec, rounds: int) -> Iterator[ScheduledGame]:
    """Yield every game of a fixed design in order."""
    return Scheduler(spec).rounds(cells_of(spec), rounds)


class Scheduler:
    """Numbers a run's games and pairs, through all of its stages."""

    def __init__(self, spec: Spec) -> None:
        self._spec, self._numbers, self._pairs = spec, count(1), count(1)

    def rounds(self, cells: Sequence[Cell], rounds: int) -> Iterator[ScheduledGame]:
        """Yield the games of so many rounds, holding no more than one in memory."""
        for index in range(rounds):
            units = ((c, range(c.units_in(index), c.units_in(index + 1))) for c in cells)
            yield from self.shuffled(index // self._spec.games_per_block + 1, units)

    def shuffled(self, block: int, shares: Iterable[tuple[Cell, range]]) -> Iterator[ScheduledGame]:
        """Yield the games of these units of each cell, in a seeded random order."""
        units = [(cell, unit) for cell, share in shares for unit in share]
        units.sort(key=lambda each: seed_from(self._spec.seed, "order", *each[0].key, each[1]))
        for cell, unit in units:
            pair = next(self._pairs) if cell.unit_size == 2 else None
            for leg in range(cell.unit_size):
                seed = seed_from(self._spec.seed, "game", *cell.key, unit, leg)
                seats = _opening_and_players(cell, unit, leg)
                yield ScheduledGame(next(self._numbers), cell, block, pair, seed, *seats)


def _opening_and_players(cell: Cell, unit: int, leg: int) -> tuple[Opening, str, str, ColourName]:
    """Return the opening, White, Black and the colour whose result counts."""
    start, (first, second) = cell.start, cell.condition.players
    is_mirrored_match = cell.condition.match and start.both_colours
    opening = start.lines[(unit // 2 if is_mirrored_match else unit) % len(start.lines)]
    if not cell.condition.match:
        opening, side = (opening.mirrored(), _OTHER[start.side]) if leg else (opening, start.side)
        if cell.condition.odds and side == "black":  # The first player stays with the army.
            first, second = second, first
        return opening, first, second, side
    # The two legs of a match swap the players, so here whole pairs take turns at the mirror.
    opening = opening.mirrored() if is_mirrored_match and unit % 2 else opening
    return (opening, second, first, "black") if leg else (opening, first, second, "white")
