"""Extreme values of one column, and the evidence that they are errors.

Evidence is a log likelihood ratio. Two readings of a value's distance from the median compete:

- Real: the log distance exceeds the next smaller one by an Exp(1) step. That is a Pareto tail of
  index 1, so any real tail with a finite mean is lighter.
- Error: the log distance is uniform over `LOG_MAGNITUDE_RANGE`, or the value is a sentinel.
"""

import math
from collections.abc import Sequence

import numpy as np

from rvm.arrays import Array, Indices
from rvm.tabular.preprocessing import encode, fit_features
from rvm.tabular.sentinels import is_conventional_sentinel

CLEAR_EVIDENCE = math.log(20)  # "strong" on the scale of Kass and Raftery (1995)
LOG_MAGNITUDE_RANGE = 20.0  # an error may have any of about nine orders of magnitude
MAX_MAGNITUDE = 1e150  # the square of a larger number overflows, so no model can be fitted to it
# These two only nominate values. The evidence decides about them.
_MIN_GAP_RATIO, _MAX_EXTREME_SHARE = 3.0, 0.1
_MAX_REFERENCE_ROWS = 1000


def find_extremes(values: np.ndarray) -> np.ndarray:
    """Return a mask of the few values that are several times further from the median than the rest.

    Labels and missing values are never extreme, and neither is the rare level of a flag.
    """
    if values.dtype == object or np.isnan(values).all():
        return np.zeros(len(values), dtype=bool)
    distances = _measure_distances(values)
    ordered = np.sort(distances[~np.isnan(distances)])[::-1]
    largest = ordered[: int(_MAX_EXTREME_SHARE * len(ordered)) + 1]
    gaps = np.flatnonzero((largest[:-1] > _MIN_GAP_RATIO * largest[1:]) & (largest[1:] > 0))
    limit = largest[gaps[-1] + 1] if len(gaps) else math.inf
    return np.asarray((distances > limit) | (np.abs(values) > MAX_MAGNITUDE))


def find_implausible(values: Array, is_extreme: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the outermost extremes that their magnitude alone marks as errors, and its evidence.

    Equal values count once. The mask is empty unless the evidence is clear.
    """
    distances = _measure_distances(values)
    distinct, first_rows = np.unique(values[is_extreme], return_index=True)
    order = np.argsort(-distances[is_extreme][first_rows])
    distinct = distinct[order]
    ordinary = np.nanmax(distances[~is_extreme], initial=0) or 1 / MAX_MAGNITUDE
    logs = np.log(np.append(distances[is_extreme][first_rows[order]], ordinary))
    # A real value of this size would hit one particular number with a chance of 1 / |value|.
    exact = [math.log(abs(v)) if is_conventional_sentinel(v) else 0.0 for v in distinct.tolist()]
    evidence = logs[0] - logs[1:] + np.cumsum(np.array(exact) - math.log(LOG_MAGNITUDE_RANGE))
    if evidence.max(initial=0) <= CLEAR_EVIDENCE:
        return np.zeros_like(is_extreme), 0.0
    return np.isin(values, distinct[: evidence.argmax() + 1]), float(evidence.max())


def find_plausible_range(values: Array) -> tuple[float, float]:
    """Return the range outside which a new value of this column is read as an error."""
    if np.isnan(values).all():
        return -math.inf, math.inf
    is_error = find_implausible(values, find_extremes(values))[0]
    distances = _measure_distances(values)
    ordinary = float(np.nanmax(distances[~is_error])) or math.inf
    # A lone value is clearly an error from this distance on, and so is one like a known error.
    limit = ordinary * LOG_MAGNITUDE_RANGE * math.exp(CLEAR_EVIDENCE)
    if is_error.any():
        limit = min(limit, math.sqrt(ordinary) * math.sqrt(distances[is_error].min()))
    median = float(np.nanmedian(values))
    return median - min(limit, MAX_MAGNITUDE), median + min(limit, MAX_MAGNITUDE)


def score_explanation(columns: Sequence[np.ndarray], rows: Indices) -> float:
    """Return the evidence, 0 or more, that some column sets `rows` apart from the other rows.

    A rare category does, and so does an input that is extreme in the same rows. A sentinel does
    not, since one fault may write it into several columns.
    """
    others = np.delete(np.arange(len(columns[0])), rows)
    others = others[:: len(others) // _MAX_REFERENCE_ROWS + 1]
    sample = [_without_sentinels(column[np.append(rows, others)], len(rows)) for column in columns]
    matrix = encode(fit_features(sample), sample)
    own, reference = np.split(matrix - matrix[len(rows) :].mean(axis=0), [len(rows)])
    # A level that only `rows` have has no spread among the others, so one row's worth is added.
    scales = np.sqrt(np.mean(reference**2, axis=0) + 1 / len(reference))
    evidence = score_regime(own, scales) - score_residuals(own, scales)
    return max(float(np.logaddexp.reduce(evidence)) - math.log(len(evidence)), 0.0)


def score_residuals(residuals: Array, scales: Array) -> Array:
    """Return each column's log likelihood under Student's t with 4 degrees of freedom.

    `residuals` has the shape (rows, columns) and `scales` (columns,). A constant is omitted.
    """
    return np.asarray(np.sum(-5 * np.log(np.hypot(1, residuals / scales / 2) * scales**0.2), 0))


def score_regime(residuals: Array, scales: Array) -> Array:
    """Return `score_residuals` for rows of another regime, whose scale is unknown but larger."""
    own_scales = np.maximum(np.median(np.abs(residuals), axis=0), scales)
    return score_residuals(residuals, own_scales) - math.log(LOG_MAGNITUDE_RANGE)


def mark_sentinels(values: Array) -> np.ndarray:
    """Return a mask of the values that are conventional sentinels, or overflow."""
    is_sentinel = np.array([is_conventional_sentinel(value) for value in values.tolist()], bool)
    return np.asarray(is_sentinel | (np.abs(values) > MAX_MAGNITUDE))


def _without_sentinels(column: np.ndarray, row_count: int) -> np.ndarray:
    """Replace the sentinels among the first `row_count` values by the median."""
    if column.dtype != object and (is_sentinel := mark_sentinels(column[:row_count])).any():
        column[:row_count][is_sentinel] = np.nanmedian(column)
    return column


def _measure_distances(values: Array) -> Array:
    clipped = values.clip(-1e300, 1e300)  # so that a multiple of a difference is finite
    return np.asarray(np.abs(clipped - np.nanmedian(clipped)))
