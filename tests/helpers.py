"""Small things that several test files need."""

import json
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import chess.pgn
import psutil

from tabiya.study.runs.records import Records

DATA = Path(__file__).parent / "data"
TABIYA = [sys.executable, "-m", "tabiya"]

NODES_TRIAL = "go nodes 100 movetime 2000"

RANDOM = '{ bot = "random" }'
SEEDED = '{ engine = "stockfish", elo = 1500, limiter = "seeded", nodes = 500 }'
FULL_STRENGTH = '{ engine = "stockfish", nodes = 200 }'
SHORT = 'max_plies = 12, at_cap = "draw"'
MATCH = '[{ name = "c", match = ["a", "b"] }]'
SELF_PLAY = '[{ name = "c", white = "a", black = "a" }]'
TWO_STARTS = '[{ name = "1.e4", moves = "e4" }, { name = "1.g4", moves = "g4" }]'


def spec_text(a=RANDOM, b=RANDOM, conditions=SELF_PLAY, starts=TWO_STARTS, rules="", top=""):
    return (
        f"{top}\nrules = {{ {rules} }}\nconditions = {conditions}\nstarts = {starts}\n"
        f"[players]\na = {a}\nb = {b}\n"
    )


def write_spec(folder, **parts):
    path = folder / "study.toml"
    path.write_text(spec_text(**parts), encoding="utf-8")
    return path


def records(folder):
    """A run's games, without their timing."""
    with Records.open(folder) as stored:
        return [
            game._replace(
                finished_at="", seconds=0, searches=[s[:-1] for s in game.move_searches()]
            )
            for game in stored.games()
        ]


def games_in(folder):
    """A run's games so far."""
    if not (folder / "run.sqlite").exists():
        return []
    with Records.open(folder) as stored:
        return list(stored.games())


def pgn_games(folder):
    with (folder / "games.pgn").open(encoding="utf-8") as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


def edit(folder, *statements):
    with closing(sqlite3.connect(folder / "run.sqlite")) as database, database:
        for statement in statements:
            database.execute(statement)


def connect_four(top="", starts=range(1, 5), conditions=SELF_PLAY, bot="greedy"):
    """The parts of a spec whose games take no time."""
    listed = ", ".join(f'{{ name = "{column}", moves = "{column}" }}' for column in starts)
    return {
        "top": top,
        "a": f'{{ bot = "{bot}" }}',
        "rules": 'game = "connect4"',
        "conditions": conditions,
        "starts": f"[{listed}]",
    }


class FakeEngines:
    """Makes commands for the scripted engine, and reads what its processes left behind."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def command(self, behaviour="well", times=1000):
        script = Path(__file__).with_name("fake_engine.py")
        return [sys.executable, str(script), str(self.folder), behaviour, str(times)]

    def player(self, behaviour="well", times=1000, more="nodes = 100"):
        return f"{{ engine = {json.dumps(self.command(behaviour, times))}, {more} }}"

    def logs(self):
        """The input of each process that searched."""
        texts = [path.read_text() for path in self.folder.glob("*.log")]
        searched = [text for text in texts if "\ngo" in text.replace(NODES_TRIAL, "")]
        return [text.splitlines() for text in searched]

    def alive(self):
        return [int(path.stem) for path in self.folder.glob("*.log") if is_alive(int(path.stem))]


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition, patience_s=30):
    deadline = time.monotonic() + patience_s
    while not condition():
        assert time.monotonic() < deadline, "what was awaited did not happen"
        time.sleep(0.02)
