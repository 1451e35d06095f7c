"""A run's records: one SQLite file, in which every finished game is committed at once."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from tabiya.play.game import Result
from tabiya.play.referee import Played
from tabiya.runtime.database import check_format, connected
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import replacing
from tabiya.study.design.schedule import Slot
from tabiya.study.design.spec import Side, Spec

RUN_FILE = "run.sqlite"
RUN_FORMAT = 1
_CURE_FOR_DAMAGE = "Restore it from a copy, or use another folder."

_SCHEMA = f"""
PRAGMA user_version = {RUN_FORMAT};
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
    fen TEXT NOT NULL, moves TEXT NOT NULL, san TEXT NOT NULL
);
CREATE TABLE faults (
    game INTEGER NOT NULL, player TEXT NOT NULL, plies INTEGER NOT NULL, kind TEXT NOT NULL,
    message TEXT NOT NULL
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
    number: int
    family: str
    start: str
    condition: str
    block: int
    pair: int | None
    seed: int
    white: str
    black: str
    counts_for: Side
    result: Result
    termination: str
    plies: int
    finished_at: str
    seconds: float
    fen: str
    moves: str
    san: str


class Launch(NamedTuple):
    """One use of `study run` on this folder."""

    started_at: str
    games_per_cell: int
    workers: int
    tabiya: str
    hardware: str


class FaultRecord(NamedTuple):
    game: int
    player: str
    plies: int
    kind: str
    message: str


@dataclass(frozen=True)
class EngineRecord:
    name: str
    sha256: str
    command: list[str]
    options: dict[str, str]


class Records:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @staticmethod
    def create(
        folder: Path, spec: Spec, spec_text: str, engines: dict[str, EngineRecord], launch: Launch
    ) -> None:
        study = (spec.model_dump_json(), spec_text, json.dumps(engines, default=vars))
        with (
            replacing(folder / RUN_FILE) as scratch,
            connected(scratch, "run", _CURE_FOR_DAMAGE) as database,
            database,
        ):
            database.executescript(_SCHEMA)
            database.execute("INSERT INTO study VALUES (?, ?, ?)", study)
            Records(database).add_launch(launch)

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        path = folder / RUN_FILE
        if not path.is_file():
            raise InputError(f"{folder}: there is no run here. Give the --out of `study run`.")
        with connected(path, "run", _CURE_FOR_DAMAGE) as database:
            if not check_format(database, path, "run", RUN_FORMAT):
                raise sqlite3.DatabaseError("it holds no run")
            if cause := database.execute(_FIND_DAMAGE).fetchone():
                raise sqlite3.DatabaseError(*cause)
            yield cls(database)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Let several queries see the same games, even while a run adds more."""
        with self._database:
            self._database.execute("BEGIN")
            yield

    @cached_property
    def spec(self) -> Spec:
        try:
            return Spec.model_validate_json(self._one("SELECT spec FROM study"), strict=False)
        except (ValidationError, TypeError) as error:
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
        rows = self._database.execute("SELECT * FROM launches ORDER BY rowid")
        return [Launch(*row) for row in rows]

    def games_per_cell(self) -> int:
        """The size at which the run was last launched."""
        return self.launches()[-1].games_per_cell

    def faults(self) -> list[FaultRecord]:
        rows = self._database.execute("SELECT * FROM faults ORDER BY game, rowid")
        return [FaultRecord(*row) for row in rows]

    def games(self, cell: tuple[str, str, str] | None = None) -> Iterator[GameRecord]:
        """Yield all games, or those of one cell, in schedule order."""
        where = "WHERE family = ? AND start = ? AND condition = ?" if cell else ""
        rows = self._database.execute(f"SELECT * FROM games {where} ORDER BY number", cell or ())
        return map(GameRecord._make, rows)

    def games_after(self, number: int) -> Iterator[GameRecord]:
        query = "SELECT * FROM games WHERE number > ? ORDER BY number"
        return map(GameRecord._make, self._database.execute(query, (number,)))

    def game(self, number: int) -> GameRecord | None:
        row = self._database.execute("SELECT * FROM games WHERE number = ?", (number,)).fetchone()
        return GameRecord(*row) if row else None

    def game_count(self) -> int:
        return int(self._one("SELECT count(*) FROM games"))

    def mean_seconds(self) -> float | None:
        seconds: float | None = self._one("SELECT avg(seconds) FROM games")
        return seconds

    def decision(self, name: str) -> Any:
        """Give what was decided under this name, or None."""
        rows = self._database.execute("SELECT content FROM decisions WHERE name = ?", (name,))
        return next((json.loads(content) for (content,) in rows.fetchall()), None)

    def decide(self, name: str, content: object) -> None:
        with self._database:
            self._insert("decisions", (name, json.dumps(content)))

    def add_launch(self, launch: Launch) -> None:
        with self._database:
            self._insert("launches", launch)

    def add(self, results: Iterable[tuple[Slot, Played]]) -> None:
        """Commit games and their faults together: all of them, or none."""
        with self._database:
            for slot, played in results:
                for fault in played.faults:
                    self._insert("faults", FaultRecord(slot.number, **vars(fault)))
                if played.game:
                    place = (slot.number, *slot.cell.key, slot.block, slot.pair, slot.seed)
                    seats = (slot.white, slot.black, slot.counts_for)
                    game = {"fen": slot.opening.fen, **vars(played.game)}
                    self._insert("games", GameRecord(*place, *seats, **game))

    def _insert(self, table: str, row: tuple[object, ...]) -> None:
        self._database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def _one(self, query: str) -> Any:
        return self._database.execute(query).fetchone()[0]
