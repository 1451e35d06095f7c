"""What a screen asks of a calibration, whether it looks at each game once or twice."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tabiya.decisions.deep_analysis import DeepAnalysis
from tabiya.decisions.turns import FloatArray
from tabiya.engines.analysis import Analyst
from tabiya.fairplay.calibration.card import FORMAT, CalibrationCard
from tabiya.fairplay.calibration.reference import MIN_REGULARS, ReferenceScores
from tabiya.fairplay.scoring.human_models import HumanModels
from tabiya.fairplay.scoring.norms import Norms
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.human.models.regan import AS_FITTED
from tabiya.stats.prediction.conformal import TAIL_CHECK_LEVEL
from tabiya.training.model_folder import ModelFolder


@dataclass(frozen=True)
class Calibration(ABC):
    """A way to score games, and the scores that people who are presumed honest get from it."""

    card: CalibrationCard
    norms: Norms
    reference: ReferenceScores

    @abstractmethod
    def counted(self, predicted: PredictedDecisions) -> PredictedDecisions:
        """Keep the decisions that count. The other methods take only those."""

    @abstractmethod
    def score(self, predicted: PredictedDecisions, analyst: Analyst) -> pd.DataFrame:
        """Give each side with enough decisions its features, `score`, `weight` and `passes`."""

    @abstractmethod
    def refitted(
        self, predicted: PredictedDecisions, analyst: Analyst, models: HumanModels, **about: str
    ) -> "Calibration":
        """Score games in the same way, with these as the reference."""

    @abstractmethod
    def decision_log_odds(
        self, predicted: PredictedDecisions, deep: DeepAnalysis | None
    ) -> tuple[FloatArray, pd.DataFrame]:
        """Give the log-odds that each move is a helper's, and its SHAP values by their labels."""

    @abstractmethod
    def contributions(
        self, predicted: PredictedDecisions, games: pd.DataFrame, analyst: Analyst
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the features behind each of the scored `games`, and their SHAP values."""

    @abstractmethod
    def _files(self) -> dict[str, bytes]:
        """Give the files that are particular to the procedure."""

    @property
    def intrinsic_line(self) -> Sequence[float]:
        """The slope and intercept that put intrinsic ratings on the scale of its games."""
        return AS_FITTED

    def save(self, folder: Path) -> None:
        files = {"norms.json": as_json(self.norms), "reference.json": as_json(self.reference)}
        ModelFolder(self.card.model_dump(), self._files() | files).save(folder, FORMAT)

    def weaknesses(self) -> Iterator[str]:
        """Yield cautions on the calibration itself."""
        reference = self.reference
        if reference.regulars < MIN_REGULARS:
            yield (
                f"Fewer than {MIN_REGULARS} players have several games in the calibration, so "
                f"the correlation of one player's games is assumed to be {reference.correlation}."
            )
        if reference.conformal.tail_check < TAIL_CHECK_LEVEL:
            yield (
                "The calibration's highest scores are too few or too uneven for a model of their "
                f"tail, so no p-value will fall below {reference.conformal.least_supported:.2g}, "
                "and a large field may flag nobody."
            )


def as_json(part: Any) -> bytes:
    """Write a dataclass."""
    return json.dumps(asdict(part), separators=(",", ":")).encode()
