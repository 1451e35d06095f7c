import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from tabiya.stats.comparisons import contrasts
from tabiya.stats.comparisons.contrasts import adjusted_p_values
from tabiya.stats.rates import Rates


@pytest.mark.parametrize("method", ["holm", "fdr_bh"])
def test_corrections_agree_with_statsmodels_and_pass_over_missing_tests(method):
    p = np.random.default_rng(1).random(12).round(1) ** 3
    corrected = adjusted_p_values([np.nan, *p], method)
    assert np.isnan(corrected[0])
    assert corrected[1:] == pytest.approx(multipletests(p, method=method)[1])
    assert np.isnan(adjusted_p_values([np.nan], method)).all()


def test_a_lead_is_the_quantity_that_mantel_and_haenszel_test():
    """One rare start with a wild score must not move the lead of a common one."""
    means = np.array([[0.55, 0.54], [0.5, 0.5], [1.0, 0.9]])
    grid = Rates(means, np.array([[3000.0, 2000], [9000, 8000], [3, 10]]))
    lead = contrasts.lead(grid)
    assert lead.value[0] == pytest.approx(0.045, abs=0.002)
    for start in range(3):
        assert lead.p[start] == pytest.approx(contrasts.mantel_haenszel(grid, start).p, abs=0.001)
