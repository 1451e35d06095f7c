import numpy as np

from tabiya.stats.comparisons.blocks import BlockContrast


def test_blocks_that_are_all_alike_get_a_sign_test_and_no_interval():
    sweep = BlockContrast.of(np.array([1.0] * 10 + [np.nan]))
    assert (sweep.value, sweep.p, np.isnan(sweep.interval().low)) == (1, 2 / 2**10, True)
    assert BlockContrast.of(np.zeros(5)).p == 1
    assert np.isnan(BlockContrast.of(np.ones(1)).p)
