"""Does the contrast between groups keep its size and coverage? `pytest -s` prints each rate."""

import numpy as np
import pytest
import statsmodels.api as sm

from tabiya.stats.comparisons.contrasts import Contrast, change
from tabiya.stats.comparisons.groups import GroupDesign
from tabiya.stats.rates import Rates, Tally

TRIALS, GAMES = 1000, 200
# For each start, whether it is in the group, and its stratum.
LAYOUTS = {
    "4 against 4": ([True] * 4 + [False] * 4, "aaaaaaaa"),
    "3 against 9": ([True] * 3 + [False] * 9, "a" * 12),
    "6 families of 2": ([True, False] * 6, "aabbccddeeff"),
    "2 colours, unbalanced": ([True] * 4 + [False] * 2 + [True] + [False] * 5, "w" * 6 + "b" * 6),
}


def played(means, rng, draws=0.3):
    results = [rng.multinomial(GAMES, [m - draws / 2, draws, 1 - m - draws / 2]) for m in means]
    return Rates.of_tallies([Tally.of_results(*each) for each in results])


def simulated(layout, effect, sds, effects, of_change=False):
    """Strata differ by 4 points, and `sds` are those of the group's starts and of the others."""
    inside, strata = np.array(LAYOUTS[layout][0]), list(LAYOUTS[layout][1])
    design, rng = GroupDesign.of(inside, strata), np.random.default_rng(0)
    levels = 0.45 + 0.04 * (np.unique(strata, return_inverse=True)[1] % 2)
    for _ in range(TRIALS):
        first = levels + rng.normal(0, 0.03, len(inside)) * of_change
        means = first + effect * inside + rng.normal(0, np.where(inside, *sds))
        rates = played(means.clip(0.16, 0.84), rng)
        values = (
            change(played(first, rng), rates) if of_change else Contrast(rates.mean, rates.variance)
        )
        yield design.difference(values, effects)


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("sds", "effects", "of_change", "least"),
    [
        ((0, 0), "fixed", False, 0.03),
        ((0, 0), "fixed", True, 0.03),
        ((0, 0), "random", False, 0),
        ((0.05, 0.05), "random", False, 0.015),
        ((0.07, 0.03), "random", False, 0.015),
        ((0.05, 0.05), "random", True, 0.01),
    ],
)
def test_the_contrast_keeps_its_size_and_coverage(layout, sds, effects, of_change, least):
    size = np.mean([each.p < 0.05 for each in simulated(layout, 0, sds, effects, of_change)])
    estimates = [each.estimate for each in simulated(layout, 0.05, sds, effects, of_change)]
    coverage = np.mean([low <= 0.05 <= high for _, low, high in estimates])
    print(
        f"\n{layout}, {effects}, SDs {sds}, change {of_change}: {size:.1%}, {coverage:.1%}", end=""
    )
    assert least <= size <= 0.071  # Three standard errors of the simulation.
    assert 0.929 <= coverage <= 1 - least


def test_fixed_effects_would_mislead_about_a_kind_of_start():
    tests = simulated("4 against 4", 0, (0.05, 0.05), "fixed")
    assert np.mean([each.p < 0.05 for each in tests]) > 0.25


@pytest.mark.parametrize(("sd", "effects"), [(None, "fixed"), (0.02, "random"), (0.05, "random")])
def test_the_planned_power_is_the_real_one(sd, effects):
    inside, strata = LAYOUTS["6 families of 2"]
    planned = GroupDesign.of(inside, list(strata)).power(0.06, 0.175 / GAMES, sd, 2, 0.05)
    tests = simulated("6 families of 2", 0.06, (sd or 0, sd or 0), effects)
    assert np.mean([each.p < 0.05 for each in tests]) == pytest.approx(planned, abs=0.045)


def test_the_random_error_is_that_of_statsmodels_and_one_stratum_has_welchs_df():
    inside, strata = LAYOUTS["2 colours, unbalanced"]
    values = np.random.default_rng(0).normal(size=12)
    ours = GroupDesign.of(inside, list(strata)).difference(Contrast(values, np.zeros(12)), "random")
    columns = np.column_stack([inside, np.ones(12), np.array(list(strata)) == "w"])
    theirs = sm.OLS(values, columns).fit(cov_type="HC2")
    assert (ours.value, ours.error) == pytest.approx((theirs.params[0], theirs.bse[0]))
    welch = (1 / 3 + 1 / 9) ** 2 / (1 / (9 * 2) + 1 / (81 * 8))
    assert GroupDesign.of(LAYOUTS["3 against 9"][0], ["a"] * 12).df == pytest.approx(welch)
