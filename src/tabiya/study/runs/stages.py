"""A run as stages of games, between which the results may decide what is played next.

Each decision is recorded before it is acted on. So a run resumes and replays as it first went,
whatever a later version would decide.
"""

from collections.abc import Iterator

from tabiya.study.design.schedule import ScheduledGame, Scheduler, cells_of, schedule, total_games
from tabiya.study.runs import survey
from tabiya.study.runs.records import Records

SPRT_DECISION = "sprt"


def stages(records: Records, deciding: bool = False) -> Iterator[Iterator[ScheduledGame]]:
    """Yield each stage's games, as far as the stored decisions fix them.

    With `deciding`, the missing decisions are made and stored, so all stages are yielded. The
    caller must then record a stage's games before it asks for the next stage.
    """
    spec, rounds, scheduler = records.spec, records.games_per_cell(), Scheduler(records.spec)
    # The two imports wait for a study that needs them, since statistics are slow to load.
    if spec.allocation == "adaptive":
        from tabiya.study.runs.adaptive import adaptive_stages

        yield from adaptive_stages(records, scheduler, deciding)
    elif spec.sprt and deciding:
        from tabiya.study.runs.sprt import SequentialTest

        test = SequentialTest(records, spec.sprt, cells_of(spec)[0], SPRT_DECISION)
        yield test.while_undecided(schedule(spec, rounds))
        test.catch_up()
    elif spec.evaluation_families:
        yield from survey.survey_stages(records, scheduler, deciding)
    else:
        yield schedule(spec, rounds)


def record_finish(records: Records) -> None:
    """Mark a sequential run as finished, which its number of games cannot show."""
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
