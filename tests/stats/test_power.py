"""The opening paper's planning figures, and the formulas against the real tests."""

import numpy as np
import pytest

from tabiya.stats.comparisons import contrasts
from tabiya.stats.comparisons.factorial import likelihood_ratio_tests
from tabiya.stats.power import StudySize
from tabiya.stats.rates import Rates

STUDY_1 = StudySize(starts=10, games=(290, 290, 290), variance=0.45 * 0.55)
CONNECT_FOUR = StudySize(starts=7, games=(290,), variance=0.406 * 0.594)


def test_the_chance_of_finding_the_best():
    chances = [STUDY_1.chance_best_in_top(1, sd) for sd in (0.02, 0.03, 0.04)]
    assert chances == pytest.approx([0.33, 0.44, 0.52], abs=0.012)
    assert STUDY_1.chance_best_in_top(3, 0.03) == pytest.approx(0.78, abs=0.012)
    games = [290 * STUDY_1.scale_to_find_best(1, sd, 0.8) for sd in (0.03, 0.02)]
    assert games == pytest.approx([5000, 10_000], rel=0.12)


@pytest.mark.parametrize(("starts", "games", "top"), [(2, 10, 1), (10, 4500, 1), (200, 300, 5)])
def test_that_chance_agrees_with_simulated_studies(starts, games, top):
    rng = np.random.default_rng(2)
    truth = np.sort(rng.normal(0.45, 0.03, (20_000, starts)))
    observed = rng.binomial(games, truth) + rng.random(truth.shape)
    simulated = np.mean((observed > observed[:, -1:]).sum(axis=1) < top)
    chance = StudySize(starts, (games,), 0.45 * 0.55).chance_best_in_top(top, 0.03)
    assert chance == pytest.approx(simulated, abs=0.012)


@pytest.mark.parametrize(("alpha", "games"), [(0.05, 1215), (0.005, 2060)])
def test_the_games_for_an_eight_point_contrast(alpha, games):
    design = StudySize(10, (1, 1, 1), 0.45 * 0.55, alpha)
    assert design.scale_for("four cells", 0.08) == pytest.approx(games, abs=2)
    assert design.scaled(games).detectable("four cells") == pytest.approx(0.08, abs=1e-4)


# Table 4, whose Connect Four rows rest on 2,000 or more studies and the others on 400. Its row for
# 5.6 points of Study 1 was simulated at 5. The last figures are the simulation in its text.
@pytest.mark.parametrize(
    ("design", "test", "powers", "error"),
    [
        (
            CONNECT_FOUR,
            "homogeneity",
            {0: 5.1, 2.2: 6.7, 3: 8.8, 5.6: 23.2, 8: 41.6, 11.2: 77.4, 16.9: 99},
            3.5,
        ),
        (
            CONNECT_FOUR,
            "one against the rest",
            {0: 6.3, 2.2: 10.8, 3: 16.1, 5.6: 42, 8: 71.3, 11.2: 94.4},
            2.5,
        ),
        (STUDY_1, "one start's change", {0: 4.5, 3: 10, 5: 18.3, 8: 45.5, 12: 75}, 4.5),
        (STUDY_1, "omnibus, one start", {0: 4.3, 3: 7.8, 5: 10, 8: 20.8, 12: 38.8}, 6),
        (STUDY_1, "omnibus, all cells", {1: 11, 2: 36, 3: 74, 4: 93}, 3),
    ],
)
def test_table_4(design, test, powers, error):
    ours = [100 * design.power(test, points / 100) for points in powers]
    print(f"\n{test}: {np.round(ours, 1)}", end="")
    assert ours == pytest.approx(list(powers.values()), abs=error)


def test_predicted_power_is_what_the_tests_have_in_unequal_cells():
    design, rng = StudySize(5, (600, 200, 400), 0.25), np.random.default_rng(1)
    truth, sizes = np.full((5, 3), 0.48), np.tile(design.games, (5, 1))
    truth[0, 2] += 0.09
    grids = [Rates(rng.binomial(sizes, truth) / sizes, sizes.astype(float)) for _ in range(250)]
    found = {
        "one start's change": [
            contrasts.change(g[:, 0], g[:, 2]).against_rest().p[0] for g in grids
        ],
        "omnibus, one start": [likelihood_ratio_tests(g)["interaction"].p for g in grids],
    }
    for test, p in found.items():
        assert np.mean(np.less(p, 0.05)) == pytest.approx(design.power(test, 0.09), abs=0.09)
