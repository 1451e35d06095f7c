"""Read a `go` command: how to search, for how long, and among which moves."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

import chess

from tabiya.nets.search.batched import SearchSettings
from tabiya.nets.store import MAX_NODES
from tabiya.nets.uci.options import UciOptions

MOVES_TO_PLAN_FOR = 30


@dataclass(frozen=True)
class SearchLimits:
    """What a `go` command asks for. The search ends with its nodes or its seconds."""

    settings: SearchSettings
    seconds: float = math.inf
    waits_for_stop: bool = False  # UCI forbids a move before `stop` or `ponderhit` in these modes.
    moves: tuple[str, ...] = ()  # Those of `searchmoves`. If there are none, all are searched.


def read_go(words: list[str], board: chess.Board, options: UciOptions) -> SearchLimits:
    # A GUI may show a fallen flag as a negative time.
    numbers = {
        key: max(0, int(text))
        for key, text in pairwise(words)
        if re.fullmatch(r"-?[0-9]{1,18}", text)
    }
    waits_for_stop = "infinite" in words or "ponder" in words
    has_budget = "nodes" in numbers or options.nodes > 1
    if "infinite" in words or ("movetime" in numbers and not has_budget):
        settings = SearchSettings(MAX_NODES - 1, "puct")  # Gumbel search must know its budget.
    else:
        nodes = min(max(numbers.get("nodes", options.nodes), 1), MAX_NODES)
        settings = SearchSettings(nodes - 1, "gumbel")
    milliseconds = math.inf if waits_for_stop else _milliseconds_for_move(numbers, board.turn)
    seconds = max(milliseconds - options.move_overhead_ms, 0) / 1000
    moves = tuple(move.uci() for move in board.legal_moves if move.uci() in words)
    return SearchLimits(settings, seconds, waits_for_stop, moves if "searchmoves" in words else ())


def _milliseconds_for_move(numbers: dict[str, int], turn: chess.Color) -> float:
    side = "w" if turn == chess.WHITE else "b"
    left, increment = numbers.get(f"{side}time", math.inf), numbers.get(f"{side}inc", 0)
    share = min(left / (numbers.get("movestogo") or MOVES_TO_PLAN_FOR) + increment, left / 2)
    return min(share, numbers.get("movetime", math.inf))
