"""Training examples, held as named arrays with a row for each example."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Examples = dict[str, NDArray[Any]]
ExampleBuilder = Callable[[pa.RecordBatch, np.random.Generator], Examples]

GAMES_AT_ONCE = 1000  # Their features are built together, which bounds the memory.


def rows_of(examples: Examples, mask: NDArray[np.bool_]) -> Examples:
    return {name: values[mask] for name, values in examples.items()}


def joined(parts: Sequence[Examples]) -> Examples:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def examples_of(
    build: ExampleBuilder, games: pa.RecordBatch, random: np.random.Generator
) -> Examples:
    """Build the examples of many games, a slice at a time."""
    starts = range(0, len(games), GAMES_AT_ONCE)
    return joined([build(games.slice(start, GAMES_AT_ONCE), random) for start in starts])
