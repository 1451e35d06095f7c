import pytest
from helpers import MATCH, SEEDED, connect_four, spec_text

from tabiya import InputError
from tabiya.study.design.spec_file import parse_spec

ADAPTIVE = 'allocation = "adaptive"\n'


def hypothesis(keys):
    return {"top": f'hypotheses = [{{ name = "h", {keys} }}]'}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (
            hypothesis('test = "against_rest"'),
            'hypothesis "h": the test "against_rest" needs start',
        ),
        (
            hypothesis('test = "against_rest", start = "1.e5"'),
            'no start "1.e5". Did you mean "1.e4"?',
        ),
        (hypothesis('test = "start", direction = "below"'), "takes no direction"),
        (hypothesis('test = "interaction"'), "needs at least 2 starts and 2 conditions"),
        (hypothesis('test = "start", famliy = "x"'), 'famliy: unknown key. Did you mean "family"?'),
        (
            hypothesis('test = "against_rest", start = "1.e4", check_power_at = [15]'),
            "multiples of",
        ),
        ({"top": "sprt = {}"}, "sprt: it tests one match"),
        ({"top": "sprt = { elo0 = 5 }", "conditions": MATCH}, "sprt: elo0 must be less than elo1"),
        ({"top": "sprt = [0, 5]"}, "sprt: write its keys under [sprt]"),
        ({"top": "stop = {}"}, 'needs allocation = "adaptive"'),
        ({"top": ADAPTIVE + "stop = { margin = 2 }"}, "Write 0.02 for two points"),
        ({"top": ADAPTIVE + "compare_pairs = true"}, "Remove compare_pairs"),
        ({"top": ADAPTIVE, "starts": '[{ name = "x" }]'}, "two or more starts"),
        ({"top": "complexity = { engine = 3 }"}, "complexity.engine: give a name"),
        ({"rules": "adjudicate_win = { pc = 1 }"}, "rules.adjudicate_win.pc: unknown key"),
        ({"rules": "adjudicate_win = 600"}, "write its keys in adjudicate_win = { }"),
        ({"rules": "adjudicate_draw = {}"}, "only engines give the scores"),
        ({"starts": '[{ name = "x", best_of = "strats" }]'}, 'no family "strats"'),
        ({"starts": '[{ name = "x", best_of = "starts" }]'}, "itself waits for a choice"),
        ({"starts": '[{ name = "x", random_moves = { d = 0.1 } }]'}, 'no condition "d"'),
        ({"starts": '[{ name = "x", random_moves = 0.1 }]'}, "a share for each condition"),
        ({"starts": '[{ name = "x", lines = ["e4"] }]'}, "Several lines come from a book"),
        ({"a": '{ bot = "greedy" }'}, "plays Connect Four"),
        (connect_four() | {"a": SEEDED}, "engines play chess"),
        (connect_four(starts=["1212121"]), "four in a row, before the players move"),
        (
            connect_four() | {"starts": '[{ name = "x", both_colours = true }]'},
            "has no both_colours",
        ),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_spec_gets_the_key_and_the_cure(parts, message):
    with pytest.raises(InputError) as refusal:
        parse_spec(spec_text(**parts))
    assert message in str(refusal.value)
