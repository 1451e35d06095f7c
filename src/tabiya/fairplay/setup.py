"""What `screen` and `review` share: an engine, a model of people and a calibration that fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from tabiya.engines.analysis import Method
from tabiya.fairplay.calibration import Calibration
from tabiya.fairplay.evidence import Evidence, People
from tabiya.human.decisions import DEFAULT_DEPTH, prepare_method
from tabiya.runtime.files import PathName


@dataclass(frozen=True)
class Setup:
    method: Method
    people: People
    calibration: Calibration

    @classmethod
    def prepare(
        cls,
        engine: str | Sequence[str],
        depth: int | None,
        model: str | None,
        calibration: PathName | None,
    ) -> Self:
        """The depth and the model are by default those of a calibration that is given."""
        own = Calibration.load(Path(calibration)) if calibration else None
        method = prepare_method(
            engine, depth if depth is not None else own.card.depth if own else DEFAULT_DEPTH
        )
        people = People.load(model or (own.card.model if own else None))
        return cls(method, people, own or Calibration.shipped(people.name, method.engine_name))

    def score_games(self, evidence: Evidence) -> pd.DataFrame:
        games = self.calibration.scorer.score(evidence)
        return self.with_p_values(games.assign(score=self.calibration.reference.game_scores(games)))

    def with_p_values(self, games: pd.DataFrame, excess: float = 0) -> pd.DataFrame:
        """`excess` is how far the whole field lies above the calibration."""
        scores = games["score"].to_numpy() - excess
        p_values, is_extrapolated = self.calibration.reference.conformal.p_values(scores)
        return games.assign(score=scores, p_value=p_values, extrapolated=is_extrapolated)

    def cautions(self, sides: pd.DataFrame) -> list[str]:
        return [
            *self.calibration.cautions(self.method, self.people.name, sides),
            *self.calibration.weaknesses(),
        ]

    def facts(self) -> list[tuple[str, str]]:
        reference = self.calibration.reference
        return [
            (
                "Analysis",
                f"{self.method.engine_name}, five lines at depth {self.method.limit.depth}",
            ),
            ("Model of people", self.people.name),
            ("Calibration", str(self.calibration)),
            ("Least p-value that it supports", f"{reference.conformal.least_supported:.2g}"),
            ("Correlation of a player's games", f"at most {reference.correlation:.2f}"),
        ]
