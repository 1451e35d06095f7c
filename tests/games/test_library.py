import json
import pickle
from pathlib import Path

import pytest
from pgn_samples import random_pgn, site_game

import tabiya
from tabiya.games.library.reader import VIEWS, open_games
from tabiya.runtime.storage.formats import LIBRARY

KEYS = [6309315600098596248, -4654325085111349170]  # As format 1 stores them.

POOL_COLUMNS = dict.fromkeys(("pool", "pool_basis", "pool_speed"), "VARCHAR")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def make_newer(library):
    path = library / "library.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 9}))


def scramble(library):
    path = library / "games" / "000001.parquet"
    path.write_bytes(bytes(path.stat().st_size))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (make_newer, "format 9.*Upgrade"),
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
        assert {row["column_name"]: row["column_type"] for row in rows} == (
            columns | POOL_COLUMNS if view == "games" else columns
        )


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


def test_each_result_keeps_its_stored_key(add, library):
    add("".join(f'[White "A"]\n1. e4 {result}\n\n' for result in ("1-0", "0-1", "1/2-1/2")))
    query = f"SELECT key, completeness FROM '{library}/games/000001.parquet'"
    assert tabiya.query_games(library, query).table.to_pydict() == {
        "key": [-7494580285537833841, -3068096989367477879, -6766806161582901421],
        "completeness": [102323, 100449, 101952],
    }


def test_an_older_library_is_upgraded_once(add, column, library, monkeypatch):
    add(site_game(1))
    before = snapshot(library)
    monkeypatch.setattr(
        LIBRARY,
        "upgrades",
        [*LIBRARY.upgrades, lambda old: old | {"last_game": old["last_game"] + 10}],
    )
    assert (column("game"), snapshot(library)) == ([1], before)
    add(site_game(2))
    add(site_game(3))
    assert column("game") == [1, 12, 13]
    assert json.loads((library / "library.json").read_text())["version"] == LIBRARY.version


def test_a_library_gives_frames_and_stands_for_its_folder(add, library, tmp_path):
    add(site_game(1, White="Ann") + site_game(2, "1. d4"))
    opened = pickle.loads(pickle.dumps(tabiya.Library.open(str(library))))
    assert (len(opened), repr(opened)) == (2, f"<Library of 2 games in {library}>")
    assert list(opened.query("SELECT plies FROM games")["plies"]) == [2, 1]
    assert list(opened.to_frame()) == [*VIEWS["games"], *POOL_COLUMNS]
    assert opened.to_frame()["tags"][0]["White"] == "Ann"
    assert tabiya.describe_games(opened).plies == 3
    assert tabiya.export_games(opened, tmp_path / "out.pgn").games == 2
    assert tabiya.import_games(tmp_path / "out.pgn", opened).repeated == 2
    for query, cause in [("SELEC 1", "query failed"), ("DROP VIEW games", "one statement")]:
        with pytest.raises(tabiya.InputError, match=cause):
            opened.query(query)


def test_results_survive_pickling(add, library, tmp_path):
    results = [
        add(site_game(1) + site_game(2, "1. e5")),
        tabiya.describe_games(library),
        tabiya.query_games(library, "SELECT white, moves FROM games"),
        tabiya.export_games(library, tmp_path / "out.csv"),
        tabiya.list_networks(),
    ]
    for result in results:
        copy = pickle.loads(pickle.dumps(result))
        assert (str(copy), copy.to_dict()) == (str(result), result.to_dict())
