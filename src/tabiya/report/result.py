"""What a command that writes a report returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from tabiya.report.page import Page, write_report
from tabiya.runtime.answer import Answer, json_rows
from tabiya.runtime.files import PathName, make_folder


@dataclass(frozen=True, repr=False)
class Report(Answer):
    """An answer. `path` is its page, if one was written, and `tables` holds each table by name."""

    path: Path | None
    tables: dict[str, pd.DataFrame]
    _page: Page
    _main_tables: Sequence[str]

    @classmethod
    def write(
        cls, page: Page, tables: dict[str, pd.DataFrame], out: PathName | None, main: Sequence[str]
    ) -> Self:
        """The `main` tables go into the JSON, and the first is the result's frame."""
        path = write_report(page, tables, make_folder(Path(out))) if out else None
        return cls(path, tables, page, main)

    def __str__(self) -> str:
        where = f"\n\nReport: {self.path}" if self.path else ""
        return f"{self._page.title}\n\n{self._page.in_words()}{where}"

    def to_frame(self) -> pd.DataFrame:
        return next(iter(self._main().values())).copy()

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self._page.title,
            "findings": [finding._asdict() for finding in self._page.findings],
            "cautions": self._page.cautions,
            "report": self.path and str(self.path),
            **{name: json_rows(table) for name, table in self._main().items()},
        }

    def _main(self) -> dict[str, pd.DataFrame]:
        return {name: self.tables[name] for name in self._main_tables if name in self.tables}
