import numpy as np
import pandas as pd
import pytest
from people import TOURNAMENT

from tabiya.decisions.examine import prepare_analysis
from tabiya.decisions.sides import list_sides, with_moves
from tabiya.decisions.turns import picked
from tabiya.engines.analysis import open_analyst
from tabiya.fairplay.calibration.stored import load_calibration
from tabiya.fairplay.scoring import likelihood_ratios as ratios
from tabiya.fairplay.scoring.feature_names import DECISION_LABELS, FEATURES
from tabiya.fairplay.scoring.features import decision_features, game_features
from tabiya.fairplay.scoring.human_models import HumanModels
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.scoring.substitution import (
    LEVELS,
    RANDOM,
    SELECTIVE,
    STRATEGIES,
    SUBTLE,
    game_versions,
)
from tabiya.games.library.reader import RATED, open_games
from tabiya.runtime.parallel.workers import Workers


@pytest.fixture(scope="module")
def predicted(shared_home):
    with (
        open_games(TOURNAMENT) as library,
        open_analyst(prepare_analysis("stockfish", 3), Workers(1)) as engine,
    ):
        sides = with_moves(library, list_sides(library, RATED)[:16])
        return PredictedDecisions.of(sides, engine, HumanModels.load("builtin", {})).at_least(10)


@pytest.fixture(scope="module")
def norms():
    return load_calibration("lichess-rapid").norms


def test_the_systems_have_as_many_features_as_in_movelens():
    assert [len(FEATURES[system]) for system in "ABCD"] + [len(DECISION_LABELS)] == [
        10,
        19,
        30,
        44,
        14,
    ]


def test_substitutes_follow_the_rules_of_movelens(predicted, norms):
    lines, difficulty = predicted.decisions.turns.analysis, norms.difficulty(predicted)
    _, *versions = game_versions(predicted, difficulty, np.random.default_rng(0))
    missed, sides = picked(lines.ranks, predicted.played.columns) > 1, np.unique(predicted.side)
    changed = {
        (v.strategy, v.level): v.judged.columns != predicted.played.columns for v in versions
    }
    assert list(changed) == [(strategy, level) for strategy in STRATEGIES for level in LEVELS]
    for strategy, level, judged in versions:
        taken, ranks = changed[strategy, level], picked(lines.ranks, judged.columns)
        assert (taken <= changed[strategy, LEVELS[min(LEVELS.index(level) + 1, 4)]]).all()
        assert (
            judged.mover_cp
            == np.where(
                taken,
                picked(lines.of_moves(lines.mover_cp), judged.columns),
                predicted.played.mover_cp,
            )
        ).all()
        assert ranks[taken].max() == (3 if strategy == SUBTLE else 1)
        assert (lines.mover_cp[:, 0] - judged.mover_cp)[taken].max() <= 30
        for own in (predicted.side == side for side in sides if strategy != SUBTLE):
            assert taken[own].sum() == min(max(1, round(level * own.sum())), missed[own].sum())
            if strategy == SELECTIVE:
                assert difficulty[own & taken].min(initial=1) >= difficulty[
                    own & missed & ~taken
                ].max(initial=0)


def test_each_ratio_turns_the_blend_into_another_distribution(predicted, norms, monkeypatch):
    monkeypatch.setattr(ratios, "MIN_PROBABILITY", 1e-30)
    difficulty, blend = norms.difficulty(predicted), predicted.blend
    with np.errstate(divide="ignore"):
        helped = np.array(
            [
                blend[:, [column]]
                * np.exp(ratios.log_ratios(predicted, np.full(len(predicted), column), difficulty))
                for column in range(blend.shape[1])
            ]
        )
    assert helped.sum(0) == pytest.approx(1)
    best = predicted.decisions.turns.analysis.ranks.argmin(1)
    names = list(ratios.log_ratios(predicted, best, difficulty))
    of_best = helped[best, range(len(best)), names.index(ratios.ratio_name(RANDOM, 0.25))]
    assert of_best == pytest.approx(0.25 + 0.75 * picked(blend, best))


def test_a_sides_features_are_those_of_its_own_moves_counted_plainly(predicted, norms):
    moves = decision_features(predicted, predicted.played, norms)
    games = game_features(moves, norms)
    assert set(games) == set(FEATURES["E"])
    for side, own in moves.groupby("side"):
        matches, mean = own["top1"].to_numpy(), norms.expected(predicted)[0]["top1"][own.index]
        windows = [matches[start : start + 8].mean() for start in range(len(own) - 7)]
        expected = {
            "longest_run": max(map(len, "".join(f"{hit:.0f}" for hit in matches).split("0"))),
            "window_top1_max": max(windows),
            "window_top1_sd": np.std(windows),
            "difficulty_with_loss": np.corrcoef(own["difficulty"], own["loss"])[0, 1],
            "z_top1": (matches - mean).sum()
            / np.sqrt(np.sum(mean * (1 - mean)))
            / norms.spreads["z_top1"],
        }
        assert games.loc[side, list(expected)].to_dict() == pytest.approx(expected)
        alone = predicted[predicted.side == side]
        pd.testing.assert_frame_equal(
            game_features(decision_features(alone, alone.played, norms), norms), games.loc[[side]]
        )
