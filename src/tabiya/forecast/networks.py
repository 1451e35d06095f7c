"""Our two networks, in PyTorch: the judge of a position, and the forecaster that reads it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tabiya.rules.traits import NO_MAN, TRAITS
from tabiya.training.layers import Bag, stack
from tabiya.training.loop import Learnable, Tensors

JUDGE_WIDTH = 96


class Judge(Learnable):
    """Learns an engine's winning chances, of which there are 75 to each result, without search."""

    inputs = ("traits", "men")

    def __init__(self) -> None:
        super().__init__()
        self.traits, self.men = nn.Linear(4 * TRAITS + 1, JUDGE_WIDTH), Bag(NO_MAN + 1, JUDGE_WIDTH)
        self.head = stack(JUDGE_WIDTH, 32, 32, 1)

    def forward(self, traits: Tensor, men: Tensor) -> Tensor:
        hidden = self.traits(traits.float() / 3) + self.men(men)
        return torch.flatten(self.head(hidden.relu()))

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        logits, chance = self.output_for(batch), batch["chance"]
        losses = functional.binary_cross_entropy_with_logits(logits, chance, reduction="none")
        return losses, (logits > 0) == (chance > 0.5)


class Forecaster(Learnable):
    """Gives the logits of a win, a draw and a loss for the side to move.

    It looks from both sides. From the mover's alone, its errors would zigzag from ply to ply.
    """

    inputs = ("features",)

    def __init__(self, features: int) -> None:
        super().__init__()
        self.straight, self.bent = nn.Linear(features, 3), stack(features, 64, 32, 3)
        self.other_side = nn.Buffer(torch.tensor([[-1.0], [1.0]]), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        views = features.flatten(1), (features * self.other_side).flatten(1)
        ours, theirs = (self.straight(view) + self.bent(view) for view in views)
        return torch.add(ours, theirs.flip(1)) / 2

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        logits, result = self.output_for(batch), batch["result"]
        target = batch.get("target", result)
        losses = functional.cross_entropy(logits, target, reduction="none")
        return losses, logits.argmax(1) == result
