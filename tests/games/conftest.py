import pytest

import tabiya


@pytest.fixture
def library(tmp_path):
    return tmp_path / "library"


@pytest.fixture
def add(tmp_path, library):
    """Import text or bytes into `library`, and return the summary."""

    def run(content, name="games.pgn", **conditions):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tabiya.import_games(path, library, keep=tabiya.GameFilter(**conditions))

    return run


@pytest.fixture
def column(library):
    """List the values of an SQL expression over `library`."""

    def run(expression, view="games"):
        return tabiya.query_games(library, f"SELECT {expression} FROM {view}").table[0].to_pylist()

    return run
