"""Train one of the report's two models at one horizon, with the report's settings."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.forecast.lessons import Examples, Lessons, examples_of
from tabiya.forecast.paper import row_inputs, sequence_rows, sequences
from tabiya.forecast.paper_networks import CnnRnn, MoveRnn, Ranges
from tabiya.forecast.timelines import BLACK_WINS, Timelines, results_of
from tabiya.training.export import exported
from tabiya.training.loop import Course, fit, seeded
from tabiya.training.schedule import Round, Schedule
from tabiya.training.stream import Stream, minibatches

BATCH, EPOCHS = 128, 200


def train_paper_model(
    lessons: Lessons, kind: str, horizon: int, keeps_finished: bool
) -> tuple[bytes, list[Round]]:
    """With `keeps_finished`, as in the report, a game that ends too soon is seen whole."""
    network, is_final = (MoveRnn, True) if kind == "rnn" else (CnnRnn, False)
    conditions = ["list_count(evals_cp) > 0", f"fair_from <= {horizon}"]
    conditions += ["result != '1/2-1/2'"] if is_final else []
    conditions += [] if keeps_finished else [f"plies >= {horizon}"]
    training, validation = lessons.streams(" AND ".join(conditions))
    teacher = partial(_examples, network.inputs, horizon, is_final)
    held = examples_of(teacher, validation.round(0), validation.random(0))

    def examples(number: int) -> Examples:
        return examples_of(teacher, training.round(number), training.random(number))

    def batches(number: int) -> Iterator[Examples]:
        return minibatches(examples(number), BATCH, training.random(number))

    ranges, counts = survey(training, examples)
    weights = [1.0, 1.0] if is_final else (counts.sum() / 3 / np.maximum(counts, 1)).tolist()
    model = seeded(lambda: network(ranges, weights), lessons.run.seed)
    epoch = training.rounds_per_pass
    rounds = lessons.run.rounds or EPOCHS * epoch
    schedule = Schedule(
        rounds, 0.001 if is_final else 0.01, patience=15 * epoch, plateau=10 * epoch
    )
    course = Course(batches, lambda: minibatches(held, BATCH))
    history = fit("network", model, course, schedule, lessons.run.also(kind=kind, horizon=horizon))
    return exported(model, next(minibatches(held, 2))), history


def survey(
    training: Stream, examples: Callable[[int], Examples]
) -> tuple[Ranges, NDArray[np.int64]]:
    """Find the scalers' ranges and the results' counts, in training games and up to the horizon."""
    ranges: dict[str, tuple[float, float]] = {}
    counts = np.zeros(3, np.int64)
    for arrays in map(examples, range(training.rounds_per_pass)):
        counts += np.bincount(arrays["result"], minlength=3)
        for name in [name for name in ("evals", "seconds", "ratings") if name in arrays]:
            low, high = ranges.get(name, (np.inf, -np.inf))
            ranges[name] = min(low, float(arrays[name].min())), max(high, float(arrays[name].max()))
    return ranges, counts


def _examples(
    inputs: tuple[str, ...], horizon: int, is_binary: bool, batch: pa.RecordBatch, _: object
) -> Examples:
    games, results = Timelines.of(batch), results_of(batch)
    rows, is_real = sequence_rows(games, np.arange(len(batch)), horizon)
    by_row = {name: values for name, values in row_inputs(games).items() if name in inputs}
    return sequences(by_row, rows) | {
        "ratings": games.ratings,
        "last": is_real.sum(1) - 1,
        "result": results // BLACK_WINS if is_binary else results,
    }
