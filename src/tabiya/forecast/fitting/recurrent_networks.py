"""The two networks of the outcome-prediction paper, in PyTorch.

That paper gives no layer sizes for the CNN-RNN and no dropout rate for either, so Tabiya chose
them.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from tabiya.forecast.models.recurrent import MOVE_FIELDS
from tabiya.rules.position import NO_PIECE
from tabiya.training.layers import stack
from tabiya.training.loop import Learnable, Tensors

DROPOUT = 0.3

Ranges = Mapping[str, tuple[float, float]]  # The minimum and maximum of each input in training.


class Scaler(nn.Module):
    """Min-max scaling to between −1 and 1, by the fixed range of the training games."""

    def __init__(self, low: float, high: float) -> None:
        super().__init__()
        self.middle, self.half_range = (low + high) / 2, (high - low) / 2 or 1

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.middle) / self.half_range


class _RecurrentNetwork(Learnable):
    """What both share: scalers, class weights, and dense layers that also read the ratings."""

    sequences = ("boards", "moves", "evals", "seconds")

    def __init__(self, ranges: Ranges, class_weights: list[float]) -> None:
        super().__init__()
        self.scalers = nn.ModuleDict({name: Scaler(*span) for name, span in ranges.items()})
        self.class_weights = nn.Buffer(torch.tensor(class_weights), persistent=False)
        self.head = stack(64 + 2, 32, 16, len(class_weights))

    def classify(self, states: Tensor, ratings: Tensor) -> Tensor:
        both = self.scalers["ratings"](ratings)[:, None].expand(-1, states.shape[1], -1)
        states = functional.dropout(states, DROPOUT, self.training)
        logits: Tensor = self.head(torch.cat([states, both], 2))
        return logits

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        last, result = batch["last"], batch["result"]
        logits = self.output_for(batch)[torch.arange(len(last)), last]
        losses = functional.cross_entropy(logits, result, self.class_weights, reduction="none")
        return losses, logits.argmax(1) == result


class CnnRnn(_RecurrentNetwork):
    """Three convolutions over each board, two recurrent layers and three dense ones."""

    inputs = ("boards", "evals", "seconds", "ratings")

    def __init__(self, ranges: Ranges, class_weights: list[float]) -> None:
        super().__init__(ranges, class_weights)
        self.convolutions = nn.Sequential(
            *(nn.Conv2d(2 * NO_PIECE, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(16, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(32, 32, 3, padding=1), nn.ReLU(), nn.Flatten(), nn.Dropout(DROPOUT)),
        )
        self.recurrent = nn.RNN(32 * 4 + 2, 64, 2, batch_first=True, dropout=DROPOUT)

    def forward(self, boards: Tensor, evals: Tensor, seconds: Tensor, ratings: Tensor) -> Tensor:
        seen = self.convolutions(boards.flatten(0, 1).float()).reshape(*evals.shape, -1)
        numbers = torch.stack([self.scalers["evals"](evals), self.scalers["seconds"](seconds)], 2)
        return self.classify(self.recurrent(torch.cat([seen, numbers], 2))[0], ratings)


class MoveRnn(_RecurrentNetwork):
    """Plain recurrent layers of 128 and 64 over one-hot moves and evals. It predicts no draws."""

    inputs = ("moves", "evals", "ratings")

    def __init__(self, ranges: Ranges, class_weights: list[float]) -> None:
        super().__init__(ranges, class_weights)
        self.first = nn.RNN(sum(MOVE_FIELDS) + 1, 128, batch_first=True)
        self.second = nn.RNN(128, 64, batch_first=True)

    def forward(self, moves: Tensor, evals: Tensor, ratings: Tensor) -> Tensor:
        fields = [functional.one_hot(moves[..., at], size) for at, size in enumerate(MOVE_FIELDS)]
        scaled = self.scalers["evals"](evals)[..., None]
        steps = torch.cat([torch.cat(fields, 2).float(), scaled], 2)
        states = functional.dropout(self.first(steps)[0], DROPOUT, self.training)
        return self.classify(self.second(states)[0], ratings)
