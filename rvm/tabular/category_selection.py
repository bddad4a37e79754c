"""Preselection of categorical columns, where their indicator columns would dominate the run time.

The teacher's time is proportional to the encoded width. A sparse additive model, whose time is
proportional to the number of columns, selects among them first. The selection is used only if it
does not raise that model's validation error.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import lsqr

from rvm.arrays import Array, Indices
from rvm.tabular.preprocessing import CategoryFeature, Feature, NumberFeature, encode
from rvm.tabular.rows import Rows

# The number of indicator columns that are kept without evidence: the larger of these two.
MIN_WIDTH_BUDGET, WIDTH_BUDGET_PER_COLUMN = 300, 4
_SIGNIFICANT_SCORE = 4.0  # standard deviations of the chi-squared statistic
_PENALTIES = (1.0, 10.0, 100.0)
_VALIDATION_SHARE = 0.25


def select_categories(features: Sequence[Feature], rows: Rows, targets: Array) -> list[Feature]:
    """Return `features`, with a weight of 0 for the categorical ones that are not selected.

    `targets` has the shape (row count, output count).
    """
    categories = {
        i: f for i, f in enumerate(features) if isinstance(f, CategoryFeature) and f.weight
    }
    budget = max(MIN_WIDTH_BUDGET, WIDTH_BUDGET_PER_COLUMN * len(categories))
    if sum(feature.width for feature in categories.values()) <= budget:
        return list(features)
    clusters = np.random.default_rng(0).permutation(np.unique(rows.clusters))
    is_validation = np.isin(rows.clusters, clusters[: int(_VALIDATION_SHARE * len(clusters))])
    if not is_validation.any():
        return list(features)

    numeric = [f if isinstance(f, NumberFeature) else replace(f, weight=0.0) for f in features]
    numbers = scipy.sparse.csr_array(encode(numeric, rows.columns))
    codes = {i: f.places(rows.columns[i]) for i, f in categories.items()}
    widths = {i: f.width for i, f in categories.items()}

    def select(weights: Array) -> list[int]:
        residuals = targets - _predict_ridge(numbers, targets, weights, numbers.shape[1])
        return _select_forward(codes, widths, residuals, weights, budget)

    def compute_validation_error(selected: Sequence[int]) -> float:
        blocks = [numbers, *(_encode_sparse(codes[i]) for i in selected)]
        design = scipy.sparse.hstack(blocks, format="csr")
        fits = (_predict_ridge(design, targets, training_weights, p) for p in _PENALTIES)
        weights = rows.weights * is_validation
        return min(float(weights @ np.square(fit - targets).sum(axis=1)) for fit in fits)

    training_weights = rows.weights * ~is_validation
    if compute_validation_error(select(training_weights)) > compute_validation_error(list(codes)):
        return list(features)
    rejected = set(categories) - set(select(rows.weights))
    return [replace(f, weight=0.0) if i in rejected else f for i, f in enumerate(features)]


def _select_forward(
    codes: dict[int, Indices], widths: dict[int, int], residuals: Array, weights: Array, budget: int
) -> list[int]:
    """Add columns by significance, until the best one is insignificant and exceeds `budget`."""
    remaining, selected = dict(codes), []
    while remaining:
        fits = {i: _fit_level_means(own, residuals, weights) for i, own in remaining.items()}
        best = max(fits, key=lambda i: fits[i][0])
        score, effects = fits[best]
        budget -= widths[best]
        if budget < 0 and score < _SIGNIFICANT_SCORE:
            break
        residuals = residuals - effects[remaining.pop(best)]
        selected.append(best)
    return selected


def _fit_level_means(codes: Indices, residuals: Array, weights: Array) -> tuple[float, Array]:
    """Return the standardised between-level sum of squares, and the shrunk mean of each level."""
    weighted = weights[:, None] * residuals
    sums = np.column_stack([np.bincount(codes, output) for output in weighted.T])
    # Under the null hypothesis, each sum's variance is proportional to its squared weights.
    squared_weights = np.bincount(codes, weights**2)
    is_present = squared_weights > 0
    variance = np.square(weighted).sum() / squared_weights.sum() or 1.0
    statistic = (np.square(sums[is_present]).sum(axis=1) / squared_weights[is_present]).sum()
    ratio, degrees = statistic / variance, max(int(is_present.sum()) - 1, 1)
    shrinkage = 1 - degrees / max(ratio, degrees)
    means = sums / np.where(is_present, np.bincount(codes, weights), 1)[:, None]
    return float((ratio - degrees) / np.sqrt(2 * degrees)), shrinkage * means


def _encode_sparse(codes: Indices) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _predict_ridge(
    design: scipy.sparse.csr_array, targets: Array, weights: Array, penalty: float
) -> Array:
    """Fit a weighted ridge regression and predict every row, also those of weight 0."""
    root, mean = np.sqrt(weights), np.average(targets, axis=0, weights=weights)
    weighted = scipy.sparse.csr_array(design * root[:, None])
    coefficients = [
        lsqr(weighted, root * output, damp=penalty**0.5, atol=1e-4, btol=1e-4)[0]
        for output in (targets - mean).T
    ]
    return np.asarray(mean + design @ np.column_stack(coefficients))
