"""Specs to start from: a commented one, and the presets."""

from pathlib import Path

import pandas as pd

from tabiya.report.table_answer import TableAnswer
from tabiya.report.tables import GAMES, Column, plain_table
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.storage.files import PathName, make_folder, write_text
from tabiya.runtime.storage.outputs import check_output_file
from tabiya.study.design.presets import preset_path, preset_paths, preset_summary
from tabiya.study.design.schedule import cells_of, total_games
from tabiya.study.design.spec_file import load_spec

_COMMENTED = Path(__file__).parents[1] / "specs" / "new.toml"


def new_study(path: PathName = defaults.SPEC_FILE, *, preset: str | None = None) -> TableAnswer:
    """Write a spec that runs as it is: a commented one, or a copy of a preset.

    Args:
        path: The file to write. It must not exist yet.
        preset: The name of the preset to copy.

    Returns:
        An answer whose frame lists the cells that the spec would play.

    Example:
        >>> import tabiya
        >>> print(tabiya.new_study("odds.toml", preset="classical-odds"))  # doctest: +SKIP
    """
    path = Path(path)
    if path.exists():
        raise InputError(f"{path} already exists. Give another name.")
    check_output_file(path, "study new")
    spec, text, _ = load_spec(preset_path(preset) if preset else _COMMENTED)
    make_folder(path.parent)
    write_text(path, text)
    rows = [(*cell.key, cell.games_in(spec.games_per_cell)) for cell in cells_of(spec)]
    cells = pd.DataFrame(rows, columns=["family", "start", "condition", "games"])
    words = f"Wrote {path}. Edit it, then run `tabiya study run {path} --out DIR`."
    return TableAnswer(words, "cells", cells, path)


def study_presets() -> TableAnswer:
    """List the ready specs, whose names `run_study` and the others take in place of a file.

    Returns:
        An answer whose frame has each `preset`, its number of `games` and what it is `about`.

    Example:
        >>> import tabiya
        >>> "connect4" in list(tabiya.study_presets().to_frame()["preset"])
        True
    """
    files = {name: load_spec(path) for name, path in preset_paths().items()}
    frame = pd.DataFrame(
        {
            "preset": name,
            "games": total_games(file.spec, file.spec.games_per_cell),
            "about": preset_summary(file.path),
        }
        for name, file in files.items()
    )
    columns = [Column("Preset", "preset"), GAMES, Column("", "about")]
    advice = (
        "Play one with `tabiya study run PRESET --out DIR`, "
        f"at any size by {parameter('games_per_cell')}.\n"
        "Copy one to change it with `tabiya study new FILE --preset PRESET`."
    )
    return TableAnswer(f"{plain_table(frame, columns)}\n\n{advice}", "presets", frame)
