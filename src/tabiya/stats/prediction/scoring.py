"""Score probabilities [rows, classes] against the classes [rows] that came about."""

import numpy as np

from tabiya.stats.bootstrap import Array

LEAST_PROBABILITY = 1e-9  # So that one impossible event leaves a finite loss.
BINS = 10


def log_losses(probabilities: Array, truth: Array) -> Array:
    chances = probabilities[np.arange(len(truth)), truth]
    return np.asarray(-np.log(np.maximum(chances, LEAST_PROBABILITY)))


def brier_scores(probabilities: Array, truth: Array) -> Array:
    """Sum the squared errors of all classes (Brier, 1950), which gives from 0 to 2."""
    errors = probabilities - (np.arange(probabilities.shape[1]) == truth[:, None])
    return np.asarray((errors**2).sum(1))


def bin_of(probability: Array) -> Array:
    return np.asarray(np.minimum((BINS * probability).astype(int), BINS - 1))


def calibration_gaps(probabilities: Array, truth: Array) -> Array:
    """Put each row's correctness minus its confidence in that confidence's bin. [rows, BINS]"""
    confidence, is_right = probabilities.max(1), probabilities.argmax(1) == truth
    in_bin = np.arange(BINS) == bin_of(confidence)[:, None]
    return np.asarray(in_bin * (is_right - confidence)[:, None])


def calibration_error(mean_gaps: Array) -> Array:
    """Give the expected calibration error (Guo et al., 2017) from the mean `calibration_gaps`.

    Noise alone makes it about 1 / √rows.

    >>> gaps = calibration_gaps(np.array([[0.75, 0.25]] * 4), np.array([0, 0, 1, 1]))
    >>> float(calibration_error(gaps.mean(0)))
    0.25
    """
    return np.asarray(abs(mean_gaps).sum(-1))
