"""The engine, models of people and calibration with which games are screened."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.examine import prepare_analysis
from tabiya.engines.analysis import AnalysisSettings, open_analyst
from tabiya.fairplay.calibration.coverage import coverage_gaps, site_assumption
from tabiya.fairplay.calibration.stored import SHIPPED_NAME, Calibration
from tabiya.fairplay.scoring.human_models import HumanModels, ScreeningModel
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.runtime import defaults
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.storage.files import PathName

_MAY_NOT_HOLD = "So the p-values may not hold, and honest players may be flagged."


class Coverage(NamedTuple):
    """Which sides get no p-value, the reasons for that, and the cautions on the others'."""

    uncovered: pd.Series
    reasons: list[str]
    cautions: list[str]


@dataclass(frozen=True)
class Screener:
    settings: AnalysisSettings
    models: HumanModels
    calibration: Calibration
    is_chosen: bool  # Whether the user named the calibration.

    @classmethod
    def prepare(
        cls,
        engine: str | Sequence[str],
        depth: int | None,
        model: ScreeningModel,
        calibration: PathName | None,
    ) -> Self:
        """Load all three. If a calibration is given, its depth and model are the defaults."""
        is_shipped = str(calibration) == SHIPPED_NAME and not Path(SHIPPED_NAME).is_dir()
        own = Calibration.load(Path(calibration)) if calibration and not is_shipped else None
        settings = prepare_analysis(
            engine,
            depth if depth is not None else own.card.depth if own else defaults.ANALYSIS_DEPTH,
        )
        model = model or (own.card.model if own else None)
        used = own or Calibration.shipped(HumanModels.name_of(model), settings.engine_name)
        models = HumanModels.load(model, used.card.depends_on)
        return cls(settings, models, used, is_chosen=bool(calibration))

    def predict(self, sides: pa.RecordBatch, workers: Workers) -> PredictedDecisions:
        own_moves = sum(sides["plies"].to_pylist()) // 2
        with open_analyst(self.settings, workers, positions=own_moves) as analyst:
            return PredictedDecisions.of(sides, analyst, self.models)

    def score_games(self, predicted: PredictedDecisions) -> pd.DataFrame:
        games = self.calibration.scorer.score(predicted)
        return games.assign(score=self.calibration.reference.game_scores(games))

    def with_p_values(
        self, games: pd.DataFrame, coverage: Coverage, excess: float = 0
    ) -> pd.DataFrame:
        """Add p-values, after subtracting the whole field's `excess` over the calibration."""
        covered = ~coverage.uncovered[games.index].to_numpy()
        scores = games["score"].to_numpy() - excess
        p_values, is_extrapolated = self.calibration.reference.conformal.p_values(scores)
        p_values = np.where(covered, p_values, np.nan)
        return games.assign(score=scores, p_value=p_values, extrapolated=is_extrapolated & covered)

    def coverage(self, sides: pd.DataFrame, field_median: float = 0) -> Coverage:
        """Find the sides that the calibration does not hold for.

        A user who named the calibration gets p-values for them too, with a warning.
        """
        calibration = self.calibration
        gaps = coverage_gaps(calibration, self.settings.engine_name, sides, field_median)
        uncovered, reasons, cautions = pd.Series(False, sides.index), [], []
        for gap in gaps:
            if self.is_chosen:
                cautions.append(f"{gap.reason} {_MAY_NOT_HOLD}")
            else:
                uncovered |= gap.sides
                reasons.append(gap.reason)
        if not uncovered.all():
            cautions += site_assumption(calibration, sides[~uncovered])
            cautions += calibration.cautions(self.settings, self.models.name)
            cautions += calibration.weaknesses()
        return Coverage(uncovered, reasons, cautions)

    def method(self) -> dict[str, str]:
        """Describe how games are screened, for a result."""
        settings, reference = self.settings, self.calibration.reference
        return {
            "Analysis": f"{settings.engine_name}, five lines at depth {settings.limit.depth}",
            "Model of people": self.models.name,
            "Calibration": str(self.calibration),
            "Least p-value that it supports": f"{reference.conformal.least_supported:.2g}",
            "Correlation of a player's games": f"at most {reference.correlation:.2f}",
        }
