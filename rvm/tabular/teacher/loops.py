"""The compiled parts of `Process.cost`, which explains the symbols."""

import numpy as np

from rvm.arrays import Array
from rvm.solver.loops import compiled


def symmetric_times(lower: Array, other: Array) -> Array:
    _mirror(lower)
    return lower @ other


@compiled
def _mirror(matrix: Array) -> None:
    """Copy the lower half to the upper one, in tiles that fit the processor's cache."""
    size = len(matrix)
    for top in range(0, size, 32):
        for left in range(0, top + 1, 32):
            for j in range(left, min(left + 32, size)):
                for i in range(max(top, j + 1), min(top + 32, size)):
                    matrix[j, i] = matrix[i, j]


@compiled
def add(total: Array, smooth: float, rbf: Array, rough: float, matern: Array) -> None:
    for i in range(len(total)):
        for j in range(i + 1):
            total[i, j] += smooth * rbf[i, j] + rough * matern[i, j]


@compiled
def differentiate(
    inverse: Array,
    dual: Array,
    smooth: float,
    rbf: Array,
    rough: float,
    matern: Array,
    fading: Array,
) -> tuple[float, float]:
    """Turn K^-1 into W and exp(-r) into V. Return the derivatives in log smooth and log rough."""
    by_smooth = by_rough = 0.0
    outputs = np.ascontiguousarray(dual.T)
    for i in range(len(inverse)):
        row = inverse[i]
        for j in range(i + 1):
            row[j] *= -len(outputs)
        for output in outputs:
            for j in range(i + 1):
                row[j] += output[i] * output[j]
        for j in range(i + 1):
            by_smooth += row[j] * rbf[i, j]
            by_rough += row[j] * matern[i, j]
            fading[i, j] = row[j] * (smooth * rbf[i, j] + 3 * rough * fading[i, j])
        # The lower half stands for both halves, so the diagonal counts half as much.
        by_smooth -= 0.5 * row[i]
        by_rough -= 0.5 * row[i]
    return smooth * by_smooth, rough * by_rough
