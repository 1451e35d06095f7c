"""A run's records: one SQLite file, in which every finished game is committed at once."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from tabiya.play.referee import Fault, PairingResult
from tabiya.play.searches import MoveSearch, unpacked
from tabiya.rules.colours import ColourName
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.database import open_database
from tabiya.runtime.storage.files import replacing
from tabiya.runtime.storage.outputs import RUN_FILE
from tabiya.study.design.schedule import ScheduledGame
from tabiya.study.design.spec import Spec, upgraded_spec

_CURE_FOR_DAMAGE = "Restore it from a copy, or use another folder."

_SCHEMA = """
CREATE TABLE study (spec TEXT NOT NULL, spec_text TEXT NOT NULL, engines TEXT NOT NULL);
CREATE TABLE launches (
    started_at TEXT NOT NULL, games_per_cell INTEGER NOT NULL, workers INTEGER NOT NULL,
    tabiya TEXT NOT NULL, hardware TEXT NOT NULL
);
CREATE TABLE games (
    number INTEGER PRIMARY KEY, family TEXT NOT NULL, start TEXT NOT NULL, condition TEXT NOT NULL,
    block INTEGER NOT NULL, pair INTEGER, seed INTEGER NOT NULL,
    white TEXT NOT NULL, black TEXT NOT NULL, counts_for TEXT NOT NULL,
    result TEXT NOT NULL, termination TEXT NOT NULL, plies INTEGER NOT NULL,
    finished_at TEXT NOT NULL, seconds REAL NOT NULL,
    fen TEXT NOT NULL, moves TEXT NOT NULL, san TEXT NOT NULL, searches BLOB, overrun_s REAL
);
CREATE TABLE faults (
    game INTEGER NOT NULL, player TEXT NOT NULL, plies INTEGER NOT NULL, kind TEXT NOT NULL,
    message TEXT NOT NULL, fen TEXT, moves TEXT
);
CREATE TABLE decisions (name TEXT PRIMARY KEY, content TEXT NOT NULL);
CREATE INDEX games_by_cell ON games (family, start, condition);
"""
_FIND_DAMAGE = """
SELECT 'its engines cannot be read' FROM study WHERE NOT json_valid(engines) UNION ALL
SELECT 'a decision cannot be read' FROM decisions WHERE NOT json_valid(content) UNION ALL
SELECT 'game ' || number || ' has no result' FROM games
WHERE result NOT IN ('1-0', '0-1', '1/2-1/2', '*') OR counts_for NOT IN ('white', 'black')
"""


class GameRecord(NamedTuple):
    """A row of the table `games`. Rows are read and written by the names of their fields."""

    number: int
    family: str
    start: str
    condition: str
    block: int
    pair: int | None
    seed: int
    white: str
    black: str
    counts_for: ColourName
    result: str  # The value of a `GameResult`.
    termination: str
    plies: int
    finished_at: str
    seconds: float
    fen: str
    moves: str
    san: str
    searches: bytes | None  # See `play.searches`.
    overrun_s: float | None

    def mover_at(self, ply: int) -> str:
        """Name the player of a ply, counted from 1."""
        return self.white if ply % 2 != (" b " in self.fen) else self.black

    def move_searches(self) -> list[MoveSearch]:
        try:
            return unpacked(self.searches)
        except (TypeError, ValueError, zlib.error) as error:
            raise sqlite3.DatabaseError(f"game {self.number} cannot be read") from error


class Launch(NamedTuple):
    """One use of `study run` on this folder."""

    started_at: str
    games_per_cell: int
    workers: int
    tabiya: str
    hardware: str


RowT = TypeVar("RowT", GameRecord, Launch, Fault)


@dataclass(frozen=True)
class EngineRecord:
    """What a player was when the run began: its engine, network or function."""

    name: str
    sha256: str
    command: list[str]
    options: dict[str, str]


class Records:
    """The open file of a run."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database, self._path = database, path

    @staticmethod
    def create(
        folder: Path, spec: Spec, spec_text: str, engines: dict[str, EngineRecord], launch: Launch
    ) -> None:
        study = {
            "spec": spec.model_dump_json(exclude_none=True),
            "spec_text": spec_text,
            "engines": json.dumps(engines, default=vars),
        }
        with (
            replacing(folder / RUN_FILE) as scratch,
            open_database(scratch, formats.RUN, _CURE_FOR_DAMAGE, _SCHEMA) as database,
            database,
        ):
            records = Records(database, scratch)
            records._insert("study", study)
            records.add_launch(launch)

    @classmethod
    @contextmanager
    def open(cls, folder: Path, to_write: bool = False) -> Iterator[Self]:
        """Open a run. One of an older format is changed on disk only if it is opened `to_write`."""
        path = folder / RUN_FILE
        if not path.is_file():
            raise InputError(
                f"{folder}: there is no run here. Give the folder that `study run` wrote."
            )
        with open_database(
            path, formats.RUN, _CURE_FOR_DAMAGE, is_only_read=not to_write
        ) as database:
            if cause := database.execute(_FIND_DAMAGE).fetchone():
                raise sqlite3.DatabaseError(*cause)
            yield cls(database, path)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let several queries see the same games, even while a run adds more."""
        with self._database:
            self._database.execute("BEGIN")
            yield

    @cached_property
    def spec(self) -> Spec:
        try:
            with errors_at(self._path):
                document = upgraded_spec(json.loads(self._one("SELECT spec FROM study")))
            return Spec.model_validate(document, strict=False)
        except (AttributeError, TypeError, ValueError, RecursionError) as error:
            raise sqlite3.DatabaseError("its spec cannot be read") from error

    @cached_property
    def spec_text(self) -> str:
        return str(self._one("SELECT spec_text FROM study"))

    @cached_property
    def engines(self) -> dict[str, EngineRecord]:
        """Each engine player's program and options, by the player's name."""
        stored = json.loads(self._one("SELECT engines FROM study"))
        return {player: EngineRecord(**fields) for player, fields in stored.items()}

    def launches(self) -> list[Launch]:
        return list(self._select(Launch, "launches ORDER BY rowid"))

    def games_per_cell(self) -> int:
        """The size at which the run was last launched."""
        return self.launches()[-1].games_per_cell

    def faults(self) -> list[Fault]:
        return list(self._select(Fault, "faults ORDER BY game, rowid"))

    def games(self, cell: tuple[str, str, str] | None = None) -> Iterator[GameRecord]:
        """Yield all games, or those of one cell, in schedule order."""
        where = "WHERE family = ? AND start = ? AND condition = ?" if cell else ""
        return self._select(GameRecord, f"games {where} ORDER BY number", *(cell or ()))

    def game(self, number: int) -> GameRecord | None:
        return next(self._select(GameRecord, "games WHERE number = ?", number), None)

    def game_count(self, last: int | None = None) -> int:
        """Count the games, or only those up to the number `last`."""
        where = "" if last is None else f"WHERE number <= {last:d}"
        return int(self._one(f"SELECT count(*) FROM games {where}"))

    def mean_seconds(self) -> float | None:
        seconds: float | None = self._one("SELECT avg(seconds) FROM games")
        return seconds

    def decision(self, name: str) -> Any:
        """Return the stored decision of this name, such as a survey's winners, or None."""
        rows = self._database.execute("SELECT content FROM decisions WHERE name = ?", (name,))
        return next((json.loads(content) for (content,) in rows.fetchall()), None)

    def decide(self, name: str, content: object) -> None:
        """Store a choice that was made from the results, so that a resumed run keeps to it."""
        with self._database:
            self._insert("decisions", {"name": name, "content": json.dumps(content)})

    def add_launch(self, launch: Launch) -> None:
        with self._database:
            self._insert("launches", launch._asdict())

    def add(self, results: Iterable[tuple[ScheduledGame, PairingResult]]) -> list[GameRecord]:
        """Commit games and their faults together: all of them, or none. Returns the games."""
        added = []
        with self._database:
            for slot, played in results:
                for fault in played.faults:
                    self._insert("faults", fault._asdict())
                if played.game:
                    place = (slot.number, *slot.cell.key, slot.block, slot.pair, slot.seed)
                    seats = (slot.white, slot.black, slot.counts_for)
                    game = {"fen": slot.opening.fen, **vars(played.game)}
                    added.append(GameRecord(*place, *seats, **game))
                    self._insert("games", added[-1]._asdict())
        return added

    def _insert(self, table: str, row: dict[str, Any]) -> None:
        columns, values = ", ".join(row), ", ".join(f":{column}" for column in row)
        self._database.execute(f"INSERT INTO {table} ({columns}) VALUES ({values})", row)

    def _select(self, kind: type[RowT], source: str, *values: object) -> Iterator[RowT]:
        query = f"SELECT {', '.join(kind._fields)} FROM {source}"
        return map(kind._make, self._database.execute(query, values))

    def _one(self, query: str) -> Any:
        return self._database.execute(query).fetchone()[0]
