"""SQLite files with a format version, and errors that say what to do.

They use the rollback journal, not WAL, so that they may live on a network disk.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.files import make_folder
from tabiya.runtime.home import home_folder

BUSY_TIMEOUT_S = 120  # A report reads in one transaction, during which a writer waits.


@contextmanager
def connected(path: Path, kind: str, cure_for_damage: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, BUSY_TIMEOUT_S)) as database:
            yield database
    except sqlite3.DatabaseError as error:
        is_missing_table = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
        if isinstance(error, sqlite3.OperationalError) and not is_missing_table:
            raise TabiyaError(
                f"{path}: {error}. All that was recorded is safe. Check that the disk has room "
                "and can be written to, then run the same command to go on."
            ) from error
        raise InputError(
            f"{path}: this is damaged, or is no {kind} ({error}). It was left untouched. "
            f"{cure_for_damage}"
        ) from error


@contextmanager
def home_cache(name: str, kind: str, newest: int, schema: str) -> Iterator[sqlite3.Connection]:
    """Open a cache in the home folder, and give it its `schema` if it is new."""
    path = make_folder(home_folder()) / name
    with connected(path, kind, "Remove it, or set TABIYA_HOME.") as database:
        if not check_format(database, path, kind, newest):
            database.executescript(schema)
        yield database


def check_format(database: sqlite3.Connection, path: Path, kind: str, newest: int) -> int:
    """Give the file's format, which is 0 if it is new. One that is too new is refused."""
    [(version,)] = database.execute("PRAGMA user_version").fetchall()
    [(page_bytes,)] = database.execute("PRAGMA page_size").fetchall()
    if path.stat().st_size % page_bytes:  # SQLite would read the lost end as empty.
        raise sqlite3.DatabaseError("it is cut short")
    if version > newest:
        raise InputError(
            f"{path}: this is {kind} format {version}, and this Tabiya reads up to {newest}. "
            "Upgrade Tabiya."
        )
    return int(version)
