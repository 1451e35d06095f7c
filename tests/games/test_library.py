import json
from pathlib import Path

import pytest
from pgn_samples import random_pgn, site_game

import tabiya
from tabiya.games.library import VIEWS, open_games

KEYS = [6309315600098596248, -4654325085111349170]  # As format 1 stores them.


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def make_newer(library):
    path = library / "library.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))


def scramble(library):
    path = library / "games" / "000001.parquet"
    path.write_bytes(bytes(path.stat().st_size))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (make_newer, "version 2.*Upgrade"),
        (scramble, "damaged: games/000001.parquet"),
        (lambda library: (library / "games" / "000001.parquet").unlink(), "damaged"),
        (lambda library: (library / "library.json").write_text("[1"), "damaged"),
        (lambda library: (library / "library.json").unlink(), "no library.json"),
    ],
)
def test_a_spoiled_library_is_named_and_left_untouched(add, column, library, spoil, message):
    add(site_game(1))
    spoil(library)
    before = snapshot(library)
    for use in (lambda: add(site_game(2)), lambda: column("white")):
        with pytest.raises(tabiya.InputError, match=message):
            use()
    assert snapshot(library) == before


def test_the_files_have_the_stated_columns(add, library):
    add(random_pgn(7) + site_game(1, "1. e5"))
    for view, columns in VIEWS.items():
        rows = tabiya.query_games(library, f"DESCRIBE {view}").table.to_pylist()
        assert {row["column_name"]: row["column_type"] for row in rows} == columns


def test_any_folder_name_stays_a_name(tmp_path):
    (tmp_path / "x.pgn").write_text(site_game(1))
    tabiya.import_games(tmp_path / "x.pgn", folder := tmp_path / "it's [a]*" / "white=b")
    assert tabiya.query_games(folder, "SELECT white FROM games").table[0].to_pylist() == [None]


def test_pgn_opens_as_a_passing_library(tmp_path):
    (tmp_path / "x.pgn").write_text(random_pgn(8))
    with open_games(tmp_path / "x.pgn") as library:
        numbers = [n for batch in library.batches(rows=7) for n in batch["game"].to_pylist()]
        assert (numbers, library.summary.added) == (list(range(1, 21)), len(library))
    assert not library.folder.exists()


def test_stored_keys_never_change(add, library):
    add(site_game(1) + '[White "A"]\n1. e4 *')
    query = f"SELECT key FROM '{library}/games/000001.parquet'"
    assert tabiya.query_games(library, query).table[0].to_pylist() == KEYS


def test_a_replaced_part_that_cannot_be_deleted_yet_goes_later(add, column, library, monkeypatch):
    def unlink(path, missing_ok=False, usual=Path.unlink):
        if path.suffix == ".parquet":
            raise PermissionError("in use, as on Windows")
        usual(path, missing_ok)

    add(site_game(1, "1. e4"))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", unlink)
        assert add(site_game(1)).replaced == 1
    assert column("plies") == [2]
    add(site_game(1))
    assert [path.name for path in library.glob("games/*")] == ["000002.parquet"]
