"""Let a network play in a chess GUI, as a UCI engine."""

import math
import sys
import threading
import time
from collections.abc import Iterable
from itertools import pairwise

import chess
import numpy as np

from tabiya.nets.boards import CHESS
from tabiya.nets.line import Line
from tabiya.nets.network import load_network
from tabiya.nets.search import Method, Search, Verdict, centipawns, search
from tabiya.nets.store import MAX_NODES, find_network, name_of
from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.files import PathName
from tabiya.runtime.version import __version__

MOVES_TO_PLAN_FOR = 30
INFO_EVERY_S = 1.0
_HARMLESS = chess.Status.INVALID_CASTLING_RIGHTS  # A GUI may remove a rook and leave its right.


def serve_uci(network: PathName = "maia-1500", *, nodes: int = 1, seed: int | None = None) -> None:
    """Speak UCI on standard input and output. With one node, the network samples its policy."""
    check_count("nodes", nodes, MAX_NODES)
    UciEngine(str(network), nodes, seed).serve(sys.stdin)


class UciEngine:
    def __init__(self, name: str, nodes: int, seed: int | None) -> None:
        path = find_network(name)
        self._name, self._network = name_of(path) or path.name, load_network(path)
        if self._network.game != CHESS:
            raise InputError(f"{path}: this network plays Connect Four, and UCI is for chess.")
        self._numbers = {"Nodes": nodes, "MultiPV": 1}
        self._chess960 = False
        self._random = np.random.default_rng(seed)
        self._board: chess.Board | None = chess.Board()
        self._stop, self._is_endless = threading.Event(), False
        self._thinker: threading.Thread | None = None
        self._warm = False

    def serve(self, commands: Iterable[str]) -> None:
        for text in commands:
            command, *words = text.split() or [""]
            if command == "quit":
                self._stop.set()
                break
            self._obey(command, words)
        self._await_move()

    def _obey(self, command: str, words: list[str]) -> None:
        if command == "uci":
            _say(f"id name Tabiya {__version__} {self._name}\nid author the Tabiya project")
            for name, value in self._numbers.items():
                _say(f"option name {name} type spin default {value} min 1 max {MAX_NODES}")
            _say("option name UCI_Chess960 type check default false\nuciok")
        elif command == "isready":
            self._warm_up()
            _say("readyok")
        elif command in ("stop", "ponderhit"):
            self._stop.set()
        elif command == "setoption":
            self._set_option(words)
        elif command == "position":
            self._set_position(words)
        elif command == "go":
            self._await_move()
            self._go(words)

    def _warm_up(self) -> None:
        """Load the compiled search now, and not on the clock."""
        if not self._warm:
            self._warm, line = True, Line.of(chess.STARTING_FEN, ["e2e4"])
            search(self._network, Method(), [line], [np.random.default_rng(0)])

    def _set_option(self, words: list[str]) -> None:
        after = dict(pairwise(word.lower() for word in words))
        name, value = after.get("name"), after.get("value", "")
        number = next((known for known in self._numbers if known.lower() == name), None)
        if number and 1 <= (count := _whole(value) or 0) <= MAX_NODES:
            self._numbers[number] = count
        elif name == "uci_chess960":
            self._chess960 = value == "true"
        else:
            _say(f"info string ignored: setoption {' '.join(words)}")

    def _set_position(self, words: list[str]) -> None:
        start, _, moves = " ".join(words).partition(" moves")
        fen = chess.STARTING_FEN if start == "startpos" else start.removeprefix("fen ")
        try:
            board = chess.Board(fen, chess960=self._chess960)
            if board.status() & ~_HARMLESS:
                raise ValueError(f"{fen} is not a possible position")
            for move in moves.split():
                if not board.push_uci(move):
                    raise ValueError("a null move cannot be played")
            self._board = board
        except ValueError as error:
            self._board = None  # A move for the position before would be worse than none.
            _say(f"info string error: {error}")

    def _go(self, words: list[str]) -> None:
        board = self._board
        if board is None or not any(board.legal_moves):
            _say("bestmove 0000")
            return
        limits = {key: n for key, text in pairwise(words) if (n := _whole(text)) is not None}
        is_analysis = "infinite" in words
        self._is_endless = is_analysis or "ponder" in words
        if "searchmoves" in words:
            _say("info string ignored: searchmoves")
        nodes = MAX_NODES if is_analysis else limits.get("nodes", self._numbers["Nodes"])
        seconds = math.inf if self._is_endless else _seconds(limits, board.turn)
        # Gumbel search must know its budget beforehand.
        method = Method(min(max(nodes, 1), MAX_NODES) - 1, "puct" if is_analysis else "gumbel")
        moves = (move.uci() for move in board.move_stack)
        line = Line.of(board.root().fen(), moves, self._chess960)
        self._stop.clear()
        self._thinker = threading.Thread(target=self._think, args=(line, method, seconds))
        self._thinker.start()

    def _think(self, line: Line, method: Method, seconds: float) -> None:
        started = told = time.monotonic()
        going = Search(self._network, method, [line], [self._random])
        while going.step() and not self._stop.is_set() and time.monotonic() < started + seconds:
            if time.monotonic() > told + INFO_EVERY_S:
                told = time.monotonic()
                self._tell(line, going.verdicts()[0], told - started)
        [verdict] = going.verdicts()
        self._tell(line, verdict, time.monotonic() - started)
        if self._is_endless:
            self._stop.wait()
        _say(f"bestmove {line.name_of(verdict.move)}")

    def _tell(self, line: Line, verdict: Verdict, seconds: float) -> None:
        count, nodes = self._numbers["MultiPV"], verdict.children["visits"].sum() + 1
        leading = list(dict.fromkeys([verdict.choice, *verdict.best(count)]))[:count]
        for rank, index in enumerate(leading, 1):
            _say(
                f"info depth 1 multipv {rank} score cp {centipawns(verdict.value(index))} "
                f"nodes {nodes} time {1000 * seconds:.0f} "
                f"pv {line.name_of(verdict.children['move'][index])}"
            )

    def _await_move(self) -> None:
        if self._is_endless:
            self._stop.set()
        if self._thinker:
            self._thinker.join()


def _whole(text: str) -> int | None:
    """Read a number. A GUI may show a fallen flag as a negative time."""
    digits = text.removeprefix("-")
    return max(0, int(text)) if digits.isdecimal() and len(digits) < 19 else None


def _seconds(limits: dict[str, int], turn: chess.Color) -> float:
    side = "w" if turn == chess.WHITE else "b"
    left, increment = limits.get(f"{side}time", math.inf), limits.get(f"{side}inc", 0)
    share = min(left / (limits.get("movestogo") or MOVES_TO_PLAN_FOR) + increment, left / 2)
    return min(share, limits.get("movetime", math.inf)) / 1000


def _say(text: str) -> None:
    sys.stdout.write(f"{text}\n")  # One write, so that two threads cannot mix their lines.
    sys.stdout.flush()
