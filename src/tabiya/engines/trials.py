"""Try whether an engine obeys a node limit and MultiPV. Many accept either and then ignore it."""

from collections.abc import Mapping

import chess

from tabiya.engines.find import Program
from tabiya.engines.process import EngineError
from tabiya.engines.running import EnginePool
from tabiya.engines.search import SearchOutput
from tabiya.engines.uci import READY_S
from tabiya.runtime.errors import InputError

TRIAL_NODES = 100
TRIAL_MS = 2000  # Ends the search of an engine that ignores nodes.
IGNORING_NODES = 100_000  # Below this, an engine may only look at its limit too seldom.
FIRST_ITERATIONS_NODES = 2000  # An engine may finish these, whatever its limit.
MAX_OVERRUN = 3  # As a multiple of the limit.
TRIAL_DEPTH = 3
INITIAL_MOVES = 20

_searches: dict[tuple[tuple[str, ...], str, str], SearchOutput] = {}


def check_node_limit(
    program: Program, options: Mapping[str, str], nodes: int, engines: EnginePool
) -> None:
    """Refuse an engine whose own count shows that it would not stop near so many `nodes`."""
    go = f"go nodes {TRIAL_NODES} movetime {TRIAL_MS}"
    search = _trial(program, options, go, engines)
    searched, ran_out_of_time = search.nodes, search.seconds > 0.9 * TRIAL_MS / 1000
    evidence = f"Asked for {TRIAL_NODES} nodes, {program.engine_name} searched {searched:,}."
    if searched > (FIRST_ITERATIONS_NODES if ran_out_of_time else IGNORING_NODES):
        raise InputError(f"{evidence} It ignores nodes: use depth or a clock.")
    if searched > max(FIRST_ITERATIONS_NODES, MAX_OVERRUN * nodes):
        raise InputError(f"{evidence} It cannot stop sooner: give that many, or use depth.")


def check_lines(
    program: Program, options: Mapping[str, str], lines: int, engines: EnginePool
) -> None:
    """Refuse an engine that gives fewer `lines` than the MultiPV among its `options` asks for."""
    search = _trial(program, options, f"go depth {TRIAL_DEPTH}", engines, lines)
    if (given := len(search.lines())) < min(lines, INITIAL_MOVES):
        raise InputError(
            f"{program.engine_name} accepts MultiPV={lines}, but gave {given} numbered and scored "
            "of those lines. Use an engine that gives them all, such as Stockfish."
        )


def _trial(
    program: Program, options: Mapping[str, str], go: str, engines: EnginePool, lines: int = 1
) -> SearchOutput:
    """Search the initial position, once in the life of this process."""
    key = (program.command, program.fingerprint, f"{go} for {lines} lines")
    if key not in _searches:
        try:
            engine = engines.get(program.command, "check")
            engine.new_game(options)
            _searches[key] = engine.search("startpos", chess.WHITE, go, READY_S)
        except EngineError as error:
            raise InputError(f"{program.engine_name} cannot search: it {error}") from error
    return _searches[key]
