import pytest
from helpers import spec_text

from tabiya import InputError, new_study
from tabiya.play.settings import Rules
from tabiya.study.design.spec_file import load_spec, parse_spec

ENGINE = '{ engine = "stockfish", nodes = 9, %s }'
SHUFFLE = "Nc3 Nc6 Nb1 Nb8 " * 2


def test_the_new_spec_loads_and_shows_the_true_defaults(tmp_path):
    path = new_study(tmp_path / "new.toml").path
    spec = load_spec(path).spec
    assert spec.rules == Rules()
    assert spec.rules.model_fields_set == Rules().model_dump(exclude_none=True).keys()
    with pytest.raises(InputError, match="already exists"):
        new_study(path)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"top": "sede = 1"}, 'sede: unknown key. Did you mean "seed"?'),
        ({"top": 'on_fault = "forfeit"'}, "on_fault: this key belongs under [rules]."),
        ({"top": 'seed = "7"'}, 'seed: it should be a valid integer, not "7".'),
        ({"top": "games_per_cell = 0"}, "games_per_cell: it should be greater than or equal to 1"),
        ({"top": "title = Hello"}, "not valid TOML: Invalid value (at line 1, column 9)"),
        ({"top": "title = “Hello”"}, "straight quotes"),
        ({"top": "format = 2"}, "spec format 2"),
        ({"top": "x = " + "[" * 5000 + "]" * 5000}, "nested too deeply"),
        ({"rules": 'draws = "never"'}, 'rules.draws: it should be "claimed" or "automatic"'),
        ({"a": '{ engine = "stockfish" }'}, "players.a: an engine needs a limit"),
        ({"a": "{ engine = 5, nodes = 9 }"}, "players.a.engine: give a name, a path"),
        ({"a": '{ bot = "random", elo = 900 }'}, "Remove elo"),
        ({"a": ENGINE % 'limiter = "seeded"'}, "Add elo"),
        ({"a": ENGINE % 'clock = "brisk"'}, 'players.a.clock: "brisk" is not a clock'),
        ({"a": ENGINE % "options = { Hash = [1] }"}, "players.a.options: give a table"),
        ({"a": ENGINE % "dept = 3"}, 'players.a.dept: unknown key. Did you mean "depth"?'),
        ({"conditions": '[{ name = 1, white = "a" }]'}, 'condition "1": name the players'),
        (
            {"conditions": '[{ name = "c", match = ["a", "x"] }]'},
            'no player "x". Choose from: a, b',
        ),
        ({"conditions": '{ name = "c" }'}, "under [[conditions]]"),
        ({"starts": '[{ moves = "e4" }]'}, "start number 1, name: this is missing"),
        ({"starts": '[{ name = "a\\nb" }]'}, "one line of text"),
        ({"starts": '[{ name = "x" }, { name = "x" }]'}, 'two starts in "starts" are named "x"'),
        ({"starts": '[{ name = "x", moves = "e4 e4" }]'}, 'start "x": 1...e4 is illegal'),
        (
            {"starts": f'[{{ name = "x", moves = "{SHUFFLE} e4" }}]'},
            "over with Nb8 (ply 8) by threefold",
        ),
        ({"rules": "max_plies = 1"}, 'start "1.e4": the game is over with e4 (ply 1) by ply cap'),
        (
            {
                "rules": 'processes = "shared"',
                "a": ENGINE % "options = { Hash = 1 }",
                "b": ENGINE % "elo = 1500",
                "conditions": '[{ name = "c", match = ["a", "b"] }]',
            },
            "one process cannot play both sides",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_spec_gets_the_place_and_the_cause(parts, message):
    with pytest.raises(InputError) as refusal:
        parse_spec(spec_text(**parts))
    assert message in str(refusal.value)
