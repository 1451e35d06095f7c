import shutil
from itertools import permutations
from pathlib import Path

import pytest
from pgn_samples import site_game

import tabiya

DATA = Path(__file__).parents[1] / "data"
RUY_LOPEZ = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Na5 Bc2 c5 d4 Qc7 Nbd2"


def game(plies, result="*", then="", **tags):
    tags = {"Event": "Open", "Round": "1", "White": "Ann", "Black": "Ben", **tags}
    header = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
    return f"{header}\n{' '.join(RUY_LOPEZ.split()[:plies])} {then} {result}\n\n"


def boards(*states):
    return "".join(game(*state, White=f"W{n}", Round=f"1.{n}") for n, state in enumerate(states))


ROUND = [
    boards([0], [4], [6], [6, "1-0"], [8]),
    boards([2], [4], [10, "0-1"], [6, "1-0"], [12, "*", "Kf1"]),
    boards([9], [4], [10, "0-1"], [6, "1-0"], [12, "1/2-1/2"]),
]
FINAL = ["9 *", "4 *", "10 0-1", "6 1-0", "12 1/2-1/2"]


def states(games):
    query = "SELECT plies || ' ' || result FROM games ORDER BY white, game"
    return tabiya.query_games(games, query).table[0].to_pylist()


def counts(summary):
    return summary.added, summary.replaced, summary.repeated


@pytest.mark.parametrize("names", [("early", "late"), ("extra-move", "corrected")])
@pytest.mark.parametrize("step", [1, -1])
def test_a_broadcast_game_ends_as_one_finished_game(tmp_path, library, names, step):
    files = [DATA / "faults" / f"bc-{name}.pgn" for name in names[::step]]
    summaries = [tabiya.import_games(file, library) for file in files]
    assert counts(summaries[1]) == ((0, 1, 0) if step == 1 else (0, 0, 1))
    tabiya.import_games(files, tmp_path / "at once")
    (joined := tmp_path / "joined.pgn").write_text("\n".join(map(Path.read_text, files)))
    assert states(library) == states(tmp_path / "at once") == states(joined) == ["8 1-0"]


@pytest.mark.parametrize("snapshots", list(permutations(ROUND)))
def test_snapshots_of_a_round_in_any_order_under_one_name(add, library, snapshots):
    for text in snapshots:
        assert sum(counts(add(text))) == 5
    assert states(library) == FINAL


def test_snapshots_in_one_import_and_in_one_file(add, library, tmp_path):
    files = [tmp_path / f"{n}.pgn" for n in range(3)]
    for file, text in zip(files, ROUND, strict=True):
        file.write_text(text)
    assert counts(tabiya.import_games(files, tmp_path / "at once")) == (5, 5, 5)
    assert counts(add("".join(ROUND))) == (5, 5, 5)
    assert counts(add("".join(ROUND))) == (0, 0, 15)
    assert states(library) == states(tmp_path / "at once") == FINAL
    assert states(tmp_path / "games.pgn") == FINAL


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        (game(6, WhiteClock="1:20:00"), game(6, WhiteClock="1:10:00"), "6 *"),
        (game(6, Date="????.??.??"), game(8, Date="2024.03.09", ECO="C70"), "8 *"),
        (game(6, then="Bc4"), game(12, "1-0"), "12 1-0"),
        (game(20, then="d3"), game(23), "23 *"),
        (game(23, "1-0"), game(20, then="d3"), "23 1-0"),
        (game(20, then="d3 h6 a3 Kh7"), game(23, "1-0"), "23 1-0"),
        (game(4), game(8, Site="https://lichess.org/abcd1234"), "8 *"),
        (site_game(1, "1. e4 e5"), site_game(1, "", "1-0"), "2 *"),
    ],
)
def test_two_copies_leave_the_fuller(add, library, first, second, left):
    add(first)
    assert add(second).added == 0
    assert states(library) == [left]


@pytest.mark.parametrize(
    "games",
    [
        [game(4, "1-0"), game(8, "1-0")],
        [game(8, "1-0")] * 3,
        [game(8)] * 3,
        [game(8, "1-0"), game(4, then="Bc4")],
        [game(0, then="d4 d5"), game(8, "1-0")],
        [game(6, then="Bxc6"), game(12)],
        [game(6, then="Bxc6 dxc6 O-O f6"), game(12, "1-0")],
        [game(4, Date="2024.03.09"), game(8, Date="2024.03.10")],
        [game(4, TimeControl="5400+30"), game(8, TimeControl="180+2")],
        [game(4, Termination="abandoned"), game(8, "1-0")],
        [game(4, Round="1"), game(8, Round="2")],
        [game(4), game(8, White="Ben", Black="Ann")],
        *([game(4, **{tag: "?"}), game(8, **{tag: "?"})] for tag in ("Event", "Round", "White")),
        [game(4, Round="-"), game(8, Round="-")],
        [game(4, Black="NN"), game(8, Black="NN")],
    ],
)
def test_distinct_games_all_stay(add, games):
    assert add("".join(games)).added == len(games)
    assert add("".join(games), "copy.pgn").library_games == len(games)


def test_identical_games_stay_when_they_end_a_snapshot_from_another_file(add, library):
    add(game(4))
    assert counts(add(game(8, "1-0") * 3)) == (2, 1, 0)
    assert states(library) == ["8 1-0"] * 3


def test_snapshots_that_a_library_already_holds_go_at_the_next_import(add, library, monkeypatch):
    shutil.copytree(DATA / "formats" / "library-1", library)
    before = len(tabiya.Library.open(library))
    with monkeypatch.context() as patch:
        patch.setattr("tabiya.games.importing.coordinator.find_snapshots", lambda *_: [])
        assert [add(text).added for text in ROUND] == [5, 3, 2]
    summary = add(ROUND[2])
    assert (counts(summary), summary.library_games) == ((0, 0, 5), before + 5)
    assert "(and 4 more): the library held this unfinished game" in str(summary)
