"""Decide whether a command goes on with the run in a folder, or would mix two experiments."""

from pathlib import Path

from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.study.design.differences import differences
from tabiya.study.design.spec import Spec
from tabiya.study.runs.records import EngineRecord, Records

MAX_DIFFERENCES = 8


def check_resumable(
    records: Records, folder: Path, spec: Spec, engines: dict[str, EngineRecord], size: int
) -> None:
    """Refuse any change but a larger number of games a cell."""
    changes = differences(records.spec, spec) or [
        f'the engine of "{player}" {change}'
        for player, engine in engines.items()
        if (change := engine_change(records.engines[player], engine))
    ]
    if changes:
        listed = "".join(f"\n  {change}" for change in changes[:MAX_DIFFERENCES])
        raise InputError(
            f"{folder} holds a different study, and their games must not be mixed:{listed}\n"
            f"Undo the change to go on with it, or give another {parameter('out')}."
        )
    if size < (stored := records.games_per_cell()):
        raise InputError(
            f"{folder} holds a run of {stored} games a cell, which cannot shrink to {size}. "
            f"Ask for {stored} ({parameter('games_per_cell')}, "
            f"or {parameter('games')} of a match or a search for odds), "
            f"or give another {parameter('out')}."
        )


def engine_change(old: EngineRecord, new: EngineRecord) -> str | None:
    """Say how an engine differs from the recorded one. Its path does not matter."""
    if old.name != new.name:
        return f"was {old.name} and is now {new.name}"
    if old.sha256 != new.sha256:
        return f"is not the file that it was (SHA-256 {old.sha256}, now {new.sha256})"
    return None
