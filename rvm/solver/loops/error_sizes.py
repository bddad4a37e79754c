"""Two iterations that fit the intervals. In NumPy, their calls would cost more than their sums."""

import math

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver.loops.compilation import compiled
from rvm.solver.loops.steps import factorise

_AMPLITUDE_PASSES, _LEVEL_PASSES = 20, 25
_LARGEST_RATIO = 6.0  # one wild error counts as so many usual ones
_SCEPTICISM = 2.0  # a kind must show twice the gain that chance gives, as there are many kinds


@compiled
def rescale_amplitudes(parts: Array, squares: Array, least_noise: float, amplitudes: Array) -> None:
    """Move `amplitudes` towards the mix of `parts` under which the squared errors are most likely.

    Each pass multiplies them by a ratio of positive sums, so none turns negative.
    """
    precisions = np.zeros(len(squares))
    for _ in range(_AMPLITUDE_PASSES):
        amplitudes[0] = max(amplitudes[0], least_noise)
        _combine(parts, amplitudes, precisions)
        for i in range(len(squares)):
            precisions[i] = 1 / precisions[i]
        for k in range(len(parts)):
            seen, expected = 0.0, 0.0
            for i in range(len(squares)):
                seen += parts[k, i] * (squares[i] * precisions[i] ** 2)
                expected += parts[k, i] * precisions[i]
            amplitudes[k] *= seen / max(expected, 1e-300)
    amplitudes[0] = max(amplitudes[0], least_noise)


@compiled
def regress_sizes(basis: Array, gram: Array, kinds: Indices, roots: Array, weights: Array) -> None:
    """Fill in the `weights` of a gamma regression of the errors' sizes, with a log link.

    It is fitted to their `roots`, which heavy tails disturb less. `basis` has a centred row for
    each weight, and `gram` holds their products, with a last row to work in. Each pass takes one
    step of Fisher scoring, and one of MacKay's for the prior variance that a kind of row shares.
    """
    width, n = basis.shape
    logs, steps = np.zeros(n), np.zeros(n)
    every, variances = np.arange(width), np.full(width, 1.0)
    for _ in range(_LEVEL_PASSES):
        total, clipped, noise = 0.0, 0.0, 0.0
        for i in range(n):
            steps[i] = roots[i] * math.exp(-0.5 * logs[i])
            total += steps[i]
        for i in range(n):
            steps[i] = min(steps[i], math.sqrt(_LARGEST_RATIO) * total / n)
            clipped += steps[i]
        for i in range(n):
            steps[i] = steps[i] * (2 * n / clipped) - 2
            noise += steps[i] ** 2 / n
        ridges, spreads = np.zeros(width), np.zeros(width)
        for k in range(width):
            projection = 0.0
            for i in range(n):
                projection += (logs[i] + steps[i]) * basis[k, i]
            gram[width, k], weights[k] = projection, 0.0
            ridges[k] = max(noise, 0.1) / variances[k]
        factorise(gram, every, ridges, np.zeros((width, width)), weights, spreads)
        _combine(basis, weights, logs)
        squares, determined = np.zeros(width), np.zeros(width)
        for k in range(width):
            squares[kinds[k]] += weights[k] ** 2
            determined[kinds[k]] += 1 - spreads[k] * ridges[k]
        for k in range(width):
            variances[k] = squares[kinds[k]] / (_SCEPTICISM * determined[kinds[k]] + 1e-9) + 1e-9


@compiled
def _combine(rows: Array, weights: Array, sums: Array) -> None:
    """sums = weights @ rows, in place."""
    for i in range(len(sums)):
        sums[i] = 0.0
    for k in range(len(rows)):
        row, weight = rows[k], weights[k]
        for i in range(len(sums)):
            sums[i] += weight * row[i]
