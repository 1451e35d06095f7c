"""Intervals from resampling whole clusters, such as games (Efron and Tibshirani, 1993).

A statistic is computed on the sample itself and then on each resample. Two statistics from one
call share their resamples, so their difference is paired. With fewer than about 30 clusters the
intervals are too narrow.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tabiya.stats.intervals import Estimate

RESAMPLES = 2000
_BLOCK = 100

Array = NDArray[Any]


def cluster_counts(clusters: int, resamples: int, seed: int) -> Iterator[Array]:
    """Yield blocks [draws, clusters] of how often each is drawn. The first draw is the sample."""
    random = np.random.default_rng(seed)
    yield np.ones((1, clusters))
    for start in range(0, resamples, _BLOCK):
        draws = random.integers(clusters, size=(min(_BLOCK, resamples - start), clusters))
        yield np.array([np.bincount(each, minlength=clusters) for each in draws], float)


def resampled_means(
    values: Array, clusters: Array | None = None, resamples: int = RESAMPLES, seed: int = 0
) -> Array:
    """Average `values` [rows, ...] over rows, to give [1 + resamples, ...].

    Without `clusters` [rows], each row is its own.
    """
    rows = np.arange(len(values))
    codes = rows if clusters is None else np.unique(clusters, return_inverse=True)[1]
    membership = sparse.csr_array((np.ones(len(rows)), (codes, rows)))
    totals, sizes = membership @ values.reshape(len(rows), -1), np.bincount(codes)
    blocks = cluster_counts(len(sizes), resamples, seed)
    means = np.concatenate([counts @ totals / (counts @ sizes)[:, None] for counts in blocks])
    return means.reshape(-1, *values.shape[1:])


def percentile_interval(draws: Array) -> Estimate:
    """Return the sample's value, `draws[0]`, with the middle 95% of the finite resamples."""
    defined = draws[1:][np.isfinite(draws[1:])]
    low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (np.nan, np.nan)
    return Estimate(float(draws[0]), float(low), float(high))
