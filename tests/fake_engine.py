"""A UCI engine that misbehaves on cue: `fake_engine.py FOLDER BEHAVIOUR [TIMES]`.

It misbehaves at its second search, in only the first TIMES processes that get so far, and otherwise
plays the alphabetically first legal move. FOLDER receives a log of its input, named by its pid.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import chess

folder, behaviour = Path(sys.argv[1]), sys.argv[2]
times = int(sys.argv[3]) if len(sys.argv) > 3 else 1000
GREETING = """id name Fake 1
option name Threads type spin default 1 min 1 max 64
option name UCI_LimitStrength type check default false
option name UCI_Elo type spin default 1350 min 1350 max 2850
option name Note type string default <empty>
uciok"""


def is_due():
    for turn in range(times):
        try:
            (folder / f"fault-{turn}").touch(exist_ok=False)
        except FileExistsError:
            continue
        return True
    return False


def misbehave(move):
    match behaviour:
        case "exit":
            print("info string about to fail", flush=True)
            print("out of cheese", file=sys.stderr, flush=True)
            sys.exit(3)
        case "sleep":
            time.sleep(600)
        case "late":
            time.sleep(1.5)
        case "babble":
            while True:
                print("info string thinking " * 50)
        case "flood":
            sys.stderr.write("x" * 5_000_000)
        case "illegal":
            return "a1a1"
        case "(none)" | "0000":
            return behaviour
    return move


def serve(log):
    board, searches = chess.Board(), 0
    for line in sys.stdin:
        log.write(line)
        match line.split():
            case ["uci"]:
                print(GREETING, flush=True)
            case ["isready"]:
                print("readyok", flush=True)
            case ["position", *_]:
                root, _, moves = line.partition(" moves ")
                board = chess.Board() if "startpos" in root else chess.Board(root.split(" ", 2)[2])
                for move in moves.split():
                    board.push_uci(move)
            case ["go", "nodes", "100", "movetime", "2000"]:  # Tabiya's trial, before any game.
                print("bestmove e2e4", flush=True)
            case ["go", *_]:
                searches += 1
                move = min(move.uci() for move in board.legal_moves)
                time.sleep(0.3 if behaviour == "slow" else 0)
                if behaviour == "stubborn":
                    time.sleep(0.02)
                print(
                    "bestmove", misbehave(move) if searches == 2 and is_due() else move, flush=True
                )
            case ["quit"] if behaviour != "stubborn":
                return


if behaviour == "stubborn":
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    (folder / f"{child.pid}.log").touch()
try:
    with (folder / f"{os.getpid()}.log").open("w", buffering=1) as log:
        serve(log)
finally:
    if behaviour == "stubborn":
        time.sleep(600)
