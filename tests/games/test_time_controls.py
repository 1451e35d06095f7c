import pytest

from tabiya.games.time_controls import parse_time_control
from tabiya.runtime.errors import InputError


@pytest.mark.parametrize(
    ("text", "in_seconds", "speed"),
    [
        ("600", "600+0", "rapid"),
        (" 180 + 2 ", "180+2", "blitz"),
        ("10+0.1", "10+0.1", "ultrabullet"),
        ("+2", "0+2", "bullet"),
        ("40/5400+30:1800+30", "40/5400+30:1800+30", "classical"),
        ("40/7200:20/3600:900+30", "40/7200+0:20/3600+0:900+30", "classical"),
        ("5400:1800", "5400+0:1800+0", "classical"),
        ("40/90, SD/30 +30", "40/5400+30:1800+30", "classical"),
        ("40/2 SD/1 d5", "40/7200d5:3600d5", "classical"),
        ("G/90+30", "5400+30", "classical"),
        ("G/3 inc 2", "180+2", "blitz"),
        ("G/45;d5", "2700d5", "classical"),
        ("G45 d5", "2700d5", "classical"),
        ("2700d5", "2700d5", "classical"),
        ("90 min + 30 sec", "5400+30", "classical"),
        ("90min+30", "5400+30", "classical"),
        ("90s+30", "90+30", "rapid"),
        ("90'+30''", "5400+30", "classical"),
        ("15'/game & 10\"/move", "900+10", "rapid"),
        ("90'/40 + 30' + 30''/move", "40/5400+30:1800+30", "classical"),
        (
            "90 minutes for 40 moves, then 30 minutes with 30 seconds per move from move 1",
            "40/5400+30:1800+30",
            "classical",
        ),
        ("60 mins", "3600+0", "classical"),
        ("1h30+30s", "5400+30", "classical"),
        ("1:30:00+30", "5400+30", "classical"),
        ("2:0+1", "120+1", "bullet"),
        ("10|5", "600+5", "rapid"),
        ("1.5/move", "1/1.5+0", "bullet"),
        ("1 in 3 days", "1/259200+0", "correspondence"),
    ],
)
def test_every_form_is_read(text, in_seconds, speed):
    control = parse_time_control(text)
    assert (str(control), control.speed, control.is_ambiguous) == (in_seconds, speed, False)
    assert parse_time_control(str(control)).periods == control.periods


@pytest.mark.parametrize(
    ("text", "in_minutes"),
    [
        ("90+30", "5400+30"),
        ("3+2", "180+2"),
        ("60", "3600+0"),
        ("1:30+30", "5400+30"),
        ("40/90+30:30+30", "40/5400+30:1800+30"),
    ],
)
def test_small_bare_numbers_may_be_minutes(text, in_minutes):
    control = parse_time_control(text)
    assert control.is_ambiguous
    assert str(control.in_minutes()) == in_minutes


@pytest.mark.parametrize("text", ["", "-", "?", "inf"])
def test_some_games_have_no_clock(text):
    assert parse_time_control(text) is None


@pytest.mark.parametrize(
    "text", ["fast", "*180", "1:30", "0+0", "d5", "10+0.1; 5+0.05", "90'+30'", "90+30+30", "-5+3"]
)
def test_the_rest_is_refused_and_quoted(text):
    with pytest.raises(InputError, match="is not a time control") as refusal:
        parse_time_control(text)
    assert f'"{text}"' in str(refusal.value)
