"""Tell whether a game has been seen before, by a 64-bit key."""

import tempfile
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.games.arrays import from_strings
from tabiya.rules.position import mix
from tabiya.rules.replay import Offsets
from tabiya.rules.text import Text
from tabiya.runtime.compiled import compiled

Keys = NDArray[np.int64]

UNSEEN = -1
# A copy's completeness is one number. From the highest bits down, it holds the game's length, how
# well it is annotated, and a digest of its moves and result.
ANNOTATION_BITS, DIGEST_BITS = 2, 13
MAX_RUN_KEYS_IN_MEMORY = 1 << 22


def hash_strings(strings: pa.Array) -> Keys:
    """Hash each string. Libraries store these keys, so the function is part of their format."""
    return hash_slices(*from_strings(strings))


def hash_slices(items: NDArray[Any], offsets: Offsets) -> Keys:
    """Hash the bytes of each slice of an array. Shape: (slices,)."""
    data = np.ascontiguousarray(items).view(np.uint8)
    data.flags.writeable = False
    keys = np.empty(len(offsets) - 1, np.int64)
    _hash_slices(data, offsets * np.int32(items.itemsize), keys)
    return keys


def hash_rows(*columns: NDArray[Any]) -> Keys:
    """Hash each row of some columns of integers. Shape: (rows,)."""
    rows = np.column_stack(columns).astype("<i8")
    return hash_slices(rows.ravel(), np.arange(len(rows) + 1, dtype=np.int32) * len(columns))


@compiled
def _hash_slices(data: Text, offsets: Offsets, keys: Keys) -> None:
    for index in range(len(keys)):
        key = mix(offsets[index + 1] - offsets[index], -1)
        for at in range(offsets[index], offsets[index + 1]):
            key = mix(key, data[at])
        keys[index] = key


def is_more_complete(values: NDArray[np.int32], before: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Compare the completeness of copies with that of earlier ones, apart from the digest."""
    return np.asarray(values >> DIGEST_BITS > before >> DIGEST_BITS)


def contradicts(values: NDArray[np.int32], before: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Mark the copies that are as long as an earlier one, but have other moves or result."""
    changed = values ^ before
    is_as_long = changed >> DIGEST_BITS + ANNOTATION_BITS == 0
    return np.asarray(is_as_long & (changed % (1 << DIGEST_BITS) != 0))


class _SortedRun(NamedTuple):
    keys: Keys  # Sorted. Of equal keys, the last has the highest value.
    values: NDArray[np.int32]


class KeyIndex:
    """The highest value recorded for each key, in 12 bytes a key.

    It is a log-structured merge tree: sorted runs of similar size are merged. Large runs move to a
    memory-mapped file, so a whole Lichess month needs no more memory than a part of it.
    """

    def __init__(self, scratch_folder: str | None = None) -> None:
        self._scratch_folder = scratch_folder
        self._in_memory: list[_SortedRun] = []
        self._on_disk: list[_SortedRun] = []

    def record(self, keys: Keys, values: NDArray[np.int32]) -> NDArray[np.int32]:
        """Record values in order. Return the highest that each key had before, or `UNSEEN`.

        >>> KeyIndex().record(np.array([7, 8, 7, 7]), np.array([2, 0, 1, 5], np.int32)).tolist()
        [-1, -1, 2, 2]
        """
        order, places = _grouped(keys)
        keys, values = keys[order], values[order]
        # An offset puts each key's values above all earlier keys', so one running maximum serves.
        offset = np.cumsum(places == 0) << 32
        best_so_far = np.maximum.accumulate(offset + values) - offset
        before = np.maximum(self._highest(keys), np.where(places, np.roll(best_so_far, 1), UNSEEN))
        self._add(_SortedRun(keys[values > before], values[values > before]))
        return _unsorted(before, order)

    def count_earlier(self, keys: Keys) -> NDArray[np.int32]:
        """Count the keys in order. Return how many times each had come before.

        >>> KeyIndex().count_earlier(np.array([7, 8, 7, 7])).tolist()
        [0, 0, 1, 2]
        """
        order, places = _grouped(keys)
        earlier = (self._highest(keys[order]) + 1 + places).astype(np.int32)
        self._add(_SortedRun(keys[order], earlier))
        return _unsorted(earlier, order)

    def _highest(self, sorted_keys: Keys) -> NDArray[np.int32]:
        highest = np.full(len(sorted_keys), UNSEEN, np.int32)
        for run in self._on_disk + self._in_memory:
            last = np.searchsorted(run.keys, sorted_keys, side="right") - 1
            found = run.keys[last] == sorted_keys
            highest[found] = run.values[last[found]]
        return highest

    def _add(self, run: _SortedRun) -> None:
        if not len(run.keys):
            return
        while self._in_memory and len(self._in_memory[-1].keys) < 2 * len(run.keys):
            run = _merged(self._in_memory.pop(), run)
        if len(run.keys) < MAX_RUN_KEYS_IN_MEMORY:
            self._in_memory.append(run)
        else:
            self._on_disk.append(_SortedRun(self._mapped(run.keys), self._mapped(run.values)))

    def _mapped(self, array: NDArray[Any]) -> NDArray[Any]:
        with tempfile.TemporaryFile(dir=self._scratch_folder) as file:
            array.tofile(file)
            file.flush()
            return np.memmap(file, array.dtype, mode="r")


def _merged(older: _SortedRun, newer: _SortedRun) -> _SortedRun:
    keys = np.concatenate([older.keys, newer.keys])
    order = np.argsort(keys, kind="stable")
    return _SortedRun(keys[order], np.concatenate([older.values, newer.values])[order])


def _grouped(keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the stable order of the keys, and each sorted key's place among its equals."""
    order = np.argsort(keys, kind="stable")
    return order, np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])


def _unsorted(values: NDArray[Any], order: NDArray[np.intp]) -> NDArray[np.int32]:
    result = np.empty(len(values), np.int32)
    result[order] = values
    return result
