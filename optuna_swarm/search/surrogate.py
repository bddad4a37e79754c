"""A local Gaussian process that picks the most promising of a member's candidates.

Its few hyperparameters are not refitted at each turn. They take one step up the gradient of the
evidence (the marginal likelihood), and are stored on the trial for the next turn to start from. A
turn therefore costs a single small factorisation.

    z       a point, centred and then divided by the length scales
    r       sqrt(5) |z - z'|, for two points z and z'
    k       the kernel: (1 + r + r^2 / 3) e^-r + trend (1 + z.z')^2, a Matérn 5/2 plus a quadratic
    K       k between all fitted points, with the noise added to its diagonal
    y       the losses, warped by a logarithm and centred
    a       the weights K^-1 y
    v       the variance y.a / n that scales K and best explains the n values of y
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack
from scipy.special import ndtr

from optuna_swarm.rules import Array

FIRST_SENSITIVITY, USUAL_NOISE = -0.5, -9.0
# The offsets of the warps to choose from; see `_best_warp`.
ANY_WARP = np.array([[0.03], [0.3], [3.0], [1e3]])
MILD_WARP, NO_WARP = ANY_WARP[2:], ANY_WARP[3:]
_RATE = 0.25  # the most that a log sensitivity changes in one turn


@dataclass(frozen=True)
class Hyperparameters:
    """The kernel's hyperparameters, as natural logarithms."""

    sensitivity: Array  # per coordinate: 1 / length scale, in units of the fitted points' spread
    trend: float  # the quadratic kernel's variance over the Matérn kernel's
    noise: float  # the noise variance over the Matérn kernel's

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], names: Sequence[str]) -> Hyperparameters:
        by_name = stored.get("sensitivity", {})
        sensitivity = np.array([by_name.get(name, FIRST_SENSITIVITY) for name in names])
        return cls(sensitivity, stored.get("trend", 0.0), stored.get("noise", USUAL_NOISE))

    def to_json(self, names: Sequence[str]) -> dict[str, Any]:
        return {
            "sensitivity": dict(zip(names, self.sensitivity.round(2).tolist(), strict=True)),
            "trend": round(self.trend, 2),
            "noise": round(self.noise, 2),
        }


