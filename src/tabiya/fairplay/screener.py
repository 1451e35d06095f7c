"""The engine, models of people and calibration with which games are screened."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.examine import prepare_analysis
from tabiya.engines.analysis import AnalysisSettings, Analyst, open_analyst
from tabiya.fairplay.calibration.card import stockfish_version
from tabiya.fairplay.calibration.coverage import coverage_gaps, site_assumption
from tabiya.fairplay.calibration.procedure import Calibration
from tabiya.fairplay.calibration.stored import (
    SHIPPED,
    USUAL,
    load_calibration,
    measured_versions,
    shipped_for,
)
from tabiya.fairplay.scoring.evidence import DEEPER_BY
from tabiya.fairplay.scoring.human_models import HumanModels, ScreeningModel
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.storage.files import PathName

_MAY_NOT_HOLD = "So the p-values may not hold, and honest players may be flagged."
_MISMATCH = "So the false-alarm rate may not hold. `tabiya fairplay calibrate` can mend that."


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
        """Load all three. The calibration's depth and model are the defaults."""
        used = load_calibration(calibration or SHIPPED / USUAL)
        settings = prepare_analysis(engine, used.card.depth if depth is None else depth)
        models = HumanModels.load(model or used.card.model, used.card.depends_on)
        return cls(settings, models, used, is_chosen=bool(calibration))

    def suited_to(self, sides: pd.DataFrame) -> Self:
        """Take the shipped calibration for these sides' pool. All have one depth and model."""
        return self if self.is_chosen else replace(self, calibration=shipped_for(sides))

    @property
    def deep_depth(self) -> int | None:
        """The depth of the second pass, if the calibration has one."""
        depth = self.settings.limit.depth or 0
        return depth + DEEPER_BY if self.calibration.card.passes == 2 else None

    @property
    def engine_was_measured(self) -> bool:
        """Whether this is another Stockfish than the calibration's, with which it still holds."""
        version = stockfish_version(self.settings.engine_name)
        return version in measured_versions(self.calibration.card)

    def analyst(self, sides: pa.RecordBatch, workers: Workers) -> AbstractContextManager[Analyst]:
        own_moves = sum(sides["plies"].to_pylist()) // 2
        return open_analyst(self.settings, workers, positions=own_moves)

    def predict(self, sides: pa.RecordBatch, analyst: Analyst) -> PredictedDecisions:
        """Analyse and predict the decisions that count."""
        return self.calibration.counted(PredictedDecisions.of(sides, analyst, self.models))

    def with_p_values(
        self, games: pd.DataFrame, coverage: Coverage, excess: float = 0
    ) -> pd.DataFrame:
        """Add p-values. Only a calibration with one pass takes off the field's `excess`."""
        covered = ~coverage.uncovered[games.index].to_numpy()
        scores = games["score"].to_numpy() - (excess if self.calibration.card.passes == 1 else 0)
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
        if not self.is_chosen:
            reasons = [gap.reason for gap in gaps]
            for gap in gaps:
                uncovered |= gap.sides
        elif gaps:
            cautions.append(" ".join([*(gap.reason for gap in gaps), _MAY_NOT_HOLD]))
        if not uncovered.all():
            cautions += site_assumption(calibration, sides[~uncovered])
            cautions += [*self._mismatch(), *calibration.weaknesses()]
        return Coverage(uncovered, reasons, cautions)

    def method(self) -> dict[str, str]:
        """Describe how games are screened, for a result."""
        settings, reference = self.settings, self.calibration.reference
        again = f", then depth {self.deep_depth} for the games that stand out"
        holds = f". Its false-alarm rate was measured to hold with {settings.engine_name} too"
        return {
            "Analysis": f"{settings.engine_name}, five lines at depth {settings.limit.depth}"
            + again * bool(self.deep_depth),
            "Model of people": self.models.name,
            "Calibration": str(self.calibration.card) + (holds if self.engine_was_measured else ""),
            "Kind of games": self.calibration.card.kind_of_games,
            "Least p-value that it supports": f"{reference.conformal.least_supported:.2g}",
            "Correlation of a player's games": f"at most {reference.correlation:.2f}",
        }

    def _mismatch(self) -> Iterator[str]:
        card, model = self.calibration.card, self.models.name
        if differences := [*card.differences(self.settings, model, self.engine_was_measured)]:
            yield ". ".join([*differences, _MISMATCH])
