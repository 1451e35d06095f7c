"""Tabiya as its users install it: outside the checkout, with no extra and an empty home folder."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import chess
import pytest
from apps import running_app
from people import TOURNAMENT

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
# Each command, and words of its answer.
COMMANDS = {
    "doctor": "All is ready",
    "demo": "1.g4",
    "games import event.pgn --into library": "28 games",
    "forecast predict library --out forecast": "the chances of White, a draw and Black",
    "moves predict --moves e4 --rating 1200 --out moves": "most likely plays",
    "fairplay screen event.pgn --out screen": "Simulated F: score",
    "players report event.pgn --player 'Simulated A' --max-games 2": "In 2 games",
    "study presets": "handichess",
    "nets list": "zero-small",
}
WITH_EXTRAS = {
    "zero train --out agent": "train",
    "forecast train library --out model": "train",
    "moves train library --out model": "train",
    "moves predict --moves e4 --model llm:any": "llm",
    "games import event.pgn --into other --cluster 127.0.0.1:1": "cluster",
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)


def succeed(*command):
    done = run(*command)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_it_works(source, tmp_path):
    if source == "wheel":
        succeed(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    succeed(sys.executable, "-m", "venv", venv := tmp_path / "venv")
    programs = Path(sysconfig.get_path("scripts", "venv", {"base": venv}))
    succeed(programs / "python", "-m", "pip", "install", "-c", ROOT / "constraints.txt", package)

    shutil.copy(TOURNAMENT, tmp_path / "event.pgn")
    variables = {name: text for name, text in os.environ.items() if not name.startswith("PYTHON")}
    place = {"cwd": tmp_path, "env": variables | {"TABIYA_HOME": str(tmp_path / "home")}}
    for command, words in COMMANDS.items():
        done = run(programs / "tabiya", *shlex.split(command), **place)
        assert (done.returncode, words in done.stdout) == (0, True), command + done.stderr
    assert len(list(tmp_path.glob("*/report.html"))) == 4
    with running_app(tmp_path / "lab", program=[programs / "tabiya"], **place) as app:
        assert app.finished(app.post("/api/sample"))["state"] == "finished"
        assert app.post("/api/board/position", fen=chess.STARTING_FEN, moves=[], depth=8).is_success
        assert app.get("/shared/board.js").is_success
    for command, extra in WITH_EXTRAS.items():
        done = run(programs / "tabiya", *command.split(), **place)
        assert (done.returncode, f"pip install '.[{extra}]'" in done.stderr) == (2, True), command
