"""Refitting the teacher's curves and levels on all the rows of a large table.

The teacher sees only a sample. All the rows can support finer curves, and have every level.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from rvm.arrays import Array, Indices
from rvm.tabular.preprocessing import CategoryFeature, NumberFeature, encode
from rvm.tabular.teacher.steps import MOST_CURVES, knots_of
from rvm.tabular.terms import Curve, Encoding, Levels, Term, Trend

_ROWS_PER_KNOT, _MOST_KNOTS, _SWEEPS = 25, 400, 3
_STIFFNESSES = np.logspace(-1, 6, 15)  # the noise variance over that of one step


def refined_terms(
    encoding: Encoding, columns: Sequence[np.ndarray], target: Array, weights: Array
) -> Encoding:
    """Fit one term at a time to what the others leave of `target` (backfitting)."""
    features, encoded = encoding.features, encode(encoding.features, columns)
    trends: list[Term] = [term for term in encoding.terms if isinstance(term, Trend)]
    terms = {term.feature: term for term in encoding.terms if not isinstance(term, Trend)}
    values = {number: encoding.values(term, columns, encoded) for number, term in terms.items()}
    rest = target - sum(encoding.values(term, columns, encoded) for term in trends)
    rest -= sum(values.values())
    used = [number for number, feature in enumerate(features) if feature.weight]
    for _ in range(_SWEEPS):
        for number in used if len(used) <= MOST_CURVES else list(terms):
            feature, column = features[number], columns[number]
            rest += values.get(number, 0)
            rest -= np.average(rest, weights=weights)
            if isinstance(feature, CategoryFeature):
                terms[number] = Levels(
                    number, _levels(feature.places(column), len(feature.levels), rest, weights)
                )
            else:
                terms[number] = _curve(number, feature, column, rest, weights)
            values[number] = encoding.values(terms[number], columns, encoded)
            rest -= values[number]
    return Encoding(features, [*trends, *(terms[number] for number in sorted(terms))])


def estimate_cluster_effects(clusters: Indices, residuals: Array, weights: Array) -> Array:
    """Return for each row its cluster's random effect: the shrunken mean of its `residuals`."""
    distinct, codes = np.unique(clusters, return_inverse=True)
    centred = residuals - np.average(residuals, weights=weights)
    return _levels(codes, len(distinct), centred, weights)[codes]


def _levels(codes: Indices, size: int, y: Array, weights: Array) -> Array:
    counts, sums = (np.bincount(codes, w, size).astype(float) for w in (weights, weights * y))
    bands = np.array([np.zeros(size), counts]), np.array([np.zeros(size), np.ones(size)])
    return _most_probable(*bands, sums, y, weights)


def _curve(number: int, feature: NumberFeature, column: Array, y: Array, weights: Array) -> Curve:
    is_blank = np.isnan(column)
    knots = knots_of(column, min(len(column) // _ROWS_PER_KNOT, _MOST_KNOTS))
    blank = float(weights[is_blank] @ y[is_blank] / (weights[is_blank].sum() + 1))
    column, y, weights, size = column[~is_blank], y[~is_blank], weights[~is_blank], len(knots)
    if size < 2:
        return Curve(number, knots, np.array([np.average(y, weights=weights)]), blank)
    # Each row lies between two knots, so the normal equations have only three diagonals.
    left = (np.searchsorted(knots, column, side="right") - 1).clip(0, size - 2)
    share = (column - knots[left]) / np.diff(knots)[left]

    def per_knot(at_left: Array | float, at_right: Array) -> Array:
        sums = np.bincount(left, weights * at_left, size).astype(float)
        return sums + np.bincount(left + 1, weights * at_right, size)

    gram = np.array([per_knot(0, share * (1 - share)), per_knot((1 - share) ** 2, share**2)])
    walk = np.array([np.full(size, -1.0), np.full(size, 2.0)])  # the squared steps between knots
    walk[1, [0, -1]] = 1 + 1 / size
    values = _most_probable(gram, walk, per_knot((1 - share) * y, share * y), y, weights)
    if not feature.blank_weight:
        blank = float(np.interp(feature.fill, knots, values))
    return Curve(number, knots, values, blank)


def _most_probable(gram: Array, penalty: Array, sums: Array, y: Array, weights: Array) -> Array:
    """Solve (gram + stiffness penalty) values = sums, for the stiffness of highest evidence.

    Both matrices are given as their upper diagonal and their diagonal.
    """

    def solve(stiffness: float) -> tuple[float, Array]:
        root = scipy.linalg.cholesky_banded(gram + stiffness * penalty)
        values = scipy.linalg.cho_solve_banded((root, False), sums)
        misfit = max(weights @ y**2 - sums @ values, 1e-300)
        occam = 0.5 * len(sums) * np.log(stiffness) - np.log(root[1]).sum()
        return occam - 0.5 * len(y) * np.log(misfit), values

    return max(map(solve, _STIFFNESSES), key=lambda found: found[0])[1]
