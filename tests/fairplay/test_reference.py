import re

import numpy as np
import pandas as pd
import pytest

from tabiya.fairplay.calibration.ranking import field_cautions, rank_players
from tabiya.fairplay.calibration.reference import (
    ASSUMED_CORRELATION,
    EvidenceReference,
    ReferenceScores,
    mean_scores,
)


def made_up(random, players, games, correlation=0.2):
    """Skewed margins that rise with rating, and spread with length."""
    player = np.repeat(np.arange(players), games)
    rating = random.uniform(1000, 2400, players)[player]
    decisions = random.integers(10, 50, len(player))
    luck = correlation**0.5 * random.normal(size=players)[player] + (
        1 - correlation
    ) ** 0.5 * random.normal(size=len(player))
    margin = rating / 500 + np.exp(luck / 3) * np.log(decisions)
    return pd.DataFrame(
        {"player": player, "rating": rating, "decisions": decisions, "margin": margin}
    )


@pytest.fixture(scope="module", params=[ReferenceScores, EvidenceReference])
def reference(request):
    return request.param.fit(made_up(np.random.default_rng(0), 400, 10))


def ranked(games, reference):
    return rank_players(mean_scores(games.assign(score=reference.game_scores(games))), reference)


@pytest.mark.parametrize("games", [1, 10, 100])
def test_false_alarms_keep_their_level_at_any_rating_however_many_games(reference, games):
    field = made_up(np.random.default_rng(games), 4000, games)
    players = ranked(field, reference)[0].join(field.groupby("player")["rating"].first())
    assert np.mean(players["p_value"] <= 0.01) < 0.014
    for half in (players["rating"] < 1700, players["rating"] >= 1700):
        assert 0.02 < np.mean(players["p_value"][half] <= 0.05) < 0.065


def test_the_correlation_is_bounded_from_above_or_else_assumed(reference):
    assert 0.2 <= reference.correlation < 0.26
    assert (
        ReferenceScores.fit(made_up(np.random.default_rng(1), 100, 1)).correlation
        == ASSUMED_CORRELATION
    )


def test_a_field_that_is_strong_throughout_is_clean_and_still_shows_an_outlier(reference):
    field = made_up(np.random.default_rng(2), 50, 9)
    field["margin"] += 0.9
    players, excess = ranked(field, reference)
    assert excess > 0.5
    assert players["q_value"].min() > 0.05
    field.loc[field["player"] == 7, "margin"] += 6
    assert ranked(field, reference)[0].query("q_value <= 0.05").index.tolist() == [7]
    assert ranked(field.assign(margin=field["margin"] - 5), reference)[1] == 0


@pytest.mark.parametrize(
    ("means", "words"),
    [
        ([0.1] * 4, ""),
        ([0.1] * 3, "no field"),
        ([0.7] * 4, "0.70 .* middle"),
    ],
)
def test_a_field_that_cannot_be_allowed_for_is_told_truly(means, words):
    assert re.search(
        words or "^$", "".join(field_cautions(pd.DataFrame({"mean": means}), min(means)))
    )


def test_a_game_counts_by_its_weight():
    games = pd.DataFrame({"player": "A", "decisions": [4, 64], "score": [-2, 3], "weight": [2, 8]})
    own = mean_scores(games).loc["A"]
    assert (own["mean"], own["size"]) == pytest.approx((2, 100 / 68))


def test_a_small_field_is_not_corrected_for_what_chance_gives():
    reference = EvidenceReference.fit(made_up(np.random.default_rng(0), 100, 10))
    few, many = (pd.DataFrame({"mean": [0.5] * players, "size": 1}) for players in (5, 500))
    assert reference.excess(few) == 0
    assert reference.excess(many) == pytest.approx(0.444, abs=0.001)
