"""The judge and the forecaster, in PyTorch. Their attributes' names are stored in checkpoints."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tabiya.rules.traits import NO_MAN, TRAITS
from tabiya.training.layers import Bag, stack
from tabiya.training.loop import Learnable, Tensors

JUDGE_WIDTH = 96


class Judge(Learnable):
    """A value network, which estimates an engine's winning chance from a position's features.

    It learns from evals and not from results, as a game has about 75 evals and only one result.
    """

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

    It is a linear model plus a multilayer perceptron. Both are averaged over the two sides'
    points of view, or the errors would alternate from ply to ply.
    """

    inputs = ("features",)

    def __init__(self, features: int) -> None:
        super().__init__()
        self.linear, self.mlp = nn.Linear(features, 3), stack(features, 64, 32, 3)
        self.other_side = nn.Buffer(torch.tensor([[-1.0], [1.0]]), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        views = features.flatten(1), (features * self.other_side).flatten(1)
        ours, theirs = (self.linear(view) + self.mlp(view) for view in views)
        return torch.add(ours, theirs.flip(1)) / 2

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        logits, result = self.output_for(batch), batch["result"]
        target = batch.get("target", result)
        losses = functional.cross_entropy(logits, target, reduction="none")
        return losses, logits.argmax(1) == result
