"""A learnt combination of models of people with the engine's lines.

It reads the lines alone, and not the played move's own evaluation. Only a played move outside the
lines gets one, so that would give the move away.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import entr

from tabiya.decisions.turns import UNLISTED, FloatArray, Turns, probabilities_from
from tabiya.human.model import LoadedModel
from tabiya.human.models import move_traits
from tabiya.human.models.builtin import NETWORK_FILE
from tabiya.human.models.features import first_scaled_ratings, scaled_ratings, setting_features
from tabiya.human.models.maia1 import Maia1
from tabiya.runtime.inference import OnnxModel
from tabiya.training.model_folder import ModelFolder

MIN_PROBABILITY = 1e-5
# The same networks for every rating, so that no probability jumps where the network would change.
MAIA_LEVELS = (1100, 1500, 1900)
# A blend that knows no pools reads the mover's network, and two others by the band of the rating.
_MAIA_BANDS = (1400, 1700, 1900)
_OTHER_MAIAS = np.array([(1900, 1600), (1900, 1200), (1900, 1400), (1500, 1800)])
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


class BlendComponents:
    """The models whose predictions a blend combines: `builtin`, and those that it is based on.

    Of Maia-1 it uses three networks.
    """

    def __init__(
        self, builtin: LoadedModel, bases: Sequence[LoadedModel], knows_pools: bool
    ) -> None:
        self.models, self.primary = [builtin, *bases], bases[0] if bases else builtin
        self.knows_pools = knows_pools

    def __call__(self, turns: Turns) -> Iterator[FloatArray]:
        for model in self.models:
            if isinstance(model, Maia1):
                yield from (model.predict(replace(turns, ratings=r)) for r in self._levels(turns))
            else:
                yield model.predict(turns)

    def _levels(self, turns: Turns) -> list[FloatArray]:
        if self.knows_pools:
            return [np.full_like(turns.ratings, level) for level in MAIA_LEVELS]
        others = _OTHER_MAIAS[np.digitize(turns.ratings, _MAIA_BANDS)]
        return [turns.ratings, others[..., 0], others[..., 1]]


class Blend(LoadedModel):
    def __init__(self, stored: ModelFolder, components: BlendComponents) -> None:
        self._network, self.components = OnnxModel(stored.files[NETWORK_FILE]), components
        self.knows_pools = components.knows_pools
        self.timed_coverage = components.models[0].timed_coverage

    def predict(self, turns: Turns) -> FloatArray:
        logits = self._network({"features": blend_features(turns, self.components)})
        return probabilities_from(logits, turns.is_legal)

    def think_times(self, turns: Turns) -> FloatArray | None:
        return self.components.models[0].think_times(turns)


def blend_features(turns: Turns, components: BlendComponents) -> FloatArray:
    """Return the features of all legal moves, as one flat list. (moves, features)"""
    lines, is_legal = turns.analysis, turns.is_legal
    scaled = scaled_ratings if components.knows_pools else first_scaled_ratings
    losses, rating = lines.of_moves(lines.losses) / 100, scaled(turns)[:, :1]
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
        np.tanh(lines.mover_cp[:, :1] / 300),
        np.minimum(turns.game_ply, 120)[:, None] / 40,
    ]
    columns += [np.log1p(np.nan_to_num(lines.losses[:, [place]]) / 10) / 2 for place in (1, -1)]
    columns.append(np.arange(is_legal.shape[1]) == lines.probe_choice[:, None])
    for chances in components(turns):
        log_ratio = np.log(np.maximum(chances, MIN_PROBABILITY) / chances.max(1, keepdims=True))
        columns += [log_ratio / 2, 2 * chances, entr(chances).sum(1, keepdims=True) - 1.5]
        columns.append(np.sum(chances * is_listed, 1, keepdims=True))
        if components.knows_pools:
            columns.append(log_ratio * rating / 4)
    if components.knows_pools:
        columns += list(setting_features(turns).T[:, :, None] / 2)
    per_move = [np.broadcast_to(column, is_legal.shape)[is_legal] for column in columns]
    traits = np.tanh(move_traits.describe_turns(turns).move_traits[:, _TRAITS] / 2)
    return np.column_stack([*per_move, traits]).astype(np.float32)
