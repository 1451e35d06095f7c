"""A dropped file loses no game and doubles none, and the user is told what became of it."""

import pytest

from tabiya.app.event_files import add_to_event
from tabiya.app.uploads import EARLIER, files_in, keep


def game(round_, white, black, moves):
    tags = {"Event": "Open", "Round": round_, "White": white, "Black": black}
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves}\n\n"


A_B, C_D = game(1, "A", "B", "1. e4 e5 1-0"), game(1, "C", "D", "1. d4 d5 0-1")
FIRST = A_B + C_D
SECOND = game(2, "B", "A", "1. e4 e5 1-0") + game(2, "D", "C", "1. c4 c5 0-1")


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "event").mkdir()
    return folder


@pytest.fixture
def drop(tmp_path, folder):
    def dropped(name, text, add=add_to_event):
        (arrived := tmp_path / name).write_text(text)
        return " ".join(add(arrived, folder).notes)

    return dropped


def contents(folder):
    return {path.name: path.read_text() for path in files_in(folder)}


def test_rounds_of_one_name_are_all_kept_and_each_can_be_corrected(drop, folder):
    assert drop("games.pgn", FIRST) == ""
    assert "kept as games_2.pgn" in drop("games.pgn", SECOND)
    assert "here already, as games_2.pgn" in drop("games.pgn", SECOND)
    corrected = SECOND.replace("0-1", "1-0")
    assert "replaces games_2.pgn" in drop("games.pgn", corrected)
    assert contents(folder) == {"games.pgn": FIRST, "games_2.pgn": corrected}
    assert [path.read_text() for path in folder.glob(f"{EARLIER}/*/*")] == [SECOND]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (FIRST, FIRST.replace('"B"', '"Bee"')),
        (FIRST, FIRST.replace("d4 d5", "d4 f5")),
        (FIRST, FIRST.replace('"1"', '"1.1"')),
        (FIRST, FIRST + SECOND),
        (A_B.replace("e5 1-0", "*"), FIRST),
    ],
    ids=["name", "move", "round", "grown", "finished"],
)
def test_a_later_copy_replaces_the_earlier_whatever_its_name(drop, folder, old, new):
    drop("r1.pgn", old)
    assert "replaces r1.pgn" in drop("r1 (1).pgn", new)
    assert contents(folder) == {"r1 (1).pgn": new}


@pytest.mark.parametrize("new", [A_B, FIRST.replace("d5 0-1", "*")], ids=["part", "unfinished"])
def test_a_copy_with_less_replaces_nothing(drop, folder, new):
    drop("r1.pgn", FIRST)
    assert "with r1.pgn, which stays" in drop("r1.pgn", new)
    assert contents(folder) == {"r1.pgn": FIRST, "r1_2.pgn": new}


@pytest.mark.parametrize("new", [game("?", "A", "B", "1. d4 0-1"), "%PDF"], ids=["game", "no game"])
def test_without_rounds_the_same_players_are_not_the_same_game(drop, folder, new):
    drop("a.pgn", game("?", "A", "B", "1. e4 1-0"))
    assert "kept as a_2.pgn" in drop("a.pgn", new)


def test_an_event_has_one_list_of_ratings(drop, folder):
    drop("old.csv", "a")
    drop("r1.pgn", FIRST)
    assert "replaces old.csv" in drop("new.CSV", "b")
    assert contents(folder) == {"new.CSV": "b", "r1.pgn": FIRST}


def test_files_for_a_library_are_all_kept_with_their_suffixes(drop, folder):
    for text in "aba":
        drop("v1.2.pgn.gz", text, keep)
    assert contents(folder) == {"v1.2.pgn.gz": "a", "v1.2_2.pgn.gz": "b"}
