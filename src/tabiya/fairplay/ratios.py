"""How much likelier each move is with help than from the blended model of people."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tabiya.fairplay.evidence import Evidence
from tabiya.fairplay.substitution import RANDOM, SELECTIVE, SUBTLE, near_best
from tabiya.human.turns import Floats, Indices, picked

RATES = (0.1, 0.25, 0.5, 0.8)  # The chance of help at a decision where it would change the move.
LEAST_CHANCE = 0.002  # So that no single move, which the model may just misjudge, decides.
SELECTIVE_EDGE, MOST_SURE = 0.12, 0.95  # How sharply help is kept to the hardest decisions.


def ratio_name(strategy: str, rate: float) -> str:
    return f"ratio_{strategy.lower()}_{100 * rate:.0f}"


def log_ratios(evidence: Evidence, columns: Indices, difficulty: Floats) -> pd.DataFrame:
    """Give a column for each strategy and rate. Help replaces what the person would have played."""
    lines, blend = evidence.decisions.turns.analysis, evidence.blend
    own, allowed = np.maximum(picked(blend, columns), LEAST_CHANCE), near_best(lines)
    gain_of_best = (picked(lines.ranks, columns) == 1) / own

    # Subtle help passes each move's probability evenly to the allowed moves other than itself.
    receivers = allowed.sum(1, keepdims=True) - allowed
    passed = blend / np.maximum(receivers, 1)
    received = picked(allowed, columns) * (passed.sum(1) - picked(passed, columns))
    gain_of_subtle = received / own + (picked(receivers, columns) == 0)

    hardness = (evidence.places(-difficulty) + 0.5) / evidence.counts
    ratios = {}
    for rate in RATES:
        selective = MOST_SURE * expit((rate - hardness) / SELECTIVE_EDGE)
        for strategy, chance, gain in (
            (RANDOM, rate, gain_of_best),
            (SELECTIVE, selective, gain_of_best),
            (SUBTLE, rate, gain_of_subtle),
        ):
            ratios[ratio_name(strategy, rate)] = np.log(1 - chance + chance * gain)
    return pd.DataFrame(ratios)
