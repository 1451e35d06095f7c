"""Keep engines running between games: Stockfish takes longer to start than to play a fast one."""

from collections.abc import Hashable

from tabiya.engines.uci import Engine
from tabiya.play.players import Player

MAX_ENGINES = 8  # Each holds its network and its hash table in memory.


class EnginePool:
    """Players who differ only in strength or in search limits take turns on one process."""

    def __init__(self) -> None:
        self._engines: dict[Hashable, Engine] = {}  # The least recently used comes first.

    def engine_for(self, player: Player, seat: Hashable) -> Engine:
        """Give a running engine. Different seats never get the same process."""
        key = (player.command, frozenset(player.spec.options.items()), seat)
        engine = self._engines.pop(key, None)
        if engine is None or engine.process.closed:
            engine = Engine(player.command, player.spec.timeout_s or 0)
        self._engines[key] = engine
        if len(self._engines) > MAX_ENGINES:
            self._engines.pop(next(iter(self._engines))).process.close()
        return engine

    def close(self) -> None:
        while self._engines:
            self._engines.popitem()[1].process.close()
