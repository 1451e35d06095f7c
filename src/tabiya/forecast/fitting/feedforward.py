"""Build examples for the judge and the forecaster, and train each."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray

from tabiya.forecast.data.ratings_before import RatingsBefore
from tabiya.forecast.fitting.datasets import (
    VALIDATION_GAMES,
    StreamedDataset,
    Trained,
    TrainingSetup,
)
from tabiya.forecast.fitting.examples import Examples, examples_of, joined, rows_of
from tabiya.forecast.fitting.feedforward_networks import FirstForecaster, Forecaster, Judge
from tabiya.forecast.fitting.player_weights import PlayerWeights, game_weights, player_weights
from tabiya.forecast.fitting.stratified_stream import StratifiedStream
from tabiya.forecast.inputs.feature_sets import Inputs, inputs_with_pools, inputs_without_pools
from tabiya.forecast.inputs.history import Histories
from tabiya.forecast.inputs.running_means import running_mean
from tabiya.forecast.inputs.timelines import Chances, Timelines, mover_outcomes, win_chance
from tabiya.forecast.models.feedforward import judge_logits
from tabiya.games.pools import Venue
from tabiya.rules.endings import IN_PLAY
from tabiya.runtime.inference import OnnxModel
from tabiya.training.loop import Learnable, as_tensors, seeded
from tabiya.training.schedule import Schedule
from tabiya.training.stream import GameStream

BATCH, LARGE_BATCH = 1024, 8192
JUDGE_ROUNDS, FORECASTER_ROUNDS = 40, 24
# Late positions would outnumber early ones, so the share that is sampled halves every 25 plies.
HALVING_PLIES, LEAST_SHARE = 25, 0.2
# A game's positions share one result, so validation on more games than this uses only some.
FULLY_VALIDATED_GAMES = 4000
LEAST_UNANALYSED_GAMES = 1000
SHARE_WITHOUT_CLOCKS = 0.25
LAMBDA = 0.97  # Per ply.
# Up to this ply the target is the plain result. Later forecasts come mostly from files of long
# games, whose peculiarities should not reach the opening.
SOFT_FROM_PLY = 25
# Up to that ply, a position from Lichess counts this many times. That pool has the most speeds and
# levels to learn, and the fewest games that are unbiased so early.
LICHESS_OPENING_WEIGHT = 2.5


def judge_examples(batch: pa.RecordBatch, random: np.random.Generator) -> Examples:
    """Pair each position that has an eval with the mover's winning chance by that eval."""
    games = Timelines.of(batch)
    examples = games.static.judge_inputs() | {"chance": win_chance(games.sign * games.scaled_evals)}
    return rows_of(examples, ~np.isnan(games.evals))


@dataclass(frozen=True)
class ForecasterExamples:
    """Shows each game both with its evals and without, so that one model serves both cases."""

    judge: OnnxModel
    histories: Histories
    ratings: RatingsBefore
    weights: PlayerWeights
    marks_analysed: bool  # Whether there are enough other games to tell how analysed ones differ.
    share: float = 1  # Of the early positions, that become examples.
    model: Learnable | None = None  # In training. Then each example has a `target` and a `weight`.
    reads_pools: bool = True

    def __call__(self, batch: pa.RecordBatch, random: np.random.Generator) -> Examples:
        games = Timelines.of(self.ratings.applied(batch), self.histories)
        games = games.changed(is_analysed=games.is_analysed & self.marks_analysed)
        games = games.without("clocks", random.random(len(batch)) < SHARE_WITHOUT_CLOCKS)
        # Some players have only their wins analysed, or only their losses. In a file of analysed
        # games that would pass for form.
        games = games.without("history", games.has_evals)
        labels: Examples = {"result": mover_outcomes(batch, games)}
        judged = judge_logits(self.judge, games)
        if self.reads_pools:
            full = inputs_with_pools(games, judged)
            bare = full | {"evals": np.zeros_like(full["evals"])}
        else:
            full, bare = (inputs_without_pools(g, judged) for g in (games, games.without("evals")))
        if self.model:
            soft = lambda_returns(games, labels["result"], predicted_chances(self.model, full))
            softness = np.clip(games.ply / SOFT_FROM_PLY - 1, 0, 1).astype("f4")[:, None]
            hard = np.eye(3, dtype="f4")[labels["result"]]
            labels["target"] = softness * soft + (1 - softness) * hard
            labels["weight"] = game_weights(batch, self.weights)[games.game]
            is_scarce = games.pools.is_at(Venue.LICHESS)[games.game] & (games.ply < SOFT_FROM_PLY)
            labels["weight"][is_scarce] *= LICHESS_OPENING_WEIGHT
        is_unbiased = games.ply >= batch["unbiased_from"].to_numpy()[games.game]
        usable, parts = is_unbiased & (games.static.endings == IN_PLAY), []
        share = self.share * np.clip(2 ** (1 - games.ply / HALVING_PLIES), LEAST_SHARE, 1)
        for inputs, rows in ((full, usable & ~np.isnan(games.evals)), (bare, usable)):
            rows = rows & (random.random(len(games)) < share)
            parts.append(rows_of(labels | inputs, rows))
        return joined(parts)


