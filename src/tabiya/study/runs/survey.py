"""Play a survey, fix its winner for each `best_of` start, and then play that in new games."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

from tabiya.runtime.progress import note
from tabiya.study.data import CellResults
from tabiya.study.design.schedule import (
    Cell,
    ScheduledGame,
    Scheduler,
    cells_of,
    games_by_condition,
)
from tabiya.study.design.spec import Spec
from tabiya.study.runs.fairest import fairest_first, refining_stages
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
    if records.spec.refines:
        yield from refining_stages(records, scheduler, survey, _survey_rounds(records), deciding)
    else:
        yield scheduler.rounds(survey, _survey_rounds(records))
    if deciding and not frozen_choices(records):
        records.decide("choices", _choose(records, survey))
        note("The survey is finished, and its choices are frozen.")
    if choices := frozen_choices(records):
        cells = [_with_winner(cell, records.spec, choices) for cell in evaluation]
        yield scheduler.rounds(cells, records.games_per_cell())


def planned_games(records: Records) -> int:
    sizes = records.games_per_cell(), _survey_rounds(records)
    return games_by_condition(records.spec, *sizes).total()


def _split(spec: Spec) -> tuple[list[Cell], list[Cell]]:
    cells, later = cells_of(spec), spec.evaluation_families
    survey = [cell for cell in cells if cell.start.family not in later]
    return survey, [cell for cell in cells if cell.start.family in later]


def _survey_rounds(records: Records) -> int:
    """Return the survey's games a cell. Once its winners are chosen, it is never extended."""
    if records.spec.refines:  # Its later stages rest on the first, which therefore cannot grow.
        return records.launches()[0].games_per_cell
    choices = frozen_choices(records)
    return choices["games_per_cell"] if choices else records.games_per_cell()


def _choose(records: Records, survey: list[Cell]) -> SurveyChoices:
    """Choose the survey's winners. Of starts with equal scores, the first in the spec wins."""
    spec = records.spec

    def winner(family: str, condition: str) -> str:
        rivals = [
            cell
            for cell in survey
            if (cell.start.family, cell.condition.name) == (family, condition)
        ]
        if spec.aims_at_even:
            played = [cell for cell in rivals if next(records.games(cell.key), None)]
            return fairest_first(records, played)[0].start.name
        return max(rivals, key=lambda cell: smoothed_score(cell_results(records, cell))).start.name

    families = dict.fromkeys(start.best_of for start in spec.starts if start.best_of)
    winners = {f: {name: winner(f, name) for name in spec.condition_names} for f in families}
    return SurveyChoices(games_per_cell=_survey_rounds(records), winners=winners)


def _with_winner(cell: Cell, spec: Spec, choices: SurveyChoices) -> Cell:
    if not (family := cell.start.best_of):
        return cell
    name = choices["winners"][family][cell.condition.name]
    winner = next(start for start in spec.families[family] if start.name == name)
    used = cell.units_in(choices["games_per_cell"]) % len(winner.lines)
    # A pool goes on with the lines that the survey left.
    taken = {"lines": winner.lines[used:] + winner.lines[:used], "side": winner.side}
    return replace(cell, start=cell.start.model_copy(update=taken))
