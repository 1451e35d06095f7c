"""Group means that are adjusted for covariates, when the same people appear in many rows.

The slopes come from least squares within the groups. The variance is Moulton's: rows of a group
that share a person are correlated, by one amount for all groups. Unlike a sandwich estimate, that
does not collapse when one person supplies most of a group.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tabiya.stats.rates import Floats, Rates

Codes = NDArray[np.intp]

# Where few people have several rows, the estimate could come out as 0 by luck.
LEAST_CORRELATION = 0.01
PRIOR_COIN_FLIPS = 10
LEAST_DISPERSION = 0.25  # That of equal players who draw three games in four.
ROWS_PER_SLOPE = 10  # With fewer, a slope would add more noise than it removes.


def adjusted_rates(
    values: Floats, groups: Codes, covariates: Floats, roles: Sequence[Codes]
) -> Rates:
    """Estimate each group's mean where all covariates are 0, with its effective size.

    `values` (from 0 to 1), `groups` (from 0, none empty) and each of `roles` (the person in that
    role) are [rows]. `covariates` is [rows, covariates], the most important first.
    """
    sizes = np.bincount(groups).astype(float)
    spare_rows = len(values) - len(sizes)
    table = np.column_stack([values, covariates[:, : spare_rows // ROWS_PER_SLOPE]])
    means = np.column_stack([np.bincount(groups, column) for column in table.T]) / sizes[:, None]
    centred = table - means[groups]
    inverse = np.linalg.pinv(centred[:, 1:].T @ centred[:, 1:], rcond=1e-10)
    slopes = inverse @ centred[:, 1:].T @ centred[:, 0]
    residuals = centred[:, 0] - centred[:, 1:] @ slopes

    # Results that are all alike show no variance, but are no surer for that.
    coin, spare_rows = values.mean() * (1 - values.mean()), spare_rows - len(slopes)
    dispersion = (
        (residuals @ residuals / coin + PRIOR_COIN_FLIPS) / (spare_rows + PRIOR_COIN_FLIPS)
        if coin
        else 1
    )
    dispersion = max(dispersion, LEAST_DISPERSION)
    spread = 1 / sizes + np.einsum("gi,ij,gj->g", means[:, 1:], inverse, means[:, 1:])
    for people in roles:
        spread += _shared_covariance(residuals, groups, people) / sizes**2
    adjusted = np.clip(means[:, 0] - means[:, 1:] @ slopes, 0, 1)
    return Rates(adjusted, np.maximum(1 / (dispersion * spread), 1))


def _shared_covariance(residuals: Floats, groups: Codes, people: Codes) -> Floats:
    """Sum the correlation over each group's ordered pairs of rows that share a person."""
    keys, clusters, rows = np.unique(
        people * (groups.max() + 1) + groups, return_inverse=True, return_counts=True
    )
    products = np.bincount(clusters, residuals) ** 2 - np.bincount(clusters, residuals**2)
    # Weighted by pairs, the estimate would rest on the one person with the most rows.
    scale = float((rows - 1).sum() * np.mean(residuals**2))
    correlation = (products / rows).sum() / scale if scale > 1e-12 else 0
    pairs = np.bincount(keys % (groups.max() + 1), rows * (rows - 1)).astype(float)
    return np.asarray(np.clip(correlation, LEAST_CORRELATION, 1) * pairs)
