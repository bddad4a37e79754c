"""The applicability domain: aggregates of the training rows that identify out-of-distribution rows.

Each check is calibrated on the training rows to a false positive rate, which all columns share.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, betaincinv

from rvm.arrays import Array, Indices
from rvm.tabular.mahalanobis import GaussianModel
from rvm.tabular.preprocessing import CategoryFeature, Feature, NumberFeature
from rvm.tabular.rows import Rows
from swarm_checks.threads import one_blas_thread

_FALSE_POSITIVE_RATE = 0.004  # per row, for each of: unknown values, ranges, the joint distance
_TABLE_SIGNIFICANCE = 1e-3
_TABLE_RATE_RATIO = 2  # by which a table's rate must exceed the training rows'
_FOLD_COUNT = 5
_TAIL_SIZE = 5  # the number of largest values that give a tail's scale
_ROUNDING_TOLERANCE = 1e-6  # relative to a column's range
_MAX_JOINT_COLUMNS, _MIN_JOINT_ROWS, _MAX_JOINT_ROWS = 50, 10, 5000
_MIN_RIDGE = 1e-3
_MAX_TIME_BLOCKS = 50  # consecutive rows are correlated, so a block of them counts as one cluster
_BATCH_ROWS = 8192


@dataclass(frozen=True)
class ColumnDomain:
    """What is usual in one column. The defaults flag every missing value and new category.

    Attributes
    ----------
    low, high : a number beyond these is flagged in any table
    minimum, maximum : the extremes of the training values
    is_missing_usual, is_new_usual : whether a single missing value or new category is not flagged
    max_missing_rate, max_new_rate, max_below_rate, max_above_rate : a table with significantly more
        missing values, new categories or numbers beyond an extreme has all of those flagged
    """

    low: float = -math.inf
    high: float = math.inf
    minimum: float = -math.inf
    maximum: float = math.inf
    is_missing_usual: bool = False
    is_new_usual: bool = False
    max_missing_rate: float = 1.0
    max_new_rate: float = 1.0
    max_below_rate: float = 1.0
    max_above_rate: float = 1.0

    def flag_missing(self, is_missing: np.ndarray) -> np.ndarray:
        return _flag_excess(is_missing, self.max_missing_rate if self.is_missing_usual else 0)

    def flag_new(self, is_new: np.ndarray) -> np.ndarray:
        return _flag_excess(is_new, self.max_new_rate if self.is_new_usual else 0)

    def flag_outside(self, values: Array) -> np.ndarray:
        is_outside = (values < self.low) | (values > self.high)
        is_outside |= _flag_excess(values < self.minimum, self.max_below_rate)
        return is_outside | _flag_excess(values > self.maximum, self.max_above_rate)


@dataclass(frozen=True)
class JointDomain:
    """A limit on the Mahalanobis distance over the columns in use at `indices`."""

    indices: Indices
    gaussian: GaussianModel
    max_distance: float

    def flag_cells(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        """Return a mask (indices, rows) of the distant rows' values that deviate most."""
        flags = np.zeros((len(self.indices), len(columns[0])), dtype=bool)
        for start in range(0, flags.shape[1], _BATCH_ROWS):
            values = np.array([columns[i][start : start + _BATCH_ROWS] for i in self.indices]).T
            distant = np.flatnonzero(self.gaussian.compute_distances(values) > self.max_distance)
            residuals = self.gaussian.compute_residuals(values[distant]).T
            flags[:, start + distant] = residuals >= residuals.max(axis=0) / 2
        return flags


@dataclass(frozen=True)
class Domain:
    """The domain of each column in use, and of their combinations."""

    columns: Sequence[ColumnDomain]
    max_missing_count: int = 0  # the most missing values in one training row
    joint: JointDomain | None = None

    @classmethod
    def from_features(cls, features: Sequence[Feature]) -> Domain:
        """Return the domain of a model whose training rows are not available."""
        return cls(
            [
                ColumnDomain(feature.usual_low, feature.usual_high)
                if isinstance(feature, NumberFeature) and feature.weight
                else ColumnDomain()
                for feature in features
            ]
        )


