"""A learnt combination of models of people with the engine's lines.

It reads `Turns` alone, whose lines are the same whatever was played. The played move's own value,
which only a move outside the lines gets, would give that move away.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import entr

from tabiya.human import move_traits
from tabiya.human.builtin import NETWORK_FILE, scaled_ratings
from tabiya.human.maia1 import Maia1
from tabiya.human.model import MoveModel
from tabiya.human.turns import UNLISTED, Floats, Turns, probabilities_from
from tabiya.runtime.inference import Model
from tabiya.training.bundle import Bundle

LEAST_CHANCE = 1e-5
_MAIA_BANDS = (1400, 1700, 1900)
_OTHER_MAIAS = np.array([(1900, 1600), (1900, 1200), (1900, 1400), (1500, 1800)])  # By band.
_TRAITS = [
    move_traits.WINS,
    move_traits.LOSES,
    move_traits.RECAPTURES,
    move_traits.CHECKS,
    move_traits.ADVANCE,
    move_traits.RISK,
    move_traits.RISK_REMOVED,
    move_traits.THREAT_ADDED,
    move_traits.WAS_POSSIBLE,
    move_traits.REPEATS,
]


class Opinions:
    """The models that a blend hears: `builtin`, and those that it is based on.

    With Maia-1 it also hears two of the networks for other ratings.
    """

    def __init__(self, builtin: MoveModel, bases: Sequence[MoveModel]) -> None:
        self.models, self.chief = [builtin, *bases], bases[0] if bases else builtin

    def __call__(self, turns: Turns) -> Iterator[Floats]:
        for model in self.models:
            yield model.predict(turns)
            if isinstance(model, Maia1):
                others = _OTHER_MAIAS[np.digitize(turns.ratings, _MAIA_BANDS)]
                yield from (model.predict(replace(turns, ratings=others[..., n])) for n in range(2))


class Blend(MoveModel):
    def __init__(self, bundle: Bundle, opinions: Opinions) -> None:
        self._network, self.opinions = Model(bundle.files[NETWORK_FILE]), opinions

    def predict(self, turns: Turns) -> Floats:
        logits = self._network({"features": blend_features(turns, self.opinions)})
        return probabilities_from(logits, turns.is_legal)


def blend_features(turns: Turns, opinions: Opinions) -> Floats:
    """Describe all legal moves, in a row. (moves, features)"""
    lines, is_legal = turns.analysis, turns.is_legal
    losses, rating = lines.of_moves(lines.losses) / 100, scaled_ratings(turns)[:, :1]
    is_listed = lines.ranks < UNLISTED
    columns = [lines.ranks == rank for rank in (1, 2, 3, UNLISTED)]
    columns += [
        losses,
        np.log1p(10 * losses) / 2,
        np.log1p(10 * losses) * rating / 2,
        is_listed * rating,
    ]
    columns += [
        rating,
        np.tanh(lines.values[:, :1] / 300),
        np.minimum(turns.age, 120)[:, None] / 40,
    ]
    columns += [np.log1p(np.nan_to_num(lines.losses[:, [place]]) / 10) / 2 for place in (1, -1)]
    columns.append(np.arange(is_legal.shape[1]) == lines.first_sight[:, None])
    for chances in opinions(turns):
        surprise = np.log(np.maximum(chances, LEAST_CHANCE) / chances.max(1, keepdims=True))
        columns += [surprise / 2, 2 * chances, entr(chances).sum(1, keepdims=True) - 1.5]
        columns.append(np.sum(chances * is_listed, 1, keepdims=True))
    per_move = [np.broadcast_to(column, is_legal.shape)[is_legal] for column in columns]
    traits = np.tanh(move_traits.describe_turns(turns).move_traits[:, _TRAITS] / 2)
    return np.column_stack([*per_move, traits]).astype(np.float32)
