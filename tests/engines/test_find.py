import hashlib

import pytest

from tabiya import InputError
from tabiya.engines.find import fingerprint, locate


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "my engine"
    path.write_text("#!/bin/sh\n")
    path.chmod(0o755)
    return path


def test_paths_are_relative_to_the_spec(tmp_path, program):
    (tmp_path / "script.js").write_text("1")
    command = locate(["./my engine", "--flag", "script.js"], tmp_path)
    assert command == (str(program), "--flag", str(tmp_path / "script.js"))


def test_the_environment_can_name_stockfish(monkeypatch, program):
    monkeypatch.setenv("TABIYA_STOCKFISH", str(program))
    assert locate("stockfish") == (str(program),)


def test_what_cannot_run_is_refused(program):
    program.chmod(0o644)
    with pytest.raises(InputError, match="chmod"):
        locate(str(program))
    with pytest.raises(InputError, match='"no-such-engine" was not found'):
        locate("no-such-engine")


def test_the_fingerprint_covers_the_script_of_an_interpreter(tmp_path, program):
    script = tmp_path / "script.js"
    script.write_text("1")
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in (program, script)]
    assert fingerprint([str(program), "--flag", str(script)]) == "+".join(digests)
