from itertools import product
from random import Random

import pytest

from tabiya import InputError
from tabiya.play.connect_four import ConnectFour, parse_columns
from tabiya.play.settings import Rules


def game(columns):
    return ConnectFour(parse_columns(columns), Rules())


def has_line(squares):
    """The rule, written out slowly."""
    discs = {(ord(name[0]), int(name[1])) for name in squares}
    return any(
        all((x + i * right, y + i * up) in discs for i in range(4))
        for (x, y), (right, up) in product(discs, [(1, 0), (0, 1), (1, 1), (1, -1)])
    )


def test_random_games_end_at_the_first_line_of_four():
    for seed in range(300):
        played, random = game(""), Random(seed)
        while not (ending := played.ending()):
            played.play(random.choice(played.choices("random")))
        plies = len(played.san)
        last_movers = played.san[(plies - 1) % 2 :: 2]
        assert len(set(played.san)) == plies
        assert not has_line(last_movers[:-1])
        assert has_line(last_movers) == (ending.termination == "four in a row")
        assert ending.result == (["0-1", "1-0"][plies % 2] if has_line(last_movers) else "1/2-1/2")


def test_the_greedy_bot_wins_but_does_not_block():
    assert game("1 2 1 2 1").choices("greedy") == list("1234567")
    assert game("1 2 1 2 1 2 7").choices("greedy") == ["2"]
    assert game("444444").choices("random") == list("123567")


@pytest.mark.parametrize(("columns", "cause"), [("8", "not a column"), ("4444444", "only 6")])
def test_impossible_moves_are_refused(columns, cause):
    with pytest.raises(InputError, match=cause):
        parse_columns(columns)
