"""A calibration that scores each game once, by the benchmark's system E."""

import json
from dataclasses import dataclass
from typing import Self

import pandas as pd

from tabiya.decisions.deep_analysis import DeepAnalysis
from tabiya.decisions.turns import FloatArray
from tabiya.engines.analysis import Analyst
from tabiya.fairplay.calibration.card import CalibrationCard
from tabiya.fairplay.calibration.procedure import Calibration
from tabiya.fairplay.calibration.reference import ReferenceScores
from tabiya.fairplay.scoring.boosted_trees import BoostedTrees
from tabiya.fairplay.scoring.feature_names import DECISION_LABELS, LABELS
from tabiya.fairplay.scoring.features import decision_features, described_games
from tabiya.fairplay.scoring.human_models import HumanModels
from tabiya.fairplay.scoring.norms import Norms
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.training.model_folder import ModelFolder


@dataclass(frozen=True)
class GameScorer:
    norms: Norms
    games: BoostedTrees
    decisions: BoostedTrees

    def score(self, predicted: PredictedDecisions) -> pd.DataFrame:
        """Return the features and the raw score, `margin`, of each side with enough decisions."""
        games = described_games(predicted, self.norms)
        return games.assign(margin=self.games(games) if len(games) else [])


@dataclass(frozen=True)
class OnePassCalibration(Calibration):
    scorer: GameScorer

    @classmethod
    def fit(
        cls,
        scorer: GameScorer,
        predicted: PredictedDecisions,
        analyst: Analyst,
        models: HumanModels,
        **about: str,
    ) -> Self:
        games = scorer.score(predicted)
        reference = ReferenceScores.fit(games)
        card = CalibrationCard.of(games, reference, analyst.method, models, passes=1, **about)
        return cls(card, scorer.norms, reference, scorer)

    @classmethod
    def read(cls, card: CalibrationCard, stored: ModelFolder) -> Self:
        files = stored.files
        norms = Norms(**json.loads(files["norms.json"]))
        trees = map(BoostedTrees.from_bytes, (files["games.json"], files["decisions.json"]))
        reference = ReferenceScores(**json.loads(files["reference.json"]))
        return cls(card, norms, reference, GameScorer(norms, *trees))

    def refitted(
        self, predicted: PredictedDecisions, analyst: Analyst, models: HumanModels, **about: str
    ) -> Self:
        return self.fit(self.scorer, predicted, analyst, models, **about)

    def counted(self, predicted: PredictedDecisions) -> PredictedDecisions:
        return predicted

    def score(self, predicted: PredictedDecisions, analyst: Analyst) -> pd.DataFrame:
        games = self.scorer.score(predicted)
        return games.assign(score=self.reference.game_scores(games), weight=1.0, passes=1)

    def decision_log_odds(
        self, predicted: PredictedDecisions, deep: DeepAnalysis | None
    ) -> tuple[FloatArray, pd.DataFrame]:
        features = decision_features(predicted, predicted.played, self.norms)
        shares = self.scorer.decisions.contributions(features).drop(columns="rating")
        return self.scorer.decisions(features), shares.rename(columns=DECISION_LABELS)

    def contributions(
        self, predicted: PredictedDecisions, games: pd.DataFrame, analyst: Analyst
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        shares = self.scorer.games.contributions(games)
        return games[shares.columns].rename(columns=LABELS), shares.rename(columns=LABELS)

    def _files(self) -> dict[str, bytes]:
        return {
            "games.json": self.scorer.games.to_bytes(),
            "decisions.json": self.scorer.decisions.to_bytes(),
        }
