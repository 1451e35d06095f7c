"""How well scores separate two classes, with the classes weighted equally."""

import numpy as np
from scipy import sparse

from tabiya.stats.bootstrap import RESAMPLES, Array, cluster_counts


def resampled_areas(
    scores: Array, is_positive: Array, clusters: Array, resamples: int = RESAMPLES, seed: int = 0
) -> tuple[Array, Array]:
    """Give the areas under the ROC and the precision-recall curves, each [1 + resamples].

    The second is the average precision. Calls with the same clusters and seed are paired.

    >>> roc, pr = resampled_areas(np.arange(4), np.array([0, 1, 0, 1], bool), np.arange(4))
    >>> float(roc[0]), round(float(pr[0]), 3)
    (0.75, 0.833)
    """
    level, code = (np.unique(each, return_inverse=True)[1] for each in (-scores, clusters))
    tallies = [
        sparse.csr_array((1.0 * rows, (code, level))) for rows in (is_positive, ~is_positive)
    ]
    roc, pr = [], []
    for counts in cluster_counts(code.max() + 1, resamples, seed):
        with np.errstate(invalid="ignore"):  # A resample may lack a class.
            hits, alarms = (_shares(counts @ tally) for tally in tallies)
            recall, fall_out = hits.cumsum(1), alarms.cumsum(1)
        roc.append(np.sum(alarms * (recall - hits / 2), 1))
        pr.append(np.sum(hits * recall / np.maximum(recall + fall_out, 1e-300), 1))
    return np.concatenate(roc), np.concatenate(pr)


def _shares(counts: Array) -> Array:
    return np.asarray(counts / counts.sum(1, keepdims=True))
