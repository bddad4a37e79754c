"""Relevance vector regression."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rvm.arrays import Array
from rvm.estimator import DEFAULT_MAX_VECTORS
from rvm.intervals import IntervalRVM
from rvm.solver import (
    RADIAL,
    Calibration,
    Design,
    Gaussian,
    Lesson,
    Likelihood,
    estimate_uncertainty,
)
from rvm.target_range import GivenRange


class RVR(IntervalRVM):
    """Regression as y = intercept + sum_i w_i k(x, x_i) + noise, with few x_i and with intervals.

    `BaseRVM` lists the shared parameters and attributes, and `IntervalRVM` those of the intervals.

    Parameters
    ----------
    noise : float, optional
        The noise variance assumed while vectors are chosen, as a share of the target's variance.
        None learns it. Either way, the intervals measure the noise from the residuals.

    Attributes
    ----------
    noise_variance_ : the noise variance of the fit, in the target's units
    target_scale_ : the target's standard deviation, by which the solver's target was divided
    weight_precision_ : each weight's prior precision, in the target's units
    """

    def __init__(
        self,
        kernel: str | Callable[[Array, Array], Array] = "rbf",
        *,
        gamma: str | float | ArrayLike = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        alpha: float | None = None,
        noise: float | None = None,
        fit_intercept: bool = True,
        max_vectors: int | None = DEFAULT_MAX_VECTORS,
        start_vectors: int | None = None,
        max_iter: int = 200,
        tol: float = 0.003,
        random_state: int | np.random.RandomState | None = 0,
        warn_at_limit: bool = True,
        intervals: bool = True,
        calibration: Calibration | None = None,
        target_range: GivenRange = "auto",
    ) -> None:
        super().__init__(
            kernel,
            gamma=gamma,
            degree=degree,
            coef0=coef0,
            alpha=alpha,
            fit_intercept=fit_intercept,
            max_vectors=max_vectors,
            start_vectors=start_vectors,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
            warn_at_limit=warn_at_limit,
            intervals=intervals,
            calibration=calibration,
            target_range=target_range,
        )
        self.noise = noise

    def _moments(self, X: Array, with_std: bool) -> tuple[Array, Array]:
        mean, std = np.empty(len(X)), np.empty(len(X) * with_std)
        for rows, basis in self._bases(X):
            mean[rows] = self.dual_coef_ @ basis + self.intercept_
            if with_std:
                variance = self._uncertainty().variance(basis, X[rows], mean[rows])
                std[rows] = self.target_scale_ * np.sqrt(variance)
        return mean, std

    def _bounds(
        self, mean: Array, std: Array, unknown: Array | float, coverage: float
    ) -> tuple[Array, Array]:
        lower, upper = self._uncertainty().margins(std, unknown, coverage)
        return mean + lower, mean + upper

    def _fit(self, design: Design, lesson: Lesson) -> tuple[Likelihood, Array]:
        y, importance, unseen = lesson.y.astype(float), lesson.importance, lesson.unseen_targets
        offset = float(y[0] + np.average(y - y[0], None, importance)) * design.fit_intercept
        # `noise` is a share of the variance of real targets, and a teacher's predictions vary less.
        real, counts = (y, importance) if unseen is None else (unseen, None)
        # Dividing by the largest deviation first keeps the squares from overflowing.
        peak = float(np.abs(real - offset).max())
        scale = peak and peak * math.sqrt(np.average(((real - offset) / peak) ** 2, None, counts))
        # Rounded, so that y in other units gives the same numbers and so the same vectors.
        scaled = np.round((y - offset) / scale * 2**24) / 2**24 if scale else y * 0
        likelihood = Gaussian(scaled, importance)
        scale = scale or abs(offset) * 1e-6 or 1e-6  # a constant target needs a scale too
        solution = self._solve(design, likelihood, self.noise, self.max_vectors)
        posterior = solution.posterior

        self._keep(design, [solution])
        self.dual_coef_ = self.dual_coef_ * scale
        self.intercept_ = self.intercept_ * scale + offset
        self.log_evidence_ -= (likelihood.n_rows - design.fit_intercept) * math.log(scale)
        self.target_scale_ = scale
        self.noise_variance_ = posterior.noise * scale * scale
        self.weight_precision_ = posterior.ridge / posterior.noise / scale / scale
        self.uncertainty_ = self.calibration_ = None
        if self.intervals:
            # Away from the data a radial kernel leaves the intercept, whatever the target's mean.
            fades = self.kernel in RADIAL and not len(self.terms_)
            fallback = fades * posterior.intercept**2
            self.uncertainty_, self.calibration_ = estimate_uncertainty(
                solution, design, likelihood, 1.0, fallback, lesson, self.calibration, scale, offset
            )
        return likelihood, solution.latent
