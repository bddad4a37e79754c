"""What the solver needs to know of a target: its deviance, and a Gaussian that matches it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit, gammaln, xlogy

from rvm.arrays import Array
from rvm.solver.skew import invert_count, score_of

MAX_LOG_RATE = 60.0


@dataclass(frozen=True)
class Likelihood(ABC):
    """How the targets y scatter around the latent values."""

    y: Array
    importance: Array | None = None  # how many times each row counts; None for once each

    quadratic: ClassVar[bool] = False  # if the deviance is quadratic, one solve finds the mode
    min_noise: ClassVar[float] = 1.0  # the least noise variance that the solver may learn
    min_scale: ClassVar[float] = 1.0  # the least factor by which a calibration scales the variance
    # A Laplace fit starts from few columns, as each pass needs a new Gram matrix. It starts with
    # a strong prior, as a weak one would let the weights grow until the classes are separated.
    start_columns: ClassVar[int] = 60
    start_precision: ClassVar[float] = 10.0

    @property
    def n_rows(self) -> float:
        return len(self.y) if self.importance is None else float(self.importance.sum())

    def _total(self, per_row: Array) -> float:
        return float(per_row.sum() if self.importance is None else self.importance @ per_row)

    def _weighted(self, per_row: Array) -> Array:
        return per_row if self.importance is None else self.importance * per_row

    @abstractmethod
    def level(self) -> float:
        """Return the best constant latent value."""

    @abstractmethod
    def deviance(self, latent: Array) -> float:
        """Return -2 times the log likelihood, up to a constant."""

    def log_constant(self) -> float:
        """Return the log likelihood where the deviance is 0."""
        return 0.0

    @abstractmethod
    def linearise(self, latent: Array) -> tuple[Array, Array | None]:
        """Return the targets and weights of least squares with the same slope and curvature."""

    def scores(self, latent: Array, residual: Array, variance: Array) -> Array:
        """Turn residuals of `linearise`'s targets into values that should be standard Gaussian."""
        return residual / np.sqrt(variance)

    def compute_score_spans(self, latent: Array, residual: Array, variance: Array) -> Array:
        """Return the lowest and the highest score that give each target, of shape (2, rows)."""
        return np.tile(self.scores(latent, residual, variance), (2, 1))

    def compute_slopes(self, latent: Array) -> Array:
        """Return the derivative of the target's mean with respect to the latent value."""
        return np.ones(len(latent))

    def compute_latent(self, mean: Array) -> Array:
        return mean


class Gaussian(Likelihood):
    """Gaussian noise, for a target that is scaled to unit variance."""

    quadratic = True
    min_noise, min_scale = 1e-8, 0.0
    start_columns = 400
    start_precision = 0.0

    def level(self) -> float:
        return self._total(self.y) / self.n_rows

    def deviance(self, latent: Array) -> float:
        return self._total((self.y - latent) ** 2)

    def log_constant(self) -> float:
        return -0.5 * self.n_rows * math.log(2 * math.pi)

    def linearise(self, latent: Array) -> tuple[Array, Array | None]:
        return self.y, self.importance


class Bernoulli(Likelihood):
    """y in {0, 1} with P(1) = sigmoid(latent)."""

    def level(self) -> float:
        share = np.clip(self._total(self.y) / self.n_rows, 1e-9, 1 - 1e-9)
        return math.log(share / (1 - share))

    def deviance(self, latent: Array) -> float:
        return 2 * self._total(np.logaddexp(0, (1 - 2 * self.y) * latent))

    def linearise(self, latent: Array) -> tuple[Array, Array]:
        probability = expit(latent)
        curvature = np.maximum(probability * (1 - probability), 1e-10)
        return latent + (self.y - probability) / curvature, self._weighted(curvature)


class Poisson(Likelihood):
    """Counts with mean exp(latent). The solver's noise, 1 or more, is their overdispersion."""

    def level(self) -> float:
        return math.log(max(self._total(self.y), 0.5) / self.n_rows)

    def deviance(self, latent: Array) -> float:
        rate = rate_of(latent)
        return 2 * self._total(xlogy(self.y, self.y / rate) - self.y + rate)

    def log_constant(self) -> float:
        return self._total(xlogy(self.y, self.y) - self.y - gammaln(self.y + 1))

    def linearise(self, latent: Array) -> tuple[Array, Array]:
        rate = rate_of(latent)
        curvature = np.maximum(rate, 1e-10)
        return latent + (self.y - rate) / curvature, self._weighted(curvature)

    def scores(self, latent: Array, residual: Array, variance: Array) -> Array:
        rate = rate_of(latent)
        return score_of(rate * (1 + residual), rate, count_deviation(rate, variance))

    def compute_score_spans(self, latent: Array, residual: Array, variance: Array) -> Array:
        rate = rate_of(latent)
        counts, std = rate * (1 + residual), count_deviation(rate, variance)
        low, high = (invert_count(counts + half, rate, std, std) for half in (-0.5, 0.5))
        return np.array([np.where(counts < 0.5, -np.inf, low), high])

    def compute_slopes(self, latent: Array) -> Array:
        return rate_of(latent)

    def compute_latent(self, mean: Array) -> Array:
        return np.log(mean)


def count_deviation(rate: Array, log_variance: Array) -> Array:
    """Return a count's standard deviation, which is never less than a Poisson count's."""
    return np.sqrt(np.maximum(rate**2 * log_variance, rate))


def rate_of(latent: Array) -> Array:
    """Return the mean count exp(latent), kept finite and above 0."""
    return np.exp(np.clip(latent, -MAX_LOG_RATE, MAX_LOG_RATE))
