"""SQLite files with a format version, and errors that say what to do.

They use the rollback journal, not WAL, so that they may live on a network disk.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.storage.files import make_folder
from tabiya.runtime.storage.formats import Format
from tabiya.runtime.storage.home import home_folder

DatabaseFormat = Format[sqlite3.Connection]

BUSY_TIMEOUT_S = 120  # A report reads in one transaction, during which a writer waits.


@contextmanager
def open_database(
    path: Path,
    file_format: DatabaseFormat,
    cure_for_damage: str,
    schema: str | None = None,
    is_only_read: bool = False,
) -> Iterator[sqlite3.Connection]:
    """Open a file, and upgrade it if it is older. A new file gets the `schema`, if there is one.

    An older file that `is_only_read` is upgraded in memory, and stays as it is.

    A `sqlite3.DatabaseError` inside the block becomes a message for the user.
    """
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S)) as database:
            version = _stored_version(database, path)
            if not version and schema is None:
                raise sqlite3.DatabaseError("it has no format version")
            if not version:
                stamp = f"PRAGMA user_version = {file_format.version}"
                database.executescript(f"BEGIN IMMEDIATE; {schema}; {stamp}; COMMIT;")
            if not version or not file_format.steps_from(version, path):
                yield database
            elif not is_only_read and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
                yield _upgraded(database, file_format, path)
            else:
                with closing(sqlite3.connect(":memory:")) as copy:
                    database.backup(copy)
                    yield _upgraded(copy, file_format, path)
    except sqlite3.DatabaseError as error:
        is_missing_table = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
        if isinstance(error, sqlite3.OperationalError) and not is_missing_table:
            raise TabiyaError(
                f"{path}: {error}. All that was recorded is safe. Check that the disk has room "
                "and can be written to, then run the same command to go on."
            ) from error
        raise InputError(
            f"{path}: this is damaged, or is no {file_format.name} ({error}). "
            f"It was left untouched. {cure_for_damage}"
        ) from error


@contextmanager
def home_cache(name: str, file_format: DatabaseFormat, schema: str) -> Iterator[sqlite3.Connection]:
    """Open a cache in the home folder, which is made with this `schema` if it is missing."""
    path = make_folder(home_folder()) / name
    with open_database(path, file_format, "Remove it, or set TABIYA_HOME.", schema) as database:
        yield database


def _stored_version(database: sqlite3.Connection, path: Path) -> int:
    """Return the file's version, which is 0 if the file is new."""
    [(version,)] = database.execute("PRAGMA user_version").fetchall()
    [(page_bytes,)] = database.execute("PRAGMA page_size").fetchall()
    if path.stat().st_size % page_bytes:  # SQLite would read the lost end as empty.
        raise sqlite3.DatabaseError("it is cut short")
    return int(version)


def _upgraded(
    database: sqlite3.Connection, file_format: DatabaseFormat, path: Path
) -> sqlite3.Connection:
    """Take all the steps or none."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Read again under the lock, as another process may have upgraded it meanwhile.
        [(version,)] = database.execute("PRAGMA user_version").fetchall()
        file_format.upgraded(database, version, path)
        database.execute(f"PRAGMA user_version = {file_format.version}")
    return database
