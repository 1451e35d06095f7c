"""Read and write ASCII text in arrays of bytes, which is how compiled code sees it."""

import numpy as np
from numpy.typing import NDArray

from tabiya.runtime.compiled import inlined

Text = NDArray[np.uint8]

END = 256  # What `byte_at` gives past the end: one more than any byte.
ZERO, NINE = b"09"
MAX_DIGITS = 7  # Keeps a number far from overflow, even when scaled by 100.


def as_text(data: bytes) -> Text:
    return np.frombuffer(data, np.uint8)


def byte_set(members: bytes) -> NDArray[np.bool_]:
    """Make a table that tells whether a byte is a member. `END` never is."""
    table = np.zeros(END + 1, np.bool_)
    table[list(members)] = True
    return table


def byte_values(members: bytes, first: int = 0) -> NDArray[np.int8]:
    """Make a table that numbers the members from `first`, and has -1 for all else."""
    table = np.full(END + 1, -1, np.int8)
    table[list(members)] = range(first, first + len(members))
    return table


@inlined
def byte_at(text: Text, at: int) -> int:
    """Read a byte, or `END`. Readers look ahead only through this, so none can overrun."""
    # Unsigned, one comparison covers both ends, and Numba adds no test for a negative index.
    index = np.uint64(at)
    return int(text[index]) if index < np.uint64(len(text)) else END


@inlined
def skip(text: Text, at: int, members: NDArray[np.bool_]) -> int:
    """Return the first place from `at` on whose byte is not in a `byte_set`."""
    while members[byte_at(text, at)]:
        at += 1
    return at


@inlined
def starts_with(text: Text, at: int, word: Text) -> bool:
    matched = 0
    while matched < len(word) and byte_at(text, at + matched) == word[matched]:
        matched += 1
    return matched == len(word)


@inlined
def read_number(text: Text, at: int) -> tuple[int, int]:
    """Read up to `MAX_DIGITS` digits. Return their value and the place after them."""
    value, limit = 0, at + MAX_DIGITS
    while at < limit and ZERO <= byte_at(text, at) <= NINE:
        value = 10 * value + byte_at(text, at) - ZERO
        at += 1
    return value, at


@inlined
def put(text: Text, at: int, byte: int) -> int:
    """Write a byte, and return the place after it."""
    text[at] = byte
    return at + 1
