"""Check the arguments of public functions, and name their parameters in messages."""

import functools
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from tabiya.runtime.errors import InputError, suggestion

ArgumentsT = ParamSpec("ArgumentsT")
ReturnedT = TypeVar("ReturnedT")

_spelling: ContextVar[Callable[[str], str]] = ContextVar("spelling", default="`{}`".format)


def parameter(name: str) -> str:
    """Name a public function's parameter in a message, as the user would have to write it.

    >>> parameter("games_per_cell")
    '`games_per_cell`'
    >>> with parameters_spelled(lambda name: "--" + name.replace("_", "-")):
    ...     parameter("games_per_cell")
    '--games-per-cell'
    """
    return _spelling.get()(name)


@contextmanager
def parameters_spelled(spell: Callable[[str], str]) -> Iterator[None]:
    """Let a front end, such as the command line, say what it calls each parameter."""
    token = _spelling.set(spell)
    try:
        yield
    finally:
        _spelling.reset(token)


def check_count(name: str, value: int | None, most: int | None = None, least: int = 1) -> None:
    """Refuse a value of the parameter `name` that is neither None nor a whole number in range."""
    if value is not None and (not isinstance(value, int) or not least <= value <= (most or value)):
        span = f"from {least} to {most:,}" if most else f"of at least {least}"
        raise InputError(f"{parameter(name)} must be a whole number {span}, not {value!r}.")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    """Refuse a value of the parameter `name` that is not among its `choices`."""
    if value not in choices:
        hint = suggestion(str(value), choices)
        raise InputError(f'{parameter(name)} cannot be "{value}". {hint}')


def plain_numbers(value: Any) -> Any:
    """Turn NumPy's numbers and arrays into Python's, also inside lists, tuples and dicts.

    >>> import numpy as np
    >>> plain_numbers({"plies": np.arange(2), "sprt": (np.float32(0), np.int64(5))})
    {'plies': [0, 1], 'sprt': (0.0, 5)}
    """
    if type(value) in (list, tuple):
        return type(value)(map(plain_numbers, value))
    if type(value) is dict:
        return {plain_numbers(key): plain_numbers(item) for key, item in value.items()}
    # Asking for the method, and not for the type, keeps NumPy out of the command's start.
    return value.tolist() if hasattr(value, "tolist") else value


def takes_numpy_numbers(
    function: Callable[ArgumentsT, ReturnedT],
) -> Callable[ArgumentsT, ReturnedT]:
    """Give a public function its arguments as `plain_numbers`, which JSON and SQLite can store."""

    @functools.wraps(function)
    def call(*args: ArgumentsT.args, **kwargs: ArgumentsT.kwargs) -> ReturnedT:
        return function(*plain_numbers(args), **plain_numbers(kwargs))

    return call
