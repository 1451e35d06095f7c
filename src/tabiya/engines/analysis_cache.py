"""Keep engines' analysis in one SQLite file in the home folder, which all commands share."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from chess.engine import Cp, Mate, PovScore

from tabiya.engines.find import Program
from tabiya.engines.query import Query
from tabiya.engines.search import EngineLine
from tabiya.engines.uci import Engine
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.database import home_cache
from tabiya.runtime.storage.files import existing_file, sha256_of

CACHE_FILE = "analysis.sqlite"

_SCHEMA = """
CREATE TABLE IF NOT EXISTS methods (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS analyses (
    method INTEGER NOT NULL, fen TEXT NOT NULL, lines TEXT NOT NULL, PRIMARY KEY (method, fen)
) WITHOUT ROWID;
"""


class AnalysisCache:
    """The open cache.

    Its column `fen` holds the whole query as text. `lines` holds a JSON list of
    [move, centipawns, mate, depth], with the scores from the mover's point of view.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @classmethod
    @contextmanager
    def open(cls) -> Iterator[Self]:
        with home_cache(CACHE_FILE, formats.ANALYSIS_CACHE, _SCHEMA) as database:
            yield cls(database)

    def get(self, method_key: str, queries: Iterable[Query]) -> dict[Query, list[EngineLine]]:
        """Return the lines of those queries that have been analysed."""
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
        """Store the lines of each query, as the text that `encoded` makes."""
        rows = ((str(query), lines, method_key) for query, lines in analyses.items())
        with self._database as database:
            database.execute("INSERT OR IGNORE INTO methods (key) VALUES (?)", (method_key,))
            database.executemany(
                "INSERT OR IGNORE INTO analyses (method, fen, lines) "
                "SELECT id, ?, ? FROM methods WHERE key = ?",
                rows,
            )


def engine_key(program: Program, engine: Engine) -> str:
    """Identify all that makes an engine: its files, its arguments and its options' defaults.

    A file counts by its contents, and not by where it is.
    """
    first_release_key = f"{program.engine_name} {program.fingerprint}"
    if _is_plain_stockfish(program):
        return first_release_key
    defaults = [f"{option.name}={option.default}" for option in engine.options.values()]
    words = [_by_contents(word) for word in (*program.command[1:], *defaults)]
    return f"{first_release_key} {hashlib.sha256(json.dumps(words).encode()).hexdigest()}"


def _is_plain_stockfish(program: Program) -> bool:
    """The first release's keys left out arguments, so its entries may be another engine's.

    Those of Stockfish's own program are safe: given any argument, it exits before it can be asked.
    """
    with Path(program.command[0]).open("rb") as file:
        is_script = file.read(2) == b"#!" or Path(file.name).suffix in (".bat", ".cmd")
    return program.engine_name.startswith("Stockfish") and not (is_script or program.command[1:])


def _by_contents(word: str) -> str:
    """Put a digest in the place of the file in `net.pb` or in `--weights=net.pb`."""
    name, equals, value = word.partition("=")
    if path := existing_file(word):
        return sha256_of(path)
    if equals and (path := existing_file(value)):
        return f"{name}={sha256_of(path)}"
    return word


def decoded(text: str, turn: bool) -> list[EngineLine]:
    return [
        EngineLine(move, PovScore(Cp(cp) if mate is None else Mate(mate), turn), depth, rank, True)
        for rank, (move, cp, mate, depth) in enumerate(json.loads(text), 1)
    ]


def encoded(lines: list[EngineLine]) -> str:
    rows = [(e.move, e.score.relative.score(), e.score.relative.mate(), e.depth) for e in lines]
    return json.dumps(rows, separators=(",", ":"))
