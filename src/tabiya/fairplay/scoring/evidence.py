"""The evidence in each move: how much likelier it is from an engine than from a person.

Trees that tell a helper's move from a person's, in the same positions, estimate the likelihood
ratio L of each move. If help comes at a share r of decisions, a move's evidence is
log(1 − r + r L). Evidence adds up, so a game counts for as much as its decisions tell.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import entr, logit

from tabiya.decisions.deep_analysis import DeepAnalysis
from tabiya.decisions.turns import MAX_LOSS_CP, FloatArray, picked
from tabiya.engines.analysis import Analyst
from tabiya.fairplay.scoring.boosted_trees import BoostedTrees
from tabiya.fairplay.scoring.predicted_decisions import MIN_GAME_DECISIONS, PredictedDecisions
from tabiya.fairplay.scoring.theory import OpeningTheory

# Stored calibrations hold for these constants alone.
DEEPER_BY = 4  # Plies from the quick pass to the deep one.
HELPED_SHARE = 0.5
FORCED = 0.9  # The engine's move is forced if so many people would play it.
_LAST_DEPTHS = 4  # Those that the quick pass does not reach.
_ALL_DEPTHS = 12
_CERTAIN = 1e-4

LABELS = {
    "people": "how few people play it",
    "rank": "rank in the quick search",
    "loss": "loss in the quick search",
    "probe": "best at the lowest depths",
    "obviousness": "obviousness of best move",
    "gap": "gap to the second line",
    "spread": "gap to the fifth line",
    "value": "imbalance",
    "expected_loss": "people's usual loss here",
    "entropy": "variety of people's moves",
    "top3_chance": "obviousness of top three",
    "deep_loss": "loss in the deep search",
    "deep_best": "best in the deep search",
    "leads_late": "best at the last depths",
    "leads": "best at all depths",
    "stability": "stability of deep search",
    "deep_obviousness": "obviousness of deep move",
}


def quick_features(predicted: PredictedDecisions) -> pd.DataFrame:
    """Describe each played move by the quick search and the model of people."""
    decisions, lines = predicted.decisions, predicted.decisions.turns.analysis
    return pd.DataFrame(
        {
            "people": _log_odds(picked(predicted.blend, decisions.played)),
            "rank": picked(lines.ranks, decisions.played),
            "loss": (lines.mover_cp[:, 0] - decisions.played_mover_cp).clip(0, MAX_LOSS_CP),
            "probe": decisions.played == lines.probe_choice,
            "obviousness": _log_odds(predicted.best_move_chance),
            "gap": lines.losses[:, 1],
            "spread": np.nanmax(lines.losses, axis=1),
            "value": abs(lines.mover_cp[:, 0]),
            "expected_loss": (predicted.blend * lines.of_moves(lines.losses)).sum(1),
            "entropy": entr(predicted.blend).sum(1),
            "top3_chance": (predicted.blend * (lines.ranks <= 3)).sum(1),
        },
        dtype=float,
    )


def deep_features(predicted: PredictedDecisions, deep: DeepAnalysis) -> pd.DataFrame:
    """Add what the deep search says of each played move."""
    leads, best = deep.leads(deep.moves, _ALL_DEPTHS), deep.best_moves
    best_chance = picked(predicted.blend, predicted.decisions.turns.columns_named(best))
    return quick_features(predicted).assign(
        deep_loss=(deep.best_cp - deep.mover_cp).clip(-MAX_LOSS_CP, MAX_LOSS_CP),
        deep_best=leads[:, 0],
        leads_late=leads[:, :_LAST_DEPTHS].mean(1),
        leads=leads.mean(1),
        stability=deep.leads(best, _LAST_DEPTHS).mean(1),
        deep_obviousness=_log_odds(best_chance),
    )


def analyse_deeply(predicted: PredictedDecisions, analyst: Analyst) -> DeepAnalysis:
    decisions, depth = predicted.decisions, (analyst.method.limit.depth or 0) + DEEPER_BY
    return DeepAnalysis.of(decisions.queries, decisions.played_names(), analyst, depth)


def evidence_of(log_ratios: FloatArray) -> FloatArray:
    return np.asarray(np.log1p(HELPED_SHARE * np.expm1(log_ratios)))


def without_theory_or_forced(
    predicted: PredictedDecisions, theory: OpeningTheory
) -> PredictedDecisions:
    """Leave out decisions by their positions alone, so that the move played cannot bias that."""
    is_known = theory.knows(predicted.decisions.turns)
    return predicted[~is_known & (predicted.best_move_chance < FORCED)]


@dataclass(frozen=True)
class EvidenceScorer:
    theory: OpeningTheory
    quick: BoostedTrees
    deep: BoostedTrees
    # How far help raises a decision's evidence, in standard deviations of a person's: a straight
    # line in the chance that a person finds the best move unaided, as `np.polyval` takes it.
    gain: list[float]

    def margins(self, predicted: PredictedDecisions, deep: DeepAnalysis | None = None) -> pd.Series:
        """Give the mean evidence of each side with enough decisions."""
        if not len(predicted):
            return pd.Series(dtype=float)
        trees, features = self.features(predicted, deep)
        own = pd.Series(evidence_of(trees(features))).groupby(predicted.side)
        return own.mean()[own.size() >= MIN_GAME_DECISIONS]

    def features(
        self, predicted: PredictedDecisions, deep: DeepAnalysis | None
    ) -> tuple[BoostedTrees, pd.DataFrame]:
        """Give the trees of the quick pass or the deep one, and the features that they read."""
        if deep is None:
            return self.quick, quick_features(predicted)
        return self.deep, deep_features(predicted, deep)

    def sensitivities(self, predicted: PredictedDecisions) -> pd.Series:
        """Estimate how much each side's score would rise with help at every decision."""
        own = pd.Series(np.polyval(self.gain, predicted.best_move_chance)).groupby(predicted.side)
        return own.sum() / own.size() ** 0.5


def _log_odds(chances: FloatArray) -> FloatArray:
    return np.asarray(logit(chances.clip(_CERTAIN, 1 - _CERTAIN)))
