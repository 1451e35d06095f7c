"""What every public function returns."""

import json
from abc import ABC, abstractmethod
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


class Answer(ABC):
    """A result that reads as words, converts to a table and shows well in a notebook."""

    @abstractmethod
    def __str__(self) -> str:
        """Give the short answer in words."""

    @abstractmethod
    def to_frame(self) -> "pd.DataFrame":
        """Give the main table."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Give what `--json` prints."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        words = "".join(f"<p>{escape(line)}</p>" for line in str(self).splitlines() if line)
        return words + self.to_frame().to_html(index=False, max_rows=60, na_rep="")


def json_rows(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """Turn a table into rows of plain values, with null for what JSON cannot hold."""
    rows: list[dict[str, Any]] = json.loads(frame.to_json(orient="records", double_precision=15))
    return rows
