"""Turn training players' moves into examples for `builtin`, and train it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from tabiya.decisions.turns import GameTurns
from tabiya.games.arrays import offsets_of
from tabiya.games.splits import DataPart, part_of
from tabiya.human.decision_filter import MOVELENS_DECISIONS
from tabiya.human.fitting.networks import BuiltinNetwork
from tabiya.human.models.builtin import builtin_inputs
from tabiya.runtime.errors import InputError
from tabiya.training.export import exported
from tabiya.training.loop import Batch, Dataset, fit, seeded
from tabiya.training.options import TrainingOptions
from tabiya.training.schedule import RoundMetrics, Schedule
from tabiya.training.stream import GameSet, GameStream

BATCH, GAMES_PER_ROUND, MIN_ROUNDS = 512, 3200, 8
VALIDATION_TURNS = 15_000
# Only so many moves are kept of openings, which repeat, and of long endings, which say little.
SHARE_OF_OPENING, SHARE_OF_ENDING, ENDING_FROM_PLY = 0.35, 0.5, 100
SHARE_WITHOUT_CLOCKS = 0.25  # So that one network serves games with clocks and without.


def train_builtin(
    game_sets: list[GameSet], run: TrainingOptions, knows_pools: bool
) -> tuple[bytes, list[RoundMetrics]]:
    """Return the ONNX network and each round's metrics. By default it reads every game once."""
    stream = GameStream.of(game_sets, run.seed, GAMES_PER_ROUND)
    validation = turns_of(stream.round(0), "validation", stream.random(0))[:VALIDATION_TURNS]
    if not len(validation) or not len(turns_of(stream.round(0), "training", stream.random(0))):
        raise InputError(
            "These games have too few players: both training and validation need some."
        )

    def batches_of(turns: GameTurns) -> Iterator[Batch]:
        for chunk in turns.chunks(BATCH):
            labels = {"is_legal": chunk.is_legal, "played": chunk.played()}
            yield builtin_inputs(chunk, knows_pools) | labels

    def training(number: int) -> Iterator[Batch]:
        random = stream.random(number)
        turns = turns_of(stream.round(number), "training", random)
        return batches_of(without_some_clocks(turns, random))

    held = list(batches_of(validation))
    rounds = run.rounds or max(stream.rounds_per_pass, MIN_ROUNDS)
    schedule = Schedule(rounds, 2.5e-3, patience=max(rounds // 4, 3), weight_decay=0.02)
    model = seeded(partial(BuiltinNetwork, knows_pools), run.seed)
    history = fit("builtin", model, Dataset(training, lambda: held), schedule, run)
    return exported(model, held[0]), history


def turns_of(batch: pa.RecordBatch, part: DataPart, random: np.random.Generator) -> GameTurns:
    """Return, shuffled, a sample of the turns whose mover is in that part of the players.

    The games must begin with White's move.
    """
    plies = batch["plies"].to_numpy()
    game = np.repeat(np.arange(len(batch)), plies)
    ply = np.arange(len(game)) - offsets_of(plies)[game]
    is_in_part = np.array(
        [[part_of(name or "") == part for name in batch[s].to_pylist()] for s in ("white", "black")]
    )
    phases = [ply < MOVELENS_DECISIONS.first_ply, ply >= ENDING_FROM_PLY]
    is_kept = random.random(len(ply)) < np.select(phases, [SHARE_OF_OPENING, SHARE_OF_ENDING], 1)
    rows = random.permutation(np.flatnonzero(is_in_part[ply % 2, game] & is_kept))
    game, ply = game[rows], ply[rows]
    ratings = np.stack([batch[name].to_numpy() for name in ("white_elo", "black_elo")]).astype("f4")
    pairs = np.column_stack([ratings[ply % 2, game], ratings[1 - ply % 2, game]])
    return GameTurns.in_batch(batch, game, ply, pairs)


def without_some_clocks(turns: GameTurns, random: np.random.Generator) -> GameTurns:
    is_hidden = random.random((len(turns), 1)) < SHARE_WITHOUT_CLOCKS
    return replace(turns, clocks_s=np.where(is_hidden, np.float32("nan"), turns.clocks_s))
