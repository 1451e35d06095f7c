"""Turn training players' moves into examples for `builtin` and `blend`, and train each."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from tabiya.games.arrays import offsets_of
from tabiya.games.positions import unfolded
from tabiya.human.blend import Opinions, blend_features
from tabiya.human.builtin import builtin_inputs
from tabiya.human.decisions import FIRST_PLY, Decisions
from tabiya.human.networks import BlendNetwork, BuiltinNetwork
from tabiya.human.turns import Turns
from tabiya.rules.replay import NO_MOVE
from tabiya.runtime.errors import InputError
from tabiya.runtime.progress import progress
from tabiya.training.export import exported
from tabiya.training.loop import Batch, Course, fit, seeded
from tabiya.training.run import Run
from tabiya.training.schedule import Round, Schedule
from tabiya.training.splits import Part, part_of
from tabiya.training.stream import Pile, Stream

BATCH, GAMES_PER_ROUND = 256, 3200
LEAST_ROUNDS, BLEND_ROUNDS = 8, 12
VALIDATION_TURNS = 15_000
SHARE_OF_OPENING = 0.5  # Opening moves repeat from game to game.


def train_builtin(piles: list[Pile], run: Run) -> tuple[bytes, list[Round]]:
    """By default it reads every game once."""
    stream = Stream.of(piles, run.seed, GAMES_PER_ROUND)
    validation = turns_of(stream.round(0), "validation", stream.random(0))[:VALIDATION_TURNS]
    if not len(validation) or not len(turns_of(stream.round(0), "training", stream.random(0))):
        raise InputError(
            "These games have too few players: both training and validation need some."
        )
    held = list(map(_builtin_batch, validation.chunks(BATCH)))

    def batches(number: int) -> Iterator[Batch]:
        turns = turns_of(stream.round(number), "training", stream.random(number))
        return map(_builtin_batch, turns.chunks(BATCH))

    rounds = run.rounds or max(stream.rounds_per_pass, LEAST_ROUNDS)
    schedule = Schedule(rounds, 2.5e-3, patience=max(rounds // 4, 3), weight_decay=0.02)
    model = seeded(BuiltinNetwork, run.seed)
    history = fit("builtin", model, Course(batches, lambda: held), schedule, run)
    return exported(model, held[0]), history


def turns_of(batch: pa.RecordBatch, part: Part, random: np.random.Generator) -> Turns:
    """Give, shuffled, the turns whose mover is in that part. The other side's are only context."""
    games = unfolded(batch)
    game = np.repeat(np.arange(len(batch)), np.diff(games.offsets))
    ply, colour = np.arange(len(game)) - games.offsets[game], games.positions["turn"]
    parts = np.array(
        [[part_of(name or "") for name in batch[side].to_pylist()] for side in ("white", "black")]
    )
    ratings = np.stack([batch[name].to_numpy() for name in ("white_elo", "black_elo")]).astype("f4")
    is_kept = (ply >= FIRST_PLY) | (random.random(len(ply)) < SHARE_OF_OPENING)
    rows = np.flatnonzero((parts[colour, game] == part) & (games.moves != NO_MOVE) & is_kept)
    rows = random.permutation(rows)
    pairs = np.column_stack([ratings[colour[rows] ^ other, game[rows]] for other in range(2)])
    return Turns.at(games, game[rows], ply[rows], pairs)


def _builtin_batch(turns: Turns) -> Batch:
    return builtin_inputs(turns) | {"is_legal": turns.is_legal, "played": turns.played()}


class _BlendExamples:
    def __init__(self, decisions: Decisions, opinions: Opinions) -> None:
        self._is_legal, self._played, parts = decisions.turns.is_legal, decisions.played, []
        with progress("Asking the models", len(decisions), "decisions") as advance:
            for chunk in decisions.turns.chunks(2 * BATCH):
                parts.append(blend_features(chunk, opinions))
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
    learnt: Decisions, held: Decisions, opinions: Opinions, run: Run
) -> tuple[bytes, list[Round]]:
    training, validation = (_BlendExamples(part, opinions) for part in (learnt, held))
    model = seeded(lambda: BlendNetwork(training.features.shape[1]), run.seed)
    schedule = Schedule(run.rounds or BLEND_ROUNDS, 1e-2, patience=6, weight_decay=0.05)
    course = Course(training.batches, lambda: validation.batches(0))
    history = fit("blend", model, course, schedule, run)
    return exported(model, next(validation.batches(0))), history
