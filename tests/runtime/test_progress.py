import io
from concurrent.futures import ThreadPoolExecutor

import pytest

import tabiya
from tabiya.runtime.console import ConsoleMonitor
from tabiya.runtime.progress import note, progress


class Recorder(tabiya.Monitor):
    def __init__(self, stop_at=None):
        self.events, self.stop_at = [], stop_at

    def on_progress(self, progress):
        self.events.append((progress.done, progress.is_over))

    def on_note(self, text):
        self.events.append(text)

    def is_cancelled(self):
        return (self.stop_at, False) in self.events


def count_to_three(monitor, name="work"):
    with tabiya.monitored_by(monitor), progress("Counting", 3, "things") as advance:
        with tabiya.Workers(1).threads() as pool:
            list(pool.in_order(note, [name]))
        for _ in range(3):
            advance(1)


def test_each_thread_reports_to_its_own_monitor_and_nothing_is_printed(capfd):
    monitors = {name: Recorder() for name in "abcd"}
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count_to_three, monitors.values(), monitors))
    for name, monitor in monitors.items():
        assert monitor.events == [(0, False), name, (1, False), (2, False), (3, False), (3, True)]
    assert capfd.readouterr() == ("", "")


def test_a_monitor_cancels_at_the_next_advance():
    with pytest.raises(tabiya.CancelledError):
        count_to_three(monitor := Recorder(stop_at=1))
    assert monitor.events[-2:] == [(1, False), (1, True)]


def test_a_log_gets_lines_and_a_terminal_a_bar(monkeypatch):
    monkeypatch.setattr("sys.stderr", log := io.StringIO())
    count_to_three(ConsoleMonitor())
    assert log.getvalue() == "Counting: 0 of 3 things\nwork\n"

    monkeypatch.setattr("sys.stderr", terminal := io.StringIO())
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    count_to_three(ConsoleMonitor())
    assert "━" in terminal.getvalue()
    assert "3 of 3 things" in terminal.getvalue()
