import pandas as pd
import pytest
from helpers import DATA

from tabiya import InputError
from tabiya.decisions.roster import Roster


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
    assert "Li Wei / Li, Wei" in read.cautions(["Li Wei", "Li, Wei", "Wei Li"], with_names=True)[0]
    assert "Li" not in " ".join(read.cautions(["Li, Wei", "Wei Li"], with_names=False))


def test_names_that_are_joined_by_their_words_alone_are_listed(tmp_path):
    read = roster(tmp_path, "player,rating,spellings\nLi Wei,1500,L. Wei\n")
    assert read.cautions(["Li Wei", "LI WEI", "L. Wei", "NN"], with_names=True) == []
    [doubt] = read.cautions(["Li Wei", "Wei Li"], with_names=True)
    assert doubt.endswith("does not list each: Li Wei / Wei Li.")


def test_a_rating_from_the_file_is_not_taken_for_the_sites(tmp_path):
    read = roster(tmp_path, "player,rating\nA,1500\nB,1500\nC,1500\n")
    sides = {"player": list("ABCD"), "rating": [None, 1400, 1500, 1400], "game": range(4)}
    frame = pd.DataFrame(sides).assign(
        opponent="E",
        site="lichess",
        names_no_place=False,
        is_pool_given=False,
        is_white=True,
        moves_hash=0,
    )
    assert read.applied(frame)["site"].tolist() == ["unknown", "unknown", "lichess", "lichess"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("player,rating\nA,1500\na,1600\n", "row 3: A has the rating 1500"),
        ("player,rating,spellings\nA,1500,C\nB,1500,C\n", "row 3: .* spelling of A"),
        ("player,club\nA,B\n", '"player" and "club".* rating or spellings'),
        ("Open\n\nNr;Wer;Zahl\n1;A;1500\n", 'found are "Nr", "Wer" and "Zahl"'),
        ("", "found are none"),
    ],
)
def test_mistakes_are_named_with_their_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        roster(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "second"),
    [("ratings-unr.csv", None), ("ratings-prov.csv", 1650), ("start-list.csv", 1700)],
)
def test_lists_are_read_as_people_bring_them(name, second):
    ratings = Roster.read(DATA / "faults" / name).ratings
    assert (ratings["Simulated A"], ratings.get("Simulated B")) == (1900, second)


@pytest.mark.parametrize(
    "text",
    [
        "First name,Last name,Rating\nAnn,Alder,1500",
        "Name;Vorname;DWZ\nAlder;Ann;1500",
        "Name;Surname;Elo\nAnn;Alder;1500",
        "Name;First name;Elo\nAlder, Ann;Ann;1500",
    ],
)
def test_a_name_may_fill_two_columns(tmp_path, text):
    assert roster(tmp_path, text).ratings == {"Alder, Ann": 1500}


@pytest.mark.parametrize("value", ["15000", "strong"])
def test_an_unreadable_rating_stays_empty_and_is_quoted(tmp_path, capsys, value):
    assert roster(tmp_path, f"player,rating\nA,{value}\nB,1500").ratings == {"B": 1500}
    assert f'row 2: "{value}" is not a rating' in capsys.readouterr().err


def test_another_encoding_is_shown_as_read_until_it_is_named(tmp_path, capsys):
    assert roster(tmp_path, "player,rating\nШилд,1500", "cp1251").ratings == {"Øèëä": 1500}
    assert Roster.read(tmp_path / "ratings.csv", "cp1251").ratings == {"Шилд": 1500}
    [said] = capsys.readouterr().err.splitlines()
    assert '"Øèëä"' in said
    assert "`encoding`" in said
