import numpy as np
import pytest

from tabiya.stats.comparisons.sprt import NORMALISED_ELO_PER_SD, bounds, sprt_log_likelihood_ratio
from tabiya.stats.intervals import normalised_elo
from tabiya.stats.rates import Tally, UnitCount


# The ratios that fastchess's own tests expect for these counts.
@pytest.mark.parametrize(
    ("pairs", "elo0", "elo1", "scale", "ratio"),
    [
        ([365, 16618, 36229, 16974, 390], 0, 2, "normalised", 2.25),
        ([127, 4883, 10712, 5150, 104], -1.75, 0.25, "normalised", 3.01),
        ([0, 0, 0, 0, 5550], 0, 5, "normalised", 111.82),
        ([223, 9863, 21279, 10037, 246], 0.5, 2.5, "logistic", -3.07),
        ([871, 26175, 55983, 26678, 821], 0, 2, "logistic", -4.98),
    ],
)
def test_ratios_agree_with_fastchess(pairs, elo0, elo1, scale, ratio):
    assert sprt_log_likelihood_ratio(pairs, elo0, elo1, scale) == pytest.approx(ratio, rel=0.01)


@pytest.mark.parametrize("scale", ["normalised", "logistic"])
def test_any_counts_give_a_ratio_that_changes_sign_with_the_players(scale):
    rng = np.random.default_rng(1)
    for _ in range(100):
        pairs = rng.choice([0, 0, 1, 7, 50_000], 5)
        low, high = np.sort(rng.choice([-100, -5, 0, 2, 100], 2, replace=False))
        ratio = sprt_log_likelihood_ratio(pairs, low, high, scale)
        assert np.isfinite(ratio)
        swapped = sprt_log_likelihood_ratio(pairs[::-1], -high, -low, scale)
        assert swapped == pytest.approx(-ratio, rel=1e-3, abs=1e-3)


def test_equal_players_seldom_pass():
    rng, (lower, upper), passed = np.random.default_rng(2), bounds(0.05, 0.05), []
    for _ in range(300):
        pairs, ratio = np.zeros(5), 0
        while lower < ratio < upper:
            pairs += rng.multinomial(5, [0.05, 0.2, 0.5, 0.2, 0.05])
            ratio = sprt_log_likelihood_ratio(pairs, 0, 80)
        passed.append(ratio > 0)
    print(f"\nSPRT passes equal players: {np.mean(passed):.1%} of 300", end="")
    assert 0 < np.mean(passed) < 0.05 + 3 * 0.0126


def test_normalised_elo_is_the_lead_in_standard_deviations_of_a_game():
    scores = np.repeat(np.linspace(0, 1, 5), counts := [5, 20, 40, 25, 10])
    elo = normalised_elo(Tally([UnitCount(half / 2, 2, n) for half, n in enumerate(counts)]))
    expected = (scores.mean() - 0.5) / (scores.std() * 2**0.5) * NORMALISED_ELO_PER_SD
    assert (elo.value, elo.high - elo.value) == pytest.approx((expected, 48.15), abs=0.01)
