"""Turn games into examples for our two networks, and train each."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray

from tabiya.forecast.features import features_of
from tabiya.forecast.lessons import (
    Examples,
    Lessons,
    Teacher,
    examples_of,
    joined,
    results_for_mover,
    rows_of,
)
from tabiya.forecast.memory import running_mean
from tabiya.forecast.networks import Forecaster, Judge
from tabiya.forecast.ours import judged_by
from tabiya.forecast.timelines import Chances, Timelines, win_chance
from tabiya.rules.endings import IN_PLAY
from tabiya.runtime.inference import Model
from tabiya.training.export import exported
from tabiya.training.loop import Course, Learnable, fit, seeded
from tabiya.training.schedule import Round, Schedule
from tabiya.training.stream import Stream, minibatches

BATCH, LARGE_BATCH = 1024, 8192
JUDGE_ROUNDS, FORECASTER_ROUNDS = 40, 24
# The share of plies that are learnt from halves over so many. Late ones would crowd out the early.
HALVING_PLIES, LEAST_SHARE = 25, 0.2
SHARE_WITHOUT_CLOCKS = 0.25
LAMBDA = 0.97  # For each ply.
# Earlier targets stay hard: later forecasts are learnt mostly from other files, with other quirks.
SOFT_FROM_PLY = 25


def judge_examples(batch: pa.RecordBatch, random: np.random.Generator) -> Examples:
    games = Timelines.of(batch)
    known = ~np.isnan(games.evals)
    examples = games.glance.judge_inputs() | {"chance": win_chance(games.sign * games.scaled_evals)}
    return {name: values[known] for name, values in examples.items()}


def forecaster_examples(
    judge: Model, pupil: Learnable | None, batch: pa.RecordBatch, random: np.random.Generator
) -> Examples:
    """Show each game with its evals and without, so that one model serves both cases.

    With a `pupil`, each example also has a softer `target` than the result.
    """
    games = Timelines.of(batch)
    games = games.without("clocks", random.random(len(batch)) < SHARE_WITHOUT_CLOCKS)
    judged = judged_by(judge, games)
    labels: Examples = {"result": results_for_mover(batch, games)}
    full, bare = (features_of(view, judged) for view in (games, games.without("evals")))
    if pupil:
        soft = softened(games, labels["result"], chances_by(pupil, full))
        softness = np.clip(games.ply / SOFT_FROM_PLY - 1, 0, 1).astype("f4")[:, None]
        labels["target"] = (
            softness * soft + (1 - softness) * np.eye(3, dtype="f4")[labels["result"]]
        )
    is_fair = games.ply >= batch["fair_from"].to_numpy()[games.game]
    usable, parts = is_fair & (games.glance.endings == IN_PLAY), []
    share = np.maximum(2 ** (1 - games.ply / HALVING_PLIES), LEAST_SHARE)
    for features, rows in ((full, usable & ~np.isnan(games.evals)), (bare, usable)):
        rows = rows & (random.random(len(games)) < share)
        parts.append(rows_of(labels | {"features": features}, rows))
    return joined(parts)


def softened(games: Timelines, results: NDArray[np.int64], forecasts: Chances) -> Chances:
    """Mix each row's result with its game's later forecasts: Sutton's (1988) λ-return.

    Its mean is the result's, but it leaves out most of the luck of the far future.
    """
    offsets, is_white = games.games.offsets, games.sign[:, None] > 0
    backwards = np.where(is_white, forecasts, forecasts[:, ::-1])[::-1]
    means = [running_mean(each, offsets[-1] - offsets[::-1], LAMBDA)[::-1] for each in backwards.T]
    later = np.where(is_white, np.transpose(means), np.transpose(means[::-1]))
    weight = LAMBDA ** (offsets[games.game + 1] - np.arange(len(games)))[:, None]
    return np.asarray(weight * np.eye(3)[results] + (1 - weight) * later, np.float32)


def chances_by(model: Learnable, features: NDArray[np.float32]) -> Chances:
    with torch.inference_mode():
        logits = model(torch.tensor(features, device=next(model.parameters()).device))
        return np.asarray(logits.softmax(1).cpu())


def train_judge(lessons: Lessons) -> tuple[bytes, list[Round]]:
    training, validation = lessons.streams("list_count(evals_cp) > 0")
    rounds = lessons.run.rounds or max(JUDGE_ROUNDS, training.rounds_per_pass)
    schedule = Schedule(rounds, 4e-3, patience=max(rounds // 4, 3), weight_decay=0.02)
    held = examples_of(judge_examples, validation.round(0)[::4], validation.random(0))
    model = seeded(Judge, lessons.run.seed)
    return _train("judge", model, judge_examples, training, held, schedule, lessons)


def train_forecaster(lessons: Lessons, judge: bytes) -> tuple[bytes, list[Round]]:
    lessons = replace(lessons, run=lessons.run.also(judge=hashlib.sha256(judge).hexdigest()))
    training, validation = lessons.streams()
    rounds = lessons.run.rounds or max(FORECASTER_ROUNDS, training.rounds_per_pass)
    examples = partial(forecaster_examples, Model(judge))
    held = examples_of(partial(examples, None), validation.round(0), validation.random(0))
    model = seeded(partial(Forecaster, held["features"][0].size), lessons.run.seed)
    schedule = Schedule(rounds, 3e-3, patience=max(rounds // 2, 3), weight_decay=0.1, averaged=True)
    return _train("forecaster", model, partial(examples, model), training, held, schedule, lessons)


def _train(
    name: str,
    model: Learnable,
    teacher: Teacher,
    training: Stream,
    held: Examples,
    schedule: Schedule,
    lessons: Lessons,
) -> tuple[bytes, list[Round]]:
    def batches(number: int) -> Iterator[Examples]:
        random = training.random(number)
        return minibatches(examples_of(teacher, training.round(number), random), BATCH, random)

    course = Course(batches, lambda: minibatches(held, LARGE_BATCH))
    rounds = fit(name, model, course, schedule, lessons.run)
    return exported(model, next(minibatches(held, 2))), rounds