def lambda_returns(games: Timelines, results: NDArray[np.int64], forecasts: Chances) -> Chances:
    """Mix each position's result with its game's later forecasts: Sutton's (1988) λ-return.

    If the forecasts are calibrated, this target has the result's mean and much less variance.
    Results, forecasts and targets are all for the side to move.
    """
    offsets, backwards = games.games.offsets, games.flipped_for_black(forecasts)[::-1]
    means = [running_mean(each, offsets[-1] - offsets[::-1], LAMBDA)[::-1] for each in backwards.T]
    later = games.flipped_for_black(np.transpose(means))
    weight = LAMBDA ** (offsets[games.game + 1] - np.arange(len(games)))[:, None]
    return np.asarray(weight * np.eye(3)[results] + (1 - weight) * later, np.float32)


def predicted_chances(model: Learnable, inputs: Inputs) -> Chances:
    with torch.inference_mode():
        logits = model.output_for(as_tensors(inputs, next(model.parameters()).device))
        return np.asarray(logits.softmax(1).cpu())


def train_judge(setup: TrainingSetup) -> Trained:
    training, validation = setup.streams("list_count(evals_cp) > 0")
    rounds = setup.options.rounds or max(JUDGE_ROUNDS, training.rounds_per_pass)
    schedule = Schedule(rounds, 4e-3, patience=max(rounds // 4, 3), weight_decay=0.02)
    held_out = examples_of(judge_examples, validation.round(0)[::4], validation.random(0))
    dataset = StreamedDataset(judge_examples, training, held_out, (BATCH, LARGE_BATCH))
    return dataset.fit("judge", seeded(Judge, setup.options.seed), schedule, setup.options)


def train_forecaster(setup: TrainingSetup, judge: bytes, reads_pools: bool) -> Trained:
    options = setup.options.also(judge=hashlib.sha256(judge).hexdigest())
    options = options.also(features=Forecaster.inputs) if reads_pools else options
    streams = setup.streams()
    training, validation = (StratifiedStream.of(s) if reads_pools else s for s in streams)
    rounds = options.rounds or max(FORECASTER_ROUNDS, training.rounds_per_pass)
    unanalysed = GameStream.of(setup.game_sets("training", "evals_cp IS NULL"), 0).games
    build = ForecasterExamples(
        OnnxModel(judge),
        Histories.joined([split.training_histories() for split in setup.splits]),
        setup.ratings,
        player_weights(streams[0].game_sets),
        marks_analysed=unanalysed >= LEAST_UNANALYSED_GAMES,
        reads_pools=reads_pools,
    )
    share = min(FULLY_VALIDATED_GAMES / min(streams[1].games, VALIDATION_GAMES), 1)
    held_out = examples_of(replace(build, share=share), validation.round(0), validation.random(0))
    network = Forecaster if reads_pools else FirstForecaster
    model: Learnable = seeded(partial(network, held_out), options.seed)
    schedule = Schedule(rounds, 3e-3, patience=max(rounds // 2, 3), weight_decay=0.1, averaged=True)
    dataset = StreamedDataset(replace(build, model=model), training, held_out, (BATCH, LARGE_BATCH))
    return dataset.fit("forecaster", model, schedule, options)
