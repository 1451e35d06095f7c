"""Analyse a run or a file of counts, and write the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tabiya.report.page import Page, Section, write_report
from tabiya.runtime.answer import Answer, json_rows
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import make_folder
from tabiya.study.analysis import Tables, analyse
from tabiya.study.evidence import Evidence
from tabiya.study.pages.page import study_page
from tabiya.study.runs.pgn import write_pgn
from tabiya.study.runs.records import RUN_FILE, Records
from tabiya.study.sources.counts import counts_evidence
from tabiya.study.sources.run import fault_table, run_configuration, run_evidence

JSON_TABLES = ("cells", "ranks", "tests", "matches")


@dataclass(frozen=True, repr=False)
class StudyReport(Answer):
    """A study's answer. `path` is its page, and `tables` holds each CSV file by name."""

    path: Path
    tables: dict[str, pd.DataFrame]
    _page: Page

    def __str__(self) -> str:
        return f"{self._page.title}\n\n{self._page.in_words()}\n\nReport: {self.path}"

    def to_frame(self) -> pd.DataFrame:
        return self.tables["cells"].copy()

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self._page.title,
            "findings": [finding._asdict() for finding in self._page.findings],
            "cautions": self._page.cautions,
            "report": str(self.path),
            **{name: json_rows(self.tables[name]) for name in JSON_TABLES if name in self.tables},
        }


def report_study(source: str | Path, out: str | Path) -> StudyReport:
    """Analyse a run's folder or a CSV file of counts, and write the report to `out`.

    The run may be going or stopped. If `out` is its own folder, `games.pgn` is renewed too.
    """
    source, out = Path(source), Path(out)
    if source.name == RUN_FILE:
        source = source.parent
    if source.is_dir():
        return _report_run(source, out)
    if source.suffix.lower() == ".toml":
        raise InputError(f"{source}: this is a spec. Play it first, with `tabiya study run`.")
    evidence = counts_evidence(source)
    origin = Section("Configuration", facts=[("Counts from", source.name)])
    return write_study_report(evidence, out, [origin], {})


def _report_run(folder: Path, out: Path) -> StudyReport:
    with Records.open(folder) as records, records.snapshot():
        if make_folder(out).samefile(folder):
            write_pgn(records, folder)
        evidence, configuration = run_evidence(records), run_configuration(records)
        faults = fault_table(records)
    return write_study_report(evidence, out, [configuration], {"faults": faults})


def write_study_report(
    evidence: Evidence, out: Path, appendices: Sequence[Section], more_tables: Tables
) -> StudyReport:
    make_folder(out)
    tables = analyse(evidence) | more_tables
    page = study_page(evidence, tables, appendices)
    return StudyReport(write_report(page, tables, out), tables, page)
