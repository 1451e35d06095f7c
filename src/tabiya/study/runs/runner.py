"""Play the games of a study that its folder does not hold yet."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path

from tabiya.play.players import Player, needs_of, prepare_player
from tabiya.play.referee import ATTEMPTS, Played, in_batches, play_batch
from tabiya.play.table import Pairing
from tabiya.runtime.errors import InputError, TabiyaError, check_count, errors_at
from tabiya.runtime.executor import Pool, open_pool
from tabiya.runtime.files import write_text
from tabiya.runtime.hardware import available_cores
from tabiya.runtime.progress import note, progress
from tabiya.runtime.version import __version__
from tabiya.study.design.schedule import Slot, cells_of
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import SpecFile
from tabiya.study.runs.course import has_more_to_play, planned_games, record_finish, stages
from tabiya.study.runs.pgn import PGN_FILE
from tabiya.study.runs.records import RUN_FILE, EngineRecord, Launch, Records
from tabiya.study.runs.resume import check_resumable

# A worker always has its next game waiting, and so never idles while results are committed.
QUEUED_PER_WORKER = 3


def prepare_players(file: SpecFile) -> dict[str, Player]:
    """Check every seated player of a spec against its engine."""
    seated, game = file.spec.seated_players.items(), file.spec.rules.game
    with errors_at(file.path):
        return {name: prepare_player(name, p, file.path.parent, game) for name, p in seated}


def engine_record(player: Player) -> EngineRecord:
    command, options = list(player.command), dict(player.options)
    return EngineRecord(player.engine_name, player.fingerprint, command, options)


def engine_names(players: dict[str, Player]) -> dict[str, str]:
    return {name: player.engine_name for name, player in players.items() if player.command}


def pairing_for(slot: Slot, spec: Spec, players: dict[str, Player]) -> Pairing:
    white, black = players[slot.white], players[slot.black]
    share = slot.cell.start.random_moves.get(slot.cell.condition.name, 0)
    slips = {slot.counts_for == "white": share}
    return Pairing(slot.number, slot.opening, white, black, spec.rules, slot.seed, slips)


def pool_for(
    players: dict[str, Player], workers: int | None, cluster: str | None = None
) -> AbstractContextManager[Pool]:
    """By default, as many local workers as keep the engines' threads within the cores."""
    check_count("workers", workers)
    cores, threads = available_cores(), max(player.threads for player in players.values())
    workers = workers or max(1, cores // threads)
    if workers * threads > cores and cluster is None:
        note(
            f"Note: {workers} workers × {threads} engine threads exceed the {cores} cores here, "
            "which weakens any player that searches by time."
        )
    return open_pool(workers, cluster, needs_of(players.values()))


def play_study(
    file: SpecFile, players: dict[str, Player], folder: Path, games_per_cell: int, pool: Pool
) -> None:
    """Start, resume or extend the run in `folder`. The caller is its sole writer."""
    spec = file.spec
    engines = {name: engine_record(player) for name, player in players.items() if player.command}
    now = datetime.now(UTC).isoformat(timespec="seconds")
    launch = Launch(now, games_per_cell, pool.size, __version__, pool.hardware)
    if is_new := not (folder / RUN_FILE).exists():
        _start_run(folder, spec, file.text, engines, launch)
    with Records.open(folder) as records:
        check_resumable(records, folder, spec, engines, games_per_cell)
        done = records.game_count()
        if not has_more_to_play(records, games_per_cell):
            note(f"All {done:,} games were already played.")
            return
        if not is_new:
            records.add_launch(launch)
        total = planned_games(records)
        if games_per_cell % 2 and any(cell.unit_size == 2 for cell in cells_of(spec)):
            note("Note: cells that are played in pairs are rounded up to an even number of games.")
        try:
            _play_missing(records, players, pool)
        except KeyboardInterrupt:
            note(f"Stopped at {records.game_count():,} of {total:,} games.")
            note("They are kept, and the same command plays the rest.")
            raise


def _start_run(
    folder: Path, spec: Spec, spec_text: str, engines: dict[str, EngineRecord], launch: Launch
) -> None:
    if (folder / PGN_FILE).exists():
        raise InputError(
            f"{folder} holds a {PGN_FILE} that belongs to no run, and it would be overwritten. "
            "Move it, or give another --out."
        )
    Records.create(folder, spec, spec_text, engines, launch)
    if not (folder / "spec.toml").exists():
        write_text(folder / "spec.toml", spec_text)


def _play_missing(records: Records, players: dict[str, Player], pool: Pool) -> None:
    in_play: dict[int, Slot] = {}

    def missing(stage: Iterator[Slot]) -> Iterator[Pairing]:
        for slot in stage:
            if records.game(slot.number) is None:
                in_play[slot.number] = slot
                yield pairing_for(slot, records.spec, players)

    fair_share = math.ceil((planned_games(records) - records.game_count()) / pool.size)
    unit = "possible games" if records.spec.is_sequential else "games"
    with progress("Playing", planned_games(records), unit, records.game_count()) as advance:
        for stage in stages(records, deciding=True):
            batches = in_batches(missing(stage), fair_share)
            for done in pool.as_finished(play_batch, batches, QUEUED_PER_WORKER):
                results = [played for batch in done for played in batch]
                records.add((in_play.pop(played.number), played) for played in results)
                advance(sum(played.game is not None for played in results))
                for played in results:
                    _report_faults(played)
    record_finish(records)


def _report_faults(played: Played) -> None:
    if played.game is None:
        last = played.faults[-1]
        raise TabiyaError(
            f"game {played.number} failed {ATTEMPTS} times, so the run stopped. "
            f'Player "{last.player}" {last.message}\n'
            "Finished games are kept, and the same command tries again. In a new "
            'run, on_fault = "forfeit" under [rules] scores faults as losses, and a player\'s '
            "timeout_s gives a slow engine longer."
        )
    for fault in played.faults:
        note(f'Fault in game {played.number}, by "{fault.player}": {fault.kind}.')
