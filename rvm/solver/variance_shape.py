"""How the variance follows the inputs: the part of `uncertainty`'s equation (1) that is fitted."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver.calibration import (
    Calibration,
)
from rvm.solver.conformal import calibrate
from rvm.solver.lesson import HeldOut
from rvm.solver.likelihoods import Likelihood
from rvm.solver.noise_level import PREDICTION, NoiseCurve, fit_noise_curves, noise_level


@dataclass(frozen=True)
class VarianceShape:
    amplitudes: Array
    curves: tuple[NoiseCurve, ...]
    usual_excess: float  # the training rows' mean of a leverage + b unexplained

    @classmethod
    def fit(
        cls, parts: Array, X: Array, predicted: Array, residual: Array, min_noise: float
    ) -> VarianceShape:
        """`parts` holds what a, b and c multiply, and then the leverage, in the shape (4, rows)."""
        parts, leverage = parts[:3], parts[3]
        amplitudes = _fit_amplitudes(parts, residual**2, min_noise)
        curves = fit_noise_curves(X, predicted, residual / np.sqrt(amplitudes @ parts))
        if curves:
            levels = noise_level(curves, X, predicted)
            amplitudes = _fit_amplitudes(parts * levels**2, residual**2, min_noise)
        return cls(amplitudes, curves, float(amplitudes[:2] @ [leverage.mean(), parts[1].mean()]))

    def multiply(self, factor: float) -> VarianceShape:
        return VarianceShape(factor * self.amplitudes, self.curves, factor * self.usual_excess)

    def shrink(self, weight: float, log_means: Array | None) -> VarianceShape:
        """Move the target's variance towards a constant. The caller scales the leverage.

        A count's variance also grows with its mean, which a curve on these `log_means` cancels.
        """
        a, b, c = self.amplitudes
        curves = [dataclasses.replace(c, values=weight * c.values) for c in self.curves if weight]
        amplitudes = np.array([a, weight * b, c + (1 - weight) * self.usual_excess])
        if log_means is not None and weight < 1:
            logs = log_means + np.log(a * np.exp(-log_means) + amplitudes[2]) / 2
            curves.append(NoiseCurve(PREDICTION, log_means, (1 - weight) * (logs.mean() - logs)))
        return VarianceShape(amplitudes, tuple(curves), self.usual_excess)


@dataclass(frozen=True)
class LeaveOneOutErrors:
    """A fit's own errors, from which the shape is fitted. Each array has a value per real row."""

    X: Array
    parts: Array  # as `VarianceShape.fit` takes them
    predicted: Array
    residual: Array
    counted: Indices  # each row as often as its weight says
    likelihood: Likelihood
    log_means: Array | None  # for counts, a few quantiles of the latent values
    scale: float  # the solver saw (target - offset) / scale
    offset: float

    def fit_shape(self, rows: Indices) -> VarianceShape:
        own = self.parts[:, rows], self.X[rows], self.predicted[rows], self.residual[rows]
        return VarianceShape.fit(*own, self.likelihood.min_noise)

    def calibrate(self, held_out: HeldOut, shape: VarianceShape, factor: float) -> Calibration:
        """Calibrate `factor` times `shape`, which is fitted anew without each fold's rows."""
        shapes = {}
        for fold in np.unique(held_out.folds).tolist():
            others = self.counted[~np.isin(self.counted, held_out.rows[held_out.folds == fold])]
            own = self.fit_shape(others) if len(others) > 1 else shape
            # Only the shapes may differ. A fold without the largest errors has too low a level.
            levels = [np.mean(s.amplitudes @ self.parts[:3]) for s in (shape, own)]
            shapes[fold] = own.multiply(factor * float(levels[0] / levels[1]))
        likelihood = type(self.likelihood)((held_out.y - self.offset) / self.scale)
        latent = likelihood.compute_latent((held_out.predicted - self.offset) / self.scale)
        row_noise, predicted = (
            1 / likelihood.compute_slopes(latent),
            latent * self.scale + self.offset,
        )
        _, unexplained, _, leverage = self.parts[:, held_out.rows]

        def compute_variances(weight: float) -> Array:
            variances = np.empty(len(latent))
            for fold, own_shape in shapes.items():
                own, shrunk = held_out.folds == fold, own_shape.shrink(weight, self.log_means)
                a, b, c = shrunk.amplitudes
                base = a * (row_noise[own] + weight * leverage[own]) + b * unexplained[own] + c
                levels = noise_level(shrunk.curves, self.X[held_out.rows[own]], predicted[own])
                variances[own] = base * levels**2
            return variances

        return calibrate(held_out, likelihood, latent, compute_variances)


def _fit_amplitudes(parts: Array, squares: Array, least_noise: float) -> Array:
    """Find the non-negative mix of `parts` under which the squared residuals are most likely."""
    from rvm.solver import loops

    parts = np.ascontiguousarray(parts)
    amplitudes = squares.mean() / np.maximum(parts.mean(axis=1), 1e-12) * parts.any(axis=1) / 2
    loops.rescale_amplitudes(parts, squares, float(least_noise), amplitudes)
    return amplitudes
