"""What every public function returns."""

import json
from abc import ABC, abstractmethod
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

ROWS_AT_ONCE = 10_000  # Their JSON takes several times the memory of the rows.


class Answer(ABC):
    """The base of every result.

    `str(result)` is the short answer in words, and a notebook shows it with the main table.
    """

    @abstractmethod
    def __str__(self) -> str:
        """Give the short answer in words."""

    @abstractmethod
    def to_frame(self) -> "pd.DataFrame":
        """Return the main table as a pandas frame."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        words = "".join(f"<p>{escape(line)}</p>" for line in str(self).splitlines() if line)
        return words + self.to_frame().to_html(index=False, max_rows=60, na_rep="")


def json_rows(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """Turn a table into rows of plain values, with null for what JSON cannot hold."""
    rows: list[dict[str, Any]] = []
    for start in range(0, len(frame), ROWS_AT_ONCE):
        part = frame.iloc[start : start + ROWS_AT_ONCE]
        rows += json.loads(part.to_json(orient="records", double_precision=15))
    return rows
