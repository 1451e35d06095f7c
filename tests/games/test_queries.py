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
