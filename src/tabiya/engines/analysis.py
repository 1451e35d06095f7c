"""Analyse positions with several lines each, on all cores, and never the same one twice.

The engine forgets everything before each position. So with a limit of nodes or depth, a result
depends on neither the order of the work nor the number of workers.
"""

import atexit
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import chess

from tabiya.engines.analysis_cache import AnalysisCache
from tabiya.engines.find import fingerprint, locate
from tabiya.engines.limits import Limit
from tabiya.engines.process import EngineError
from tabiya.engines.query import Query
from tabiya.engines.search import Line
from tabiya.engines.uci import Engine
from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.executor import as_finished, available_cores, local_executor

ATTEMPTS = 3
MAX_DEPTH = 30
MOST_PER_BATCH = 64
BATCHES_PER_WORKER = 4  # So that the workers finish at about the same time.
CHEAP_DEPTH = 10  # Each further ply halves the batch, so that a kill loses only seconds.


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
        """Check the engine. Clearing a large hash table would outlast a shallow search."""
        command = locate(engine, folder)
        wanted = {"MultiPV": lines} | ({"UCI_Chess960": True} if chess960 else {})
        try:
            with Engine(command) as running:
                wanted |= {"Threads": 1} if "threads" in running.options else {}
                if limit.depth and "hash" in running.options:
                    wanted["Hash"] = 2 ** min(max(limit.depth - CHEAP_DEPTH, 1), 8)
                checked = {running.option(name): value for name, value in wanted.items()}
        except EngineError as error:
            raise InputError(f"{command[0]} does not work as a UCI engine: it {error}") from error
        options = {option.name: option.text_for(value) for option, value in checked.items()}
        return Method(command, running.name, fingerprint(command), options, limit)

    def probe(self, depth: int) -> "Method":
        """Give the same engine's quick look at the best line alone."""
        return replace(self, options=self.options | {"MultiPV": "1"}, limit=Limit(depth=depth))

    @property
    def key(self) -> str:
        """Where the engine lies makes no difference."""
        settings = " ".join(f"{name}={text}" for name, text in sorted(self.options.items()))
        return f"{self.engine_name} {self.fingerprint} {settings} {self.limit.go_command()}"


class Analyst:
    def __init__(self, method: Method, cache: AnalysisCache, pool: Executor, workers: int) -> None:
        self.method, self._cache, self._pool, self._workers = method, cache, pool, workers

    def using(self, method: Method) -> "Analyst":
        """Share the workers and the cache with another method."""
        return Analyst(method, self._cache, self._pool, self._workers)

    def analyse(
        self, queries: Sequence[Query], advance: Callable[[int], None] = lambda count: None
    ) -> list[list[Line]]:
        """Give each query's lines, best first. A position without a legal move has none."""
        known = self._cache.get(self.method.key, queries)
        missing = [query for query in dict.fromkeys(queries) if query not in known]
        advance(len(queries) - len(missing))
        work = partial(analyse_batch, self.method)
        for finished in as_finished(self._pool, work, self._batches(missing), 2 * self._workers):
            found = {query: lines for batch in finished for query, lines in batch.items()}
            self._cache.add(self.method.key, found)
            known |= found
            advance(len(found))
        return [known[query] for query in queries]

    def _batches(self, queries: list[Query]) -> Iterator[list[Query]]:
        """Batches shrink toward the end, so that no worker waits long for another."""
        depth = self.method.limit.depth or CHEAP_DEPTH + 4
        most = MOST_PER_BATCH >> max(depth - CHEAP_DEPTH, 0)
        while queries:
            size = max(1, min(most, len(queries) // (BATCHES_PER_WORKER * self._workers)))
            yield queries[:size]
            queries = queries[size:]


@contextmanager
def analyst(method: Method, workers: int | None = None) -> Iterator[Analyst]:
    """Open the cache and start workers. Each batch is in the cache as soon as it is finished."""
    workers = workers or available_cores()
    with AnalysisCache.open() as cache, local_executor(workers) as pool:
        yield Analyst(method, cache, pool, workers)


_worker_engines: dict[tuple[str, ...], Engine] = {}


def analyse_batch(method: Method, queries: Sequence[Query]) -> dict[Query, list[Line]]:
    """Analyse in a worker, whose engine stays running for its next batch."""
    return {query: _analyse(method, query) for query in queries}


def _analyse(method: Method, query: Query) -> list[Line]:
    board, limit = query.board(chess960="UCI_Chess960" in method.options), method.limit
    if not any(board.legal_moves):
        return []
    wanted = 1 if query.only else int(method.options.get("MultiPV", 1))
    go = limit.go_command() + query.restriction
    for _ in range(ATTEMPTS):
        try:
            engine = _running_engine(method.command)
            engine.new_game(method.options)
            search = engine.search(f"fen {query.position}", board.turn, go, limit.patience_s())
            lines = search.lines(wanted)
            if lines and all(_is_allowed(line.move, board, query.only) for line in lines):
                return lines
            fault = engine.process.fault("illegal move", "gave no scored line of legal moves")
        except EngineError as error:
            fault = error
    raise TabiyaError(
        f"{method.engine_name} failed {ATTEMPTS} times on {query}: it {fault}\n"
        "Finished analysis is kept, and the same command tries again."
    )


def _is_allowed(name: str | None, board: chess.Board, only: str) -> bool:
    try:
        return name == only if only else board.is_legal(chess.Move.from_uci(name or ""))
    except ValueError:
        return False


def _running_engine(command: tuple[str, ...]) -> Engine:
    if command not in _worker_engines or _worker_engines[command].process.closed:
        _worker_engines[command] = Engine(command)
        atexit.register(_worker_engines[command].process.close)
    return _worker_engines[command]
