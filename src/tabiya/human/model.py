"""The one interface of all models of people's moves."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tabiya.decisions.turns import FloatArray, IntArray, Turns
from tabiya.engines.analysis import AnalysisSettings
from tabiya.games.library.pool_notes import PoolCoverage, gap_cautions, pool_gaps
from tabiya.runtime.errors import InputError
from tabiya.runtime.progress import progress
from tabiya.runtime.storage import formats
from tabiya.training.model_folder import FolderFormat

FORMAT = FolderFormat(
    formats.MOVE_MODEL, "tabiya moves train", ("network.onnx", "think_time.onnx", "reference.json")
)
SUM_TOLERANCE = 0.002  # Enough for a network that computes in half precision.


class FittedAnalysis(NamedTuple):
    """The engine and depth that a model was fitted to. Another's evaluations differ."""

    engine: str
    depth: int | None

    @staticmethod
    def of(settings: AnalysisSettings) -> "FittedAnalysis":
        return FittedAnalysis(settings.engine_name, settings.limit.depth)

    def __str__(self) -> str:
        return f"{self.engine} at depth {self.depth}"


class MoveModel(ABC):
    """A model of people's moves. To try your own, subclass it and write `predict`.

    No turn that `predict` gets holds the move that was played, or anything after it. A batch holds
    at most one turn of a game, and a game's turns come in order, so the others do not tell either.

    Attributes:
        name: What tables call the model. By default, the name of its class.
        chunk_size: The most turns that `predict` gets at once.

    Example:
        >>> import chess, tabiya
        >>> class Uniform(tabiya.MoveModel):
        ...     def predict(self, turns):
        ...         return turns.is_legal / turns.is_legal.sum(axis=1, keepdims=True)
        >>> turns = tabiya.Turns.of_boards([chess.Board()], ratings=[(1500, 1500)])
        >>> float(Uniform()(turns)[0, 0])
        0.05
    """

    name = ""
    chunk_size = 512
    fitted_to: FittedAnalysis | None = None  # Set if it reads the engine's lines.
    trained_on: tuple[str, ...] = ()  # The fingerprints of the libraries that it was trained on.
    coverage: Sequence[PoolCoverage] = ()  # The pools and speeds of those games, if known.
    timed_coverage: Sequence[PoolCoverage] = ()  # Of those that it learnt thinking times from.

    @abstractmethod
    def predict(self, turns: Turns) -> FloatArray:
        """Return each legal move's probability, and 0 for padding, shaped as `turns.is_legal`."""

    def think_times(self, turns: Turns) -> FloatArray | None:
        """Return the seconds within which 5, 10, 25, 50, 75, 90 and 95% of people would move.

        The shape is (turns, 7). A model that knows nothing of times returns None.
        """
        return None

    def pool_cautions(self, batch: pa.RecordBatch, ratings: FloatArray, unit: str) -> list[str]:
        """Warn of the rows of a library's batch on whose pool, speed or ratings it has no data."""
        if not self.coverage:
            return []
        return gap_cautions(pool_gaps(batch, ratings, self.coverage), unit)

    def __str__(self) -> str:
        return self.name or type(self).__name__

    def __call__(self, turns: Turns) -> FloatArray:
        """Predict any number of turns, in batches, and check that the results are probabilities."""
        chances, batches = np.zeros(turns.legal.shape), self._batches(turns)
        reported = progress(str(self), len(turns), "decisions")
        with reported if len(batches) > 1 else nullcontext(lambda count: None) as advance:
            for rows in filter(len, batches):
                returned = self.predict(turns[rows].without_future())
                chances[rows] = self._checked(returned, turns[rows])
                advance(len(rows))
        return chances

    def _batches(self, turns: Turns) -> list[IntArray]:
        """Go ply by ply, as a later turn's history holds the move that an earlier one asks for."""
        plies = (np.flatnonzero(turns.ply == ply) for ply in np.unique(turns.ply))
        return [batch for rows in plies for batch in _split(rows, self.chunk_size)]

    def _checked(self, returned: object, turns: Turns) -> FloatArray:
        try:
            chances = np.asarray(returned, float)
        except (TypeError, ValueError):
            chances = np.empty(0)
        if chances.shape != turns.legal.shape:
            raise InputError(
                f"The model {self} must return numbers in an array of shape {turns.legal.shape}, "
                "with a row for each turn and a column for each of `turns.is_legal`."
            )
        for fault, is_wrong in {
            "a negative number or NaN": ~(chances >= 0).all(1),
            "a probability for padding": (chances != 0).any(1, where=~turns.is_legal),
            "numbers whose sum is not 1": abs(chances.sum(1) - 1) > SUM_TOLERANCE,
        }.items():
            if is_wrong.any():
                raise InputError(
                    f"The model {self} gave {fault} in {turns.board(int(is_wrong.argmax())).fen()}"
                    ". It must give probabilities to legal moves alone, and they must sum to 1."
                )
        return chances

    def cautions(self, settings: AnalysisSettings) -> list[str]:
        """Warn if the model reads another engine or depth than it was fitted to."""
        if self.fitted_to in (None, used := FittedAnalysis.of(settings)):
            return []
        return [f"{self} was fitted to {self.fitted_to}, and reads {used} here."]


class LoadedModel(MoveModel):
    """A model whose code is Tabiya's own.

    Tests show that it reads each turn alone, so a game's turns may share a batch. That keeps a
    network's batches full, and lets a language model reuse the text of the turn before.
    """

    source = ""  # A name by which `load_move_model` finds it from any working folder.
    digest = ""  # The SHA-256 of its network, if it is one that `moves train` makes.
    knows_pools = True  # False for a model of format 1 or 2, which takes any rating for Lichess's.

    def _batches(self, turns: Turns) -> list[IntArray]:
        rows = np.arange(len(turns))
        return [rows] if len(rows) < 4 * self.chunk_size else _split(rows, self.chunk_size)


def _split(rows: IntArray, size: int) -> list[IntArray]:
    return np.split(rows, range(size, len(rows), size))
