"""Turn training players' analysed decisions into examples for a blend, and train it."""

from collections.abc import Iterator

import numpy as np

from tabiya.decisions.examine import Decisions
from tabiya.games.arrays import offsets_of
from tabiya.human.fitting.networks import BlendNetwork
from tabiya.human.models.blend import BlendComponents, blend_features
from tabiya.runtime.progress import progress
from tabiya.training.export import exported
from tabiya.training.loop import Batch, Dataset, fit, seeded
from tabiya.training.options import TrainingOptions
from tabiya.training.schedule import RoundMetrics, Schedule

BATCH, BLEND_ROUNDS = 256, 12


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
