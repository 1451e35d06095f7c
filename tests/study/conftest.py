import pytest
from helpers import write_spec

import tabiya


@pytest.fixture
def run(tmp_path, no_figures):
    """Write a spec from these parts and play it, into the folder `run`."""

    def run_spec(games=2, out="run", workers=1, **parts):
        spec = write_spec(tmp_path, **parts)
        return tabiya.run_study(spec, tmp_path / out, games_per_cell=games, workers=workers)

    return run_spec
