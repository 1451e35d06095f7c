import numpy as np
import pandas as pd
import pytest
from people import TOURNAMENT

from tabiya.engines.analysis import analyst
from tabiya.fairplay import ratios
from tabiya.fairplay.calibration import Calibration
from tabiya.fairplay.evidence import Evidence, People
from tabiya.fairplay.features import decision_features, game_features
from tabiya.fairplay.glossary import DECISION_LABELS, FEATURES
from tabiya.fairplay.substitution import LEVELS, RANDOM, SELECTIVE, STRATEGIES, SUBTLE, variants
from tabiya.games.library import RATED, open_games
from tabiya.human.decisions import examine, prepare_method
from tabiya.human.sides import list_sides, with_moves
from tabiya.human.turns import picked


@pytest.fixture(scope="module")
def evidence(shared_home):
    with open_games(TOURNAMENT) as library, analyst(prepare_method("stockfish", 3), 1) as engine:
        decisions = examine(with_moves(library, list_sides(library, RATED)[:16]), engine)
    return Evidence.of(decisions, People.load("builtin")).at_least(10)


@pytest.fixture(scope="module")
def norms():
    return Calibration.shipped("builtin", "Stockfish 15.1").scorer.norms


def test_the_systems_have_the_reports_numbers_of_features():
    assert [len(FEATURES[system]) for system in "ABCD"] + [len(DECISION_LABELS)] == [
        10,
        19,
        30,
        44,
        14,
    ]


def test_substitutes_follow_the_reports_rules(evidence, norms):
    lines, difficulty = evidence.decisions.turns.analysis, norms.difficulty(evidence)
    _, *versions = variants(evidence, difficulty, np.random.default_rng(0))
    missed, sides = picked(lines.ranks, evidence.played.columns) > 1, np.unique(evidence.side)
    changed = {
        (v.strategy, v.level): v.choices.columns != evidence.played.columns for v in versions
    }
    assert list(changed) == [(strategy, level) for strategy in STRATEGIES for level in LEVELS]
    for strategy, level, choices in versions:
        taken, ranks = changed[strategy, level], picked(lines.ranks, choices.columns)
        assert (taken <= changed[strategy, LEVELS[min(LEVELS.index(level) + 1, 4)]]).all()
        assert (
            choices.values
            == np.where(
                taken, picked(lines.of_moves(lines.values), choices.columns), evidence.played.values
            )
        ).all()
        assert ranks[taken].max() == (3 if strategy == SUBTLE else 1)
        assert (lines.values[:, 0] - choices.values)[taken].max() <= 30
        for own in (evidence.side == side for side in sides if strategy != SUBTLE):
            assert taken[own].sum() == min(max(1, round(level * own.sum())), missed[own].sum())
            if strategy == SELECTIVE:
                assert difficulty[own & taken].min(initial=1) >= difficulty[
                    own & missed & ~taken
                ].max(initial=0)


def test_each_ratio_turns_the_blend_into_another_distribution(evidence, norms, monkeypatch):
    monkeypatch.setattr(ratios, "LEAST_CHANCE", 1e-30)
    difficulty, blend = norms.difficulty(evidence), evidence.blend
    with np.errstate(divide="ignore"):
        helped = np.array(
            [
                blend[:, [column]]
                * np.exp(ratios.log_ratios(evidence, np.full(len(evidence), column), difficulty))
                for column in range(blend.shape[1])
            ]
        )
    assert helped.sum(0) == pytest.approx(1)
    best = evidence.decisions.turns.analysis.ranks.argmin(1)
    names = list(ratios.log_ratios(evidence, best, difficulty))
    of_best = helped[best, range(len(best)), names.index(ratios.ratio_name(RANDOM, 0.25))]
    assert of_best == pytest.approx(0.25 + 0.75 * picked(blend, best))


def test_a_sides_features_are_those_of_its_own_moves_counted_plainly(evidence, norms):
    moves = decision_features(evidence, evidence.played, norms)
    games = game_features(moves, norms)
    assert set(games) == set(FEATURES["E"])
    for side, own in moves.groupby("side"):
        matches, mean = own["top1"].to_numpy(), norms.expected(evidence)[0]["top1"][own.index]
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
        alone = evidence[evidence.side == side]
        pd.testing.assert_frame_equal(
            game_features(decision_features(alone, alone.played, norms), norms), games.loc[[side]]
        )
