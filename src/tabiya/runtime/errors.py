"""The errors that users see. A message names the place, the cause and the cure."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class TabiyaError(Exception):
    """Work could not go on: an engine kept failing, say, or the disk is full.

    It is the base of all of Tabiya's errors. The command line prints its message and exits with 1.
    """

    exit_code = 1


class InputError(TabiyaError):
    """An argument or a file is wrong. The message names the place, the cause and the cure.

    The command line exits with 2.
    """

    exit_code = 2


class CancelledError(TabiyaError):
    """The work stopped because its `Monitor` asked. What was finished is kept, as after Ctrl-C."""


INTERRUPTIONS = (KeyboardInterrupt, CancelledError)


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
