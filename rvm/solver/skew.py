"""The skew of counts, in closed form so that an export can compute their intervals too.

Counts are taken to have a shifted gamma distribution with the skewness of a negative binomial. Its
cube root is nearly Gaussian (Wilson and Hilferty 1931), which gives quantiles both ways.
"""

import numpy as np

from rvm.arrays import Array

LEAST_SKEW, MOST_SKEW = 1e-3, 4.0  # the formulas divide by it, and fail beyond the second
_GOLDEN = 0.6180339887498949


def count_at(score: Array, mean: Array, std: Array) -> Array:
    """The count at the quantile where a standard Gaussian has this score."""
    skew = _skew(mean, std, std)
    cube = np.maximum(1 - skew**2 / 36 + score * skew / 6, 0) ** 3
    return np.maximum(np.floor(mean + 0.5 + 2 * std * (cube - 1) / skew), 0)


def score_of(count: Array, mean: Array, std: Array) -> Array:
    """The way back. A fraction is added to each count, or the scores would come in lumps."""
    fractions = (np.argsort(np.lexsort([count, mean])) * _GOLDEN + 0.5) % 1 - 0.5
    return invert_count(count + fractions, mean, std, np.sqrt(std**2 + 1 / 12))


def invert_count(count: Array, mean: Array, std: Array, spread: Array) -> Array:
    """Return the score of a fractional count. `spread` is `std` with any added fraction's."""
    skew = _skew(mean, std, spread)
    cube = np.maximum(1 + skew * (count - mean) / (2 * spread), 0)
    return np.asarray(6 * (np.cbrt(cube) - 1 + skew**2 / 36) / skew)


def _skew(mean: Array, std: Array, spread: Array) -> Array:
    return np.clip(std**2 * (2 * std**2 / mean - 1) / spread**3, LEAST_SKEW, MOST_SKEW)
