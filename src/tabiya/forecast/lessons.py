"""What all forecast models learn from: streams of games, turned into examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.forecast.sources import Source
from tabiya.forecast.timelines import DRAW, Timelines, results_of
from tabiya.runtime.errors import InputError
from tabiya.training.run import Run
from tabiya.training.stream import Stream

Examples = dict[str, NDArray[Any]]
Teacher = Callable[[pa.RecordBatch, np.random.Generator], Examples]

GAMES_AT_ONCE = 1000  # Their features are built together, which bounds the memory.
VALIDATION_GAMES = 12_000


@dataclass(frozen=True)
class Lessons:
    """What all stages of one training run share."""

    sources: Sequence[Source]
    where: str
    run: Run

    def streams(self, where: str = "true") -> tuple[Stream, Stream]:
        training, validation = (
            [source.pile(part, f"{self.where} AND {where}") for source in self.sources]
            for part in ("training", "validation")
        )
        streams = Stream.of(training, self.run.seed), Stream.of(validation, 0, VALIDATION_GAMES)
        if not all(stream.games for stream in streams):
            raise InputError(
                "Too few games are left to train this model on: it needs some both for training "
                "and for validation. Check that they have what it reads, such as evals."
            )
        return streams


def rows_of(examples: Examples, mask: NDArray[np.bool_]) -> Examples:
    return {name: values[mask] for name, values in examples.items()}


def results_for_mover(batch: pa.RecordBatch, games: Timelines) -> NDArray[np.int64]:
    return np.asarray(DRAW + games.sign.astype(int) * (results_of(batch)[games.game] - DRAW))


def joined(parts: Sequence[Examples]) -> Examples:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def examples_of(teacher: Teacher, games: pa.RecordBatch, random: np.random.Generator) -> Examples:
    starts = range(0, len(games), GAMES_AT_ONCE)
    return joined([teacher(games.slice(start, GAMES_AT_ONCE), random) for start in starts])
