import os
import subprocess
import sys
from pathlib import Path

import pytest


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
        command = [sys.executable, "-m", "tabiya", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    return run
