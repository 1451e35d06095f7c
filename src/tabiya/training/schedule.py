"""How fast to learn and when to stop. Both follow from the rounds so far, so a run can resume."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Round(NamedTuple):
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
    """The rate falls evenly to the last round, or, with a `plateau`, by steps."""

    rounds: int
    first_rate: float
    patience: int  # Stop after so many rounds without a new best.
    weight_decay: float = 0.0
    averaged: bool = False  # Keep the mean of the rounds' weights, which evens out their quirks.
    plateau: int = 0  # After each so many rounds without a new best, the rate falls by `step`.
    step: float = 0.7
    least_rate: float = 1e-6

    def rate(self, rounds: Sequence[Round]) -> float:
        if not self.plateau:
            return self.first_rate * (1 - len(rounds) / self.rounds)
        steps = sum(wait > 0 and wait % self.plateau == 0 for wait in _waits(rounds))
        return max(self.first_rate * self.step**steps, self.least_rate)

    def share_of(self, number: int) -> float:
        """Give the weight of the latest round in the mean. Later ones count for more."""
        return 3 / (number + 3) if self.averaged else 1

    def is_over(self, rounds: Sequence[Round]) -> bool:
        return len(rounds) >= self.rounds or self.patience in _waits(rounds)


def _waits(rounds: Sequence[Round]) -> list[int]:
    """Say for each round how long ago the best one up to it was."""
    losses, best, waits = [each.validation_loss for each in rounds], 0, []
    for number, loss in enumerate(losses):
        best = number if loss < losses[best] else best
        waits.append(number - best)
    return waits
