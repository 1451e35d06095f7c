"""Keep engines running: Stockfish takes longer to start than to play a fast game."""

import atexit
import threading
from collections.abc import Hashable

from tabiya.engines.uci import Engine

MAX_ENGINES = 8  # Each holds its network and its hash table in memory.


class EnginePool:
    """Running engines. When there are too many, the least recently used one is closed."""

    def __init__(self) -> None:
        self._engines: dict[Hashable, Engine] = {}  # The least recently used comes first.

    def get(self, command: tuple[str, ...], use: Hashable, timeout_s: float = 0) -> Engine:
        """Return a running engine. Different uses never get the same process."""
        engine = self._engines.pop((command, use), None)
        if engine is None or engine.process.closed:
            engine = Engine(command, timeout_s)
        self._engines[command, use] = engine
        if len(self._engines) > MAX_ENGINES:
            self._engines.pop(next(iter(self._engines))).process.close()
        return engine

    def close(self) -> None:
        while self._engines:
            self._engines.popitem()[1].process.close()


_of_thread = threading.local()


def worker_engines() -> EnginePool:
    """Return this thread's engines. A cluster's worker may have several threads."""
    if not hasattr(_of_thread, "engines"):
        _of_thread.engines = EnginePool()
        atexit.register(_of_thread.engines.close)
    engines: EnginePool = _of_thread.engines
    return engines
