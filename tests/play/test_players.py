import sys

import pytest

from tabiya import InputError
from tabiya.play.players import prepare_player
from tabiya.play.settings import PlayerSpec


def prepared(**keys):
    return prepare_player("club", PlayerSpec(**{"engine": "stockfish", "nodes": 100, **keys}))


def test_each_limiter_sets_its_options():
    native = prepared(elo=1500, options={"hash": 2})
    assert native.options == {"Hash": "2", "UCI_LimitStrength": "true", "UCI_Elo": "1500"}
    assert "cannot be seeded" in native.why_not_repeatable
    seeded = prepared(elo=1500, limiter="seeded")
    assert seeded.options == {"MultiPV": "4"}
    assert seeded.why_not_repeatable is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"elo": 4000, "limiter": "seeded"}, r"players\.club\.elo: .* not 4000"),
        ({"options": {"Hsah": 1}}, r'players\.club\.options: .* Did you mean "Hash"'),
        ({"options": {"Debug Log File": "a\nquit"}}, "one line"),
        ({"elo": 1500, "options": {"SyzygyPath": "tables"}}, "Remove SyzygyPath"),
        ({"elo": 1500, "options": {"Skill Level": 3}}, "already sets the strength"),
        ({"options": {"UCI_Elo": 1500}}, "would be ignored"),
        ({"options": {"UCI_Chess960": True}}, 'set game = "chess960"'),
        ({"engine": [sys.executable, "-c", "print('hello')"]}, r"(?s)not work as a UCI.*hello"),
    ],
)
def test_what_the_engine_would_ignore_is_refused_before_any_game(keys, message):
    with pytest.raises(InputError, match=message):
        prepared(**keys)


def test_an_elo_past_the_engines_range_is_refused(fakes):
    with pytest.raises(InputError, match=r"elo: UCI_Elo runs from 1350 to 2850 .* not 3000"):
        prepared(engine=fakes.command(), elo=3000)
