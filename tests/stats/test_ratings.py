import numpy as np
import pytest

from tabiya.stats.rates import Rates, Tally
from tabiya.stats.ratings import is_connected, one_scale_test, ratings

LOOP = np.array([[-1.0, 1, 0], [0, -1, 1], [-1, 0, 1]])


def scores(*records):
    return Rates.of_tallies([Tally.of_results(*record) for record in records])


def test_the_papers_three_settings_do_not_fit_one_scale():
    matches = scores((200, 0, 0), (180, 15, 5), (369, 13, 18))
    assert one_scale_test(LOOP, matches).p < 1e-9
    assert np.isfinite(ratings(LOOP, matches)).all()


def test_a_chain_is_rated_exactly_and_cannot_be_tested():
    matches = scores((6400, 0, 3600), (5000, 0, 5000))
    assert [r.value for r in ratings(LOOP[:2], matches)] == pytest.approx(
        [-66.6, 33.3, 33.3], abs=0.1
    )
    assert one_scale_test(LOOP[:2], matches) is None
    assert not is_connected(np.array([[1.0, -1, 0, 0], [0, 0, 1, -1]]))


def test_players_on_one_scale_are_covered_and_seldom_rejected():
    rng, truth, rejected, covered = np.random.default_rng(1), np.array([-60, 10, 50]), [], []
    expected = 1 / (1 + 10 ** (-LOOP @ truth / 400))
    for _ in range(500):
        matches = scores(*(rng.multinomial(200, [e - 0.2, 0.4, 0.8 - e]) for e in expected))
        rejected.append(one_scale_test(LOOP, matches).p < 0.05)
        covered += [
            r.low <= t <= r.high for r, t in zip(ratings(LOOP, matches), truth, strict=True)
        ]
    assert (np.mean(rejected), np.mean(covered)) == pytest.approx((0.05, 0.95), abs=0.03)
