import pytest

from tabiya.engines.awake_clock import AwakeClock


def test_a_sleep_is_left_out(monkeypatch):
    readings = iter([0, 0.05, 0.1, 3600, 3600.05])
    monkeypatch.setattr(
        "tabiya.engines.awake_clock.time", type("Time", (), {"perf_counter": readings.__next__})
    )
    clock = AwakeClock()
    assert [clock.now() for _ in range(4)] == pytest.approx([0.05, 0.1, 0.1, 0.15])
