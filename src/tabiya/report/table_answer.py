"""What a command returns that has a few words and one table, and no page."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tabiya.runtime.answer import Answer, json_rows


@dataclass(frozen=True, repr=False)
class TableAnswer(Answer):
    """A short answer with its table. `path` is the file that was written, if any was."""

    _words: str
    _table_name: str
    _table: pd.DataFrame
    path: Path | None = None

    def __str__(self) -> str:
        return self._words

    def to_frame(self) -> pd.DataFrame:
        return self._table.copy()

    def to_dict(self) -> dict[str, Any]:
        written = {"path": str(self.path)} if self.path else {}
        return {**written, self._table_name: json_rows(self._table)}
