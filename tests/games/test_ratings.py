import pytest

from tabiya.games.ratings import parse_rating
from tabiya.runtime.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        *("1850", " 1850 ", "1850.0", "1849,8", "1,850", "1.850", "1\xa0850", "(1850)"),
        *("1850?", "1850*", "1850E", "1850P12", "1850 (P12)", "1850/12", "1850 (FIDE)"),
        *("DWZ=1850", "FIDE 1850", "Elo=1850 DWZ=1701"),
    ],
)
def test_every_form_is_read(text):
    assert parse_rating(text) == 1850


@pytest.mark.parametrize("text", ["", "0", "0000", "-", "?", "-1", "unr.", "Unrated", "N/A"])
def test_some_players_are_unrated(text):
    assert parse_rating(text) is None


@pytest.mark.parametrize("text", ["9999", "1", "18500", "1800-1900", "1850/1700", "-1850", "GM"])
def test_the_rest_is_refused_and_quoted(text):
    with pytest.raises(InputError, match=f'"{text}" is not a rating'):
        parse_rating(text)
