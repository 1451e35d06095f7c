"""Studies that a program runs one after another, follows, and cancels."""

import pytest
from helpers import MATCH, SHORT, records, write_spec

import tabiya

pytestmark = pytest.mark.usefixtures("no_figures")


class Impatient(tabiya.Monitor):
    def __init__(self):
        self.games, self.notes = 0, []

    def on_progress(self, progress):
        self.games = progress.done

    def on_note(self, text):
        self.notes.append(text)

    def is_cancelled(self):
        return self.games >= 3


def test_a_monitor_cancels_a_study_and_it_resumes(tmp_path):
    spec, monitor = write_spec(tmp_path, rules=SHORT, top="games_per_cell = 10"), Impatient()
    with tabiya.Workers(1) as workers:
        with tabiya.monitored_by(monitor), pytest.raises(tabiya.CancelledError):
            tabiya.run_study(spec, tmp_path / "stopped", workers=workers)
        status = tabiya.study_status(tmp_path / "stopped")
        assert (status.state, status.games) == ("stopped", monitor.games)
        assert f"Stopped at {status.games} of 20 games." in monitor.notes
        for out in ("stopped", "whole"):
            tabiya.run_study(spec, tmp_path / out, workers=workers)
    assert records(tmp_path / "stopped") == records(tmp_path / "whole")


def test_engines_start_once_for_all_the_calls_in_a_block(tmp_path, fakes):
    strong, weak = fakes.player(), fakes.player(more="nodes = 100, elo = 1500")
    spec = write_spec(tmp_path, a=strong, b=weak, conditions=MATCH, rules=SHORT)
    with tabiya.Workers(1) as workers:
        for out in ("first", "second"):
            tabiya.run_study(spec, tmp_path / out, games_per_cell=2, workers=workers)
            # One process checked both players, and one plays each colour.
            assert (len(list(fakes.folder.glob("*.log"))), len(fakes.alive())) == (3, 2)
    assert not fakes.alive()
