import chess
import pytest

from tabiya.engines.limits import Limit
from tabiya.play.clock import Clock, shown_to


def told(clock):
    return Limit().go_command(shown_to(chess.WHITE, {chess.WHITE: clock})).split()


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        ("2/10+0.5", [(10_000, 2), (7_500, 1), (15_000, 2), (12_500, 1), (20_000, 2)]),
        ("2/10:4+1", [(10_000, 2), (7_000, 1), (8_000, None), (6_000, None), (4_000, None)]),
    ],
)
def test_time_is_added_at_the_end_of_each_period(control, expected):
    clock, seen = Clock(control), []
    for _ in expected:
        words = told(clock)
        seen.append((int(words[2]), int(words[-1]) if "movestogo" in words else None))
        assert clock.press(3) is None
    assert seen == expected


def test_a_margin_forgives_an_overrun_and_leaves_no_debt():
    clock = Clock("1+0.1", margin_ms=50)
    assert clock.press(1.04) is None
    assert told(clock)[2] == "100"
    assert clock.press(0.16) == pytest.approx(0.06)
