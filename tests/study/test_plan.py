import pytest
from helpers import SEEDED, write_spec

import tabiya


def test_the_default_plan_tells_the_papers_figures():
    plan = tabiya.plan_study()
    assert list(plan.tables["leader"].p_leader_is_best) == pytest.approx(
        [0.33, 0.44, 0.52], abs=0.012
    )
    assert plan.to_frame().set_index("test").games_needed["four cells"] == 1215
    assert "1,215 games a cell" in str(plan)


def test_a_spec_gives_its_sizes_and_is_timed(tmp_path):
    conditions = """[
        { name = "x", white = "a", black = "a" },
        { name = "y", match = ["b", "b"], games_per_cell = 50 },
    ]"""
    spec = write_spec(tmp_path, a=SEEDED, conditions=conditions, rules="max_plies = 30")
    plan = tabiya.plan_study(spec, tmp_path / "out", games_per_cell=200, trial_games=2)
    time = plan.tables["time"]
    assert list(time.games) == [400, 200]
    assert list(time.cpu_seconds) == list(time.games * time.seconds_per_game)
    assert time.seconds_per_game.min() > 0
    assert len(list((tmp_path / "out/figures").glob("*.png"))) == 3


def test_draws_make_a_score_surer():
    plain, drawn = (tabiya.plan_study(starts=1, mean=0.5, draw_rate=d).to_frame() for d in (0, 0.5))
    assert plain.games_needed[0] == pytest.approx(2 * drawn.games_needed[0], abs=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sds": [3]}, "0.03 for 3 points"),
        ({"draw_rate": 0.95}, "under 0.9"),
        ({"alpha": 0}, "`alpha` is 0"),
        ({"starts": 0}, "from 1 to 500"),
    ],
)
def test_impossible_numbers_are_refused(options, message):
    with pytest.raises(tabiya.InputError, match=message):
        tabiya.plan_study(**options)
