"""The compiled inner loops: the posterior of a fixed set of columns, and greedy steps among them.

Both work on the Gram matrix [[G, b], [b', y'y]] with G = Phi' Phi and b = Phi' y, and on
each column's ridge, which is its prior precision times the noise variance (infinite: left out).
With P = (G + diag(ridge))^-1 the weights' posterior is N(P b, noise P).
"""

import math

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver.loops.compilation import compiled
from rvm.solver.loops.lapack import invert_cholesky


@compiled
def factorise(
    gram: Array, kept: Indices, ridge: Array, root: Array, mean: Array, variance: Array
) -> float:
    """Add R (with P = R' R), P b and diag(P) to zeroed arrays. Return y'y - b' P b.

    The result is NaN if the matrix is singular. The arrays are filled and not returned, because
    numba turns a Ctrl-C that arrives while it returns an array into a SystemError.
    """
    size, target = len(kept), len(gram) - 1
    for i in range(size):
        source = gram[kept[i]]
        for j in range(i + 1):
            root[i, j] = source[kept[j]]
        root[i, i] += ridge[kept[i]]
    if not invert_cholesky(root):
        return math.nan
    projections = np.zeros(size)
    misfit = gram[target, target]
    for i in range(size):
        projections[i] = gram[target, kept[i]]
        row, whitened = root[i], 0.0
        for j in range(i + 1):
            whitened += row[j] * projections[j]
        for j in range(i + 1):
            mean[j] += row[j] * whitened
            variance[j] += row[j] * row[j]
        misfit -= whitened * whitened
    return misfit


@compiled
def _best_step(
    diagonal: Array,
    last: Array,
    ridge: Array,
    floor: Array,
    noise: float,
    vector_cost: float,
    min_gain: float,
    room: int,
) -> tuple[int, float]:
    """Return the column whose step gains most, or -1, and its new ridge.

    A column adds l = (q^2 / (ridge + s) - log(1 + s / ridge)) / 2 to the log evidence (Tipping and
    Faul 2003). Its sparsity s is the part of it that the others cannot express, and its quality q
    measures how well it matches their residual. l peaks at ridge = s^2 / (q^2 - s) if q^2 > s, or
    else at infinity.
    """
    best, best_gain, best_ridge = -1, -math.inf if room < 0 else min_gain, math.inf
    for i in range(len(ridge)):
        old, s, q = ridge[i], diagonal[i], last[i]
        is_kept = old < math.inf
        if is_kept:
            q /= s
            s = max(-1 / s - old, 0.0)
        elif room <= 0 or s <= 1e-3 * floor[i]:
            continue
        q2 = q * q / noise
        new = max(s * s / (q2 - s), floor[i]) if q2 > s > 0 and room >= 0 else math.inf
        # The logarithms take most of the time, and log(x) lies between 1 - 1/x and x - 1.
        fit_now, fit_then = q2 / (old + s), q2 / (new + s)
        if_kept = 0.5 * (fit_then - fit_now - 1 + (1 + s / old) / (1 + s / new))
        if_dropped = vector_cost + 0.5 * (min(s / old, math.sqrt(s / old)) - fit_now)
        if (max(if_kept, if_dropped) if is_kept else if_kept - vector_cost) <= best_gain:
            continue
        now = 0.5 * (fit_now - math.log1p(s / old)) - vector_cost if is_kept else 0.0
        then = 0.5 * (fit_then - math.log1p(s / new)) - vector_cost
        if max(then, 0.0) - now > best_gain:
            best, best_gain, best_ridge = i, max(then, 0.0) - now, new if then > 0 else math.inf
    return best, best_ridge


@compiled
def take_greedy_steps(
    swept: Array,
    ridge: Array,
    floor: Array,
    noise: float,
    vector_cost: float,
    min_gain: float,
    max_vectors: int,
) -> None:
    """Add, re-estimate or delete one column at a time, always the best step, changing `ridge`.

    `swept` is the lower half of the Gram matrix after the sweep operator of stepwise regression
    has been applied to the kept columns. It holds -P among those, and among the others what is
    left once the kept ones are regressed out. Each of the three steps is then a rank-one update.
    No ridge goes below its `floor`.
    """
    size = len(ridge)
    diagonal, last, pivot = np.zeros(size + 1), np.zeros(size + 1), np.zeros(size + 1)
    room = max_vectors
    for i in range(size):
        diagonal[i], last[i] = swept[i, i], swept[size, i]
        room -= ridge[i] < math.inf
    # Reading the matrix takes longer than the arithmetic, so four updates are applied in one pass.
    waiting, scaled = np.zeros((4, size + 1)), np.zeros((4, size + 1))
    for step in range(10 * size):
        best, best_ridge = _best_step(
            diagonal, last, ridge, floor, noise, vector_cost, min_gain, room
        )
        if best < 0:
            return

        for j in range(size + 1):
            pivot[j] = swept[max(j, best), min(j, best)]
        for earlier in range(step % 4):
            for j in range(size + 1):
                pivot[j] += scaled[earlier, best] * waiting[earlier, j]
            waiting[earlier, best] = scaled[earlier, best] = 0.0
        old_ridge, own = ridge[best], diagonal[best]
        if old_ridge == math.inf:  # add
            room -= 1
            factor = -1 / (own + best_ridge)
            along, corner = -factor, factor
        elif best_ridge == math.inf:  # delete
            room += 1
            factor = -1 / own
            along, corner = factor, factor - old_ridge
        else:  # re-estimate
            along = 1 / (1 - (best_ridge - old_ridge) * own)
            factor, corner = (best_ridge - old_ridge) * along, own * along
        pivot[best], pivot[size] = 0.0, last[best]
        for j in range(size + 1):
            swept[max(j, best), min(j, best)] = along * pivot[j]
        for j in range(size + 1):
            waiting[step % 4, j], scaled[step % 4, j] = pivot[j], factor * pivot[j]
            diagonal[j] += factor * pivot[j] * pivot[j]
            last[j] += factor * pivot[j] * pivot[size]
        diagonal[best], last[best], ridge[best] = corner, along * pivot[size], best_ridge
        if step % 4 == 3:
            first, second, third, fourth = waiting[0], waiting[1], waiting[2], waiting[3]
            for j in range(size):
                row, a, b, c, d = swept[j], scaled[0, j], scaled[1, j], scaled[2, j], scaled[3, j]
                for k in range(j):
                    row[k] += a * first[k] + b * second[k] + c * third[k] + d * fourth[k]
