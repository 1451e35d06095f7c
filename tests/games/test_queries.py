import pytest
from pgn_samples import site_game

import tabiya


def test_a_result_shows_everywhere(add, library):
    add(site_game(1, White="<b>[red]"))
    result = tabiya.query_games(
        library, "SELECT white, sum(plies) n, 'nan'::REAL x FROM games GROUP BY 1"
    )
    assert "<b>[red]" in str(result)
    assert "&lt;b&gt;" in result._repr_html_()
    assert result.to_dict() == {"rows": [{"white": "<b>[red]", "n": 2, "x": None}]}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT wite FROM games", '"white"'),
        ("SELEC", "query failed"),
        ("DROP VIEW games", "reads"),
    ],
)
def test_mistakes_are_explained(add, library, query, message):
    add(site_game(1))
    with pytest.raises(tabiya.InputError, match=message):
        tabiya.query_games(library, query)


def test_pivots_histograms_and_repeated_names_all_come_out(add, library):
    add('[Date "2024.03.01"]\n[White "A"]\n1. e4 1-0')
    assert tabiya.GameFilter(since="2024-03-01").since.day == 1

    def row(query):
        return tabiya.query_games(library, query).to_dict()["rows"][0]

    assert row("PIVOT games ON result USING count(*) GROUP BY white;") == {"white": "A", "1-0": 1}
    assert row("SELECT histogram(date) AS days FROM games") == {"days": {"2024-03-01": 1}}
    assert row("SELECT white, white FROM games") == {"white": "A", "white_1": "A"}
    with pytest.raises(tabiya.InputError, match="VARCHAR"):
        row("SELECT 'infinity'::DATE")


def test_csv_is_utf8_whatever_the_system_prefers(add, library, cli, monkeypatch):
    add(site_game(1, White="Łukasz"))
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = cli("games", "sql", library, "SELECT white FROM games", "--csv", encoding="utf-8")
    assert done.stdout == "white\nŁukasz\n"
