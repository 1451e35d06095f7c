import numpy as np
from scipy import special

from tabiya.stats.rates import Rates
from tabiya.stats.regression.jackknife import fit_jackknifed


def test_intervals_cover_although_every_group_misfits():
    random, groups, covered = np.random.default_rng(0), np.arange(40) // 2, []
    for _ in range(60):
        design = random.integers(-2, 3, (20, 2)).astype(float)[groups]
        logits = design @ [0.3, 0.9] + random.normal(0, 0.4, 20)[groups]
        rates = Rates(random.binomial(200, special.expit(logits)) / 200, np.full(40, 200.0))
        _, low, high = fit_jackknifed(rates, design, groups).ratio(1, 0)
        covered.append((low < 3 < high, high - low))
    assert np.mean(covered, axis=0)[0] >= 0.88
    assert np.median(covered, axis=0)[1] < 5


def test_a_group_is_predicted_without_its_own_results():
    design, groups = np.linspace(-1, 1, 10)[:, None], np.arange(10)
    means, sizes = special.expit(design[:, 0] + np.sin(groups) / 9), np.full(10, 50.0)
    before = fit_jackknifed(Rates(means, sizes), design, groups)
    after = fit_jackknifed(Rates(np.r_[0.99, means[1:]], sizes), design, groups)
    assert list(np.isclose(before.held_out, after.held_out)) == [True] + [False] * 9


def test_a_term_that_rests_on_one_group_gives_no_fit():
    design = np.column_stack([np.ones(6), np.arange(6) == 0])
    assert (
        fit_jackknifed(Rates(np.linspace(0.2, 0.7, 6), np.full(6, 9.0)), design, np.arange(6))
        is None
    )
