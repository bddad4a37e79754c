"""Kernel matrices, with a row for each basis function's centre and a column for each point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array

KERNELS = ("rbf", "matern", "linear", "poly", "sigmoid", "precomputed")
RADIAL = ("rbf", "matern")  # these depend on the distance alone, and fade far from a vector
FADED_OUT = 1e4  # a larger squared distance counts as this one, or the Matérn's 1 + r overflows


@dataclass(frozen=True)
class Kernel:
    """scikit-learn's kernels and a Matérn kernel, with a `gamma` for each feature."""

    kind: str | Callable[[Array, Array], Array]
    gamma: Array
    degree: int = 3
    coef0: float = 0.0
    sharpness: Array | None = None  # for a radial kernel, each centre's own factor on gamma

    def __call__(self, centres: np.ndarray, points: Array, compiled: bool = True) -> Array:
        """Return the matrix. For "precomputed", `centres` holds column numbers of `points`."""
        if len(centres) == 0:
            return np.empty((0, len(points)))
        if callable(self.kind):
            return np.array(self.kind(points, centres), dtype=float).T.copy()
        if self.kind == "precomputed":
            return np.ascontiguousarray(points[:, centres].T)
        if self.kind in RADIAL:
            mix = (0.0, 1.0, compiled) if self.kind == "matern" else (1.0, 0.0, compiled)
            if self.sharpness is None:
                return radial(centres, points, self.gamma, *mix)
            own = zip(centres[:, None], self.sharpness, strict=True)
            return np.vstack([radial(c, points, s * self.gamma, *mix) for c, s in own])
        if self.kind == "linear":
            return centres @ points.T
        inner = (centres * self.gamma) @ points.T + self.coef0
        return inner**self.degree if self.kind == "poly" else np.tanh(inner)


def radial(
    centres: Array, points: Array, gamma: Array, smooth: float, rough: float, compiled: bool = True
) -> Array:
    """Return smooth * RBF + rough * Matérn 3/2. With q = sum_j gamma_j (x_j - x'_j)^2, those are

    RBF = exp(-q)
    Matérn = (1 + r) exp(-r), r = sqrt(6 q)

    The 6 gives both the same length scale, 1 / sqrt(2 gamma). Without `compiled` it takes a few
    times as long, but does not wait for numba to load.
    """
    # Measuring from one of the centres keeps |x|^2 - 2 x.x' + |x'|^2 from cancelling.
    scale = np.sqrt(2 * gamma)
    left, right = (centres - centres[0]) * scale, (points - centres[0]) * scale
    block = left @ right.T
    norms = np.einsum("ij,ij->i", left, left), np.einsum("ij,ij->i", right, right)
    if compiled:
        from rvm.solver import loops

        loops.decay(block, *norms, smooth, rough)
        return block
    q = np.fmin(0.5 * (norms[0][:, None] + norms[1]) - block, FADED_OUT).clip(0)
    r = np.sqrt(6 * q) if rough else 0.0
    return (smooth and smooth * np.exp(-q)) + rough * (1 + r) * np.exp(-r)
