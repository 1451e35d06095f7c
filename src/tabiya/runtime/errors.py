"""The errors that users see. A message names the place, the cause and the cure."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class TabiyaError(Exception):
    """Work could not go on: an engine kept failing, say, or the disk is full."""

    exit_code = 1


class InputError(TabiyaError):
    """Something that the user gave is wrong."""

    exit_code = 2


@contextmanager
def errors_at(place: object) -> Iterator[None]:
    """Put a place, such as a file or a key, before the message of any mistake in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest of `choices`, or else all of them.

    >>> suggestion("nodse", ["depth", "nodes"])
    'Did you mean "nodes"?'
    """
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    return f"Choose from: {', '.join(by_folded.values())}." if by_folded else "There are none."


def check_count(name: str, value: int | None, most: int | None = None) -> None:
    """Refuse an optional argument that is not a whole number from 1 to `most`."""
    if value is not None and (not isinstance(value, int) or not 1 <= value <= (most or value)):
        span = f"from 1 to {most:,}" if most else "of at least 1"
        cure = " Convert it with int()." * (type(value).__module__ == "numpy")
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.{cure}")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f'"{value}" is not a known {name}. {suggestion(str(value), choices)}')
