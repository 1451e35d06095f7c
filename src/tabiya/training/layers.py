"""Layers that several networks share."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional


class Bag(nn.Embedding):
    """An embedding bag: it sums the embeddings of a row's features, such as pieces on squares."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__(features, width)
        nn.init.normal_(self.weight, std=0.02)

    def forward(self, input: Tensor) -> Tensor:
        if self.training:  # Several times faster, but it would be exported as a slow loop.
            return functional.embedding_bag(input.long(), self.weight, mode="sum")
        return functional.embedding(input.long(), self.weight).sum(1)


def stack(*widths: int, dropout: float = 0) -> nn.Sequential:
    """Make dense layers from the first width to the last, with ReLU between them."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers[:-2])
