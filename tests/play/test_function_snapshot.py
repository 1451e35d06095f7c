import os
import pickle
import subprocess
import sys
import threading
from types import ModuleType

import chess
import pytest

from tabiya import InputError
from tabiya.play.function_snapshot import take_snapshot

SOURCE = """
import dataclasses, functools
import numpy as np
WEIGHTS = np.array([1, 2])
FILES = {"a", "b", "c", "d"}
UNUSED = 0

@functools.cache
def scale():
    return 3

def worth(move, bonus=4):
    return sum(WEIGHTS[0] * scale() for file in FILES if file in move.uci()) + bonus

@dataclasses.dataclass
class Chooser:
    sign: int
    def __call__(self, board):
        return max(board.legal_moves, key=lambda move: self.sign * worth(move))

def made(chooser):
    def play(board, tries=1):
        return play(board, tries - 1) if tries else chooser(board)
    return play

player = made(Chooser(sign=1))
"""


def digest_of(source):
    module = ModuleType("__main__")
    exec(source, vars(module))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", module)
        return take_snapshot(module.player).digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[1, 2]", "[2, 2]"),
        ('"d"', '"e"'),
        ("return 3", "return 5"),
        ("bonus=4", "bonus=5"),
        ("max(", "min("),
        ("sign * worth", "sign + worth"),
        ("sign=1", "sign=-1"),
    ],
)
def test_the_digest_covers_all_that_a_function_uses(old, new):
    assert digest_of(SOURCE.replace(old, new)) != digest_of(SOURCE)


def test_comments_and_unused_names_change_no_digest():
    assert digest_of("# A remark.\n" + SOURCE.replace("UNUSED = 0", "")) == digest_of(SOURCE)


def test_the_digest_is_the_same_in_every_process():
    imports = "from tabiya.play.function_snapshot import take_snapshot"
    command = [sys.executable, "-c", f"{SOURCE}\n{imports}\nprint(take_snapshot(player).digest)"]
    digests = {
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    }
    assert len(digests) == 1


def test_the_copy_needs_nothing_of_its_own_module(monkeypatch):
    module = ModuleType("my_player")
    exec(SOURCE, vars(module))
    monkeypatch.setitem(sys.modules, "my_player", module)
    snapshot = take_snapshot(module.player)
    monkeypatch.delitem(sys.modules, "my_player")
    assert pickle.loads(snapshot.pickled)(chess.Board()) == module.player(chess.Board())


def test_what_cannot_be_copied_is_named():
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"cannot be sent to a worker: .*lock"):
        take_snapshot(lambda board: lock)
