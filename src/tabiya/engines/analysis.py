"""Analyse positions with several lines each, on all cores, and never the same one twice.

The engine forgets everything before each position. So with a limit of nodes or depth, a result
depends on neither the order of the work nor the number of workers.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import chess

from tabiya.engines.analysis_cache import AnalysisCache, decoded, encoded
from tabiya.engines.find import Program, locate
from tabiya.engines.limits import Limit
from tabiya.engines.process import EngineError
from tabiya.engines.query import Query
from tabiya.engines.running import worker_engines
from tabiya.engines.search import Line, Search
from tabiya.engines.uci import Engine
from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.executor import Pool, open_pool

ATTEMPTS = 3
MAX_DEPTH = 30
MOST_PER_BATCH = 64
BATCHES_PER_WORKER = 2  # So that the workers finish at about the same time.
CHEAP_DEPTH = 10  # Each further ply halves the batch, so that a kill loses only seconds.


@dataclass(frozen=True)
class Method:
    """An engine and its checked settings: all that decides an analysis but the position."""

    program: Program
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
        return Method(Program.of(engine, command, running.name), options, limit)

    @property
    def engine_name(self) -> str:
        return self.program.engine_name

    def __str__(self) -> str:
        return f"{self.engine_name} at depth {self.limit.depth}"

    def probe(self, depth: int) -> "Method":
        """Give the same engine's quick look at the best line alone."""
        return replace(self, options=self.options | {"MultiPV": "1"}, limit=Limit(depth=depth))

    @property
    def key(self) -> str:
        """Where the engine lies makes no difference."""
        settings = " ".join(f"{name}={text}" for name, text in sorted(self.options.items()))
        go = self.limit.go_command()
        return f"{self.engine_name} {self.program.fingerprint} {settings} {go}"


class Analyst:
    def __init__(self, method: Method, cache: AnalysisCache, pool: Pool) -> None:
        self.method, self._cache, self._pool = method, cache, pool

    @property
    def workers(self) -> int:
        return self._pool.size

    def using(self, method: Method) -> "Analyst":
        """Share the workers and the cache with another method."""
        return Analyst(method, self._cache, self._pool)

    def analyse(
        self, queries: Sequence[Query], advance: Callable[[int], None] = lambda count: None
    ) -> list[list[Line]]:
        """Give each query's lines, best first. A position without a legal move has none."""
        known = self._cache.get(self.method.key, queries)
        missing = [query for query in dict.fromkeys(queries) if query not in known]
        advance(len(queries) - len(missing))
        work = partial(analyse_batch, self.method)
        for finished in self._pool.as_finished(work, self._batches(missing)):
            found = {query: lines for batch in finished for query, lines in batch.items()}
            self._cache.add(self.method.key, found)
            known |= {query: decoded(lines, query.turn) for query, lines in found.items()}
            advance(len(found))
        return [known[query] for query in queries]

    def _batches(self, queries: list[Query]) -> Iterator[list[Query]]:
        """Batches shrink toward the end, so that no worker waits long for another.

        The smallest still outlast their journey to a worker and into the cache.
        """
        depth = self.method.limit.depth or CHEAP_DEPTH + 4
        most = MOST_PER_BATCH >> max(depth - CHEAP_DEPTH, 0)
        start = 0
        while (left := len(queries) - start) > 0:
            size = max(1, most // 16, min(most, left // (BATCHES_PER_WORKER * self.workers)))
            yield queries[start : start + size]
            start += size


@contextmanager
def analyst(
    method: Method,
    workers: int | None = None,
    cluster: str | None = None,
    other: Method | None = None,
) -> Iterator[Analyst]:
    """Open the cache and start workers, which may also be asked for an `other` engine's analysis.

    Each batch is in the cache as soon as it is finished.
    """
    needs = [each.program for each in (method, other) if each]
    with AnalysisCache.open() as cache, open_pool(workers, cluster, needs) as pool:
        yield Analyst(method, cache, pool)


def analyse_batch(method: Method, queries: Sequence[Query]) -> dict[Query, str]:
    """Analyse in a worker, whose engine stays running for its next batch.

    Each step is taken for the whole batch, as a search leaves the processor's caches cold.
    """
    boards = {query: query.board(chess960="UCI_Chess960" in method.options) for query in queries}
    going = [query for query, board in boards.items() if any(board.generate_legal_moves())]
    searches = {query: _search(method, query) for query in going}
    found: dict[Query, list[Line]] = {query: [] for query in queries}
    for query, search in searches.items():
        lines = search.lines(1 if query.only else int(method.options.get("MultiPV", 1)))
        if not (lines and all(_is_allowed(e.move, boards[query], query.only) for e in lines)):
            raise InputError(
                f"{method.engine_name} gave no scored line of legal moves for {query}. "
                "Analysis needs an engine that does, such as Stockfish."
            )
        found[query] = lines
    return {query: encoded(lines) for query, lines in found.items()}


def _search(method: Method, query: Query) -> Search:
    position, go = f"fen {query.position}", method.limit.go_command() + query.restriction
    for _ in range(ATTEMPTS):
        try:
            engine = worker_engines().get(method.program.command, method.program.fingerprint)
            engine.configure(method.options)
            return engine.search(position, query.turn, go, method.limit.patience_s(), afresh=True)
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
