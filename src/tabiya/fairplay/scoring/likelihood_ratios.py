"""How much likelier each move is with help than from the blended model of people."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tabiya.decisions.turns import FloatArray, IntArray, picked
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.scoring.substitution import RANDOM, SELECTIVE, SUBTLE, near_best

RATES = (0.1, 0.25, 0.5, 0.8)  # The chance of help at a decision where it would change the move.
MIN_PROBABILITY = 0.002  # So that no single move, which the model may just misjudge, decides.
SELECTIVE_EDGE, MAX_HELP_CHANCE = 0.12, 0.95  # How sharply help is kept to the hardest decisions.


def ratio_name(strategy: str, rate: float) -> str:
    return f"ratio_{strategy.lower()}_{100 * rate:.0f}"


def log_ratios(
    predicted: PredictedDecisions, columns: IntArray, difficulty: FloatArray
) -> pd.DataFrame:
    """Return each move's log-likelihood ratio, with a column for each strategy and rate.

    With chance r, help replaces the person's move. So the ratio is 1 − r + r q / p, where q is the
    move's probability under help and p is the blend's.
    """
    lines, blend = predicted.decisions.turns.analysis, predicted.blend
    own, allowed = np.maximum(picked(blend, columns), MIN_PROBABILITY), near_best(lines)
    ratio_if_best = (picked(lines.ranks, columns) == 1) / own

    # Subtle help passes each move's probability evenly to the allowed moves other than itself.
    receivers = allowed.sum(1, keepdims=True) - allowed
    passed = blend / np.maximum(receivers, 1)
    received = picked(allowed, columns) * (passed.sum(1) - picked(passed, columns))
    ratio_if_subtle = received / own + (picked(receivers, columns) == 0)

    hardness = (predicted.ranks_within_side(-difficulty) + 0.5) / predicted.counts
    ratios = {}
    for rate in RATES:
        selective = MAX_HELP_CHANCE * expit((rate - hardness) / SELECTIVE_EDGE)
        for strategy, chance, ratio in (
            (RANDOM, rate, ratio_if_best),
            (SELECTIVE, selective, ratio_if_best),
            (SUBTLE, rate, ratio_if_subtle),
        ):
            ratios[ratio_name(strategy, rate)] = np.log(1 - chance + chance * ratio)
    return pd.DataFrame(ratios)
