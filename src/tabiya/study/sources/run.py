"""Read a run's records as evidence, and as the account of how it was made."""

import shlex
from collections.abc import Mapping

import pandas as pd

from tabiya.report.page import Listing, Section
from tabiya.report.tables import WHOLE, Column, Table
from tabiya.runtime.words import counted, listed
from tabiya.study.design.schedule import Cell, cells_of, total_games
from tabiya.study.evidence import CellResults, Evidence, Observation
from tabiya.study.runs.records import FaultRecord, Records


def run_evidence(records: Records) -> Evidence:
    spec = records.spec
    history = _history(records)
    return Evidence(
        title=spec.title,
        cells=[_cell_results(records, cell) for cell in cells_of(spec)],
        seed=spec.seed,
        size_was_fixed=not history,
        cautions=[*history, *_technical_cautions(records)],
    )


def _cell_results(records: Records, cell: Cell) -> CellResults:
    start, condition = cell.start, cell.condition
    army = f"{start.side.title()}{'’s army, in both colours' if start.both_colours else ''}"
    results = CellResults(
        *cell.key,
        counts_for=condition.match[0] if condition.match else army,
        opponent=condition.match[1] if condition.match else None,
        plays_at_random=any(_plays_at_random(records, name) for name in condition.players),
    )
    return results.observe(
        Observation(
            g.block, g.pair, g.counts_for, g.result, g.termination, g.plies, hash((g.fen, g.moves))
        )
        for g in records.games(cell.key)
    )


def _plays_at_random(records: Records, name: str) -> bool:
    player = records.spec.players[name]
    if player.bot or player.limiter == "seeded":
        return True
    # Other engines may weaken themselves by a node cap, with no chance in it.
    return player.elo is not None and records.engines[name].name.startswith("Stockfish")


def _history(records: Records) -> list[str]:
    """Say in what ways the run's size is not the one that was planned at its start."""
    remarks = []
    sizes = list(dict.fromkeys(str(launch.games_per_cell) for launch in records.launches()))
    if len(sizes) > 1:
        remarks.append(f"This run was extended from {' to '.join(sizes)} games a cell.")
    played, planned = records.game_count(), total_games(records.spec, records.games_per_cell())
    if played < planned:
        remarks.append(f"This run is unfinished: it has {played:,} of {planned:,} games.")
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


def fault_table(records: Records) -> pd.DataFrame:
    return pd.DataFrame(records.faults(), columns=FaultRecord._fields)


def run_configuration(records: Records) -> Section:
    spec = records.spec
    facts = [("Seed", str(spec.seed)), ("Rules", _settings(spec.rules.model_dump()))]
    for name, player in spec.seated_players.items():
        hidden = {"engine", "options"} | (set() if player.elo else {"limiter"})
        description = _settings(player.model_dump(exclude=hidden, exclude_none=True))
        if engine := records.engines.get(name):
            description = (
                f"{engine.name}; {description}; options: {_settings(engine.options) or 'none'}; "
                f"command: {shlex.join(engine.command)}; SHA-256 {engine.sha256}"
            )
        facts.append((f"Player {name}", description))
    facts += [
        (
            f"Launch {number}",
            f"{launch.started_at}; {counted(launch.games_per_cell, 'game')} a cell; "
            f"{counted(launch.workers, 'worker')}; Tabiya {launch.tabiya}; {launch.hardware}",
        )
        for number, launch in enumerate(records.launches(), 1)
    ]
    columns = [
        Column("Game", "game", WHOLE),
        Column("Player", "player"),
        Column("After ply", "plies", WHOLE),
        Column("Kind", "kind"),
        Column("What it did", "message"),
    ]
    caption = "The engine was restarted after each."
    faults = Table("Engine faults", caption, fault_table(records), columns, "faults")
    listings = [Listing("The spec", records.spec_text)]
    return Section("Configuration", facts=facts, tables=[faults], listings=listings)


def _settings(values: Mapping[str, object]) -> str:
    return ", ".join(f"{key} = {value}" for key, value in values.items())
