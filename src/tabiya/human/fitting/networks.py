"""The networks of `builtin`, of `blend` and of thinking times, in PyTorch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tabiya.human.models.builtin import DENSE_FEATURES, FIRST_DENSE_FEATURES, SPARSE_FEATURES
from tabiya.human.models.move_geometry import OFFSET_FEATURES, PAWN_FEATURES
from tabiya.human.models.move_traits import MOVE_TRAITS, PIECE_SQUARES
from tabiya.human.models.think_time import INTERVALS, QUANTILES
from tabiya.training.layers import Bag, stack
from tabiya.training.loop import Learnable, Tensors


class _MoveScorer(Learnable):
    """Gives a logit to every legal move."""

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        is_legal, played = batch["is_legal"], batch["played"]
        table = torch.full_like(is_legal, -torch.inf, dtype=torch.float32)
        logits = table.masked_scatter(is_legal, self.output_for(batch))
        losses = functional.cross_entropy(logits, played, reduction="none")
        return losses, logits.argmax(1) == played


class BuiltinNetwork(_MoveScorer):
    """Embeds the position once, and scores each move from that embedding and its own features."""

    inputs = ("dense", "sparse", "move_traits", "move_squares", "owners")

    def __init__(self, knows_pools: bool = True) -> None:
        """Without `knows_pools` it is the smaller network of format 1, to resume its training."""
        super().__init__()
        if knows_pools:
            position_width, move_width, head_width = 256, 104, 48
            dense_features, move_traits = DENSE_FEATURES, MOVE_TRAITS + PAWN_FEATURES
            move_embeddings = 2 * PIECE_SQUARES + OFFSET_FEATURES
        else:
            position_width, move_width, head_width = 192, 80, 32
            dense_features, move_traits = FIRST_DENSE_FEATURES, MOVE_TRAITS
            move_embeddings = 2 * PIECE_SQUARES
        self.dense = nn.Linear(dense_features, position_width)
        self.sparse = Bag(SPARSE_FEATURES, position_width)
        self.deeper = nn.Linear(position_width, position_width)
        self.to_move = nn.Linear(position_width, move_width)
        self.square_logits = nn.Linear(position_width, 2 * PIECE_SQUARES)
        self.traits = nn.Linear(move_traits + 2, move_width)
        self.squares = Bag(move_embeddings, move_width)
        self.head = stack(move_width, head_width, 1)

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
        places = move_squares[:, :2].long() + 2 * PIECE_SQUARES * owners[:, None]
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


class ThinkTimeNetwork(Learnable):
    """Quantile regression. Each quantile is the last one plus a positive step, so none cross."""

    inputs = ("features",)

    def __init__(self, features: int) -> None:
        super().__init__()
        self.mlp = stack(features, 96, 48, len(QUANTILES))
        self.levels = nn.Buffer(torch.tensor(QUANTILES), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        outputs = self.mlp(features)
        return torch.cat([outputs[:, :1] - 3, functional.softplus(outputs[:, 1:])], 1).cumsum(1)

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        """Give the pinball loss. A time counts as correct if it lies in the 80% interval."""
        errors, (low, high) = batch["log_time"] - self.output_for(batch), INTERVALS[0.8]
        losses = torch.maximum(self.levels * errors, (self.levels - 1) * errors).mean(1)
        return losses, (errors[:, low] >= 0) & (errors[:, high] <= 0)
