import pytest

from tabiya import InputError
from tabiya.engines.options import Option

SPIN = "option name Skill Level type spin default 20 min -5 max 20"
CHECK = "option name Ponder type check default false"
COMBO = "option name Style type combo default Very Solid var Very Solid var Risky"
STRING = "option name Debug Log File type string default "


def test_declarations_are_read():
    assert Option.parse(SPIN) == Option("Skill Level", "spin", "20", -5, 20)
    assert Option.parse(COMBO).choices == ("Very Solid", "Risky")
    assert Option.parse(STRING) == Option("Debug Log File", "string")
    assert Option.parse("id name option name") is None


@pytest.mark.parametrize(
    ("declaration", "value", "sent"),
    [(SPIN, -5, "-5"), (SPIN, "7", "7"), (CHECK, True, "true"), (COMBO, "risky", "Risky")],
)
def test_values_are_sent_as_the_engine_spells_them(declaration, value, sent):
    assert Option.parse(declaration).text_for(value) == sent


@pytest.mark.parametrize(
    ("declaration", "value", "cause"),
    [
        (SPIN, 21, "from -5 to 20"),
        (SPIN, 1.5, "whole number"),
        (SPIN, True, "whole number"),
        (CHECK, 1, "true, false"),
        (COMBO, "wild", "Very Solid, Risky"),
        (STRING, "log\nquit", "one line"),
        (STRING, "log\rquit", "one line"),
        ("option name Clear Hash type button", True, "button"),
    ],
)
def test_values_that_the_engine_would_ignore_are_refused(declaration, value, cause):
    with pytest.raises(InputError, match=cause):
        Option.parse(declaration).text_for(value)
