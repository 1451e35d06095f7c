"""Check an engine before any work, and remember the answer, as engines are slow to start."""

from collections.abc import Hashable, Mapping

from tabiya.engines.process import EngineError
from tabiya.engines.running import EnginePool
from tabiya.engines.uci import Engine
from tabiya.runtime.errors import InputError

_checked: dict[Hashable, Engine] = {}


def checked_engine(
    command: tuple[str, ...],
    fingerprint: str,
    engines: EnginePool,
    options: Mapping[str, str] | None = None,
    timeout_s: float = 0,
) -> Engine:
    """Check that an engine speaks UCI and, if `options` are given, that it survives them.

    It is taken from `engines` only if this process has not made the same check of the same files
    before. So the engine that is returned may be closed: use only its name and its options.
    """
    key = (command, fingerprint, None if options is None else frozenset(options.items()))
    if key not in _checked:
        try:
            engine = engines.get(command, "check", timeout_s)
            if options is not None:
                engine.new_game(options)
        except EngineError as error:
            raise InputError(f"{command[0]} does not work as a UCI engine: it {error}") from error
        _checked[key] = engine
    return _checked[key]
