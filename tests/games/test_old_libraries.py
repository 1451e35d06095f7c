"""A library of format 1, whose import misread some tags, reads as a new import does."""

import shutil

import pytest
from helpers import DATA

import tabiya

SOURCES = [
    DATA / "faults" / f"{name}.pgn"
    for name in (
        "clocks-only",
        "elo-forms",
        "forfeits",
        "odds-castling",
        "tc-dash-otb",
        "tc-forms",
        "tc-minutes",
    )
]
EVERYTHING = "SELECT * EXCLUDE (source) FROM games"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(DATA / "formats" / "library-1-misread", tmp_path / "old")


def rows(folder):
    return tabiya.query_games(folder, EVERYTHING).table.to_pylist()


def test_it_is_corrected_on_reading_and_left_untouched(old, library):
    before = {path: path.read_bytes() for path in old.rglob("*.*")}
    tabiya.import_games(SOURCES, library)
    assert rows(old) == rows(library)
    assert rows(old)[-3]["speed"] == "classical"
    assert {path: path.read_bytes() for path in old.rglob("*.*")} == before


def test_neither_its_sources_nor_its_export_add_anything(old, tmp_path):
    tabiya.export_games(old, tmp_path / "export.pgn")
    for files in (SOURCES, tmp_path / "export.pgn"):
        summary = tabiya.import_games(files, old)
        assert summary.repeated == summary.read == summary.library_games


def test_it_stays_corrected_when_one_of_its_games_is_replaced(old):
    before = rows(old)
    assert tabiya.import_games(SOURCES[0], old, time_control="6000+30").replaced == 2
    *others, _, replaced = rows(old)
    assert (others, replaced["base_s"]) == (before[2:], 6000)
