"""Relevance vector regression for counts."""

import numpy as np
from sklearn.utils import Tags

from rvm.arrays import Array
from rvm.intervals import IntervalRVM
from rvm.solver import (
    Design,
    Lesson,
    Likelihood,
    Poisson,
    count_at,
    count_deviation,
    estimate_uncertainty,
    gaussian_half_width,
    rate_of,
)
from swarm_checks import InputError

_MAX_EXTRAPOLATION = 3.0  # how far a log mean may go beyond those of the training rows
_TAUGHT_NOISE = 0.5  # the share of the dispersion that a fit to a teacher's predictions assumes


class PoissonRVR(IntervalRVM):
    """Regression for counts whose mean is exp(intercept + sum_i w_i k(x, x_i)).

    The fit uses the Laplace approximation. Real counts often vary more than Poisson counts do. The
    fit learns by how much, so that it does not spend vectors on noise, and the intervals are skewed
    as counts of that variance are. `BaseRVM` and `IntervalRVM` list the parameters.

    Attributes
    ----------
    dispersion_ : the variance over the mean, 1 or more
    latent_range_ : the lowest and highest log of a mean count that the model will predict
    """

    default_alpha = 1e-3
    is_counts = True

    def _moments(self, X: Array, with_std: bool) -> tuple[Array, Array]:
        mean, std = np.empty(len(X)), np.empty(len(X) * with_std)
        for rows, basis in self._bases(X):
            latent = np.clip(self.dual_coef_ @ basis + self.intercept_, *self.latent_range_)
            mean[rows] = rate = rate_of(latent)
            if with_std:
                # This is the variance of the log count, whose Poisson noise is 1 / rate.
                relative = self._uncertainty().variance(basis, X[rows], latent, 1 / rate)
                std[rows] = count_deviation(rate, relative)
        return mean, std

    def _bounds(
        self, mean: Array, std: Array, unknown: Array | float, coverage: float
    ) -> tuple[Array, Array]:
        uncertainty, total = self._uncertainty(), np.hypot(std, unknown)
        if uncertainty.centres is None:
            return _negative_binomial(mean, total, uncertainty.multiples(coverage)[1], coverage)
        lower, upper = uncertainty.margins(std, unknown, coverage)
        return count_at(lower / total, mean, total), count_at(upper / total, mean, total)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    def _fit(self, design: Design, lesson: Lesson) -> tuple[Likelihood, Array]:
        y, unseen, dispersion = lesson.y, lesson.unseen_targets, None
        if y.min() < 0:
            raise InputError(f"Counts cannot be negative, but y[{y.argmin()}] is {y.min():g}.")
        if unseen is not None:  # a teacher's predictions do not scatter, so the real counts tell
            taught = np.maximum(y[: len(unseen)], 0.1)
            dispersion = max(float(np.mean((unseen - taught) ** 2 / taught)), 1.0)
        likelihood = Poisson(y.astype(float), lesson.importance)
        noise = dispersion and dispersion * _TAUGHT_NOISE
        solution = self._solve(design, likelihood, noise, self.max_vectors)
        self._keep(design, [solution])
        self.dispersion_ = dispersion or solution.posterior.noise
        self.weight_precision_ = solution.posterior.ridge / solution.posterior.noise
        # The exponential turns a mild extrapolation into an absurd count.
        self.latent_range_ = np.array([solution.latent.min(), solution.latent.max()])
        self.latent_range_ += [-_MAX_EXTRAPOLATION, _MAX_EXTRAPOLATION]
        self.uncertainty_ = self.calibration_ = None
        if self.intervals:
            novel_variance = float(np.clip(solution.latent.var(), 0.1, 1))
            self.uncertainty_, self.calibration_ = estimate_uncertainty(
                solution, design, likelihood, novel_variance, 0.0, lesson, self.calibration
            )
        return likelihood, solution.latent


def _negative_binomial(
    mean: Array, std: Array, half_width: float, coverage: float
) -> tuple[Array, Array]:
    """The intervals that a model file of version 1 stands for."""
    from scipy.stats import nbinom

    heavier_tails = max(half_width / gaussian_half_width(coverage), 1)
    # A negative binomial (n, p) has mean n (1 - p) / p and variance mean / p.
    success = np.minimum(mean / (heavier_tails * std) ** 2, 1 - 1e-6)
    counts = nbinom(mean * success / (1 - success), success)
    return counts.ppf((1 - coverage) / 2), counts.ppf((1 + coverage) / 2)
