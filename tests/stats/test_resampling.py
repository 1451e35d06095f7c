import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from tabiya.stats.bootstrap import percentile_interval, resampled_means
from tabiya.stats.prediction import scoring
from tabiya.stats.prediction.conformal import Conformal
from tabiya.stats.prediction.roc import resampled_areas


def test_intervals_cover_when_rows_of_a_cluster_are_alike():
    random, clusters = np.random.default_rng(0), np.repeat(np.arange(80), 10)
    values = random.normal(size=(80, 400))[clusters] + random.normal(size=(800, 400))

    def coverage(draws):
        return np.mean([low < 0 < high for _, low, high in map(percentile_interval, draws.T)])

    assert 0.91 < coverage(resampled_means(values, clusters, 500)) < 0.98
    assert coverage(resampled_means(values, None, 500)) < 0.7


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(1)
    chances, truth = random.dirichlet([1, 1, 1], 200), random.integers(3, size=200)
    assert scoring.log_losses(chances, truth).mean() == pytest.approx(
        metrics.log_loss(truth, chances)
    )
    assert scoring.brier_scores(chances, truth).mean() == pytest.approx(
        metrics.brier_score_loss(truth, chances)
    )


def test_calibration_error_tells_honest_forecasts_from_bold_ones():
    random = np.random.default_rng(2)
    chance = random.random(50_000)
    truth = (random.random(len(chance)) < chance).astype(int)

    def error(forecast):
        gaps = scoring.calibration_gaps(np.column_stack([1 - forecast, forecast]), truth)
        return scoring.calibration_error(gaps.mean(0))

    assert error(chance) < 0.01
    assert error(np.round(chance)) == pytest.approx(0.25, abs=0.01)


def test_areas_agree_with_scikit_learn_also_with_ties():
    random = np.random.default_rng(3)
    is_positive = random.random(600) < 0.9
    scores = np.round(random.normal(is_positive), 1)
    weights = np.where(is_positive, 1 / is_positive.sum(), 1 / (~is_positive).sum())
    roc, pr = resampled_areas(scores, is_positive, np.arange(600) // 3, 200)
    assert roc[0] == pytest.approx(metrics.roc_auc_score(is_positive, scores))
    assert pr[0] == pytest.approx(
        metrics.average_precision_score(is_positive, scores, sample_weight=weights)
    )
    assert 0.02 < roc[1:].std() < 0.05


def test_conformal_p_values_keep_their_level_also_in_the_tail():
    random = np.random.default_rng(4)
    values = np.array([1.645, 2.326, 3.719, 4.753])
    p_values = np.array(
        [Conformal(np.sort(random.normal(size=1000))).p_values(values)[0] for _ in range(40)]
    )
    assert p_values.mean(0)[:2] == pytest.approx([0.05, 0.01], rel=0.2)
    assert (p_values[:, 2:] >= stats.norm.sf(values[2:])).mean() > 0.98


def test_only_values_past_the_reference_are_extrapolated_and_p_falls_steadily():
    conformal = Conformal(stats.norm.ppf(np.arange(1, 1000) / 1000))
    values = np.linspace(-4, 8, 200)
    p_values, is_extrapolated = conformal.p_values(values)
    assert (np.diff(p_values) <= 0).all()
    assert (is_extrapolated == (p_values < 0.001)).all()
    assert is_extrapolated.any()


@pytest.mark.parametrize(
    "reference", [np.append(np.arange(975) / 975, 9 + np.arange(25) / 99), np.arange(99.0)]
)
def test_a_lumpy_or_short_tail_is_not_extrapolated(reference):
    [p], [is_extrapolated] = Conformal(reference).p_values(np.array([1e9]))
    assert (p, is_extrapolated) == (1 / (len(reference) + 1), False)
