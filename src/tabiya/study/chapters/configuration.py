"""How a run was made: its players, engines, launches and faults."""

import shlex
from collections.abc import Mapping

import pandas as pd

from tabiya.report.page import Listing, Section
from tabiya.report.tables import WHOLE, Column, Table
from tabiya.runtime.words import counted
from tabiya.study.chapters import Chapter
from tabiya.study.runs.records import FaultRecord, Records


def configuration_chapter(records: Records) -> Chapter:
    spec = records.spec
    facts = [
        ("Seed", str(spec.seed)),
        ("Rules", _settings(spec.rules.model_dump(exclude_none=True))),
    ]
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
    frame = pd.DataFrame(records.faults(), columns=FaultRecord._fields)
    faults = Table("Engine faults", caption, frame, columns, "faults")
    listings = [Listing("The spec", records.spec_text)]
    return Chapter(Section("Configuration", facts=facts, tables=[faults], listings=listings))


def _settings(values: Mapping[str, object]) -> str:
    return ", ".join(f"{key} = {value}" for key, value in values.items())