def fit_domain(features: Sequence[Feature], rows: Rows, is_time_ordered: bool) -> Domain:
    """Return the domain of `rows`. A fold is whole clusters, and contiguous if they are times."""
    rows = rows.take(np.flatnonzero(rows.weights > 0))
    clusters = np.unique(rows.clusters, return_inverse=True)[1]
    cluster_count = int(clusters.max()) + 1
    if cluster_count < _FOLD_COUNT:
        clusters, cluster_count = np.arange(len(clusters)), len(clusters)
    if is_time_ordered and cluster_count > _MAX_TIME_BLOCKS:
        clusters, cluster_count = clusters * _MAX_TIME_BLOCKS // cluster_count, _MAX_TIME_BLOCKS
    folds = clusters * _FOLD_COUNT // cluster_count if is_time_ordered else clusters % _FOLD_COUNT
    numbers = {
        index: column
        for index, (feature, column) in enumerate(zip(features, rows.columns, strict=True))
        if isinstance(feature, NumberFeature) and feature.weight and not np.isnan(column).all()
    }
    is_missing = np.array([find_missing(column) for column in rows.columns])
    is_new = np.array([_find_held_out_categories(column, clusters) for column in rows.columns])
    is_usual = _select_usual_events(np.vstack([is_missing, is_new])).reshape(2, -1).tolist()

    def bound_rate(is_event: np.ndarray) -> float:
        """Return the rate of an event that a new table may reach without a flag."""
        count = is_event.mean() * (cluster_count - 1)
        bound = betaincinv(count + 1, cluster_count - count, 1 - _TABLE_SIGNIFICANCE)
        fold_rates = np.bincount(folds, is_event) / np.bincount(folds)
        return float(min(_TABLE_RATE_RATIO * max(bound, fold_rates.max()), 1))

    def fit_upper_end(values: Array) -> tuple[float, float, float]:
        """Return the limit, the maximum and the rate bound for the upper end of `values`."""
        maximum, span = float(np.nanmax(values)), float(np.nanmax(values) - np.nanmin(values))
        tail_rate = _FALSE_POSITIVE_RATE / (2 * len(numbers))
        limit = max(_extrapolate_quantile(_compute_maxima(values, clusters), tail_rate), maximum)
        # A column that drifts exceeds the other folds' maximum, and will exceed its own as far.
        other_maximum = np.sort(_compute_maxima(values, folds))[-2:][0]
        margin = min(max(limit - maximum, maximum - other_maximum), span)
        maximum += _ROUNDING_TOLERANCE * span
        return float(maximum + margin), maximum, bound_rate(values > other_maximum)

    columns = []
    for index in range(len(features)):
        low, minimum, below_rate = high, maximum, above_rate = math.inf, math.inf, 1.0
        if index in numbers:
            low, minimum, below_rate = fit_upper_end(-numbers[index])
            high, maximum, above_rate = fit_upper_end(numbers[index])
        columns.append(
            ColumnDomain(
                low=-low,
                high=high,
                minimum=-minimum,
                maximum=maximum,
                is_missing_usual=is_usual[0][index],
                is_new_usual=is_usual[1][index],
                max_missing_rate=bound_rate(is_missing[index]),
                max_new_rate=bound_rate(is_new[index]),
                max_below_rate=below_rate,
                max_above_rate=above_rate,
            )
        )
    by_weight = sorted(numbers, key=lambda index: -abs(features[index].weight))
    with one_blas_thread():
        joint = _fit_joint_domain({index: numbers[index] for index in by_weight}, folds)
    return Domain(columns, int(is_missing.sum(axis=0).max()), joint)


def find_missing(column: np.ndarray) -> np.ndarray:
    """Return a mask of the missing values in a column of labels or of numbers."""
    return np.asarray(column == "" if column.dtype == object else np.isnan(column))


