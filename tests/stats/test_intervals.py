import math

import numpy as np
import pytest
from scipy.stats import binomtest

from tabiya.stats.intervals import (
    anytime_interval,
    elo_difference,
    log_mixture,
    score_interval,
    share_interval,
)
from tabiya.stats.rates import Tally, UnitCount


@pytest.mark.parametrize(
    ("wins", "games"), [(0, 1), (0, 10), (1, 2), (3, 10), (183, 290), (50, 50)]
)
def test_wins_get_wilsons_interval(wins, games):
    expected = binomtest(wins, games).proportion_ci(method="wilson")
    assert share_interval(Tally.of_results(wins, 0, games - wins))[1:] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("record", "published"), [((180, 15, 5), (470, 401, 577)), ((369, 13, 18), (474, 417, 555))]
)
def test_the_papers_elo_gaps(record, published):
    assert elo_difference(Tally.of_results(*record)) == pytest.approx(published, abs=1)


def test_a_sweep_has_one_end():
    assert elo_difference(Tally.of_results(10, 0, 0)) == pytest.approx(
        (math.inf, 140, math.inf), abs=0.5
    )
    assert elo_difference(Tally.of_results(0, 0, 10)).high == pytest.approx(-140, abs=0.5)


def test_nothing_but_draws_still_has_a_width():
    assert elo_difference(Tally.of_results(0, 10, 0)) == pytest.approx((0, -111, 111), abs=0.5)


def test_pairs_are_respected():
    paired = Tally([UnitCount(0, 2, 10), UnitCount(1, 2, 80), UnitCount(2, 2, 10)])
    assert elo_difference(paired) == pytest.approx((0, -30.5, 30.5), abs=0.05)
    assert elo_difference(Tally.of_results(100, 0, 100)).high == pytest.approx(48.5, abs=0.05)


def test_draws_narrow_the_interval():
    drawn, decisive = (score_interval(Tally.of_results(*r)) for r in ((40, 320, 40), (200, 0, 200)))
    assert (drawn.high - 0.5) / (decisive.high - 0.5) == pytest.approx(math.sqrt(0.2), abs=0.01)


@pytest.mark.parametrize("interval", [share_interval, score_interval, anytime_interval])
@pytest.mark.parametrize(
    "record", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (9, 1, 0), (10**9, 1, 0), (0, 10**9, 0)]
)
def test_intervals_hold_the_mean_and_never_collapse(interval, record):
    mean, low, high = interval(Tally.of_results(*record))
    assert 0 <= low <= mean <= high <= 1
    assert low < high


def test_the_anytime_interval_is_robbins_for_coin_flips_and_narrows_with_draws():
    _, low, high = anytime_interval(Tally.of_results(300, 0, 200))
    for end in (low, high):
        likelihood = 300 * np.log(end) + 200 * np.log(1 - end)
        assert log_mixture(300, 200) - likelihood == pytest.approx(np.log(20), abs=1e-3)
    drawn = anytime_interval(Tally.of_results(100, 400, 0))
    assert drawn.high - drawn.low < 0.6 * (high - low)
