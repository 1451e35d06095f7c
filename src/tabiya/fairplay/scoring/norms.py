"""How people of each rating do at decisions of each difficulty: the null of the z-scores."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from tabiya.decisions.sides import BAND_EDGES, BANDS
from tabiya.decisions.turns import MAX_LOSS_CP, FloatArray, IntArray, picked
from tabiya.fairplay.scoring.predicted_decisions import JudgedMoves, PredictedDecisions
from tabiya.human.models.projection import Projection

MEASURES = ("top1", "top3", "loss")
DECILES = 10
PRIOR_DECISIONS = 20  # Each cell is shrunk toward its decile's mean with this weight.


@dataclass(frozen=True)
class Norms:
    """A table by rating band and decile of difficulty. Stored files fix its fields' names."""

    projection: list[list[float]]  # The weights of the `Projection` that gives difficulty.
    deciles: list[float]  # The inner edges of the deciles of difficulty.
    thirds: list[float]  # The edges between easy, middling and hard decisions.
    moments: list[list[list[float]]]  # The mean and the mean square. (2, cells, MEASURES)
    spreads: dict[str, float] = field(default_factory=dict)  # The SD of each raw z-score.

    @classmethod
    def fit(cls, training: PredictedDecisions) -> Self:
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

    def difficulty(self, predicted: PredictedDecisions) -> FloatArray:
        return Projection(self.projection).difficulty(predicted.decisions)

    def expected(self, predicted: PredictedDecisions) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the mean and the variance of each measure at each decision."""
        mean, square = np.array(self.moments)[:, self._cells(predicted)]
        variance = square - mean**2
        return pd.DataFrame(mean, columns=MEASURES), pd.DataFrame(variance, columns=MEASURES)

    def _cells(self, predicted: PredictedDecisions) -> IntArray:
        band = np.digitize(predicted.decisions.turns.ratings[:, 0], BAND_EDGES[1:-1])
        return np.asarray(DECILES * band + np.digitize(self.difficulty(predicted), self.deciles))


def measures(predicted: PredictedDecisions, judged: JudgedMoves) -> pd.DataFrame:
    """Say whether each move is the engine's first or in its top three, and give its loss."""
    lines = predicted.decisions.turns.analysis
    rank, loss = picked(lines.ranks, judged.columns), lines.mover_cp[:, 0] - judged.mover_cp
    return pd.DataFrame(
        {"top1": rank == 1, "top3": rank <= 3, "loss": loss.clip(0, MAX_LOSS_CP)}, dtype=float
    )
