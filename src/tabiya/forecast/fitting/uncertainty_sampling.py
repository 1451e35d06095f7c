"""Compare uncertainty sampling with uniform sampling, as the training set grows.

A game is chosen by the entropy of its forecast at one ply, and is trained on from that ply onwards.
Training on its earlier plies would leak their future through the choice.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.stats import entropy

from tabiya.forecast.data.splits import DatePart
from tabiya.forecast.fitting.datasets import TrainingSetup
from tabiya.forecast.fitting.examples import Examples, examples_of, joined, rows_of
from tabiya.forecast.fitting.feedforward import BATCH, LARGE_BATCH, predicted_chances
from tabiya.forecast.fitting.feedforward_networks import Forecaster
from tabiya.forecast.inputs.feature_sets import inputs_with_pools
from tabiya.forecast.inputs.timelines import Chances, Timelines, mover_outcomes
from tabiya.forecast.models.feedforward import judge_logits
from tabiya.runtime.errors import InputError
from tabiya.runtime.inference import OnnxModel
from tabiya.runtime.storage.files import make_folder
from tabiya.stats.bootstrap import percentile_interval, resampled_means
from tabiya.stats.intervals import with_interval
from tabiya.stats.prediction.scoring import log_losses
from tabiya.training.loop import Dataset, Learnable, fit, seeded
from tabiya.training.schedule import Schedule
from tabiya.training.stream import GameStream, minibatches

PLY_STEP = 3
FIRST_SIZE, POOL_ROUNDS = 125, 4
SCHEDULE = Schedule(8, 3e-3, patience=3, weight_decay=0.1)
STRATEGIES = ("uniform", "uncertainty")


def sampling_table(setup: TrainingSetup, judge: bytes, ply: int) -> pd.DataFrame:
    """Keep doubling the training games by each strategy, and score the test games at `ply`."""
    read, seed = partial(_read, setup, OnnxModel(judge), ply), setup.options.seed
    pool, held_out, test = read("training", POOL_ROUNDS), read("validation", 1), read("test", 2)
    test = rows_of(test, test["is_first"])
    game, firsts = np.cumsum(pool["is_first"]) - 1, rows_of(pool, pool["is_first"])
    order = np.random.default_rng(seed).permutation(len(firsts["result"]))
    chosen = dict.fromkeys(STRATEGIES, order[:FIRST_SIZE])
    rows: list[dict[str, object]] = []
    while True:
        size, scores, results = len(chosen["uniform"]), [], test["result"]
        for strategy in STRATEGIES:
            examples = rows_of(pool, np.isin(game, chosen[strategy]))
            model = _train(setup, examples, held_out, f"{strategy}-{size}")
            chances = predicted_chances(model, test)
            scores.append([log_losses(chances, results), chances.argmax(1) == results])
            uncertainty = np.asarray(entropy(predicted_chances(model, firsts), axis=1))
            uncertainty[chosen[strategy]] = np.inf  # The games that were chosen stay chosen.
            ranking = order if strategy == "uniform" else np.argsort(-uncertainty)
            chosen[strategy] = ranking[: 2 * size]
        rows += _scored(size, resampled_means(np.transpose(scores, (2, 0, 1)), seed=seed))
        if 2 * size > len(order):
            return pd.DataFrame(rows).assign(test_games=len(results))


def _read(
    setup: TrainingSetup, judge: OnnxModel, ply: int, part: DatePart, rounds: int
) -> Examples:
    """Make examples of every third position from `ply` on. `is_first` marks each game's first."""

    def build(batch: pa.RecordBatch, _: object) -> Examples:
        games = Timelines.of(setup.ratings.applied(batch))
        examples: Examples = {
            **inputs_with_pools(games, judge_logits(judge, games)),
            "result": mover_outcomes(batch, games),
            "is_first": games.ply == ply,
        }
        return rows_of(examples, (games.ply >= ply) & ((games.ply - ply) % PLY_STEP == 0))

    game_sets = setup.game_sets(part, f"plies > {ply} AND unbiased_from <= {ply}")
    stream = GameStream.of(game_sets, setup.options.seed)
    if not stream.games:
        raise InputError(f"No {part} game passes ply {ply}, so samplings cannot be compared.")
    numbers = range(min(rounds, stream.rounds_per_pass))
    return joined([examples_of(build, stream.round(n), stream.random(n)) for n in numbers])


def _train(setup: TrainingSetup, examples: Examples, held_out: Examples, name: str) -> Learnable:
    def batches(number: int) -> Iterator[Examples]:
        size = min(BATCH, len(examples["result"]) // 32 + 1)  # At least about 32 steps a round.
        return minibatches(examples, size, np.random.default_rng(number))

    model = seeded(lambda: Forecaster(held_out), setup.options.seed)
    dataset = Dataset(batches, lambda: minibatches(held_out, LARGE_BATCH))
    options = replace(setup.options, out=make_folder(setup.options.out / "sampling"))
    fit(name, model, dataset, SCHEDULE, options)
    return model


def _scored(size: int, draws: Chances) -> Iterator[dict[str, object]]:
    """Yield a row for each strategy. `draws` has the shape (resamples, strategies, 2 metrics)."""
    for index, strategy in enumerate(STRATEGIES):
        loss, accuracy = draws[:, index].T
        row = {"games": size, "sampling": strategy}
        row |= with_interval("log_loss", percentile_interval(loss))
        row |= with_interval("accuracy", percentile_interval(accuracy))
        change = percentile_interval(loss - draws[:, 0, 0])
        yield row | (with_interval("against_uniform", change) if index else {})
