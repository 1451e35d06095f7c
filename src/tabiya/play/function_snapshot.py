"""A user's Python function as a player: its name, its digest, and a copy for the workers.

The copy is what plays, and the digest tells a resumed run whether the function has changed.
Both cover the function, and whatever it uses from its own module or from the script or notebook.
Other modules are known only by name, and workers import them.
"""

import dis
import hashlib
import inspect
import io
import pkgutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import cloudpickle

from tabiya.runtime.errors import InputError

PICKLE_PROTOCOL = 4  # Fixed, so that a digest does not change with Python's default.
_CACHED_FUNCTION = type(lru_cache(id))


class FunctionSnapshot(NamedTuple):
    """A function as it was when a run began."""

    pickled: bytes
    digest: str
    takes_random: bool


def function_name(function: Callable[..., Any] | str) -> str:
    """Name a function as "module:function". A callable object is named for its class.

    >>> function_name(partial(inspect.getdoc))
    'inspect:getdoc'
    """
    if isinstance(function, str):
        return function
    if isinstance(function, partial):
        return function_name(function.func)
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def take_snapshot(given: Callable[..., Any] | str) -> FunctionSnapshot:
    """Copy a function, after importing it if only its name is given."""
    try:
        function = pkgutil.resolve_name(given) if isinstance(given, str) else given
    except Exception as error:  # Importing runs the user's module, which may raise anything.
        raise InputError(
            f'"{given}" cannot be imported: {error}. Put its module on PYTHONPATH, or, if it is '
            "from a script or a notebook, call Tabiya from there."
        ) from error
    try:
        signature = inspect.signature(function)
        takes_random = "random" in signature.parameters
        signature.bind("board", **({"random": None} if takes_random else {}))
    except (TypeError, ValueError) as error:
        raise InputError(f"it must take (board) or (board, random): {error}.") from error
    module = function_name(function).partition(":")[0]
    try:
        _DigestPickler(described := io.BytesIO(), module).dump(function)
        pickled = _pickled_by_value(function, module)
    except Exception as error:  # The user's objects pickle themselves, and may raise anything.
        raise InputError(
            f"it uses something that cannot be sent to a worker: {error}. "
            "Move that to a module of its own, and import the module."
        ) from error
    return FunctionSnapshot(pickled, hashlib.sha256(described.getvalue()).hexdigest(), takes_random)


def _pickled_by_value(function: Callable[..., Any], module: str) -> bytes:
    """Pickle the code itself, since a worker's own import of the module might differ from ours."""
    with ExitStack() as undo:
        if module in sys.modules.keys() - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[module])
            undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[module])
        _CopyPickler(pickled := io.BytesIO()).dump(function)
    return pickled.getvalue()


class _CopyPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also copies a function under `functools.cache`, which pickle would send by its name alone."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION):
            return _with_cache, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _with_cache(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


class _DigestPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes what decides a function's moves, in bytes that are the same in every process.

    An ordinary pickle would also hold file names, line numbers and sets in a random order. Code
    is written as bytecode, because a source file may be missing, or newer than the code that runs.
    """

    def __init__(self, file: io.BytesIO, module: str) -> None:
        super().__init__(file, PICKLE_PROTOCOL)
        self._own_modules, self._seen = {module, "__main__"}, list[object]()

    def persistent_id(self, value: Any) -> object:
        """Return what to write in place of a value, or None to pickle the value itself."""
        if type(value) is str:  # Pickle writes equal strings differently if they are one object.
            return value.encode(errors="surrogatepass")
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if inspect.ismodule(value):
            return [value.__name__]
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, FunctionType | type):
            return self._definition(value)
        # Such as a function under `functools.cache`, which would be written by its name alone.
        return [value.__wrapped__] if callable(value) and hasattr(value, "__wrapped__") else None

    def _definition(self, value: FunctionType | type) -> object:
        is_own = value.__module__ in self._own_modules or "<" in value.__qualname__
        if not is_own or value in self._seen:
            return [value.__qualname__]
        self._seen.append(value)
        if isinstance(value, type):
            members = vars(value).items()
            kept = {k: v for k, v in members if callable(v) or not k.startswith(("__", "_abc_"))}
            return value.__bases__, kept
        used = {name: value.__globals__.get(name) for name in _global_names(value.__code__)}
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, used, enclosed


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _global_names(instruction.argval)
