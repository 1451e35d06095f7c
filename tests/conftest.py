import os
import subprocess
from pathlib import Path

import pytest
from helpers import TABIYA, FakeEngines

collect_ignore = ["fake_engine.py"]  # The search for doctests would run it.


@pytest.fixture(scope="session")
def real_data():
    """The folder of real games and networks, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("TABIYA_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("no real data here: set TABIYA_TEST_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Run the `tabiya` command as a user would, and return the finished process."""

    def run(*arguments, **options):
        command = [*TABIYA, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    return run


@pytest.fixture
def fakes(tmp_path):
    return FakeEngines(tmp_path / "fakes")


@pytest.fixture
def no_figures(monkeypatch):
    """Skip the drawing, which is most of a report's time, where figures are not the subject."""
    monkeypatch.setattr("tabiya.report.figures.Chart.render", lambda chart: {"svg": b""})


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder."""
    monkeypatch.setenv("TABIYA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
