"""Survey first, freeze each `best_of` start, and then play its family afresh."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

import numpy as np

from tabiya.runtime.progress import note
from tabiya.stats.rates import Rates
from tabiya.study.design.schedule import Cell, Dealer, Slot, cells_of
from tabiya.study.design.spec import Spec
from tabiya.study.evidence import CellResults
from tabiya.study.runs.records import Records
from tabiya.study.runs.results import cell_results

IMAGINED_DRAWS = 4  # The opening paper's smoothing: (points + 2) / (games + 4).


class Choices(TypedDict):
    """The survey's size when it was frozen, and its winners by family and then by condition."""

    games_per_cell: int
    winners: dict[str, dict[str, str]]


def frozen_choices(records: Records) -> Choices | None:
    choices: Choices | None = records.decision("choices")
    return choices


def smoothed_score(cell: CellResults) -> float:
    return (cell.total("score") + IMAGINED_DRAWS / 2) / (cell.games + IMAGINED_DRAWS)


def survey_stages(records: Records, dealer: Dealer, deciding: bool) -> Iterator[Iterator[Slot]]:
    survey, evaluation = _split(records.spec)
    yield dealer.rounds(survey, _survey_rounds(records))
    if deciding and not frozen_choices(records):
        records.decide("choices", _choose(records, survey))
        note("The survey is finished, and its choices are frozen.")
    if choices := frozen_choices(records):
        cells = [_with_winner(cell, records.spec, choices) for cell in evaluation]
        yield dealer.rounds(cells, records.games_per_cell())


def planned_games(records: Records) -> int:
    sizes = zip(
        _split(records.spec), (_survey_rounds(records), records.games_per_cell()), strict=True
    )
    return sum(cell.games_in(rounds) for cells, rounds in sizes for cell in cells)


def _split(spec: Spec) -> tuple[list[Cell], list[Cell]]:
    cells, later = cells_of(spec), spec.evaluation_families
    survey = [cell for cell in cells if cell.start.family not in later]
    return survey, [cell for cell in cells if cell.start.family in later]


def _survey_rounds(records: Records) -> int:
    """Once frozen, a survey no longer grows: only the evaluation is extended."""
    choices = frozen_choices(records)
    return choices["games_per_cell"] if choices else records.games_per_cell()


def _choose(records: Records, survey: list[Cell]) -> Choices:
    """Of starts with equal scores, the first in the spec wins."""
    spec, results = records.spec, [cell_results(records, cell) for cell in survey]

    def winner(family: str, condition: str) -> str:
        rivals = [cell for cell in results if (cell.family, cell.condition) == (family, condition)]
        return (_fairest(rivals) if spec.aims_at_even else max(rivals, key=smoothed_score)).start

    families = dict.fromkeys(start.best_of for start in spec.starts if start.best_of)
    winners = {f: {name: winner(f, name) for name in spec.condition_names} for f in families}
    return Choices(games_per_cell=records.games_per_cell(), winners=winners)


def _fairest(rivals: list[CellResults]) -> CellResults:
    """A handicap's own score is noisy, and a curve through the points is blind to what is missing.

    So take the mean of the two.
    """
    from tabiya.stats.logistic import fit_logistic  # Here, as statistics are slow to load.

    played = [cell for cell in rivals if cell.games] or rivals
    sizes = np.array([cell.games + 1 for cell in played], float)
    own = np.array([(cell.total("score") + 0.5) / (cell.games + 1) for cell in played])
    design = np.array(
        [[1, cell.handicap.points_given if cell.handicap else 0] for cell in played], float
    )
    curve = fit_logistic(Rates(own, sizes), design).means
    return played[int(np.abs((own + curve) / 2 - 0.5).argmin())]


def _with_winner(cell: Cell, spec: Spec, choices: Choices) -> Cell:
    if not (family := cell.start.best_of):
        return cell
    name = choices["winners"][family][cell.condition.name]
    lines = next(start.lines for start in spec.families[family] if start.name == name)
    used = cell.units_in(choices["games_per_cell"]) % len(lines)
    lines = lines[used:] + lines[:used]  # A pool goes on with the lines that the survey left.
    return replace(cell, start=cell.start.model_copy(update={"lines": lines}))
