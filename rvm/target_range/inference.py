"""Two hypothesis tests for a limit on the target, each at `SIGNIFICANCE_LEVEL`.

Both are written for the lower limit. The upper limit is the lower limit of the negated target.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtr

from rvm.arrays import Array

SIGNIFICANCE_LEVEL = 0.01
_REFERENCE_BINS = 16  # with which the outermost bin is compared
_BIN_WIDTHS = np.append(0.5 ** np.arange(8), 0) / _REFERENCE_BINS  # in interquartile ranges


class Limit(NamedTuple):
    value: float
    evidence: str = ""


@dataclass(frozen=True)
class TrainingFit:
    """The training rows, and the predictions of a model without limits on them."""

    X: Array  # (rows, features)
    y: Array
    predicted: Array
    is_counts: bool = False
    is_time_series: bool = False


def infer_limits(fit: TrainingFit) -> tuple[Limit, Limit]:
    """Return the lower and the upper limit. One without evidence is infinite."""
    keys = (fit.X * np.sqrt(np.arange(fit.X.shape[1]) + math.pi)).sum(axis=1)  # a hash of each row
    is_kept = ~_find_replicates(keys, fit.y)
    keys, y, predicted = keys[is_kept], fit.y[is_kept], fit.predicted[is_kept]
    row_weight = _estimate_row_weight(y - predicted) if fit.is_time_series else 1.0
    # Conventional limits: 0 for a target of one sign, 1 for a share and 100 for a percentage.
    minimum, maximum = y.min(), y.max()
    ceilings = (1.0, 100.0) if minimum >= 0 else (0.0,)
    ceiling = next((value for value in ceilings if maximum <= value), math.inf)
    low = _infer_lower_limit(keys, y, predicted, 0.0 if minimum >= 0 else -math.inf, row_weight)
    negated = _infer_lower_limit(keys, -y, -predicted, -ceiling, row_weight)
    if fit.is_counts and low.value <= 0:
        low = Limit(0.0, "counts cannot be negative")
    return low, Limit(0.0 - negated.value, negated.evidence)


def _infer_lower_limit(
    keys: Array, y: Array, predicted: Array, conventional: float, row_weight: float
) -> Limit:
    order, errors = np.argsort(y), np.sort(np.abs(y - predicted))
    values = y[order]
    distances = values - values[0]
    if not distances[-1]:
        return Limit(-math.inf)
    # A value that is rounded to the minimum may lie half a step below it.
    half_step = distances[distances.searchsorted(0, "right")] / 2
    robust_std = errors[2 * len(errors) // 3]
    if pile := _find_pile(keys[order], distances, half_step, robust_std, row_weight):
        width, count = pile
        value = conventional if values[0] - conventional <= width else float(values[0])
        return Limit(value, f"{count} of {len(y)} training targets pile up there")
    # The null hypothesis: the errors are Gaussian, of one variance. `hypot` does not overflow.
    std = np.hypot.reduce(errors) / math.sqrt(len(y)) or half_step / len(y)
    expected_count = ndtr((conventional - half_step - predicted) / std).sum()
    if math.exp(-row_weight * expected_count) < SIGNIFICANCE_LEVEL:  # Poisson probability of 0
        return Limit(
            conventional,
            f"a model without it expects {expected_count:.0f} of {len(y)} training targets "
            "beyond it, and there are none",
        )
    return Limit(-math.inf)


def _find_pile(
    keys: Array, distances: Array, half_step: float, error_scale: float, row_weight: float
) -> tuple[float, int] | None:
    """Return the width and row count of the widest bin at the minimum that is significantly full.

    `distances` are the sorted targets less their minimum, and `keys` identify their inputs.
    A binomial test compares the first bin with the next occupied ones, so gaps do not count. Under
    the null hypothesis the density is flat within `error_scale`, because noise smooths it. Wider
    bins may fill as at a parabola's minimum, where the count grows with the distance's square root.
    """
    quartile = len(distances) // 4
    widths = _BIN_WIDTHS * (distances[-1 - quartile] - distances[quartile])
    counts, level = distances.searchsorted(widths, "right"), SIGNIFICANCE_LEVEL / len(widths)
    for width, count in zip(widths.tolist(), counts.tolist(), strict=True):
        if (_REFERENCE_BINS + 1) ** (1 - count) >= level:
            break  # too few rows for any result to be significant
        bins = np.ceil(distances[count:] / width) if width else distances[count:]
        if not len(bins) or (distances[count - 1] and (keys[:count] == keys[0]).all()):
            continue  # noisy replicates of one input are the end of a grid
        ends = np.append(np.flatnonzero(bins[1:] != bins[:-1]) + 1, len(bins))[:_REFERENCE_BINS]
        share = (len(ends) + 1) ** (-1 if max(width, half_step) <= error_scale else -0.5)
        # An occupied bin holds one row by definition, so only the further rows are trials.
        successes, failures = row_weight * (count - 1), row_weight * (ends[-1] - len(ends))
        if betainc(successes, failures + 1, share) < level:
            return width, count
    return None


def _find_replicates(keys: Array, y: Array) -> np.ndarray:
    """Mark all but one of the rows with equal inputs, if their targets are all equal too."""
    order = np.argsort(keys, kind="stable")
    is_repeat = np.append(False, keys[order[1:]] == keys[order[:-1]])
    is_replicate = np.zeros(len(y), bool)
    if is_repeat.any():
        starts, targets = np.flatnonzero(~is_repeat), y[order]
        is_constant = np.minimum.reduceat(targets, starts) == np.maximum.reduceat(targets, starts)
        is_replicate[order] = is_repeat & is_constant[np.cumsum(~is_repeat) - 1]
    return is_replicate


def _estimate_row_weight(residuals: Array) -> float:
    """Return the effective sample size per row, for residuals that follow an AR(1) process."""
    correlation = max(float(residuals[1:] @ residuals[:-1] / (residuals @ residuals or 1)), 0)
    return (1 - correlation) / (1 + correlation)
