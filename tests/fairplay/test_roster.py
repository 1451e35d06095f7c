import pandas as pd
import pytest

from tabiya import InputError
from tabiya.fairplay.roster import Roster


def roster(tmp_path, text, encoding="utf-8"):
    (tmp_path / "ratings.csv").write_text(text, encoding=encoding)
    return Roster.read(tmp_path / "ratings.csv")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_spellings_are_joined_as_a_spreadsheet_saved_them(tmp_path, encoding):
    text = 'Name;Elo;Aliases\r\nRéti, Richard;2 550;"R. Reti;RR"\r\nUnrated, Una;0;\r\n'
    read = roster(tmp_path, text, encoding)
    names = ["Richard Reti", "r. reti", "RR", "Reti, Rudolph", "reti,  rudolph"]
    assert list(read.identify(names).values()) == ["Réti, Richard"] * 3 + ["Reti, Rudolph"] * 2
    assert read.ratings == {"Réti, Richard": 2550}


def test_two_listed_players_with_the_same_words_stay_apart(tmp_path):
    read = roster(tmp_path, "player,rating\nLi Wei,1500\nWei Li,2100\n")
    assert list(read.identify(["wei li", "Li, Wei"]).values()) == ["Wei Li", "Li, Wei"]
    assert "Li Wei / Li, Wei" in read.doubts(["Li Wei", "Li, Wei", "Wei Li"], with_names=True)[0]
    assert "Li" not in " ".join(read.doubts(["Li, Wei", "Wei Li"], with_names=False))


def test_names_that_are_joined_by_their_words_alone_are_listed(tmp_path):
    read = roster(tmp_path, "player,rating,spellings\nLi Wei,1500,L. Wei\n")
    assert read.doubts(["Li Wei", "LI WEI", "L. Wei", "NN"], with_names=True) == []
    [doubt] = read.doubts(["Li Wei", "Wei Li"], with_names=True)
    assert doubt.endswith("does not list each: Li Wei / Wei Li.")


def test_a_rating_from_the_file_is_not_taken_for_the_sites(tmp_path):
    read = roster(tmp_path, "player,rating\nA,1500\nB,1500\nC,1500\n")
    sides = {"player": list("ABCD"), "rating": [None, 1400, 1500, 1400], "game": range(4)}
    frame = pd.DataFrame(sides).assign(opponent="E", site="lichess", is_white=True, line=0)
    assert read.applied(frame)["site"].tolist() == ["unknown", "unknown", "lichess", "lichess"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("player,rating\nA,15000\n", "row 2: the rating is 15000"),
        ("player,rating\nA,strong\n", 'row 2: rating is "strong"'),
        ("player,rating\nA,1500\na,1600\n", "row 3: A has the rating 1500"),
        ("player,rating,spellings\nA,1500,C\nB,1500,C\n", "row 3: .* spelling of A"),
        ("player,club\nA,B\n", "rating or spellings"),
    ],
)
def test_mistakes_are_named_with_their_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        roster(tmp_path, text)
