"""The MoveLens report's projection: the chance of the engine's first move, and of its top three."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from tabiya.human.decisions import Decisions
from tabiya.human.turns import Floats, picked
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

    def chances(self, decisions: Decisions) -> Floats:
        """(decisions, events)"""
        return np.asarray(expit(_terms(decisions) @ np.transpose(self.weights)))

    def difficulty(self, decisions: Decisions) -> Floats:
        return 1 - self.chances(decisions)[:, 0]


def _terms(decisions: Decisions) -> Floats:
    turns, lines = decisions.turns, decisions.turns.analysis
    officers = np.bitwise_count(turns.positions["pieces"][:, KNIGHT:KING].view(np.uint64))
    return np.column_stack(
        [
            np.ones(len(turns)),
            (turns.ratings[:, 0] - 1600) / 400,
            np.log1p(lines.losses[:, 1] / 10),
            np.log(turns.is_legal.sum(1) / 30),
            abs(lines.values[:, 0]) / 100,
            np.log1p(decisions.swing / 30),
            (lines.losses <= NEAR_BEST_CP).sum(1) - 2,
            officers @ VALUES[KNIGHT:KING] / 62,
        ]
    )
