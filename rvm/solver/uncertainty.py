"""How far a new observation may lie from the prediction.

The textbook variance, noise + phi' Sigma phi, fails twice. It is too small, because the vectors
were chosen on the rows that measure the noise. And it shrinks away from the data, where every basis
function fades (Rasmussen and Quiñonero-Candela 2005). So the variance here is

    level(x)^2 (a (row_noise + leverage(x)) + b unexplained(x) + c)
        + novel_variance novelty(x) + fallback_variance novelty(x)^4                        (1)

- phi holds the basis functions' values at x, and Sigma is the weights' posterior covariance.
- `row_noise` is 1 for a quantity, and 1 / mean for the log of a count.
- `leverage` is the variance of the fitted function at x, divided by the noise variance.
- `unexplained` is the share of the kernel at x that the kept vectors cannot express: with K their
  own kernel matrix, it is 1 - phi' K^-1 phi. Its term is never more than the target's variance.
- `novelty` rises from 0 among the training rows to 1 away from them.
- a, b and c are fitted to the leave-one-out residuals, and so is `level`; see `noise_level`.
- `novel_variance` is the target's variance: about a row like no other, that is all we know. In a
  table model the terms do not fade, so it is the variance of the vectors' part of the fit.
- Where every basis function has faded, the prediction falls back to the intercept.
  `fallback_variance` is the squared distance between the intercept and the target's mean.
"""

from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array
from rvm.solver.calibration import (
    gaussian_half_width,
    tail_at,
)
from rvm.solver.evidence import Solution
from rvm.solver.noise_level import NoiseCurve, noise_level

JITTER = 1e-8  # added to the diagonal of K, so that it can be inverted


@dataclass(frozen=True)
class WeightSpread:
    """The posterior covariance of the intercept and the weights, divided by the noise variance."""

    root: Array  # lower triangular; root' root is the weights' covariance
    column_means: Array  # each basis function's mean over the training rows
    intercept_variance: float

    @classmethod
    def of(cls, solution: Solution, fit_intercept: bool) -> WeightSpread:
        posterior = solution.posterior
        equations = posterior.equations
        return cls(
            posterior.root, equations.means[posterior.kept], fit_intercept / equations.total_weight
        )

    def whiten(self, basis: Array) -> Array:
        return self.root @ (basis - self.column_means[:, None])

    def leverage(self, basis: Array) -> Array:
        return self.intercept_variance + sum_column_squares(self.whiten(basis))


@dataclass(frozen=True)
class Uncertainty:
    """The fitted terms of equation (1), and the quantiles that turn it into an interval."""

    weights: WeightSpread
    span_root: Array | None  # span_root' span_root = K^-1; only a radial kernel has one
    amplitudes: Array  # a, b, c
    max_unexplained: float  # the cap on b's term
    novel_variance: float
    fallback_variance: float
    usual_unexplained: float  # 99% of the training rows are below it, and novelty starts there
    low: Array  # the training rows' bounding box; empty for a precomputed kernel or a table model
    high: Array
    decay: Array  # per feature, how fast novelty rises outside the box
    quantiles: Array  # these two are `Calibration`'s
    centres: Array | None  # only a model of format version 1 has none
    curves: tuple[NoiseCurve, ...]

    def variance(
        self, basis: Array, X: Array, latent: Array, row_noise: Array | float = 1.0
    ) -> Array:
        """Evaluate equation (1) for the rows X. `basis` holds phi, with a column for each row."""
        a, b, c = self.amplitudes
        variance = a * (row_noise + self.weights.leverage(basis)) + c
        novelty = np.zeros(len(X))
        if len(self.low):
            X = X[:, : len(self.low)]  # any further columns are terms
            novelty = -np.expm1(-((X - np.clip(X, self.low, self.high)) ** 2 @ self.decay))
        if self.span_root is not None:
            unexplained = compute_unexplained(self.span_root, basis)
            variance += np.minimum(b * unexplained, self.max_unexplained)
            unusual = (unexplained - self.usual_unexplained) / (1 + JITTER - self.usual_unexplained)
            novelty = np.maximum(novelty, unusual)
        if self.curves:
            variance *= noise_level(self.curves, X, latent) ** 2
        return variance + self.novel_variance * novelty + self.fallback_variance * novelty**4

    def multiples(self, coverage: float) -> tuple[float, float, float]:
        """Return the interval's centre and half width, in standard deviations.

        The third is the half width for the deviation that an unknown input adds.
        """
        centres = np.zeros(1) if self.centres is None else self.centres
        above = tail_at(coverage, centres[0], self.quantiles + centres)
        below = tail_at(coverage, -centres[0], self.quantiles - centres)
        half = (above + below) / 2
        of_unknown = half if self.centres is None else gaussian_half_width(coverage)
        return (above - below) / 2, half, of_unknown

    def margins(self, std: Array, unknown: Array | float, coverage: float) -> tuple[Array, Array]:
        """Return how far each bound lies above the prediction."""
        centre, half, of_unknown = self.multiples(coverage)
        reach = np.hypot(half * std, of_unknown * unknown)
        return centre * std - reach, centre * std + reach


def compute_unexplained(span_root: Array, basis: Array) -> Array:
    return np.maximum(1 - sum_column_squares(span_root @ basis[: len(span_root)]), 0)


def sum_column_squares(matrix: Array) -> Array:
    return np.einsum("ij,ij->j", matrix, matrix)
