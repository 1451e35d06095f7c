"""Stream the games of a training run, and fit a network to the examples made from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tabiya.forecast.data.ratings_before import RatingsBefore
from tabiya.forecast.data.splits import DatePart, DateSplit
from tabiya.forecast.fitting.examples import ExampleBuilder, Examples, examples_of
from tabiya.forecast.fitting.stratified_stream import StratifiedStream
from tabiya.runtime.errors import InputError
from tabiya.training.export import exported
from tabiya.training.loop import Dataset, Learnable, fit
from tabiya.training.options import TrainingOptions
from tabiya.training.schedule import RoundMetrics, Schedule
from tabiya.training.stream import GameSet, GameStream, minibatches

Trained = tuple[bytes, list[RoundMetrics]]  # A network in ONNX, and its figures for each round.

VALIDATION_GAMES = 12_000


@dataclass(frozen=True)
class TrainingSetup:
    """What all networks of one training run share. `where` is the protocol's filter, in SQL."""

    splits: Sequence[DateSplit]
    where: str
    options: TrainingOptions
    ratings: RatingsBefore

    def game_sets(self, part: DatePart, where: str) -> list[GameSet]:
        return [split.game_set(part, f"{self.where} AND {where}") for split in self.splits]

    def streams(self, where: str = "true") -> tuple[GameStream, GameStream]:
        """Return the training and the validation games that also meet the SQL condition."""
        streams = (
            GameStream.of(self.game_sets("training", where), self.options.seed),
            GameStream.of(self.game_sets("validation", where), 0, VALIDATION_GAMES),
        )
        if not all(stream.games for stream in streams):
            raise InputError(
                "Too few games are left to train this model on: it needs some both for training "
                "and for validation. Check that they have what it reads, such as evals."
            )
        return streams


@dataclass(frozen=True)
class StreamedDataset:
    """Training examples that are built anew from each round's games, and fixed validation ones."""

    build: ExampleBuilder
    training: GameStream | StratifiedStream
    held_out: Examples
    batch_sizes: tuple[int, int]  # For training, and for validation.

    def fit(self, name: str, model: Learnable, schedule: Schedule, run: TrainingOptions) -> Trained:
        """Train the model in place, and export it as it was after its best round."""
        dataset = Dataset(self._batches, lambda: minibatches(self.held_out, self.batch_sizes[1]))
        history = fit(name, model, dataset, schedule, run)
        return exported(model, next(minibatches(self.held_out, 2))), history

    def _batches(self, number: int) -> Iterator[Examples]:
        games, random = self.training.round(number), self.training.random(number)
        return minibatches(examples_of(self.build, games, random), self.batch_sizes[0], random)
