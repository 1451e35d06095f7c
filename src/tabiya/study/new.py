"""Write a commented spec to start from."""

from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from tabiya.runtime.answer import Answer, json_rows
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import make_folder, write_text
from tabiya.study.design.schedule import cells_of
from tabiya.study.design.spec_file import parse_spec


@dataclass(frozen=True, repr=False)
class NewStudy(Answer):
    """A spec that was just written. Its table lists the cells that it would play."""

    path: Path
    _text: str

    def __str__(self) -> str:
        return f"Wrote {self.path}. Edit it, then run `tabiya study run {self.path} --out DIR`."

    def to_frame(self) -> pd.DataFrame:
        spec = parse_spec(self._text)
        rows = [(*cell.key, cell.games_in(spec.games_per_cell)) for cell in cells_of(spec)]
        return pd.DataFrame(rows, columns=["family", "start", "condition", "games"])

    def to_dict(self) -> dict[str, Any]:
        return {"spec": str(self.path), "cells": json_rows(self.to_frame())}


def new_study(path: str | Path = "study.toml") -> NewStudy:
    """Write a spec that explains every key and runs as it is. No file is overwritten."""
    path = Path(path)
    if path.exists():
        raise InputError(f"{path} already exists. Give another name.")
    text = (resources.files("tabiya.study") / "specs" / "new.toml").read_text(encoding="utf-8")
    make_folder(path.parent)
    write_text(path, text)
    return NewStudy(path, text)
