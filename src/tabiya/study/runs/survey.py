"""Play a survey, fix its winner for each `best_of` start, and then play that in new games."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

import numpy as np

from tabiya.runtime.progress import note
from tabiya.stats.rates import Rates
from tabiya.study.data import CellResults
from tabiya.study.design.schedule import Cell, ScheduledGame, Scheduler, cells_of
from tabiya.study.design.spec import Spec
from tabiya.study.runs.records import Records
from tabiya.study.runs.results import cell_results

PRIOR_DRAWS = 4  # The opening paper's smoothing: (points + 2) / (games + 4).


class SurveyChoices(TypedDict):
    """The survey's size when it was frozen, and its winners by family and then by condition."""

    games_per_cell: int
    winners: dict[str, dict[str, str]]


def frozen_choices(records: Records) -> SurveyChoices | None:
    choices: SurveyChoices | None = records.decision("choices")
    return choices


def smoothed_score(cell: CellResults) -> float:
    return (cell.total("score") + PRIOR_DRAWS / 2) / (cell.games + PRIOR_DRAWS)


def survey_stages(
    records: Records, scheduler: Scheduler, deciding: bool
) -> Iterator[Iterator[ScheduledGame]]:
    survey, evaluation = _split(records.spec)
    yield scheduler.rounds(survey, _survey_rounds(records))
    if deciding and not frozen_choices(records):
        records.decide("choices", _choose(records, survey))
        note("The survey is finished, and its choices are frozen.")
    if choices := frozen_choices(records):
        cells = [_with_winner(cell, records.spec, choices) for cell in evaluation]
        yield scheduler.rounds(cells, records.games_per_cell())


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
    """Return the survey's games a cell. Once its winners are chosen, it is never extended."""
    choices = frozen_choices(records)
    return choices["games_per_cell"] if choices else records.games_per_cell()


def _choose(records: Records, survey: list[Cell]) -> SurveyChoices:
    """Choose the survey's winners. Of starts with equal scores, the first in the spec wins."""
    spec, results = records.spec, [cell_results(records, cell) for cell in survey]

    def winner(family: str, condition: str) -> str:
        rivals = [cell for cell in results if (cell.family, cell.condition) == (family, condition)]
        return (_fairest(rivals) if spec.aims_at_even else max(rivals, key=smoothed_score)).start

    families = dict.fromkeys(start.best_of for start in spec.starts if start.best_of)
    winners = {f: {name: winner(f, name) for name in spec.condition_names} for f in families}
    return SurveyChoices(games_per_cell=records.games_per_cell(), winners=winners)


def _fairest(rivals: list[CellResults]) -> CellResults:
    """Choose the handicap whose estimated score is nearest to a half.

    Its own score is noisy, and a logistic curve of score against material ignores which pieces are
    missing. So the estimate is the mean of the two.
    """
    # It is imported here, as statistics are slow to load.
    from tabiya.stats.regression.logistic import fit_logistic

    played = [cell for cell in rivals if cell.games] or rivals
    sizes = np.array([cell.games + 1 for cell in played], float)
    own = np.array([(cell.total("score") + 0.5) / (cell.games + 1) for cell in played])
    design = np.array(
        [[1, cell.handicap.points_given if cell.handicap else 0] for cell in played], float
    )
    curve = fit_logistic(Rates(own, sizes), design).means
    leads = ((own + curve) / 2 - 0.5).round(6)
    # Of equals, as after a clean sweep, a giver who is ahead takes the largest, or else the least.
    return played[int(np.lexsort((-np.sign(leads) * design[:, 1], np.abs(leads)))[0])]


def _with_winner(cell: Cell, spec: Spec, choices: SurveyChoices) -> Cell:
    if not (family := cell.start.best_of):
        return cell
    name = choices["winners"][family][cell.condition.name]
    lines = next(start.lines for start in spec.families[family] if start.name == name)
    used = cell.units_in(choices["games_per_cell"]) % len(lines)
    lines = lines[used:] + lines[:used]  # A pool goes on with the lines that the survey left.
    return replace(cell, start=cell.start.model_copy(update={"lines": lines}))
