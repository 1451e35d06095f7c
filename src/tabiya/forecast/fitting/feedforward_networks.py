"""The judge and the forecaster, in PyTorch. Their attributes' names are stored in checkpoints."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tabiya.forecast.inputs.features import SHARED, VENUE_FEATURES
from tabiya.rules.traits import NO_MAN, TRAITS
from tabiya.training.layers import Bag, stack
from tabiya.training.loop import Batch, Learnable, Tensors

JUDGE_WIDTH, HISTORY_WIDTH = 96, 8
SLOW = 0.2  # Scales the terms whose effects are small, so that their weights move less at a step.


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


class Symmetric(nn.Module):
    """A linear model plus a multilayer perceptron, which give three logits for the side to move.

    Both are averaged over the two sides' points of view, or the errors would alternate from ply
    to ply. `width` is that of the `LEAD` features, and of the `SHARED` ones.
    """

    def __init__(self, width: int, *hidden: int) -> None:
        super().__init__()
        self.linear, self.mlp = nn.Linear(2 * width, 3), stack(2 * width, *hidden, 3)
        self.other_side = nn.Buffer(torch.tensor([[-1.0], [1.0]]), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        views = features.flatten(1), (features * self.other_side).flatten(1)
        ours, theirs = (self.linear(view) + self.mlp(view) for view in views)
        return torch.add(ours, theirs.flip(1)) / 2


class FirstForecaster(Symmetric, Learnable):
    """The forecaster of format 1, which is trained only to finish a run that it began."""

    inputs = ("features",)

    def __init__(self, examples: Batch) -> None:
        super().__init__(examples["features"].shape[2], 64, 32)

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        logits, result = self.output_for(batch), batch["result"]
        losses = functional.cross_entropy(logits, batch.get("target", result), reduction="none")
        return losses, logits.argmax(1) == result


class Forecaster(Learnable):
    """Gives the logits of a win, a draw and a loss for the side to move, as a sum of five terms.

    - The prior knows only the ratings, the time control and the pool. It is small, because a large
      network would learn the noise of a few thousand openings. Games that someone had analysed
      are no fair sample, and hold more upsets. For them `selection` shifts the prior's edge for
      White, its edge for the favourite and its draws, so that other games are spared this bias.
    - The game's term takes over from the prior as the game gets under way.
    - White's edge is linear in the pool, with one value for each of those two. No other term
      knows the colours, or it would find kinds of game in which Black happened to do well.
    - The evals' term is not told the pool, because only some pools have evals to learn from.
    - The history's term is linear, with weights that depend on the pool and the stage of the game.
    """

    inputs = ("players", "stage", "features", "evals", "history", "analysed")

    def __init__(self, examples: Batch) -> None:
        super().__init__()
        players, features, evals, history = (
            examples[name].shape[2] for name in ("players", "features", "evals", "history")
        )
        self.prior, self.colour = Symmetric(players, 32, 16), _zeroed(VENUE_FEATURES, 2)
        self.game, self.evals = (
            Symmetric(features + players, 96, 32),
            Symmetric(features + evals, 64, 32),
        )
        first, last = (
            nn.Linear(features + players, HISTORY_WIDTH),
            _zeroed(HISTORY_WIDTH, 2 * history),
        )
        self.history = nn.Sequential(first, nn.ReLU(), last)
        self.selection = nn.Parameter(torch.zeros(3))

    def forward(self, *inputs: Tensor) -> Tensor:
        return torch.add(*self._terms(*inputs))

    def scored(self, batch: Tensors) -> tuple[Tensor, Tensor]:
        """Give the loss with history, but train the other terms as if there were none."""
        plain, history = self._terms(*(batch[name] for name in self.inputs))
        target = batch.get("target", batch["result"])
        without, informed = (
            functional.cross_entropy(logits, target, reduction="none")
            for logits in (plain, plain.detach() + history)
        )
        losses = informed + without - without.detach()
        if "weight" in batch:
            losses = losses * batch["weight"] / batch["weight"].mean()
        return losses, (plain + history).argmax(1) == batch["result"]

    def _terms(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        players, stage, features, evals, history, analysed = inputs
        game, (sign, under_way) = torch.cat([features, players], 2), stage.unbind(1)
        edges = SLOW * self.colour(players[:, SHARED, :VENUE_FEATURES])
        edge = (sign * edges * torch.cat([1 - under_way, under_way], 1)).sum(1)
        prior = self.prior(players)
        white, favourite, draw = self.selection[:, None] * analysed
        prior = prior + _logits(white * sign[:, 0] + favourite * (prior[:, 0] - prior[:, 2]), draw)
        plain = (1 - under_way) * prior + under_way * self.game(game)
        plain = plain + _logits(edge, 0 * edge)
        plain = plain + evals[:, SHARED, :1] * self.evals(torch.cat([features, evals], 2))
        weights = SLOW * self.history(game[:, SHARED]).unflatten(1, (2, -1))
        return plain, _logits(*(weights * history).sum(2).unbind(1))


def _logits(lead: Tensor, draw: Tensor) -> Tensor:
    return torch.stack([lead, draw, -lead], 1)


def _zeroed(inputs: int, outputs: int) -> nn.Linear:
    """Make a layer that starts at 0, so that an effect which training never sees stays absent."""
    layer = nn.Linear(inputs, outputs)
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
