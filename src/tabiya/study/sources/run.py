"""Read a run's records for the analysis."""

import math
from pathlib import Path

from tabiya.runtime.words import counted, listed
from tabiya.study.data import CellResults, StudyData
from tabiya.study.design.protocol import PROTOCOL_FILE, RegisteredProtocol, Registration
from tabiya.study.design.questions import Sprt
from tabiya.study.design.schedule import Cell, cells_of, total_games
from tabiya.study.runs.records import Records
from tabiya.study.runs.results import empty_results, forfeits_of, observation, without_block
from tabiya.study.runs.sprt import Decision, ratio_of
from tabiya.study.runs.stages import SPRT_DECISION, is_finished, planned_games
from tabiya.study.runs.survey import frozen_choices
from tabiya.study.sources import LoadedStudy, RunOrigin
from tabiya.study.sources.run_details import run_details

MAX_SPRT_POINTS = 200  # Enough to draw the path of the likelihood ratio.


def read_run(records: Records, folder: Path, protocol: Path | None = None) -> LoadedStudy:
    """Read a run with its protocol, which is by default the one in its folder."""
    if protocol is None and (folder / PROTOCOL_FILE).exists():
        protocol = folder / PROTOCOL_FILE
    before_extension = _before_extension(records) if protocol else None
    registration = _registration(records, protocol, before_extension) if protocol else None
    origins = {folder.name: run_origin(records)}
    examples, details = run_details(records)
    return LoadedStudy(
        *(run_data(records), origins, records.spec, registration),
        before_extension=before_extension,
        examples=examples,
        details=details,
    )


def run_origin(records: Records) -> RunOrigin:
    decision: Decision | None = records.decision(SPRT_DECISION)
    return RunOrigin(
        spec=records.spec,
        spec_text=records.spec_text,
        engines=records.engines,
        launches=records.launches(),
        faults=records.faults(),
        games=records.game_count(),
        is_finished=is_finished(records),
        survey_choices=frozen_choices(records),
        sprt_verdict=decision["verdict"] if decision else "undecided",
        sprt_path=_sprt_path(records, records.spec.sprt, decision) if records.spec.sprt else {},
    )


def run_data(records: Records) -> StudyData:
    spec, history = records.spec, _size_remarks(records)
    cells = [_fresh_results(records, cell) for cell in cells_of(spec)]
    cautions = [*(f"This run {remark}." for remark in history), *_technical_cautions(records)]
    if copies := records.game_count() - sum(cell.games_played for cell in cells):
        cautions.append(
            f"Left out of the evaluation, as copies of survey games: {counted(copies, 'game')}. "
            "Start the players from a larger book, or give them a random_opening."
        )
    return StudyData(
        title=spec.title,
        cells=cells,
        seed=spec.seed,
        size_was_fixed=not (history or spec.is_sequential),
        cautions=cautions,
        is_sequential=spec.is_sequential,
        forfeits=forfeits_of(records),
    )


def _before_extension(records: Records) -> StudyData | None:
    """Give the results at the run's first size, if it was extended and has all of those games.

    They come first in the schedule, and no look at any result can change which they are.
    """
    spec, size = records.spec, records.launches()[0].games_per_cell
    choices = frozen_choices(records)
    survey_size = choices["games_per_cell"] if choices else size
    if (
        spec.is_sequential
        or spec.refines
        or size == records.games_per_cell()
        or survey_size != size
    ):
        return None
    last = total_games(spec, size)
    if records.game_count(last) < last or (spec.evaluation_families and not choices):
        return None
    cells = [_fresh_results(records, cell, last) for cell in cells_of(spec)]
    return StudyData(spec.title, cells, spec.seed)


def _fresh_results(records: Records, cell: Cell, last: float = math.inf) -> CellResults:
    """Give a cell's results, without any game that only repeats one from the survey.

    Players without randomness may do that, and such a game is no new evidence. `last` is the
    number of the last game to take.
    """
    games = (observation(game) for game in records.games(cell.key) if game.number <= last)
    results, later = empty_results(records, cell), records.spec.evaluation_families
    if cell.start.family not in later or results.plays_at_random:
        return results.observe(games)
    surveyed = {
        observation(game).moves_key
        for game in records.games()
        if game.family not in later and game.condition == cell.condition.name
    }
    return results.observe(game for game in games if game.moves_key not in surveyed)


def _sprt_path(records: Records, sprt: Sprt, decision: Decision | None) -> dict[int, float]:
    """Follow the test in schedule order, up to its decision or the first game that is missing."""
    results, read = empty_results(records, cells_of(records.spec)[0]), 0
    last = decision["games"] if decision else records.game_count()
    step = 2 * math.ceil(max(last, 1) / MAX_SPRT_POINTS / 2)
    path = {0: 0.0}
    while read < last and (game := records.game(read + 1)):
        results.observe([without_block(game)])
        if (read := game.number) % step == 0:
            path[read] = ratio_of(results, sprt)
    return path | {read: ratio_of(results, sprt)} if read % step else path


def _registration(records: Records, path: Path, before_extension: StudyData | None) -> Registration:
    protocol, digest = RegisteredProtocol.read(path)
    engines = {player: engine.name for player, engine in records.engines.items()}
    first = records.launches()[0]  # Any later size is among the remarks.
    departures = protocol.departures(records.spec, first.games_per_cell, engines)
    if not before_extension:
        departures += [f"it {remark}" for remark in _size_remarks(records)]
    if first.started_at < protocol.registered_at:
        departures.append(f"it began at {first.started_at}, before it was registered")
    return Registration(protocol.registered_at, digest, tuple(departures))


def _size_remarks(records: Records) -> list[str]:
    """Say in what ways the run's size is not the one that was planned at its start."""
    remarks = []
    sizes = list(dict.fromkeys(str(launch.games_per_cell) for launch in records.launches()))
    if len(sizes) > 1:
        remarks.append(f"was extended from {' to '.join(sizes)} games a cell")
    if not is_finished(records):
        games = f"{records.game_count():,} of {planned_games(records):,} games"
        remarks.append(f"is unfinished: it has {games}")
    return remarks


def _technical_cautions(records: Records) -> list[str]:
    cautions = []
    if faults := records.faults():
        culprits = listed(sorted({fault.player for fault in faults}))
        kinds = listed(sorted({fault.kind for fault in faults}))
        handling = {
            "retry": "No such game was scored: each was played again from the start. "
            "If faults come in positions of one kind, that biases the results.",
            "forfeit": "A fault during a game was scored as a loss.",
        }[records.spec.rules.on_fault]
        games = listed(
            [f"game {number}" for number in dict.fromkeys(f.game for f in faults)], most=5
        )
        cautions.append(
            f"{counted(len(faults), 'engine fault')} ({kinds}), by {culprits}, in {games}. "
            f"{handling}"
        )
    by_time = any(each.movetime_ms or each.clock for each in records.spec.seated_players.values())
    if by_time and len({launch.hardware for launch in records.launches()}) > 1:
        cautions.append("The run moved between machines, and its players search by time.")
    return cautions
