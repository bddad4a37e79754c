"""A power transformation of the target, under which a skewed one is easier to model."""

import math
from dataclasses import dataclass, replace

import numpy as np
import scipy

from rvm.arrays import Array

# Three points that have the first five moments of a standard Gaussian (Gauss-Hermite).
_POINTS, _POINT_WEIGHTS = math.sqrt(3) * np.array([[-1], [0], [1]]), np.array([1, 4, 1]) / 6
_MIN_BASE = np.finfo(float).eps  # 1 + power * lowest rounds to 0 for a minimum very near 0
_NEAR_ZERO = 1e-3  # of the lowest training value
_MAX_SPREAD = 2.0  # in ranges of the transformed target
LEAST_POWER = 0.01  # as good as a logarithm, and needs no formula of its own


@dataclass(frozen=True)
class Warp:
    """Box and Cox's transformation: warped = (((y + shift) / unit)^power - 1) / power.

    Beyond the training values the inverse continues along its tangent. Otherwise a mild
    extrapolation of a logarithm would become an absurd prediction, and 0 would be a hidden limit.
    """

    power: float
    shift: float
    unit: float
    highest: float  # the warped value from which the way back is straight
    spread: float = 0.0  # of the Gaussian errors under which `expected` takes the mean
    # The transformed value below which the inverse is linear. Model files before version 3 have
    # None, and their inverse stops at 0.
    lowest: float | None = None

    @classmethod
    def of(cls, y: Array, power: float) -> Warp:
        """The target must not be negative. `unit` is its geometric mean, so the mean slope is 1."""
        shift = 0.0 if y.min() > 0 else 0.1 * float(y.mean())
        unit = math.exp(np.log(y + shift).mean())
        lowest, highest = (
            (((float(end) + shift) / unit) ** power - 1) / power for end in (y.min(), y.max())
        )
        return cls(power, shift, unit, highest, lowest=lowest)

    def extend_to_zero(self) -> Warp:
        """Return the transform for a target whose limit is 0: it follows its curve almost to 0."""
        if self.shift or self.lowest is None:
            return self
        base = (1 + self.power * self.lowest) * _NEAR_ZERO**self.power
        return replace(self, lowest=(base - 1) / self.power)

    def apply(self, y: Array) -> Array:
        ratio = (y + self.shift) / self.unit
        if self.lowest is None:
            return (np.maximum(ratio, 1e-12) ** self.power - 1) / self.power
        min_ratio = max(1 + self.power * self.lowest, _MIN_BASE) ** (1 / self.power)
        below = np.minimum(ratio - min_ratio, 0) / self.compute_slope(self.lowest)
        return (np.maximum(ratio, min_ratio) ** self.power - 1) / self.power + below

    def invert(self, warped: Array) -> Array:
        base = np.maximum(1 + self.power * np.clip(warped, self.lowest, self.highest), 0)
        above = self.compute_slope(self.highest) * np.maximum(warped - self.highest, 0)
        y = self.unit * (base ** (1 / self.power) + above) - self.shift
        if self.lowest is None:
            return np.maximum(y, 0)
        return y + self.unit * self.compute_slope(self.lowest) * np.minimum(warped - self.lowest, 0)

    def compute_slope(self, warped: float) -> float:
        """Return the derivative of (y + shift) / unit with respect to the transformed value."""
        return float(max(1 + self.power * warped, _MIN_BASE) ** (1 / self.power - 1))

    def expected(self, warped: Array, unknown: Array | float = 0.0) -> Array:
        """Return the mean of y. Inverting a prediction would give the median, which is lower.

        `unknown` is the standard deviation that unknown inputs add to the warped errors.
        """
        return _POINT_WEIGHTS @ self.invert(warped + np.hypot(self.spread, unknown) * _POINTS)

    def match_mean(self, warped: Array, y: Array, weights: Array) -> Warp:
        """Return the transform whose `expected` values of these predictions have the mean of `y`.

        The standard deviation of the errors stays if it does so to half a standard error. With many
        zeros or a few large losses, it gives a mean that is far too low.
        """

        def compute_bias(spread: float) -> float:
            return float(weights @ (replace(self, spread=spread).expected(warped) - y))

        rms = math.sqrt(np.average((self.apply(y) - warped) ** 2, weights=weights))
        gaussian = replace(self, spread=rms)
        errors = weights * (gaussian.expected(warped) - y)
        if abs(errors.sum()) < np.linalg.norm(errors) / 2:
            return gaussian
        largest = _MAX_SPREAD * float(np.ptp(self.apply(y)))
        if compute_bias(0) >= 0 or compute_bias(largest) <= 0:
            return replace(self, spread=0.0 if compute_bias(0) >= 0 else largest)
        return replace(self, spread=scipy.optimize.brentq(compute_bias, 0, largest, rtol=1e-6))

    def deviation(self, warped: Array, std: Array) -> Array:
        """Return the standard deviation of y, given that of its warped value."""
        values = self.invert(warped + std * _POINTS)
        return np.sqrt(_POINT_WEIGHTS @ (values - _POINT_WEIGHTS @ values) ** 2)
