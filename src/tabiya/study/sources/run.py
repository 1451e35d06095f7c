"""Read a run's records as evidence."""

from collections.abc import Iterator
from pathlib import Path

from tabiya.runtime.words import counted, listed
from tabiya.study.chapters import Chapter
from tabiya.study.chapters.adaptive import adaptive_chapter
from tabiya.study.chapters.configuration import configuration_chapter
from tabiya.study.chapters.even import even_chapter
from tabiya.study.chapters.pairs import pairs_chapter
from tabiya.study.chapters.power_check import power_check_chapter
from tabiya.study.chapters.sprt import sprt_chapter
from tabiya.study.chapters.survey import survey_chapter
from tabiya.study.design.protocol import PROTOCOL_FILE, Protocol, Registration
from tabiya.study.design.schedule import Cell, cells_of
from tabiya.study.evidence import CellResults, Evidence
from tabiya.study.runs.course import is_finished, planned_games
from tabiya.study.runs.records import Records
from tabiya.study.runs.results import cell_results, empty_results, observation
from tabiya.study.runs.survey import frozen_choices
from tabiya.study.sources import Source


def run_source(records: Records, folder: Path, protocol: Path | None = None) -> Source:
    """Read a run with its protocol, which is by default the one in its folder."""
    evidence = run_evidence(records)
    if protocol is None and (folder / PROTOCOL_FILE).exists():
        protocol = folder / PROTOCOL_FILE
    registration = _registration(records, protocol) if protocol else None
    return Source(evidence, list(_chapters(records, evidence)), records.spec, registration)


def run_evidence(records: Records) -> Evidence:
    spec, history = records.spec, _history(records)
    cells = [_fresh_results(records, cell) for cell in cells_of(spec)]
    cautions = [*(f"This run {remark}." for remark in history), *_technical_cautions(records)]
    if copies := records.game_count() - sum(cell.games + cell.censored for cell in cells):
        cautions.append(
            f"Left out of the evaluation, as copies of survey games: {counted(copies, 'game')}. "
            "Give the players an elo, or start them from a larger book."
        )
    return Evidence(
        title=spec.title,
        cells=cells,
        seed=spec.seed,
        size_was_fixed=not (history or spec.is_sequential),
        cautions=cautions,
        is_sequential=spec.is_sequential,
    )


def _fresh_results(records: Records, cell: Cell) -> CellResults:
    """Players without randomness may play a survey's game again, which is no new evidence."""
    results, later = empty_results(records, cell), records.spec.evaluation_families
    if cell.start.family not in later or results.plays_at_random:
        return cell_results(records, cell)
    surveyed = {
        observation(game).moves_key
        for game in records.games()
        if game.family not in later and game.condition == cell.condition.name
    }
    games = map(observation, records.games(cell.key))
    return results.observe(game for game in games if game.moves_key not in surveyed)


def sequential_chapters(records: Records, evidence: Evidence) -> Iterator[Chapter]:
    """Yield the chapters that may be read at any time."""
    spec = records.spec
    if spec.sprt:
        yield from sprt_chapter(records, spec.sprt)
    if spec.allocation == "adaptive":
        yield from adaptive_chapter(evidence, spec.stop)


def _chapters(records: Records, evidence: Evidence) -> Iterator[Chapter]:
    spec = records.spec
    yield from sequential_chapters(records, evidence)
    if choices := frozen_choices(records):
        yield from (even_chapter if spec.aims_at_even else survey_chapter)(spec, evidence, choices)
    if spec.compare_pairs:
        yield from pairs_chapter(evidence.families)
    if is_finished(records):
        yield from power_check_chapter(spec, evidence, records.games_per_cell())
    yield configuration_chapter(records)


def _registration(records: Records, path: Path) -> Registration:
    protocol, digest = Protocol.read(path)
    engines = {player: engine.name for player, engine in records.engines.items()}
    first = records.launches()[0]  # Any later size is told by the history.
    departures = protocol.departures(records.spec, first.games_per_cell, engines)
    departures += [f"it {remark}" for remark in _history(records)]
    if first.started_at < protocol.registered_at:
        departures.append(f"it began at {first.started_at}, before it was registered")
    return Registration(protocol.registered_at, digest, tuple(departures))


def _history(records: Records) -> list[str]:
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
        handling = {
            "retry": "No such game was scored: each was played again from the start. "
            "If faults come in positions of one kind, that biases the results.",
            "forfeit": "A fault during a game was scored as a loss.",
        }[records.spec.rules.on_fault]
        cautions.append(f"{counted(len(faults), 'engine fault')}, by {culprits}. {handling}")
    by_time = any(each.movetime_ms or each.clock for each in records.spec.seated_players.values())
    if by_time and len({launch.hardware for launch in records.launches()}) > 1:
        cautions.append("The run moved between machines, and its players search by time.")
    return cautions
