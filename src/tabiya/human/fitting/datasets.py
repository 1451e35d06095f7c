"""Turn training players' moves into examples for `builtin` and `blend`, and train each."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from tabiya.decisions.examine import Decisions
from tabiya.decisions.turns import GameTurns
from tabiya.games.arrays import offsets_of
from tabiya.games.library.positions import unfolded
from tabiya.games.splits import DataPart, part_of
from tabiya.human.decision_filter import MOVELENS_DECISIONS
from tabiya.human.fitting.networks import BlendNetwork, BuiltinNetwork
from tabiya.human.models.blend import BlendComponents, blend_features
from tabiya.human.models.builtin import builtin_inputs
from tabiya.rules.replay import NO_MOVE
from tabiya.runtime.errors import InputError
from tabiya.runtime.progress import progress
from tabiya.training.export import exported
from tabiya.training.loop import Batch, Dataset, fit, seeded
from tabiya.training.options import TrainingOptions
from tabiya.training.schedule import RoundMetrics, Schedule
from tabiya.training.stream import GameSet, GameStream

BATCH, GAMES_PER_ROUND = 256, 3200
MIN_ROUNDS, BLEND_ROUNDS = 8, 12
VALIDATION_TURNS = 15_000
SHARE_OF_OPENING = 0.5  # Only so many opening moves are kept, as they repeat from game to game.


def train_builtin(
    game_sets: list[GameSet], run: TrainingOptions
) -> tuple[bytes, list[RoundMetrics]]:
    """Return the ONNX network and each round's metrics. By default it reads every game once."""
    stream = GameStream.of(game_sets, run.seed, GAMES_PER_ROUND)
    validation = turns_of(stream.round(0), "validation", stream.random(0))[:VALIDATION_TURNS]
    if not len(validation) or not len(turns_of(stream.round(0), "training", stream.random(0))):
        raise InputError(
            "These games have too few players: both training and validation need some."
        )
    held = list(map(_builtin_batch, validation.chunks(BATCH)))

    def batches(number: int) -> Iterator[Batch]:
        turns = turns_of(stream.round(number), "training", stream.random(number))
        return map(_builtin_batch, turns.chunks(BATCH))

    rounds = run.rounds or max(stream.rounds_per_pass, MIN_ROUNDS)
    schedule = Schedule(rounds, 2.5e-3, patience=max(rounds // 4, 3), weight_decay=0.02)
    model = seeded(BuiltinNetwork, run.seed)
    history = fit("builtin", model, Dataset(batches, lambda: held), schedule, run)
    return exported(model, held[0]), history


def turns_of(batch: pa.RecordBatch, part: DataPart, random: np.random.Generator) -> GameTurns:
    """Return, shuffled, the turns whose mover is in that part of the players."""
    games = unfolded(batch)
    game = np.repeat(np.arange(len(batch)), np.diff(games.offsets))
    ply, colour = np.arange(len(game)) - games.offsets[game], games.positions["turn"]
    parts = np.array(
        [[part_of(name or "") for name in batch[side].to_pylist()] for side in ("black", "white")]
    )
    ratings = np.stack([batch[name].to_numpy() for name in ("black_elo", "white_elo")]).astype("f4")
    is_kept = (ply >= MOVELENS_DECISIONS.first_ply) | (random.random(len(ply)) < SHARE_OF_OPENING)
    rows = np.flatnonzero((parts[colour, game] == part) & (games.moves != NO_MOVE) & is_kept)
    rows = random.permutation(rows)
    pairs = np.column_stack([ratings[colour[rows] ^ other, game[rows]] for other in range(2)])
    return GameTurns.at(games, game[rows], ply[rows], pairs)


def _builtin_batch(turns: GameTurns) -> Batch:
    return builtin_inputs(turns) | {"is_legal": turns.is_legal, "played": turns.played()}


class _BlendExamples:
    def __init__(self, decisions: Decisions, components: BlendComponents) -> None:
        self._is_legal, self._played, parts = decisions.turns.is_legal, decisions.played, []
        with progress("Asking the models", len(decisions), "decisions") as advance:
            for chunk in decisions.turns.chunks(2 * BATCH):
                parts.append(blend_features(chunk.without_future(), components))
                advance(len(chunk))
        self.features, self._starts = np.concatenate(parts), offsets_of(self._is_legal.sum(1))

    def batches(self, number: int) -> Iterator[Batch]:
        order = np.random.default_rng(number).permutation(len(self._played))
        for start in range(0, len(order), BATCH):
            rows = order[start : start + BATCH]
            owner, column = np.nonzero(is_legal := self._is_legal[rows])
            features = self.features[self._starts[rows][owner] + column]
            yield {"features": features, "is_legal": is_legal, "played": self._played[rows]}


def train_blend(
    training_part: Decisions,
    validation_part: Decisions,
    components: BlendComponents,
    run: TrainingOptions,
) -> tuple[bytes, list[RoundMetrics]]:
    training, validation = (
        _BlendExamples(part, components) for part in (training_part, validation_part)
    )
    model = seeded(lambda: BlendNetwork(training.features.shape[1]), run.seed)
    schedule = Schedule(run.rounds or BLEND_ROUNDS, 1e-2, patience=6, weight_decay=0.05)
    dataset = Dataset(training.batches, lambda: validation.batches(0))
    history = fit("blend", model, dataset, schedule, run)
    return exported(model, next(validation.batches(0))), history
