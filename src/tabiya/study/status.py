"""How far a run has come, and what may safely be read from it so far."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from tabiya.report.tables import GAMES, PERCENT, Column, plain_table, text_columns
from tabiya.runtime.answer import Answer, json_rows
from tabiya.runtime.files import PathName, has_writer
from tabiya.runtime.progress import duration
from tabiya.runtime.words import counted
from tabiya.study.analysis import cell_table
from tabiya.study.evidence import Evidence
from tabiya.study.runs.course import is_finished, planned_games
from tabiya.study.runs.records import Records
from tabiya.study.sources.run import run_evidence, sequential_chapters

_COUNTS = ["family", "start", "condition", "games", "wins", "draws", "losses", "censored"]
_COLUMNS = [*text_columns(*_COUNTS[:3]), GAMES, Column("Score %", "score", PERCENT, "anytime")]


@dataclass(frozen=True, repr=False)
class StudyStatus(Answer):
    """A run's progress. Its table has intervals that stay valid however often it is read."""

    title: str
    state: Literal["running", "stopped", "finished"]
    games: int
    planned: int
    faults: int
    seconds_left: float | None
    _cells: pd.DataFrame
    _verdicts: Sequence[str]

    def __str__(self) -> str:
        parts = [f"{self.state.title()}: {self.games:,} of {self.planned:,} games"]
        if self.faults:
            parts.append(counted(self.faults, "engine fault"))
        if self.seconds_left:
            parts.append(
                f"{'at most' if self._verdicts else 'about'} {duration(self.seconds_left)} left"
            )
        resume = " The same command plays the rest." if self.state == "stopped" else ""
        lines = [self.title, f"{', '.join(parts)}.{resume}", *self._verdicts]
        promise = "These 95% intervals hold however often you look, and wherever you stop."
        return "\n\n".join(["\n".join(lines), plain_table(self._cells, _COLUMNS), promise])

    def to_frame(self) -> pd.DataFrame:
        return self._cells.copy()

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {**fields, "verdicts": self._verdicts, "cells": json_rows(self._cells)}


def study_status(run: PathName) -> StudyStatus:
    """Read a run that is going, stopped or finished, without changing it."""
    folder = Path(run)
    with Records.open(folder) as records, records.snapshot():
        evidence, launches = run_evidence(records), records.launches()
        games, planned = records.game_count(), planned_games(records)
        faults, pace_s = len(records.faults()), records.mean_seconds()
        finished, chapters = is_finished(records), list(sequential_chapters(records, evidence))
    cells = cell_table(Evidence(evidence.title, evidence.cells, size_was_fixed=False))
    return StudyStatus(
        title=evidence.title,
        state="finished" if finished else "running" if has_writer(folder) else "stopped",
        games=games,
        planned=planned,
        faults=faults,
        seconds_left=pace_s and pace_s * (planned - games) / launches[-1].workers,
        _cells=cells[[*_COUNTS, "score", "anytime_low", "anytime_high"]],
        _verdicts=[
            line for each in chapters for head, rest in each.findings for line in (head, *rest)
        ],
    )
