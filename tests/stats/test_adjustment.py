import numpy as np
import pytest
from scipy import special

from tabiya.stats.intervals import wilson
from tabiya.stats.regression.adjustment import adjusted_rates


def population(rng, players, shape):
    """Two moves that are equal at equal ratings. The second is played by the higher rated."""
    weights = rng.gamma(shape, size=players)
    movers = rng.choice(players, 1500, p=weights / weights.sum())
    moves, skill = rng.integers(2, size=players)[movers], rng.normal(0, 0.4, players)[movers]
    edge = rng.normal(0.6 * moves, 0.5)
    won = (rng.random(1500) < special.expit(edge + skill)).astype(float)
    return won, moves, (special.expit(edge) - 0.5)[:, None], [movers]


@pytest.mark.parametrize(("players", "shape"), [(5000, 50), (60, 50), (200, 0.3)])
def test_intervals_cover_the_score_at_equal_ratings(players, shape):
    rng, covered, naive = np.random.default_rng(1), [], []
    for _ in range(400):
        won, moves, edge, roles = population(rng, players, shape)
        rates = adjusted_rates(won, moves, edge, roles)
        _, low, high = wilson(rates.mean[1], rates.size[1])
        covered.append(low <= 0.5 <= high)
        _, low, high = wilson(won[moves == 0].mean(), (moves == 0).sum())
        naive.append(low <= 0.5 <= high)
    print(f"\n{players} players: {np.mean(covered):.1%}, and naively {np.mean(naive):.1%}", end="")
    assert 0.915 <= np.mean(covered) <= 0.985
    assert players > 1000 or np.mean(naive) < 0.87


def test_a_few_equal_results_are_not_certain():
    rates = adjusted_rates(np.ones(3), np.array([0, 0, 1]), np.zeros((3, 2)), [np.arange(3)])
    assert list(rates.mean) == [1, 1]
    assert list(rates.size) == pytest.approx([2, 1], rel=0.15)


def test_a_result_that_never_occurs_is_no_surer_than_its_games_make_it():
    rates = adjusted_rates(np.zeros(200), np.arange(200) % 2, np.zeros((200, 1)), [np.arange(200)])
    assert list(rates.size) == pytest.approx([100, 100])
