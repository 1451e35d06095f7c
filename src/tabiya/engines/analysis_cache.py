"""Keep engines' analysis in one SQLite file in the home folder, which all commands share."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from chess.engine import Cp, Mate, PovScore

from tabiya.engines.query import Query
from tabiya.engines.search import Line
from tabiya.runtime.database import home_cache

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
    """`fen` holds the whole query. A line is [move, centipawns, mate, depth], for the mover."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @classmethod
    @contextmanager
    def open(cls) -> Iterator[Self]:
        with home_cache(CACHE_FILE, "analysis cache", CACHE_FORMAT, _SCHEMA) as database:
            yield cls(database)

    def get(self, method_key: str, queries: Iterable[Query]) -> dict[Query, list[Line]]:
        """Give the lines of those queries that have been analysed."""
        by_text = {str(query): query for query in queries}
        rows = self._database.execute(
            "SELECT fen, lines FROM analyses WHERE method = (SELECT id FROM methods WHERE key = ?) "
            "AND fen IN (SELECT value FROM json_each(?))",
            (method_key, json.dumps(list(by_text))),
        ).fetchall()
        try:
            return {by_text[text]: decoded(lines, by_text[text].turn) for text, lines in rows}
        except (ValueError, TypeError) as error:
            raise sqlite3.DatabaseError("an analysis cannot be read") from error

    def add(self, method_key: str, analyses: Mapping[Query, str]) -> None:
        """Keep lines that are `encoded`."""
        rows = ((str(query), lines, method_key) for query, lines in analyses.items())
        with self._database as database:
            database.execute("INSERT OR IGNORE INTO methods (key) VALUES (?)", (method_key,))
            database.executemany(
                "INSERT OR IGNORE INTO analyses SELECT id, ?, ? FROM methods WHERE key = ?", rows
            )


def decoded(text: str, turn: bool) -> list[Line]:
    return [
        Line(move, PovScore(Cp(cp) if mate is None else Mate(mate), turn), depth, rank, True)
        for rank, (move, cp, mate, depth) in enumerate(json.loads(text), 1)
    ]


def encoded(lines: list[Line]) -> str:
    rows = [(e.move, e.score.relative.score(), e.score.relative.mate(), e.depth) for e in lines]
    return json.dumps(rows, separators=(",", ":"))
