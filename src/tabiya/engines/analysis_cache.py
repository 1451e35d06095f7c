"""Keep engines' analysis in one SQLite file in the home folder, which all commands share."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from chess.engine import Cp, Mate, PovScore

from tabiya.engines.search import Line
from tabiya.runtime.database import check_format, connected
from tabiya.runtime.files import make_folder
from tabiya.runtime.home import home_folder

CACHE_FILE = "analysis.sqlite"
CACHE_FORMAT = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS methods (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS analyses (
    method INTEGER NOT NULL, fen TEXT NOT NULL, lines TEXT NOT NULL, PRIMARY KEY (method, fen)
) WITHOUT ROWID;
PRAGMA user_version = {CACHE_FORMAT};
COMMIT;
"""


class AnalysisCache:
    """One method's analyses. A line is stored as [move, centipawns, mate, depth], for the mover."""

    def __init__(self, database: sqlite3.Connection, method_key: str) -> None:
        self._database = database
        with database:
            database.execute("INSERT OR IGNORE INTO methods (key) VALUES (?)", (method_key,))
        query = "SELECT id FROM methods WHERE key = ?"
        [(self._method,)] = database.execute(query, (method_key,)).fetchall()

    @classmethod
    @contextmanager
    def open(cls, method_key: str) -> Iterator[Self]:
        path = make_folder(home_folder()) / CACHE_FILE
        with connected(path, "analysis cache", "Remove it, or set TABIYA_HOME.") as database:
            if not check_format(database, path, "analysis cache", CACHE_FORMAT):
                database.executescript(_SCHEMA)
            yield cls(database, method_key)

    def get(self, fen: str) -> list[Line] | None:
        query = "SELECT lines FROM analyses WHERE method = ? AND fen = ?"
        if not (rows := self._database.execute(query, (self._method, fen)).fetchall()):
            return None
        turn = fen.split()[1] == "w"
        return [
            Line(move, PovScore(Cp(cp) if mate is None else Mate(mate), turn), depth, rank, True)
            for rank, (move, cp, mate, depth) in enumerate(json.loads(rows[0][0]), 1)
        ]

    def add(self, analyses: Mapping[str, list[Line]]) -> None:
        rows = ((self._method, fen, _as_json(lines)) for fen, lines in analyses.items())
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO analyses VALUES (?, ?, ?)", rows)


def _as_json(lines: list[Line]) -> str:
    rows = [(e.move, e.score.relative.score(), e.score.relative.mate(), e.depth) for e in lines]
    return json.dumps(rows, separators=(",", ":"))
