"""The learning rate and early stopping. Both depend only on past rounds, so a run can resume."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class RoundMetrics(NamedTuple):
    """What one round measured. Checkpoints store these by position."""

    round: int
    examples: int
    learning_rate: float
    training_loss: float
    training_accuracy: float
    validation_loss: float
    validation_accuracy: float
    seconds: float


@dataclass(frozen=True)
class Schedule:
    """The learning rate falls linearly to the last round or, with a `plateau`, in steps."""

    rounds: int
    first_rate: float
    patience: int  # Stop after this many rounds without a lower validation loss.
    weight_decay: float = 0.0
    averaged: bool = False  # Keep a running average of the weights, which is less noisy.
    plateau: int = 0  # Multiply the rate by `step` after each run of this many such rounds.
    step: float = 0.7
    least_rate: float = 1e-6

    def rate(self, rounds: Sequence[RoundMetrics]) -> float:
        if not self.plateau:
            return self.first_rate * (1 - len(rounds) / self.rounds)
        steps = sum(wait > 0 and wait % self.plateau == 0 for wait in _rounds_since_best(rounds))
        return max(self.first_rate * self.step**steps, self.least_rate)

    def share_of(self, number: int) -> float:
        """Give the weight of the latest round in the mean. Later ones count for more."""
        return 3 / (number + 3) if self.averaged else 1

    def is_over(self, rounds: Sequence[RoundMetrics]) -> bool:
        return len(rounds) >= self.rounds or self.patience in _rounds_since_best(rounds)


def _rounds_since_best(rounds: Sequence[RoundMetrics]) -> list[int]:
    """Count for each round the rounds since the lowest validation loss."""
    losses, best, waits = [each.validation_loss for each in rounds], 0, []
    for number, loss in enumerate(losses):
        best = number if loss < losses[best] else best
        waits.append(number - best)
    return waits
