"""Put the players of several matches on one Elo scale, and test whether they fit on one.

This is the Bradley–Terry model, fitted to scores at their effective sizes. `design` is
[matches, players], with 1 for the player whose score is given and −1 for the opponent.
"""

import numpy as np
from scipy import special

from tabiya.stats.comparisons.spread import ChiSquare
from tabiya.stats.intervals import ELO_PER_LOGIT, Estimate, Z
from tabiya.stats.rates import Floats, Rates
from tabiya.stats.regression.logistic import Fit, fit_logistic


def is_connected(design: Floats) -> bool:
    """Tell whether a chain of matches links every two players."""
    return bool(np.linalg.matrix_rank(design) == design.shape[1] - 1)


def ratings(design: Floats, scores: Rates) -> list[Estimate]:
    """Rate connected players around a mean of 0. An added draw keeps a 100% score finite."""
    padded = Rates((scores.successes + 0.5) / (scores.size + 1), scores.size + 1)
    fitted = fit_logistic(padded, design).means
    # Only differences are known, and the pseudo-inverse picks the solution that sums to 0.
    values = np.linalg.pinv(design, rcond=1e-12) @ special.logit(fitted)
    information = design.T * (padded.size * fitted * (1 - fitted)) @ design
    margins = Z * np.sqrt(np.linalg.pinv(information, rcond=1e-12).diagonal())
    ends = ELO_PER_LOGIT * np.column_stack([values, values - margins, values + margins])
    return [Estimate(*each) for each in ends.tolist()]


def one_scale_test(design: Floats, scores: Rates) -> ChiSquare | None:
    """Test the best ratings against the scores. Gives None unless the matches form a loop."""
    return fit_logistic(scores, design).against(Fit.saturated(scores))
