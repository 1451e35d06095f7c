import csv

import pyarrow.parquet as pq
import pytest
from pgn_samples import random_pgn, site_game

import tabiya

BLACK_FIRST = site_game(
    1,
    "7... Kd7 {[%eval #2] [%clk 1:00:00]} 8. e4",
    FEN="4k3/8/8/8/8/8/4P3/4K3 b - - 0 7",
    Black="b",
)


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_pgn_comes_back_the_same(add, library, tmp_path):
    add(random_pgn(10) + BLACK_FIRST)
    tabiya.export_games(library, out := tmp_path / "out.pgn.zst")
    query = "SELECT * EXCLUDE (source, line, tags) FROM games"
    assert tabiya.query_games(out, query).to_dict() == tabiya.query_games(library, query).to_dict()
    assert tabiya.import_games(out, library).repeated == 21


def test_csv_by_move(add, library, tmp_path):
    add(site_game(2, "1. e4") + BLACK_FIRST)
    tabiya.export_games(library, tmp_path / "out.csv", by="move")
    assert [",".join(row.values()) for row in rows_of(tmp_path / "out.csv")] == [
        "1,1,white,,,e4,e2e4,,,,*",
        "2,1,black,b,,Kd7,e8d7,,2,3600,*",
        "2,2,white,,,e4,e2e4,,,,*",
    ]


def test_formulas_stay_text(add, library, tmp_path):
    add(site_game(1, "1. e4 {[%eval -1]} e5", White="=1+1", Black='@a,\\"b', Event="-é"))
    tabiya.export_games(library, tmp_path / "out.csv")
    [row] = rows_of(tmp_path / "out.csv")
    assert (row["white"], row["black"], row["event"]) == ("'=1+1", "'@a,\"b", "'-é")
    assert (row["moves"], row["evals_cp"]) == ("e2e4 e7e5", "[-100, null]")


@pytest.mark.parametrize(("where", "rows"), [("black = 'b' -- so", 2), ("false", 0)])
def test_parquet_of_some_games(add, library, tmp_path, where, rows):
    add(site_game(2) + BLACK_FIRST)
    tabiya.export_games(library, tmp_path / "out.parquet", by="move", where=where)
    assert pq.read_metadata(tmp_path / "out.parquet").num_rows == rows


def test_games_set_aside_can_be_mended(add, library, tmp_path):
    add(site_game(1, "1. e5") + site_game(2, "1. e5 d5"))
    tabiya.export_games(library, out := tmp_path / "out.pgn", set_aside=True)
    assert "line 1: ply 1: White's e5 is illegal" in out.read_text()
    assert add(out.read_text().replace("1. e5", "1. e4")).added == 2


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.xlsx", {}, "must end with the format"),
        ("out.pgn", {"by": "move"}, "Only CSV and Parquet"),
        ("out.pgn", {"where": "nope"}, "query failed"),
        ("library/games/000001.parquet", {}, "part of the input"),
    ],
)
def test_mistakes_write_nothing(add, library, tmp_path, name, options, message):
    add(site_game(1))
    with pytest.raises(tabiya.InputError, match=message):
        tabiya.export_games(library, tmp_path / name, **options)
    assert not list(tmp_path.glob("*out*"))


def test_the_input_is_known_under_another_name(tmp_path):
    (path := tmp_path / "in.pgn").write_text(site_game(1))
    (tmp_path / "same.pgn").hardlink_to(path)
    with pytest.raises(tabiya.InputError, match="part of the input"):
        tabiya.export_games(path, tmp_path / "same.pgn")


@pytest.mark.parametrize("packing", [".gz", ".bz2", ".xz"])
def test_a_packed_file_is_whole_and_records_no_scratch_name(add, library, tmp_path, packing):
    add(site_game(1))
    tabiya.export_games(library, out := tmp_path / f"out.pgn{packing}")
    assert b".part" not in out.read_bytes()
    summary = tabiya.import_games(out, library)
    assert (summary.repeated, summary.notes) == (1, [])


def test_a_file_of_the_users_is_refused_before_the_games_are_read(tmp_path):
    (out := tmp_path / "notes.pgn").write_text("1. e4 {Best by test.} *")
    with pytest.raises(tabiya.InputError, match="left untouched"):
        tabiya.export_games(tmp_path / "missing.pgn", out)
    assert "Best by test" in out.read_text()


def test_a_librarys_source_stays_even_if_it_was_an_export(add, library, tmp_path, monkeypatch):
    add(site_game(1) + site_game(2, "1. e4"))
    with pytest.raises(tabiya.InputError, match="left untouched"):
        tabiya.export_games(library, tmp_path / "games.pgn")
    monkeypatch.chdir(tmp_path)
    tabiya.export_games(library, "all.pgn")
    tabiya.import_games("all.pgn", "second")
    monkeypatch.chdir(library)
    with pytest.raises(tabiya.InputError, match="came from this file"):
        tabiya.export_games("../second", "../all.pgn", where="plies = 1")


@pytest.mark.parametrize("name", ["games/000001.parquet", "games/000002.parquet", "games.pgn"])
def test_no_part_of_another_library_or_of_a_run_is_written(add, library, tmp_path, name):
    add(site_game(1))
    (library / "run.sqlite").touch()
    with pytest.raises(tabiya.InputError, match="is part of a"):
        tabiya.export_games(tmp_path / "games.pgn", library / name)
    assert tabiya.export_games(tmp_path / "games.pgn", library / "mine.pgn").games == 1


@pytest.mark.parametrize("name", ["out.pgn", "out.csv.gz", "out.parquet"])
def test_an_export_replaces_its_own_file_but_never_with_nothing(add, library, tmp_path, name):
    add(site_game(1) + site_game(2, "1. e4"))
    out = tmp_path / name
    for where, games in [("false", 0), ("false", 0), ("plies = 1", 1), ("true", 2)]:
        assert tabiya.export_games(library, out, where=where).games == games
    before = out.read_bytes()
    with pytest.raises(tabiya.InputError, match="left as it was"):
        tabiya.export_games(library, out, where="false")
    assert out.read_bytes() == before
