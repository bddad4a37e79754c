"""Passes over a block of kernel values, each of which would take NumPy several."""

import math

import numpy as np

from rvm.arrays import Array
from rvm.solver.kernels import FADED_OUT
from rvm.solver.loops.compilation import compiled

_TAYLOR = tuple(1 / math.factorial(k) for k in range(13))


@compiled
def centre(block: Array, shares: Array, roots: Array, means: Array) -> None:
    """Take from each row its mean under `shares`, which goes to `means`. Then scale by `roots`."""
    for i in range(len(block)):
        row, mean = block[i], 0.0
        for j in range(len(row)):
            mean += shares[j] * row[j]
        for j in range(len(row)):
            row[j] = (row[j] - mean) * roots[j]
        means[i] = mean


@compiled
def decay(inner: Array, left_norms: Array, right_norms: Array, smooth: float, rough: float) -> None:
    """Turn inner products into the kernel's values, in place."""
    for i in range(len(inner)):
        row, left = inner[i], left_norms[i]
        for j in range(len(row)):
            q = 0.5 * (left + right_norms[j]) - row[j]
            q = q if q < FADED_OUT else FADED_OUT
            row[j] = q if q > 0.0 else 0.0
        # One loop for each case, as the compiler does not vectorise a loop with a choice in it.
        if rough == 0:
            for j in range(len(row)):
                row[j] = smooth * _fade(row[j])
        elif smooth == 0:
            for j in range(len(row)):
                r = math.sqrt(6 * row[j])
                row[j] = rough * (1 + r) * _fade(r)
        else:
            for j in range(len(row)):
                r = math.sqrt(6 * row[j])
                row[j] = smooth * _fade(row[j]) + rough * (1 + r) * _fade(r)


@compiled
def values_and_slopes(q: Array, values: Array, is_rough: bool) -> None:
    """Fill in the RBF or the Matérn at each q, and overwrite q with the kernel's slope there."""
    for i in range(len(q)):
        row, to_values = q[i], values[i]
        for j in range(len(row)):
            row[j] = row[j] if row[j] > 0.0 else 0.0
        if is_rough:
            for j in range(len(row)):
                to_values[j] = math.sqrt(6 * row[j])
            for j in range(len(row)):
                row[j] = -3 * _fade(to_values[j])
            for j in range(len(row)):
                to_values[j] = (1 + to_values[j]) * row[j] * (-1 / 3)
        else:
            for j in range(len(row)):
                row[j] = -_fade(row[j])
            for j in range(len(row)):
                to_values[j] = -row[j]


@compiled
def radial_parts(inner: Array, smooth: Array, rough: Array, rough_slope: Array) -> None:
    """From the lower half of z z', fill in those of the RBF, the Matérn and exp(-r).

    Here q = |z - z'|^2 / 2. The slopes in q are -RBF and -3 exp(-r).
    """
    norms = np.diag(inner).copy()
    for i in range(len(inner)):
        products, to_smooth, to_rough, to_slope = inner[i], smooth[i], rough[i], rough_slope[i]
        for j in range(i + 1):
            q = 0.5 * (norms[i] + norms[j]) - products[j]
            to_smooth[j] = q if q > 0.0 else 0.0
        for j in range(i + 1):
            to_rough[j] = math.sqrt(6 * to_smooth[j])
        for j in range(i + 1):
            to_slope[j] = _fade(to_rough[j])
        for j in range(i + 1):
            to_rough[j] = (1 + to_rough[j]) * to_slope[j]
        for j in range(i + 1):
            to_smooth[j] = _fade(to_smooth[j])


@compiled
def _fade(x: float) -> float:
    """Return exp(-x) for x >= 0.

    It is written out as 2^k exp(r), |r| <= ln(2) / 2, because the compiler can then vectorise it.
    NumPy's takes three times as long without AVX-512, and dominates a prediction.
    """
    c = _TAYLOR
    x = -x if x < 150.0 else -150.0  # products of smaller values would be slow denormals
    k = np.floor(x * 1.4426950408889634 + 0.5)
    r = x - k * 0.6931471805599453
    high = c[7] + r * (c[8] + r * (c[9] + r * (c[10] + r * (c[11] + r * c[12]))))
    low = c[3] + r * (c[4] + r * (c[5] + r * (c[6] + r * high)))
    # Adding 2^52 puts k + 1023 in the low bits. Shifted up, they are the float 2^k.
    exponent_bits = np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52
    return (1 + r * (1 + r * (c[2] + r * low))) * np.int64(exponent_bits).view(np.float64)
