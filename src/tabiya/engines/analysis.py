"""Analyse positions with several lines each, on all cores, and never the same one twice.

The engine forgets everything before each position and sees no history. So with a limit of nodes
or depth, a result depends on neither the order of the work nor the number of workers.
"""

import atexit
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import chess

from tabiya.engines.analysis_cache import AnalysisCache
from tabiya.engines.find import fingerprint, locate
from tabiya.engines.limits import Limit
from tabiya.engines.process import EngineError
from tabiya.engines.search import Line
from tabiya.engines.uci import Engine
from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.executor import as_finished, available_cores, local_executor

ATTEMPTS = 3
POSITIONS_PER_BATCH = 4


@dataclass(frozen=True)
class Method:
    """An engine and its checked settings: all that decides an analysis but the position."""

    command: tuple[str, ...]
    engine_name: str
    fingerprint: str
    options: dict[str, str]
    limit: Limit

    @staticmethod
    def prepare(
        engine: str | Sequence[str],
        lines: int,
        limit: Limit,
        folder: Path = Path(),
        chess960: bool = False,
    ) -> "Method":
        command = locate(engine, folder)
        wanted = {"MultiPV": lines} | ({"UCI_Chess960": True} if chess960 else {})
        try:
            with Engine(command) as running:
                wanted |= {"Threads": 1} if "threads" in running.options else {}
                checked = {running.option(name): value for name, value in wanted.items()}
        except EngineError as error:
            raise InputError(f"{command[0]} does not work as a UCI engine: it {error}") from error
        options = {option.name: option.text_for(value) for option, value in checked.items()}
        return Method(command, running.name, fingerprint(command), options, limit)

    @property
    def key(self) -> str:
        """Where the engine lies makes no difference."""
        settings = " ".join(f"{name}={text}" for name, text in sorted(self.options.items()))
        return f"{self.engine_name} {self.fingerprint} {settings} {self.limit.go_command()}"


class Analyst:
    def __init__(self, method: Method, cache: AnalysisCache, pool: Executor, workers: int) -> None:
        self._method, self._cache, self._pool, self._workers = method, cache, pool, workers

    def analyse(
        self, boards: Sequence[chess.Board], advance: Callable[[int], None] = lambda count: None
    ) -> list[list[Line]]:
        """Give each board's lines, best first. One without a legal move has none."""
        # The move's number is left out, as it changes nothing but an engine's use of its clock.
        fens = [f"{board.epd()} {board.halfmove_clock} 1" for board in boards]
        known = {fen: self._cache.get(fen) for fen in fens}
        missing = [fen for fen, lines in known.items() if lines is None]
        advance(len(fens) - len(missing))
        starts = range(0, len(missing), POSITIONS_PER_BATCH)
        batches = (missing[start : start + POSITIONS_PER_BATCH] for start in starts)
        work = partial(analyse_batch, self._method)
        for finished in as_finished(self._pool, work, batches, 2 * self._workers):
            found = {fen: lines for batch in finished for fen, lines in batch.items()}
            self._cache.add(found)
            known |= found
            advance(len(found))
        return [known[fen] or [] for fen in fens]


@contextmanager
def analyst(method: Method, workers: int | None = None) -> Iterator[Analyst]:
    """Open the cache and start workers. Each batch is in the cache as soon as it is finished."""
    workers = workers or available_cores()
    with AnalysisCache.open(method.key) as cache, local_executor(workers) as pool:
        yield Analyst(method, cache, pool, workers)


_worker_engines: dict[tuple[str, ...], Engine] = {}


def analyse_batch(method: Method, fens: Sequence[str]) -> dict[str, list[Line]]:
    """Analyse in a worker, whose engine stays running for its next batch."""
    return {fen: _analyse(method, fen) for fen in fens}


def _analyse(method: Method, fen: str) -> list[Line]:
    board = chess.Board(fen, chess960="UCI_Chess960" in method.options)
    legal, limit = {move.uci() for move in board.legal_moves}, method.limit
    for _ in range(ATTEMPTS if legal else 0):
        try:
            engine = _running_engine(method.command)
            engine.new_game(method.options)
            search = engine.search(f"fen {fen}", board.turn, limit.go_command(), limit.patience_s())
            if (lines := search.lines()) and all(line.move in legal for line in lines):
                return lines
            fault = engine.process.fault("illegal move", "gave no scored line of legal moves")
        except EngineError as error:
            fault = error
    if not legal:
        return []
    raise TabiyaError(
        f"{method.engine_name} failed {ATTEMPTS} times on {fen}: it {fault}\n"
        "Finished analysis is kept, and the same command tries again."
    )


def _running_engine(command: tuple[str, ...]) -> Engine:
    if command not in _worker_engines or _worker_engines[command].process.closed:
        _worker_engines[command] = Engine(command)
        atexit.register(_worker_engines[command].process.close)
    return _worker_engines[command]