class Surrogate:
    """A Gaussian process fitted to points in the unit cube and their losses.

    Matrix products go through SciPy's BLAS alone. NumPy has its own, and two thread pools would
    compete for the cores.
    """

    def __init__(
        self,
        points: Array,
        losses: Array,
        n_choices: NDArray[np.int_],
        hyperparameters: Hyperparameters,
        *,
        warps: Array = ANY_WARP,
    ) -> None:
        self._n_choices, self._hyperparameters = n_choices, hyperparameters
        # A categorical parameter expands to several columns. This is each column's parameter.
        self._owner = np.repeat(np.arange(len(n_choices)), np.maximum(n_choices, 1))
        plain = self._expand(points)
        self._centre = plain.sum(axis=0) / len(plain)
        centred = plain - self._centre
        spread = np.sqrt((centred * centred).sum(axis=0) / len(plain))
        spread = np.where(n_choices[self._owner] > 0, 1.0, spread + 1e-3 * spread.max() + 1e-12)
        self._scale = np.exp(hyperparameters.sensitivity)[self._owner] / (
            spread * math.sqrt(len(n_choices))
        )
        self._z = centred * self._scale
        self._norms = (self._z * self._z).sum(axis=1)
        self._trend, self._noise = math.exp(hyperparameters.trend), math.exp(hyperparameters.noise)

        kernel, self._radial, self._linear = self._kernel(self._z, self._norms)
        kernel.flat[:: len(kernel) + 1] += self._noise + 1e-12 * kernel.diagonal()
        factor, failed = lapack.dpotrf(kernel.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The surrogate's kernel is singular.")
        # The inverse of K's Cholesky factor, so that K^-1 = whitener' whitener.
        self._whitener = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        self._targets, self._variance = self._best_warp(losses, warps)
        self._weights = self._solve(self._targets)

    def evidence_gradient(self) -> Hyperparameters:
        """The derivative of the log evidence by each hyperparameter, with the warp kept fixed.

        The log evidence is -(n log v + log |K|) / 2 plus a constant. Its differential is
        tr(W dK) / 2, with W = a a' / v - K^-1.
        """
        z = self._z
        w = np.outer(self._weights, self._weights / self._variance)
        w = blas.dgemm(-1.0, self._whitener, self._whitener, 1.0, w.T, trans_a=1, overwrite_c=1).T
        radial, linear = w * self._radial, w * self._linear
        # By the log sensitivity of column j:
        # dk = -(5/3) (1 + r) e^-r (z_j - z'_j)^2 + 4 trend (1 + z.z') z_j z'_j
        pulled = blas.dgemm(1.0, ((5 / 3) * radial + 2 * self._trend * linear).T, z)
        by_column = (z * (pulled - (5 / 3) * radial.sum(axis=1)[:, None] * z)).sum(axis=0)
        return Hyperparameters(
            sensitivity=np.bincount(self._owner, by_column).astype(float),
            # dk = trend (1 + z.z')^2
            trend=0.5 * self._trend * float(np.einsum("ij,ij", linear, self._linear)),
            # dK = noise I
            noise=0.5 * self._noise * w.trace(),
        )

    def improved_hyperparameters(self) -> Hyperparameters:
        """The hyperparameters after one step up the log posterior."""
        now, gradient = self._hyperparameters, self.evidence_gradient()
        # Weak Gaussian priors pull each one toward a usual value.
        sensitivity = gradient.sensitivity - 0.3 * now.sensitivity
        trend = gradient.trend - 0.1 * now.trend
        noise = gradient.noise - 0.05 * (now.noise - USUAL_NOISE)
        # tanh bounds the step, so that one odd set of points cannot undo what was learned.
        return Hyperparameters(
            (now.sensitivity + _RATE * np.tanh(sensitivity / 3)).clip(-4, 2.5),
            min(max(now.trend + 2 * _RATE * math.tanh(trend), -5), 8),
            min(max(now.noise + 4 * _RATE * math.tanh(noise), -14), 1),
        )

    def score(self, candidates: Array, violations: Array | None) -> Array:
        """Each candidate's expected improvement, times its chance of being feasible.

        `violations` has the largest constraint value of each fitted point, or is None if the study
        has no constraints. They are modelled with the same kernel as the losses.
        """
        cross, unexplained = self._against(candidates)
        # Improvement is measured from the lowest fitted value, as the lowest loss is partly luck.
        fitted = self._targets - self._noise * self._weights
        feasible: Array | float = 1.0
        if violations is not None:
            centred = violations - violations.mean()
            weights = self._solve(centred)
            variance = max(float(weights @ centred) / len(weights), 1e-100)
            expected = violations.mean() + np.einsum("ij,j", cross, weights)
            feasible = ndtr(-expected / np.sqrt(variance * unexplained))
            if violations.min() > 0:  # nothing is feasible yet, so seek only that
                return feasible - 1e-12 * expected
            fitted = fitted[violations <= 0]
        std = np.sqrt(self._variance * unexplained)
        gain = (fitted.min() - np.einsum("ij,j", cross, self._weights)) / std
        # The expected improvement is std (g Phi(g) + phi(g)), with g the gain in units of std, and
        # Phi and phi the normal distribution and density.
        improvement = gain * ndtr(gain) + np.exp(-0.5 * gain**2) / math.sqrt(2 * math.pi)
        # The second term keeps an order among candidates whose improvement underflows.
        return feasible * std * (np.maximum(improvement, 0) + 1e-12 / (1 + gain**2))

    def draws(self, candidates: Array, normals: Array) -> Array:
        """For each of these standard normal values, a row with a loss for each candidate."""
        cross, unexplained = self._against(candidates)
        std = np.sqrt(self._variance * unexplained)
        warped = np.einsum("ij,j", cross, self._weights) + normals[:, None] * std
        least, typical, offset, centre = self._warp
        return np.asarray(least + 2 * typical * (np.exp(np.minimum(warped + centre, 50)) - offset))

    def _against(self, candidates: Array) -> tuple[Array, Array]:
        """k against the fitted points, and the variance that those leave, over v."""
        z = (self._expand(candidates) - self._centre) * self._scale
        norms = (z * z).sum(axis=1)
        cross = self._kernel(z, norms)[0]
        whitened = blas.dtrmm(1.0, self._whitener, cross.T, lower=True)
        prior = 1 + self._trend * (1 + norms) ** 2
        return cross, np.maximum(prior - np.einsum("ij,ij->j", whitened, whitened), 1e-12)

    def _expand(self, points: Array) -> Array:
        """Give each choice of a categorical parameter a column, so that choices have no order."""
        if not self._n_choices.any():
            return points
        return np.hstack(
            [
                np.arange(n) == np.floor(column[:, None] * n) if n else column[:, None]
                for column, n in zip(points.T, self._n_choices, strict=True)
            ],
            dtype=float,
        )

    def _kernel(self, z: Array, norms: Array) -> tuple[Array, Array, Array]:
        """k against the fitted points, then (1 + r) e^-r and 1 + z.z', which its gradient needs."""
        linear = blas.dgemm(1.0, self._z, z, trans_b=True).T
        square = norms[:, None] + self._norms
        square -= 2 * linear
        distance = np.sqrt(5 * np.abs(square, out=square))
        linear += 1
        decay = np.exp(-distance)
        radial = (1 + distance) * decay
        return radial + (5 / 3) * square * decay + self._trend * linear * linear, radial, linear

    def _solve(self, values: Array) -> Array:
        """K^-1 values."""
        whitened = np.einsum("ij,j", self._whitener, values)
        return np.einsum("ij,i", self._whitener, whitened)

    def _best_warp(self, losses: Array, offsets: Array) -> tuple[Array, float]:
        """y and v for the warp that has the most evidence.

        A warp is log((loss - least loss) / typical + offset). A small offset spreads out the best
        losses, and a large one is nearly linear. The log of a warp's slope is added to its
        evidence, so that warps can be compared.
        """
        excess = losses / 2 - losses.min() / 2  # halved, so that the largest floats do not overflow
        positive = np.sort(excess[excess > 0])
        typical = max(positive[len(positive) // 2], positive[-1] * 1e-200)
        warped = np.log(excess / typical + offsets)
        log_slopes = -warped.sum(axis=1)
        warped += log_slopes[:, None] / len(losses)
        whitened = np.einsum("ij,kj->ki", self._whitener, warped)
        variances = (whitened * whitened).sum(axis=1) / len(losses)
        best = np.argmax(log_slopes - 0.5 * len(losses) * np.log(variances))
        self._warp = losses.min(), typical, offsets[best, 0], -log_slopes[best] / len(losses)
        return warped[best], float(variances[best])
