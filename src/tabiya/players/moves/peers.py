"""What a move costs a person, and how often peers play it.

A model of moves alone makes other mistakes than real people do, so everyone would seem to differ
from it. Here its chances are tilted by each move's cost. The tilt is fitted by maximum likelihood,
which makes the peers lose as many points in each skill as the real players of that fit did.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel
from scipy.special import expit

from tabiya.decisions.turns import FloatArray, Turns, probabilities_from
from tabiya.games.library.pool_notes import PoolCoverage
from tabiya.human.model import FittedAnalysis, LoadedModel
from tabiya.human.models.blend import MIN_PROBABILITY
from tabiya.human.models.features import setting_features
from tabiya.human.registry import load_pinned
from tabiya.players.moves.situations import moves_under
from tabiya.players.moves.valued_turns import ValuedTurns

SHIPPED = Path(__file__).parents[1] / "shipped" / "peers.json"
BASE_MODEL = "builtin"
LINEAR_UP_TO_CP = 250  # Beyond about this lead, each further pawn adds less.
# Columns of `setting_features`: the rating and the venue, and then those with the time control.
_WHO, _WHO_AND_HOW_FAST = [0, 2, 3], [0, 2, 3, 6]


class PeersCard(BaseModel):
    """The fitted weights, and what they were fitted to."""

    command: str
    sources: str
    limits: str
    player_games: int
    decisions: int
    analysis: FittedAnalysis
    depends_on: dict[str, str]
    coverage: list[PoolCoverage]
    score_weights: list[float]
    tilt_weights: list[float]


@dataclass(frozen=True)
class Peers:
    card: PeersCard
    base: LoadedModel

    @classmethod
    def load(cls) -> Self:
        card = PeersCard.model_validate_json(SHIPPED.read_bytes())
        return cls(card, load_pinned(BASE_MODEL, card.depends_on))

    def slopes(self, turns: Turns) -> FloatArray:
        """Give the slope of `expected_score` in each turn. Stronger, slower play has more."""
        return np.exp(slope_terms(turns) @ self.card.score_weights)

    def costs(self, valued: ValuedTurns) -> FloatArray:
        """Give the expected score that each move loses beside the best. (turns, width)"""
        scores = expected_score(valued.mover_cp, self.slopes(valued.turns)[:, None])
        return np.asarray(scores.max(1, keepdims=True) - scores)

    def chances(self, valued: ValuedTurns) -> FloatArray:
        """Give the share of peers who would play each move. (turns, width)"""
        features = tilt_features(valued, self.base(valued.turns), self.costs(valued))
        return probabilities_from(features @ self.card.tilt_weights, valued.turns.is_legal)


def expected_score(mover_cp: FloatArray, slopes: FloatArray) -> FloatArray:
    """Give the mover's expected score against an opponent of the same rating."""
    return np.asarray(expit(slopes * squashed(mover_cp)))


def squashed(centipawns: FloatArray) -> FloatArray:
    return np.arcsinh(centipawns / LINEAR_UP_TO_CP)


def slope_terms(turns: Turns) -> FloatArray:
    return _with_constant(setting_features(turns)[:, _WHO_AND_HOW_FAST])


def tilt_features(valued: ValuedTurns, base_chances: FloatArray, costs: FloatArray) -> FloatArray:
    """Describe all legal moves, as one flat list. (moves, features)"""
    is_legal = valued.turns.is_legal
    setting = setting_features(valued.turns)[np.nonzero(is_legal)[0]]
    shapes = [
        np.log(np.maximum(base_chances, MIN_PROBABILITY)),
        10 * costs,
        3 * np.sqrt(costs),
        np.log1p(valued.loss_cp / 50),
    ]
    charges = 10 * (costs[..., None] * moves_under(valued))[is_legal]
    return np.hstack(
        [
            _products(np.stack(shapes, -1)[is_legal], _with_constant(setting)),
            _products(charges, _with_constant(setting[:, _WHO])),
        ]
    )


def _with_constant(columns: FloatArray) -> FloatArray:
    return np.column_stack([np.ones(len(columns)), columns])


def _products(left: FloatArray, right: FloatArray) -> FloatArray:
    return (left[:, :, None] * right[:, None]).reshape(len(left), left.shape[1] * right.shape[1])
