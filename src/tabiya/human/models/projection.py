"""MoveLens's projection: the chance that the engine's first move, or a top three, is played."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from tabiya.decisions.examine import Decisions
from tabiya.decisions.turns import FloatArray, picked
from tabiya.rules.position import KING, KNIGHT
from tabiya.rules.tactics import VALUES

EVENTS = {"first": 1, "top3": 3}  # The worst rank that counts.
NEAR_BEST_CP = 25


@dataclass(frozen=True)
class Projection:
    """Logistic regressions on rating, gap, legal moves, value, swing, near-best lines and phase."""

    weights: list[list[float]]  # (events, terms)

    @classmethod
    def fit(cls, decisions: Decisions) -> Self:
        from sklearn.linear_model import LogisticRegression  # Here, as only training needs it.

        ranks, terms = picked(decisions.turns.analysis.ranks, decisions.played), _terms(decisions)
        model = LogisticRegression(solver="newton-cholesky", fit_intercept=False)
        return cls(
            [model.fit(terms, ranks <= worst).coef_[0].tolist() for worst in EVENTS.values()]
        )

    def chances(self, decisions: Decisions) -> FloatArray:
        """Return the chance of each of the `EVENTS`. (decisions, events)"""
        return np.asarray(expit(_terms(decisions) @ np.transpose(self.weights)))

    def difficulty(self, decisions: Decisions) -> FloatArray:
        """Return the chance that the engine's first move is missed."""
        return 1 - self.chances(decisions)[:, 0]


def _terms(decisions: Decisions) -> FloatArray:
    turns, lines = decisions.turns, decisions.turns.analysis
    minor_and_major = np.bitwise_count(turns.positions["pieces"][:, KNIGHT:KING].view(np.uint64))
    return np.column_stack(
        [
            np.ones(len(turns)),
            (turns.ratings[:, 0] - 1600) / 400,
            np.log1p(lines.losses[:, 1] / 10),
            np.log(turns.is_legal.sum(1) / 30),
            abs(lines.mover_cp[:, 0]) / 100,
            np.log1p(decisions.swing / 30),
            (lines.losses <= NEAR_BEST_CP).sum(1) - 2,
            minor_and_major @ VALUES[KNIGHT:KING] / 62,
        ]
    )
