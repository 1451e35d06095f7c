import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from tabiya.stats.comparisons.factorial import is_sparse, likelihood_ratio_tests
from tabiya.stats.rates import Rates


def grid(wins, games):
    games = np.array(games, float)
    return Rates(np.array(wins) / np.where(games, games, np.nan), games)


def test_unequal_and_empty_cells_agree_with_a_fit_to_single_games():
    wins, games = [[30, 5, 0], [10, 20, 9], [4, 7, 20]], [[50, 20, 0], [40, 25, 30], [9, 30, 33]]
    rows = [
        {
            "start": str(start),
            "condition": str(condition),
            "won": int(game < wins[start][condition]),
        }
        for start, condition in np.ndindex(3, 3)
        for game in range(games[start][condition])
    ]
    data = pd.DataFrame(rows).assign(cell=lambda frame: frame.start + frame.condition)
    constant, by_condition, additive, full = (
        smf.glm(f"won ~ {terms}", data, family=sm.families.Binomial()).fit().deviance
        for terms in ("1", "condition", "condition + start", "cell")
    )
    tests = likelihood_ratio_tests(grid(wins, games))
    assert tests["condition"][:2] == pytest.approx((constant - by_condition, 2))
    assert tests["start"][:2] == pytest.approx((by_condition - additive, 2))
    assert tests["interaction"][:2] == pytest.approx((additive - full, 3))


@pytest.mark.parametrize(
    ("games", "terms"),
    [
        ([[9], [9]], ["start"]),
        ([[9, 9]], ["condition"]),
        ([[9]], []),
        ([[0]], []),
        ([[9, 0], [0, 9]], ["condition"]),
    ],
)
def test_only_terms_that_the_design_can_show_are_tested(games, terms):
    assert list(likelihood_ratio_tests(grid(np.array(games) // 2, games))) == terms


def test_sweeps_give_finite_statistics():
    tests = likelihood_ratio_tests(grid([[20, 20], [0, 0]], [[20, 20], [20, 20]]))
    assert tests["start"].statistic == pytest.approx(2 * 80 * np.log(2), rel=1e-4)
    assert tests["interaction"].p == pytest.approx(1, abs=0.01)


def test_small_cells_are_recognised():
    assert is_sparse(grid([[2], [3]], [[6], [6]]))
    assert not is_sparse(grid([[20], [30]], [[60], [60]]))
