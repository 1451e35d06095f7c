"""The course of a run: stages of games, between which results may decide what comes next.

Each decision is recorded before it is acted on. So a run resumes and replays as it first went,
whatever a later version would decide.
"""

from collections.abc import Iterator

from tabiya.study.design.schedule import Dealer, Slot, cells_of, schedule, total_games
from tabiya.study.runs import survey
from tabiya.study.runs.records import Records

SPRT_DECISION = "sprt"


def stages(records: Records, deciding: bool = False) -> Iterator[Iterator[Slot]]:
    """Yield the stages that are settled.

    A caller that is `deciding` gets them all, and must record a stage before it asks for the next.
    """
    spec, rounds, dealer = records.spec, records.games_per_cell(), Dealer(records.spec)
    # The two imports wait for a study that needs them, since statistics are slow to load.
    if spec.allocation == "adaptive":
        from tabiya.study.runs.adaptive import adaptive_stages

        yield from adaptive_stages(records, dealer, deciding)
    elif spec.sprt and deciding:
        from tabiya.study.runs.sprt import SequentialTest

        test = SequentialTest(records, spec.sprt, cells_of(spec)[0], SPRT_DECISION)
        yield test.while_undecided(schedule(spec, rounds))
        test.catch_up()
    elif spec.evaluation_families:
        yield from survey.survey_stages(records, dealer, deciding)
    else:
        yield schedule(spec, rounds)


def record_finish(records: Records) -> None:
    if records.spec.is_sequential:
        records.decide(_finish_name(records), True)


def is_finished(records: Records) -> bool:
    if records.spec.is_sequential:
        return bool(records.decision(SPRT_DECISION) or records.decision(_finish_name(records)))
    return records.game_count() == planned_games(records)


def has_more_to_play(records: Records, games_per_cell: int) -> bool:
    is_larger = games_per_cell > records.games_per_cell()
    return not records.decision(SPRT_DECISION) and (is_larger or not is_finished(records))


def planned_games(records: Records) -> int:
    """Count the games of the whole run. Until a sequential one ends, that is the most."""
    if records.spec.is_sequential and is_finished(records):
        return records.game_count()
    if records.spec.evaluation_families:
        return survey.planned_games(records)
    return total_games(records.spec, records.games_per_cell())


def _finish_name(records: Records) -> str:
    return f"finished at {records.games_per_cell()} games a cell"
