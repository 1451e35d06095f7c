"""Compare scores by sampling the chances of each result from their Dirichlet posteriors.

>>> tallies = [Tally.of_results(375, 19, 6), Tally.of_results(373, 17, 10)]
>>> round(float(chances_above(sample_scores(tallies, np.random.default_rng(0)))[0, 1]), 1)
0.7
"""

from collections.abc import Sequence

import numpy as np

from tabiya.stats.rates import Floats, Tally

DRAWS = 40_000
WITH_DRAWS, WITHOUT_DRAWS = (0, 0.5, 1), (0, 1)


def sample_scores(
    tallies: Sequence[Tally], rng: np.random.Generator, imagined: Sequence[float] = WITH_DRAWS
) -> Floats:
    """Draw true scores, under a prior of one unit with each `imagined` score. [DRAWS, cells]

    A pair is one unit. The prior treats each cell alone, so it flatters the best of many.
    """

    def scores(tally: Tally) -> Floats:
        units = dict.fromkeys(imagined, 1.0)
        for kind in tally.kinds:
            share = kind.points / kind.games
            units[share] = units.get(share, 0) + kind.units
        return np.asarray(rng.dirichlet(list(units.values()), DRAWS) @ list(units))

    return np.array([scores(tally) for tally in tallies]).T


def chances_above(scores: Floats) -> Floats:
    """Give the chance that the row's true score exceeds the column's. [cells, cells]"""
    return np.array([(row > scores.T).mean(axis=1) for row in scores.T])
