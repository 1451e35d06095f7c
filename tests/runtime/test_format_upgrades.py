import sqlite3

import pytest

from tabiya import InputError
from tabiya.runtime.storage.database import open_database
from tabiya.runtime.storage.formats import Format


def statement(text):
    return lambda database: database.execute(text).connection


RENAME = statement("ALTER TABLE notes RENAME old TO new")


@pytest.fixture
def first_version(tmp_path):
    path = tmp_path / "notes.sqlite"
    with open_database(path, Format("notes"), "", "CREATE TABLE notes (old)") as database, database:
        database.execute("INSERT INTO notes VALUES (7)")
    return path


def read(path, *steps):
    with open_database(path, Format("notes", list(steps)), "Restore it.") as database:
        return database.execute("SELECT new FROM notes").fetchall()


def test_a_document_takes_only_the_steps_that_it_lacks():
    counter = Format("counter", [lambda n: n + 1, lambda n: 10 * n])
    assert [counter.upgraded(1, version) for version in (1, 2, 3)] == [20, 10, 1]
    with pytest.raises(InputError, match=r"a\.json: this is counter format 4.*Upgrade Tabiya"):
        counter.upgraded(1, 4, "a.json")


@pytest.mark.parametrize("version", [0, -1, "1", 1.0, True, None])
def test_a_version_that_never_was_is_not_blamed_on_an_old_tabiya(version):
    with pytest.raises(InputError, match="is no version of the counter format"):
        Format("counter").upgraded(1, version)


def test_a_database_is_upgraded_once(first_version):
    assert read(first_version, RENAME) == read(first_version, RENAME) == [(7,)]
    with pytest.raises(InputError, match="notes format 2"):
        read(first_version)


def test_a_failed_upgrade_changes_nothing(first_version):
    before = first_version.read_bytes()
    with pytest.raises(InputError, match="left untouched") as failure:
        read(first_version, RENAME, statement("DROP TABLE missing"))
    assert isinstance(failure.value.__cause__, sqlite3.OperationalError)
    assert first_version.read_bytes() == before


def test_a_database_that_may_not_be_written_is_upgraded_in_memory(first_version, monkeypatch):
    before = first_version.read_bytes()
    monkeypatch.setattr("os.access", lambda *_: False)  # Permissions would not stop root.
    assert read(first_version, RENAME) == [(7,)]
    assert first_version.read_bytes() == before
