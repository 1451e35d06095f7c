"""How far a run has come, and what may safely be read from it so far."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from tabiya.play.forfeits import Forfeits
from tabiya.report.page import Finding
from tabiya.report.tables import GAMES, PERCENT, Column, plain_table, text_columns
from tabiya.runtime.answer import Answer, json_rows
from tabiya.runtime.storage.files import PathName, has_writer
from tabiya.runtime.words import counted, duration
from tabiya.study.analysis import TablesByName
from tabiya.study.analysis.designs.sequential import sequential_tables
from tabiya.study.analysis.families.tables import cell_table
from tabiya.study.data import StudyData
from tabiya.study.design.spec import Spec
from tabiya.study.pages.designs.sequential import leaders_finding, sprt_finding
from tabiya.study.runs.records import Records
from tabiya.study.runs.scoreboard import Scoreboard
from tabiya.study.runs.stages import planned_games
from tabiya.study.sources.run import run_data, run_origin

_COUNTS = ["family", "start", "condition", "games", "wins", "draws", "losses", "censored"]
_COLUMNS = [*text_columns(*_COUNTS[:3]), GAMES, Column("Score %", "score", PERCENT, "anytime")]


@dataclass(frozen=True, repr=False)
class StudyStatus(Answer):
    """A run's progress. Its frame has intervals that stay valid however often it is read.

    Attributes:
        title: The title of the study.
        state: Whether the run is being played, has stopped before its end, or is finished.
        games: The games played so far.
        planned: The games of the whole run. Until a sequential run ends, that is the most.
        faults: How often an engine crashed, hung or played an illegal move.
        seconds_left: The time that the other games would take, once a game has been timed.

    Example:
        >>> import tabiya
        >>> tabiya.study_status("my-run").to_frame()  # doctest: +SKIP
    """

    title: str
    state: Literal["running", "stopped", "finished"]
    games: int
    planned: int
    faults: int
    seconds_left: float | None
    _forfeits: Forfeits
    _standing: str
    _cells: pd.DataFrame
    _spec: Spec
    _sequential_tables: TablesByName

    @property
    def _verdicts(self) -> list[str]:
        word: dict[str, Callable[[pd.DataFrame], Finding]] = {
            "sprt": sprt_finding,
            "leaders": partial(leaders_finding, self._spec),
        }
        findings = (word[name](each) for name, each in self._sequential_tables.items())
        return [line for headline, details in findings for line in (headline, *details)]

    def __str__(self) -> str:
        parts = [f"{self.state.title()}: {self.games:,} of {self.planned:,} games"]
        if self.faults:
            parts.append(counted(self.faults, "engine fault"))
        if self.seconds_left:
            parts.append(
                f"{'at most' if self._verdicts else 'about'} {duration(self.seconds_left)} left"
            )
        resume = " The same command plays the rest." if self.state == "stopped" else ""
        lines = [self.title, f"{', '.join(parts)}.{resume}"]
        if self._standing:
            lines.append(f"{self._standing}. That interval does not allow for looking.")
        lines += [f"{each.in_words()}." for each in self._forfeits.by_player()] + self._verdicts
        promise = "These 95% intervals hold however often you look, and wherever you stop."
        return "\n\n".join(["\n".join(lines), plain_table(self._cells, _COLUMNS), promise])

    def to_frame(self) -> pd.DataFrame:
        return self._cells.copy()

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        fields["forfeits"] = [each._asdict() for each in self._forfeits.by_player()]
        return {**fields, "verdicts": self._verdicts, "cells": json_rows(self._cells)}


def study_status(run: PathName) -> StudyStatus:
    """Say how far a run has come, without changing it. It may be going, stopped or finished.

    Args:
        run: The run's folder.

    Returns:
        Its progress, each cell's score so far, and the state of any sequential test.

    Example:
        >>> import tabiya
        >>> tabiya.study_status("my-run").state  # doctest: +SKIP
        'running'
    """
    folder = Path(run)
    with Records.open(folder) as records, records.snapshot():
        data, origin = run_data(records), run_origin(records)
        games, planned = records.game_count(), planned_games(records)
        pace_s, standing = records.mean_seconds(), Scoreboard(records).standing()
    cells = cell_table(StudyData(data.title, data.cells, size_was_fixed=False))
    return StudyStatus(
        title=data.title,
        state="finished" if origin.is_finished else "running" if has_writer(folder) else "stopped",
        games=games,
        planned=planned,
        faults=len(origin.faults),
        seconds_left=pace_s and pace_s * (planned - games) / origin.launches[-1].workers,
        _forfeits=data.forfeits,
        _standing=standing,
        _cells=cells[[*_COUNTS, "score", *cells.filter(like="anytime"), "counts_for"]],
        _spec=origin.spec,
        _sequential_tables=sequential_tables(origin, data),
    )
