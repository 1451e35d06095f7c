"""Move data between NumPy and Arrow through their buffers.

`pyarrow.array` and `to_numpy` would load pandas, which takes as long as importing 20,000 games.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from tabiya.rules.replay import Offsets
from tabiya.rules.text import Text

Value = TypeVar("Value")
Other = TypeVar("Other")
Mask = NDArray[np.bool_]


def _bitmap(mask: Mask | None) -> pa.Buffer:
    return None if mask is None else pa.py_buffer(np.packbits(mask, bitorder="little"))


def to_arrow(values: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    """Wrap numbers or truth values, with null wherever `valid` is false."""
    data = _bitmap(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [_bitmap(valid), data])


def to_numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """View numbers or truth values that have no nulls."""
    if not len(array):
        return np.empty(0, array.type.to_pandas_dtype())
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    if pa.types.is_boolean(array.type):
        return np.from_dlpack(array.cast(pa.uint8())).view(np.bool_)
    return np.from_dlpack(array)


def offsets_of(lengths: NDArray[Any]) -> Offsets:
    """Return where items of these lengths begin, and where the last ends. Shape: (items + 1,)."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)


def to_strings(text: Text | bytes, offsets: Offsets, valid: Mask | None = None) -> pa.Array:
    buffers = [_bitmap(valid), pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def from_strings(strings: pa.Array) -> tuple[Text, Offsets]:
    """Undo `to_strings`."""
    _, offsets, text = strings.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(strings) + 1, strings.offset * 4)
    # Numba compiles a function again for an array that differs only in being writable.
    view = np.frombuffer(text or b"", np.uint8)
    view.flags.writeable = False
    return view, bounds.copy()


def string_array(values: Sequence[str | None]) -> pa.Array:
    encoded = [(value or "").encode(errors="replace") for value in values]
    offsets = offsets_of(np.array([len(value) for value in encoded], np.int32))
    valid = np.array([value is not None for value in values], np.bool_)
    return to_strings(b"".join(encoded), offsets, valid)


def to_lists(items: pa.Array, lengths: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    """Cut `items` into lists of these lengths."""
    buffers = [_bitmap(valid), pa.py_buffer(offsets_of(lengths))]
    return pa.Array.from_buffers(pa.list_(items.type), len(lengths), buffers, children=[items])


@dataclass(frozen=True)
class Coded(Generic[Value]):
    """A dictionary-encoded column, so that Python code runs only once for each distinct value.

    >>> Coded.of(string_array(["a", None, "a"])).map(lambda text: text == "a").array(bool)
    array([ True, False,  True])
    """

    codes: NDArray[np.int32]  # (rows,)
    values: Sequence[Value]

    @staticmethod
    def of(strings: pa.Array) -> "Coded[str]":
        """Encode a column of text, in which a null becomes an empty string."""
        encoded = strings.dictionary_encode(null_encoding="encode")
        values = [value or "" for value in encoded.dictionary.to_pylist()]
        return Coded(to_numpy(encoded.indices), values)

    def __getitem__(self, row: int) -> Value:
        return self.values[int(self.codes[row])]

    def map(self, function: Callable[[Value], Other]) -> "Coded[Other]":
        return Coded(self.codes, [function(value) for value in self.values])

    def changed(self, rows: Mask, function: Callable[[Value], Value]) -> "Coded[Value]":
        """Apply a function to some rows only."""
        if not rows.any():
            return self
        codes = np.where(rows, self.codes + len(self.values), self.codes)
        return Coded(codes, [*self.values, *map(function, self.values)])

    def array(self, dtype: DTypeLike) -> NDArray[Any]:
        return np.array(self.values, dtype)[self.codes]

    def where(self, test: Callable[[Value], object]) -> Mask:
        return np.array([bool(test(value)) for value in self.values], np.bool_)[self.codes]

    def numbers(self, dtype: DTypeLike) -> pa.Array:
        """Make an Arrow column of numbers, with null for None."""
        known = np.array([value is not None for value in self.values], np.bool_)
        numbers = np.array([value or 0 for value in self.values], dtype)
        return to_arrow(numbers[self.codes], known[self.codes])

    def strings(self: "Coded[str | None] | Coded[str]") -> pa.Array:
        """Make an Arrow column of text, with null for None."""
        return string_array(self.values).take(to_arrow(self.codes))
