import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from tabiya.stats.contrasts import adjusted


@pytest.mark.parametrize("method", ["holm", "fdr_bh"])
def test_corrections_agree_with_statsmodels_and_pass_over_missing_tests(method):
    p = np.random.default_rng(1).random(12).round(1) ** 3
    corrected = adjusted([np.nan, *p], method)
    assert np.isnan(corrected[0])
    assert corrected[1:] == pytest.approx(multipletests(p, method=method)[1])
    assert np.isnan(adjusted([np.nan], method)).all()
