"""Train a network of the outcome-prediction paper at one horizon, with that paper's settings."""

from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.forecast.data.selection_bias import DECISIVE
from tabiya.forecast.fitting.datasets import StreamedDataset, Trained, TrainingSetup
from tabiya.forecast.fitting.examples import ExampleBuilder, Examples, examples_of
from tabiya.forecast.fitting.recurrent_networks import CnnRnn, MoveRnn, Ranges
from tabiya.forecast.inputs.timelines import Timelines, white_outcomes
from tabiya.forecast.models.recurrent import row_inputs, sequence_rows, sequences
from tabiya.rules.results import LOSS
from tabiya.training.loop import seeded
from tabiya.training.schedule import Schedule
from tabiya.training.stream import GameStream

BATCH, EPOCHS = 128, 200


def train_recurrent(setup: TrainingSetup, kind: str, horizon: int, keeps_finished: bool) -> Trained:
    """Train a network to forecast from a game's first `horizon` plies.

    With `keeps_finished`, shorter games count too and are seen to their end, as they were in the
    outcome-prediction paper.
    """
    network, is_binary = (MoveRnn, True) if kind == "rnn" else (CnnRnn, False)
    conditions = ["list_count(evals_cp) > 0", f"unbiased_from <= {horizon}"]
    conditions += [DECISIVE] if is_binary else []
    conditions += [] if keeps_finished else [f"plies >= {horizon}"]
    training, validation = setup.streams(" AND ".join(conditions))
    build = partial(_examples, network.inputs, horizon, is_binary)
    held_out = examples_of(build, validation.round(0), validation.random(0))
    ranges, counts = _survey_inputs(training, build)
    weights = [1.0, 1.0] if is_binary else (counts.sum() / 3 / np.maximum(counts, 1)).tolist()
    model = seeded(lambda: network(ranges, weights), setup.options.seed)
    epoch, learning_rate = training.rounds_per_pass, 0.001 if is_binary else 0.01
    rounds = setup.options.rounds or EPOCHS * epoch
    schedule = Schedule(rounds, learning_rate, patience=15 * epoch, plateau=10 * epoch)
    dataset = StreamedDataset(build, training, held_out, (BATCH, BATCH))
    return dataset.fit("network", model, schedule, setup.options.also(kind=kind, horizon=horizon))


def _survey_inputs(games: GameStream, build: ExampleBuilder) -> tuple[Ranges, NDArray[np.int64]]:
    """Find each input's range, for the scalers, and count each result, for the class weights."""
    ranges: dict[str, tuple[float, float]] = {}
    counts = np.zeros(3, np.int64)
    for number in range(games.rounds_per_pass):
        arrays = examples_of(build, games.round(number), games.random(number))
        counts += np.bincount(arrays["result"], minlength=3)
        for name in [name for name in ("evals", "seconds", "ratings") if name in arrays]:
            low, high = ranges.get(name, (np.inf, -np.inf))
            ranges[name] = min(low, float(arrays[name].min())), max(high, float(arrays[name].max()))
    return ranges, counts


def _examples(
    inputs: tuple[str, ...], horizon: int, is_binary: bool, batch: pa.RecordBatch, _: object
) -> Examples:
    games, results = Timelines.of(batch), white_outcomes(batch)
    rows, is_real = sequence_rows(games, np.arange(len(batch)), horizon)
    by_row = {name: values for name, values in row_inputs(games).items() if name in inputs}
    return sequences(by_row, rows) | {
        "ratings": games.ratings,
        "last": is_real.sum(1) - 1,
        "result": results // LOSS if is_binary else results,
    }
