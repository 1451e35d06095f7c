"""Does it pay to train on the games that the model is least sure of, and how many are needed?

A game is chosen by the forecast at one ply, and learnt from that ply on. To choose it by a later
ply would tell the earlier ones about their future.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.stats import entropy

from tabiya.forecast.features import features_of
from tabiya.forecast.lessons import (
    Examples,
    Lessons,
    examples_of,
    joined,
    results_for_mover,
    rows_of,
)
from tabiya.forecast.networks import Forecaster
from tabiya.forecast.our_lessons import BATCH, LARGE_BATCH, chances_by
from tabiya.forecast.ours import judged_by
from tabiya.forecast.sources import DatePart
from tabiya.forecast.timelines import Chances, Timelines
from tabiya.report.figures import (
    Chart,
    line_chart,
    plain_log_axis,
)
from tabiya.report.page import Gallery, Section
from tabiya.report.tables import CHANGE, PERCENT, PRECISE, WHOLE, Column, Table
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import make_folder
from tabiya.runtime.inference import Model
from tabiya.stats.bootstrap import percentile_interval, resampled_means
from tabiya.stats.intervals import with_interval
from tabiya.stats.scoring import log_losses
from tabiya.training.loop import Course, Learnable, fit, seeded
from tabiya.training.schedule import Schedule
from tabiya.training.stream import Stream, minibatches

PLY, PLY_STEP = 40, 3
FIRST_SIZE, POOL_ROUNDS = 125, 4
SCHEDULE = Schedule(8, 3e-3, patience=3, weight_decay=0.1)
STRATEGIES = ("uniform", "uncertainty")


def sampling_table(lessons: Lessons, judge: bytes) -> pd.DataFrame:
    """Double the training games again and again by each strategy, and score the test games."""
    read = partial(_read, lessons, Model(judge))
    pool, held, test = read("training", POOL_ROUNDS), read("validation", 1), read("test", 2)
    test = rows_of(test, test["is_first"])
    owner, firsts = np.cumsum(pool["is_first"]) - 1, rows_of(pool, pool["is_first"])
    order = np.random.default_rng(lessons.run.seed).permutation(len(firsts["result"]))
    chosen = dict.fromkeys(STRATEGIES, order[:FIRST_SIZE])
    rows: list[dict[str, object]] = []
    while True:
        size, scores = len(chosen["uniform"]), []
        for strategy in STRATEGIES:
            examples = rows_of(pool, np.isin(owner, chosen[strategy]))
            model = _train(lessons, examples, held, f"{strategy}-{size}")
            chances = chances_by(model, test["features"])
            scores.append(
                [log_losses(chances, test["result"]), chances.argmax(1) == test["result"]]
            )
            doubt = np.asarray(entropy(chances_by(model, firsts["features"]), axis=1))
            doubt[chosen[strategy]] = np.inf
            chosen[strategy] = (order if strategy == "uniform" else np.argsort(-doubt))[: 2 * size]
        rows += _scored(
            size, resampled_means(np.transpose(scores, (2, 0, 1)), seed=lessons.run.seed)
        )
        if 2 * size > len(order):
            return pd.DataFrame(rows).assign(test_games=len(test["result"]))


def _read(lessons: Lessons, judge: Model, part: DatePart, rounds: int) -> Examples:
    where = f"{lessons.where} AND plies > {PLY} AND fair_from <= {PLY}"
    stream = Stream.of([source.pile(part, where) for source in lessons.sources], lessons.run.seed)
    if not stream.games:
        raise InputError(f"No {part} game passes ply {PLY}, so samplings cannot be compared.")
    numbers, teacher = range(min(rounds, stream.rounds_per_pass)), partial(_examples, judge)
    return joined([examples_of(teacher, stream.round(n), stream.random(n)) for n in numbers])


def _examples(judge: Model, batch: pa.RecordBatch, _: object) -> Examples:
    games = Timelines.of(batch)
    examples = {
        "features": features_of(games, judged_by(judge, games)),
        "result": results_for_mover(batch, games),
        "is_first": games.ply == PLY,
    }
    return rows_of(examples, (games.ply >= PLY) & ((games.ply - PLY) % PLY_STEP == 0))


def _train(lessons: Lessons, examples: Examples, held: Examples, name: str) -> Learnable:
    def batches(number: int) -> Iterator[Examples]:
        size = min(BATCH, len(examples["result"]) // 32 + 1)  # Few games need as many steps.
        return minibatches(examples, size, np.random.default_rng(number))

    model = seeded(lambda: Forecaster(held["features"][0].size), lessons.run.seed)
    course = Course(batches, lambda: minibatches(held, LARGE_BATCH))
    fit(
        name,
        model,
        course,
        SCHEDULE,
        replace(lessons.run, out=make_folder(lessons.run.out / "sampling")),
    )
    return model


def _scored(size: int, draws: Chances) -> Iterator[dict[str, object]]:
    """`draws` is [draws, strategies, log-loss and accuracy]."""
    for index, strategy in enumerate(STRATEGIES):
        loss, accuracy = draws[:, index].T
        row = {"games": size, "sampling": strategy}
        row |= with_interval("log_loss", percentile_interval(loss))
        row |= with_interval("accuracy", percentile_interval(accuracy))
        change = percentile_interval(loss - draws[:, 0, 0])
        yield row | (with_interval("against_uniform", change) if index else {})


def sampling_section(table: pd.DataFrame) -> Section:
    def chart(key: str, title: str) -> Chart:
        finish = partial(plain_log_axis, label="Training games")
        axes = ("games", ""), (key, "")
        return line_chart(title, table, *axes, "sampling", percent=key == "accuracy", finish=finish)

    columns = [
        Column("Training games", "games", WHOLE),
        Column("Sampling", "sampling"),
        Column("Accuracy %", "accuracy", PERCENT, "accuracy"),
        Column("Log-loss", "log_loss", PRECISE, "log_loss"),
        Column("Against uniform", "against_uniform", CHANGE, "against_uniform"),
    ]
    charts = [chart("accuracy", "Accuracy"), chart("log_loss", "Log-loss")]
    caption = f"At ply {PLY} of {table['test_games'].iloc[0]:,} test games, with 95% intervals."
    return Section(
        "How many games, and which",
        f"Each doubling adds games at random, or those whose forecast at ply {PLY} is least sure. "
        "Only the forecaster is trained anew: the judge has seen all training games.",
        galleries=[Gallery("The amount of data", caption, charts)],
        tables=[Table("Each size", caption, table, columns, "sampling", expanded=True)],
    )
