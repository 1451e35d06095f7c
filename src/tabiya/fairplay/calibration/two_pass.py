"""A calibration that looks twice: quickly at every game, and deeply at those that stand out.

The reference's games went through the same choice, so a p-value is that of the whole procedure. The
choice is made game by game, so a game has the same p-value whatever else is screened with it.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import norm

from tabiya.decisions.deep_analysis import DeepAnalysis
from tabiya.decisions.turns import FloatArray
from tabiya.engines.analysis import Analyst
from tabiya.fairplay.calibration.card import CalibrationCard
from tabiya.fairplay.calibration.peers import Peers
from tabiya.fairplay.calibration.procedure import Calibration
from tabiya.fairplay.calibration.reference import EvidenceReference
from tabiya.fairplay.scoring.boosted_trees import BoostedTrees
from tabiya.fairplay.scoring.evidence import (
    LABELS,
    EvidenceScorer,
    analyse_deeply,
    without_theory_or_forced,
)
from tabiya.fairplay.scoring.features import described_games, fitted_norms
from tabiya.fairplay.scoring.human_models import HumanModels
from tabiya.fairplay.scoring.norms import Norms
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.scoring.theory import OpeningTheory
from tabiya.training.model_folder import ModelFolder

CHOSEN_SHARE = 1 / 3  # Of honest games, for the deep pass. Stored calibrations hold for this alone.


@dataclass(frozen=True)
class TwoPassCalibration(Calibration):
    scorer: EvidenceScorer
    quick_reference: EvidenceReference  # Of the quick pass alone, by which games are chosen.
    peers: Peers

    @classmethod
    def fit(
        cls,
        scorer: EvidenceScorer,
        predicted: PredictedDecisions,
        analyst: Analyst,
        models: HumanModels,
        **about: str,
    ) -> Self:
        norms = fitted_norms(predicted)
        games = _quick_pass(scorer, predicted, norms)
        quick_reference = EvidenceReference.fit(games).without_scores()
        games = _deep_pass(scorer, predicted, games, quick_reference, analyst)
        reference = EvidenceReference.fit(games)
        card = CalibrationCard.of(games, reference, analyst.method, models, passes=2, **about)
        peers = Peers.fit(predicted, games, models.regan())
        return cls(card, norms, reference, scorer, quick_reference, peers)

    @classmethod
    def read(cls, card: CalibrationCard, stored: ModelFolder) -> Self:
        files, passes = stored.files, json.loads(stored.files["passes.json"])
        scorer = EvidenceScorer(
            OpeningTheory.from_bytes(files["theory.bin"]),
            BoostedTrees.from_bytes(files["quick.json"]),
            BoostedTrees.from_bytes(files["deep.json"]),
            passes["gain"],
        )
        return cls(
            card,
            Norms(**json.loads(files["norms.json"])),
            EvidenceReference(**json.loads(files["reference.json"])),
            scorer,
            EvidenceReference(**passes["quick_reference"]),
            Peers(**passes["peers"]),
        )

    def refitted(
        self, predicted: PredictedDecisions, analyst: Analyst, models: HumanModels, **about: str
    ) -> Self:
        return self.fit(self.scorer, predicted, analyst, models, **about)

    @property
    def intrinsic_line(self) -> Sequence[float]:
        return self.peers.intrinsic

    def counted(self, predicted: PredictedDecisions) -> PredictedDecisions:
        return without_theory_or_forced(predicted, self.scorer.theory)

    def score(self, predicted: PredictedDecisions, analyst: Analyst) -> pd.DataFrame:
        """The games also have their `sensitivity`, and their peers' match and loss."""
        games = _quick_pass(self.scorer, predicted, self.norms)
        games = _deep_pass(self.scorer, predicted, games, self.quick_reference, analyst)
        return games.assign(
            score=self.reference.game_scores(games),
            sensitivity=self.scorer.sensitivities(predicted).reindex(games.index),
            **self.peers.expected(games["rating"]),
        )

    def decision_log_odds(
        self, predicted: PredictedDecisions, deep: DeepAnalysis | None
    ) -> tuple[FloatArray, pd.DataFrame]:
        trees, features = self.scorer.features(predicted, deep)
        return trees(features), trees.contributions(features).rename(columns=LABELS)

    def contributions(
        self, predicted: PredictedDecisions, games: pd.DataFrame, analyst: Analyst
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the means over each side's decisions, from the pass that scored it."""
        values, shares = [], []
        for passes, sides in games.groupby("passes"):
            own = predicted.of_sides(sides.index)
            deep = analyse_deeply(own, analyst) if passes == 2 else None
            trees, features = self.scorer.features(own, deep)
            values.append(features.groupby(own.side).mean())
            shares.append(trees.contributions(features).groupby(own.side).mean())
        labels = {name: label.capitalize() for name, label in LABELS.items()}
        return pd.concat(values).rename(columns=labels), pd.concat(shares).rename(columns=labels)

    def _files(self) -> dict[str, bytes]:
        passes = {
            "gain": self.scorer.gain,
            "quick_reference": asdict(self.quick_reference),
            "peers": asdict(self.peers),
        }
        return {
            "quick.json": self.scorer.quick.to_bytes(),
            "deep.json": self.scorer.deep.to_bytes(),
            "theory.bin": self.scorer.theory.to_bytes(),
            "passes.json": json.dumps(passes).encode(),
        }


def _quick_pass(
    scorer: EvidenceScorer, predicted: PredictedDecisions, norms: Norms
) -> pd.DataFrame:
    games = described_games(predicted, norms)
    # A score is in standard deviations, so its evidence grows with the root of the decisions.
    return games.assign(margin=scorer.margins(predicted), weight=np.sqrt(games["decisions"]))


def _deep_pass(
    scorer: EvidenceScorer,
    predicted: PredictedDecisions,
    games: pd.DataFrame,
    quick_reference: EvidenceReference,
    analyst: Analyst,
) -> pd.DataFrame:
    is_chosen = quick_reference.game_scores(games) >= norm.isf(CHOSEN_SHARE)
    chosen = predicted.of_sides(games.index[is_chosen])
    margins = scorer.margins(chosen, analyse_deeply(chosen, analyst))
    return games.assign(margin=games["margin"].mask(is_chosen, margins), passes=1 + is_chosen)
