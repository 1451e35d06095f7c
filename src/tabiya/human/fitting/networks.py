"""The networks of `builtin` and `blend`, in PyTorch. Each gives a logit to every legal move."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tabiya.human.models.builtin import DENSE_FEATURES, SPARSE_FEATURES
from tabiya.human.models.move_traits import MOVE_TRAITS, PIECE_SQUARES
from tabiya.training.layers import Bag, stack
from tabiya.training.loop import Learnable, Tensors

POSITION_WIDTH, MOVE_WIDTH = 192, 80


class _MoveScorer(Learnable):
    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        is_legal, played = batch["is_legal"], batch["played"]
        table = torch.full_like(is_legal, -torch.inf, dtype=torch.float32)
        logits = table.masked_scatter(is_legal, self.output_for(batch))
        losses = functional.cross_entropy(logits, played, reduction="none")
        return losses, logits.argmax(1) == played


class BuiltinNetwork(_MoveScorer):
    """Embeds the position once, and scores each move from that embedding and its own features."""

    inputs = ("dense", "sparse", "move_traits", "move_squares", "owners")

    def __init__(self) -> None:
        super().__init__()
        self.dense = nn.Linear(DENSE_FEATURES, POSITION_WIDTH)
        self.sparse = Bag(SPARSE_FEATURES, POSITION_WIDTH)
        self.deeper = nn.Linear(POSITION_WIDTH, POSITION_WIDTH)
        self.to_move = nn.Linear(POSITION_WIDTH, MOVE_WIDTH)
        self.square_logits = nn.Linear(POSITION_WIDTH, 2 * PIECE_SQUARES)
        self.traits = nn.Linear(MOVE_TRAITS + 2, MOVE_WIDTH)
        self.squares = Bag(2 * PIECE_SQUARES, MOVE_WIDTH)
        self.head = stack(MOVE_WIDTH, 32, 1)

    def forward(
        self,
        dense: Tensor,
        sparse: Tensor,
        move_traits: Tensor,
        move_squares: Tensor,
        owners: Tensor,
    ) -> Tensor:
        position = (self.dense(dense) + self.sparse(sparse)).relu()
        position = position + self.deeper(position).relu()
        places = move_squares.long() + 2 * PIECE_SQUARES * owners[:, None]
        logits = self.square_logits(position).flatten()
        logits = logits.index_select(0, places.flatten()).view(-1, 2)
        move = self.traits(torch.cat([move_traits.float() / 2, logits], 1))
        move = move + self.squares(move_squares) + self.to_move(position).index_select(0, owners)
        return torch.add(self.head(move.relu()).flatten(), logits.sum(1))


class BlendNetwork(_MoveScorer):
    """The sum of a linear layer and a small multilayer perceptron."""

    inputs = ("features",)

    def __init__(self, features: int) -> None:
        super().__init__()
        self.linear, self.mlp = nn.Linear(features, 1), stack(features, 48, 16, 1)

    def forward(self, features: Tensor) -> Tensor:
        return torch.flatten(self.linear(features) + self.mlp(features))