def _find_held_out_categories(column: np.ndarray, clusters: Indices) -> np.ndarray:
    """Return a mask of the labels that no other cluster has: Good-Turing's rate of new labels."""
    if column.dtype != object:
        return np.zeros(len(column), dtype=bool)
    codes = CategoryFeature.fit(column).places(column)
    is_in_one_cluster = _compute_maxima(clusters, codes) == -_compute_maxima(-clusters, codes)
    return np.asarray(is_in_one_cluster[codes] & (column != ""))


def _select_usual_events(is_event: np.ndarray) -> np.ndarray:
    """Return which events are too frequent to flag. `is_event` has the shape (events, rows).

    The rarest events are flagged, as many as together stay within the false positive rate.
    """
    counts = is_event.sum(axis=1)
    max_row_count = max(_FALSE_POSITIVE_RATE * is_event.shape[1], 1)
    for count in np.unique(counts):
        if np.count_nonzero(is_event[counts <= count].any(axis=0)) > max_row_count:
            return np.asarray(counts >= count)
    return np.zeros(len(counts), dtype=bool)


def _fit_joint_domain(numbers: dict[int, Array], folds: Indices) -> JointDomain | None:
    """Limit the distance to what held-out rows reach. The first columns of `numbers` come first."""
    sample = np.linspace(0, len(folds) - 1, min(len(folds), _MAX_JOINT_ROWS)).astype(np.intp)
    sampled, folds = {index: column[sample] for index, column in numbers.items()}, folds[sample]
    # A rare value of a binary column has a large z-score, which would set the limit for all.
    indices = [i for i, column in sampled.items() if len(np.unique(column[~np.isnan(column)])) > 2]
    indices = sorted(indices[:_MAX_JOINT_COLUMNS])
    if len(indices) < 2 or len(sample) < _MIN_JOINT_ROWS or np.ptp(folds) == 0:
        return None
    values = np.column_stack([sampled[index] for index in indices])
    magnitudes = np.nanmax(np.abs(values), axis=0)  # the squares of raw values may overflow
    scale = np.nanstd(values / magnitudes, axis=0) * magnitudes
    ridge = _MIN_RIDGE + (len(indices) / len(sample)) ** 2
    distances = [
        GaussianModel.fit(values[folds != fold], scale, ridge).compute_distances(
            values[folds == fold]
        )
        for fold in np.unique(folds)
    ]
    max_distance = _extrapolate_quantile(np.concatenate(distances), _FALSE_POSITIVE_RATE)
    return JointDomain(np.array(indices), GaussianModel.fit(values, scale, ridge), max_distance)


def _compute_maxima(values: np.ndarray, codes: Indices) -> Array:
    """Return the maximum of `values` for each code, in order, omitting codes with only NaN."""
    maxima = np.full(codes.max() + 1, np.nan)
    np.fmax.at(maxima, codes, values)
    return maxima[~np.isnan(maxima)]


def _extrapolate_quantile(values: Array, tail_rate: float) -> float:
    """Return the value that a new one exceeds with probability `tail_rate`.

    One exceeds the maximum of n values with probability 1 / (n + 1). Under an exponential tail, it
    exceeds that by t with probability (1 + t / S)^-k, where S sums the k largest values' excesses
    over the next one. So the quantile stays near the maximum where the values end sharply.
    """
    descending = np.sort(values)[::-1]
    rank, size = tail_rate * (len(values) + 1), min(_TAIL_SIZE, len(values) - 1)
    if rank >= 1 or size == 0:
        return float(descending[max(int(rank) - 1, 0)])
    excess = np.sum(descending[:size] - descending[size])
    return float(descending[0] + excess * (rank ** (-1 / size) - 1))


def _flag_excess(is_event: np.ndarray, max_rate: float) -> np.ndarray:
    """Return `is_event` if its rate is significantly above `max_rate`, and otherwise no flags."""
    count = np.count_nonzero(is_event)
    is_excess = count > 0 and bdtrc(count - 1, len(is_event), max_rate) < _TABLE_SIGNIFICANCE
    return is_event if is_excess else np.zeros_like(is_event)
