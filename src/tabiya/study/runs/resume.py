"""Decide whether a command goes on with the run in a folder, or would mix two experiments."""

from collections.abc import Iterator
from pathlib import Path

from tabiya.runtime.errors import InputError
from tabiya.study.design.differences import differences
from tabiya.study.design.spec import Spec
from tabiya.study.runs.records import EngineRecord, Records

MAX_DIFFERENCES = 8


def check_resumable(
    records: Records, folder: Path, spec: Spec, engines: dict[str, EngineRecord], size: int
) -> None:
    """Refuse any change but a larger number of games a cell."""
    changes = differences(records.spec, spec) or list(_engine_changes(records.engines, engines))
    if changes:
        listed = "".join(f"\n  {change}" for change in changes[:MAX_DIFFERENCES])
        raise InputError(
            f"{folder} holds a different study, and their games must not be mixed:{listed}\n"
            "Undo the change to go on with it, or give another --out."
        )
    if size < (stored := records.games_per_cell()):
        raise InputError(
            f"{folder} holds a run of {stored} games a cell, which cannot shrink to {size}. "
            f"Ask for {stored} (--games-per-cell, or a match's --games), or give another --out."
        )


def _engine_changes(old: dict[str, EngineRecord], new: dict[str, EngineRecord]) -> Iterator[str]:
    for player, engine in new.items():
        if change := engine_change(old[player], engine):
            yield f'the engine of "{player}" {change}'


def engine_change(old: EngineRecord, new: EngineRecord) -> str | None:
    """Say how an engine differs from the recorded one. Where it lies does not matter."""
    if old.name != new.name:
        return f"was {old.name} and is now {new.name}"
    if old.sha256 != new.sha256:
        return f"is not the file that it was (SHA-256 {old.sha256}, now {new.sha256})"
    return None
