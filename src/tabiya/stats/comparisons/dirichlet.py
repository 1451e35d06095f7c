"""Compare scores by sampling the chances of each result from their Dirichlet posteriors.

>>> tallies = [Tally.of_results(375, 19, 6), Tally.of_results(373, 17, 10)]
>>> round(float(chances_above(sample_scores(tallies, np.random.default_rng(0)))[0, 1]), 1)
0.7
"""

from collections.abc import Sequence

import numpy as np

from tabiya.stats.rates import Floats, Tally

SAMPLES = 40_000
WITH_DRAWS, WITHOUT_DRAWS = (0, 0.5, 1), (0, 1)


def sample_scores(
    tallies: Sequence[Tally], rng: np.random.Generator, prior_scores: Sequence[float] = WITH_DRAWS
) -> Floats:
    """Sample true scores from the posterior. Shape: [SAMPLES, cells].

    The prior is one unit at each of the `prior_scores`, and a pair of games is one unit. Cells are
    not shrunk towards each other, so the best of many is overestimated.
    """

    def scores(tally: Tally) -> Floats:
        units = dict.fromkeys(prior_scores, 1.0)
        for kind in tally.kinds:
            share = kind.points / kind.games
            units[share] = units.get(share, 0) + kind.units
        return np.asarray(rng.dirichlet(list(units.values()), SAMPLES) @ list(units))

    return np.array([scores(tally) for tally in tallies]).T


def chances_above(scores: Floats) -> Floats:
    """Give the chance that the row's true score exceeds the column's. [cells, cells]"""
    return np.array([(row > scores.T).mean(axis=1) for row in scores.T])
