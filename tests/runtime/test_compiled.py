import os
import subprocess
import sys

SCRIPT = """
from tabiya.games.identity import hash_rows
print(hash_rows([1, 2]))
"""


def run(home):
    environment = os.environ | {"TABIYA_HOME": str(home)}
    command = [sys.executable, "-c", SCRIPT]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def test_code_is_compiled_once_into_the_home_folder(tmp_path):
    first, second = run(tmp_path), run(tmp_path)
    assert "This happens once" in first.stderr
    assert (second.stdout, second.stderr) == (first.stdout, "")
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(b"")
    assert run(tmp_path).stdout == first.stdout


def test_it_works_where_nothing_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "set TABIYA_HOME" in run(tmp_path / "file").stderr
