import numpy as np
import pytest
from scipy.stats import norm

from tabiya.stats.intervals import elo_difference
from tabiya.stats.rates import Rates, Tally
from tabiya.stats.ratings import Ratings, linked_groups, one_scale_test

LOOP = np.array([[-1.0, 1, 0], [0, -1, 1], [-1, 0, 1]])


def scores(*records):
    return Rates.of_tallies([Tally.of_results(*record) for record in records])


def ratings(design, matches):
    return [Ratings.fit(design, matches).estimate(player) for player in range(design.shape[1])]


def test_an_anchor_has_no_error_and_the_next_has_that_of_their_match():
    match = Tally.of_results(3000, 4000, 2900)
    anchored = Ratings.fit(LOOP[:1, :2], Rates.of_tallies([match])).anchored(0, 3000)
    assert anchored.estimate(0) == (3000, 3000, 3000)
    assert np.subtract(anchored.estimate(1), 3000) == pytest.approx(elo_difference(match), abs=0.02)
    # The usual likelihood of superiority, from the decisive games alone.
    assert anchored.chance_above(1, 0) == pytest.approx(norm.cdf(100 / 5900**0.5), abs=0.001)


def test_a_round_robin_of_single_games_is_not_flattened():
    rng, truth = np.random.default_rng(0), np.linspace(-200, 200, 40)
    design = np.array([np.eye(40)[a] - np.eye(40)[b] for a in range(40) for b in range(a)])
    won = rng.random(len(design)) < 1 / (1 + 10 ** (-design @ truth / 400))
    fitted = Ratings.fit(design, Rates(won.astype(float), np.ones(len(design))))
    assert np.polyfit(truth, fitted.values, 1)[0] == pytest.approx(1, abs=0.15)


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
    assert list(linked_groups(np.array([[1.0, -1, 0, 0], [0, 0, 1, -1]]))) == [0, 0, 1, 1]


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
