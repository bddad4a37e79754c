"""Whether prediction intervals are far wider than the errors require."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from rvm.arrays import Array

_MISS_RATE = 0.05
_MAX_TEST_FRACTION = 0.5
_MAX_TRAINING_FRACTION, _TRAINING_MISS_RATE = 0.75, 0.02
_SIGNIFICANCE = 0.005
_NEGLIGIBLE_WIDTH = 0.05  # relative to the target's standard deviation


def measure_excess_width(
    model: Any, test: tuple[pd.DataFrame, Array], training: tuple[pd.DataFrame, Array]
) -> float | None:
    """Return the 95% intervals' width over the required one, or None if it is not clearly over 2.

    The null hypothesis is a calibrated interval on errors with Cauchy tails, of which a fraction f
    misses 0.05 / f of the rows. Rare large errors may be absent from the test rows by chance, so
    the training rows must not require the width either.
    """
    min_width = _NEGLIGIBLE_WIDTH * float(np.std(training[1]))
    if min_width == 0:
        return None
    fractions, widths = _compute_required_fractions(model, *test, min_width)
    row_count = fractions.shape[1]
    # Each side shrinks separately, as a skewed interval may be too wide on one side only.
    side_miss_counts = np.arange(math.floor(_MISS_RATE / 2 * row_count) + 1)
    required = widths @ np.sort(fractions)[:, -1 - side_miss_counts] / (widths.sum() or 1)
    null_miss_rates = _MISS_RATE / np.maximum(required, _MISS_RATE)
    p_value = bdtr(2 * side_miss_counts, row_count, null_miss_rates).min()
    if not (0 < required[-1] <= _MAX_TEST_FRACTION and p_value <= _SIGNIFICANCE):
        return None
    fractions, _ = _compute_required_fractions(model, *training, min_width)
    if np.mean(fractions.max(axis=0) > _MAX_TRAINING_FRACTION) > _TRAINING_MISS_RATE:
        return None
    return float(1 / required[-1])


def _compute_required_fractions(
    model: Any, X: pd.DataFrame, y: Array, min_width: float
) -> tuple[Array, Array]:
    """Return the fraction of each side that covers `y`, (2, rows), and the sides' mean widths.

    A side extends from the prediction to a bound, so a target on a bound, such as a count of 0,
    requires all of it. No interval shrinks below `min_width`.
    """
    mean, _, lower, upper = model.predict_all(X, 1 - _MISS_RATE)
    center = np.clip(mean, lower, upper)
    widths, errors = np.array([center - lower, upper - center]), np.array([center - y, y - center])
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        fractions = np.maximum(errors / widths, min_width / (upper - lower))
    # 0 / 0 is a target on a bound. The cap keeps sums of fractions finite.
    return np.nan_to_num(fractions, nan=1).clip(max=1 / _MISS_RATE), widths.mean(axis=1)
