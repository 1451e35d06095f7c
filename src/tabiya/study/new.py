"""Specs to start from: a commented one, and the presets."""

from pathlib import Path

import pandas as pd

from tabiya.report.listing import Listed
from tabiya.report.tables import GAMES, Column, plain_table
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import PathName, make_folder, write_text
from tabiya.study.design.presets import preset_path, preset_paths
from tabiya.study.design.schedule import cells_of, total_games
from tabiya.study.design.spec_file import load_spec

_COMMENTED = Path(__file__).with_name("specs") / "new.toml"


def new_study(path: PathName = "study.toml", *, preset: str | None = None) -> Listed:
    """Write a spec that runs as it is: a commented one, or a copy of a preset.

    No file is overwritten. The result's table lists the cells that it would play.
    """
    path = Path(path)
    if path.exists():
        raise InputError(f"{path} already exists. Give another name.")
    spec, text, _ = load_spec(preset_path(preset) if preset else _COMMENTED)
    make_folder(path.parent)
    write_text(path, text)
    rows = [(*cell.key, cell.games_in(spec.games_per_cell)) for cell in cells_of(spec)]
    cells = pd.DataFrame(rows, columns=["family", "start", "condition", "games"])
    words = f"Wrote {path}. Edit it, then run `tabiya study run {path} --out DIR`."
    return Listed(words, "cells", cells, path)


def study_presets() -> Listed:
    """List the ready specs, whose names `run_study` and the others take in place of a file."""
    files = {name: load_spec(path) for name, path in preset_paths().items()}
    frame = pd.DataFrame(
        {
            "preset": name,
            "games": total_games(file.spec, file.spec.games_per_cell),
            "about": file.text.partition("\n")[0].removeprefix("# "),
        }
        for name, file in files.items()
    )
    columns = [Column("Preset", "preset"), GAMES, Column("", "about")]
    advice = (
        "Play one with `tabiya study run PRESET --out DIR`, at any size by --games-per-cell.\n"
        "Copy one to change it with `tabiya study new FILE --preset PRESET`."
    )
    return Listed(f"{plain_table(frame, columns)}\n\n{advice}", "presets", frame)
