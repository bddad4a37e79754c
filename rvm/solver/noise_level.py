"""A noise level that follows the inputs: one curve of the prediction, and one of each feature.

    log level(x) = curve(prediction) + sum_j curve_j(x_j)

The curves are fitted to the sizes of the leave-one-out errors. Each is a straight line in its
column's rank plus a random walk, and the evidence sets how large both parts may be. So where the
noise is the same everywhere, no curve is left.
"""

import functools
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array
from rvm.solver.calibration import quantiles_of

PREDICTION = -1  # in place of a column's number
_MOST_ROWS, _MOST_FEATURES = 20_000, 16
_FEATURE_RAMPS, _MOST_RAMPS, _ROWS_PER_RAMP = 4, 16, 40
_LEAST_SIZE = 1e-3  # of the mean error: exact fits must not take the level to 0
_NEGLIGIBLE = 0.02  # a curve with this standard deviation changes a width by 2%


@dataclass(frozen=True)
class NoiseCurve:
    """Straight between its knots, and flat beyond them."""

    column: int
    knots: Array
    values: Array


def noise_level(curves: tuple[NoiseCurve, ...], X: Array, predicted: Array) -> Array:
    """The factor on each row's standard deviation."""
    logs = np.zeros(len(X))
    for curve in curves:
        along = predicted if curve.column == PREDICTION else X[:, curve.column]
        logs += np.interp(along, curve.knots, curve.values)
    return np.exp(logs)


def fit_noise_curves(X: Array, predicted: Array, errors: Array) -> tuple[NoiseCurve, ...]:
    """`errors` are already divided by the standard deviation that the fit itself accounts for."""
    some = np.argsort(predicted, kind="stable")[:: len(X) // _MOST_ROWS + 1]
    X, predicted, sizes = X[some], predicted[some], np.abs(errors[some])
    if not sizes.any():
        return ()
    sizes = np.maximum(sizes / sizes.mean(), _LEAST_SIZE)
    n_ramps = int(np.clip(len(X) // _ROWS_PER_RAMP, _FEATURE_RAMPS, _MOST_RAMPS))
    offered = [(PREDICTION, predicted, n_ramps)]
    offered += [(j, X[:, j], _FEATURE_RAMPS) for j in _most_telling(X)]
    shapes = [(j, along, _knots(along, count)) for j, along, count in offered if np.ptp(along)]
    if not shapes:
        return ()
    at_knots = [_line_and_walk(len(knots)) for _, _, knots in shapes]
    # Each step of a curve is a ramp, which rises from 0 to 1 between two knots.
    blocks = [
        (values[1:] - values[:-1]).T
        @ ((along - knots[:-1, None]) / (knots[1:] - knots[:-1])[:, None]).clip(0, 1)
        for (_, along, knots), values in zip(shapes, at_knots, strict=True)
    ]
    kinds = [2 * number + (k > 0) for number, block in enumerate(blocks) for k in range(len(block))]
    weights = _most_probable(np.vstack(blocks), np.array(kinds), sizes)
    curves = []
    for (j, _, knots), values, block in zip(shapes, at_knots, blocks, strict=True):
        own, weights = weights[: len(block)], weights[len(block) :]
        if (fitted := own @ block).std() > _NEGLIGIBLE:
            curves.append(NoiseCurve(j, knots, values @ own - fitted.mean()))
    return tuple(curves)


def _most_telling(X: Array) -> list[int]:
    """Of many features, those that vary most: the kernel's weights make them the relevant ones."""
    return sorted(np.argsort(-X.std(axis=0), kind="stable")[:_MOST_FEATURES].tolist())


def _knots(values: Array, n_ramps: int) -> Array:
    # The outer knots stand a little inside, so that a single far row does not stretch a ramp.
    knots = np.unique(quantiles_of(values, 0.02 + 0.96 / n_ramps * np.arange(n_ramps + 1)))
    return knots if len(knots) > 1 else np.array([values.min(), values.max()])


@functools.cache
def _line_and_walk(n_knots: int) -> Array:
    """At each knot, a line from 0 to 1 and then each step of a walk that ends about as far off."""
    steps = np.tri(n_knots, n_knots - 1, -1)
    return np.column_stack([steps.mean(axis=1), steps / np.sqrt(n_knots - 1)])


def _most_probable(basis: Array, kinds: np.ndarray, sizes: Array) -> Array:
    """The weights of the rows of `basis` in the log of the sizes. Those of a kind share a prior."""
    from rvm.solver import loops

    basis, width = basis - basis.mean(axis=1, keepdims=True), len(basis)
    gram, weights = np.zeros((width + 1,) * 2), np.zeros(width)
    gram[:-1, :-1] = basis @ basis.T
    loops.regress_sizes(basis, gram, kinds, np.sqrt(sizes), weights)
    return weights
