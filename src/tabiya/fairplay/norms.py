"""What people of a rating do at a decision of some difficulty: the base of the z-scores."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from tabiya.fairplay.evidence import Choices, Evidence
from tabiya.human.projection import Projection
from tabiya.human.sides import BAND_EDGES, BANDS
from tabiya.human.turns import MAX_LOSS_CP, Floats, Indices, picked

MEASURES = ("top1", "top3", "loss")
DECILES = 10
PRIOR_DECISIONS = 20  # A thin cell of the table leans on its decile's figures.


@dataclass(frozen=True)
class Norms:
    projection: list[list[float]]
    deciles: list[float]  # Their inner edges, in difficulty.
    thirds: list[float]
    moments: list[list[list[float]]]  # The mean and the mean square. (2, cells, MEASURES)
    spreads: dict[str, float] = field(default_factory=dict)  # Of each z-score, before scaling.

    @classmethod
    def fit(cls, training: Evidence) -> Self:
        projection = Projection.fit(training.decisions)
        difficulty = projection.difficulty(training.decisions)
        edges = (
            np.quantile(difficulty, np.arange(1, parts) / parts).tolist() for parts in (DECILES, 3)
        )
        norms = cls(projection.weights, next(edges), next(edges), [])
        cells = norms._cells(training)
        measured = measures(training, training.played)
        every_cell = range(len(BANDS) * DECILES)
        moments = []
        for values in (measured, measured**2):
            prior = (
                values.groupby(cells % DECILES)
                .mean()
                .reindex(np.mod(every_cell, DECILES))
                .fillna(values.mean())
            )
            sums = values.groupby(cells).sum().reindex(every_cell, fill_value=0).to_numpy()
            counts = np.bincount(cells, minlength=len(every_cell))[:, None]
            moments.append(
                ((sums + PRIOR_DECISIONS * prior.to_numpy()) / (counts + PRIOR_DECISIONS)).tolist()
            )
        return replace(norms, moments=moments)

    def difficulty(self, evidence: Evidence) -> Floats:
        return Projection(self.projection).difficulty(evidence.decisions)

    def expected(self, evidence: Evidence) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the mean and the variance of each measure at each decision."""
        mean, square = np.array(self.moments)[:, self._cells(evidence)]
        variance = square - mean**2
        return pd.DataFrame(mean, columns=MEASURES), pd.DataFrame(variance, columns=MEASURES)

    def _cells(self, evidence: Evidence) -> Indices:
        band = np.digitize(evidence.decisions.turns.ratings[:, 0], BAND_EDGES[1:-1])
        return np.asarray(DECILES * band + np.digitize(self.difficulty(evidence), self.deciles))


def measures(evidence: Evidence, choices: Choices) -> pd.DataFrame:
    lines = evidence.decisions.turns.analysis
    rank, loss = picked(lines.ranks, choices.columns), lines.values[:, 0] - choices.values
    return pd.DataFrame(
        {"top1": rank == 1, "top3": rank <= 3, "loss": loss.clip(0, MAX_LOSS_CP)}, dtype=float
    )
