"""Matching the intervals' width and tails to errors on rows that a fit did not see."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from rvm.arrays import Array
from swarm_checks import InputError

COVERAGES = np.array([0.1, 0.3, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98])
_PRIOR_ROWS = 10  # how many rows Student's quantiles count for, beside the observed ones
_SYMMETRIC_ROWS = 150  # and how many the belief that the errors are symmetric counts for


def quantiles_of(values: np.ndarray, shares: Any) -> Any:
    """As `np.quantile`, whose checks would be a fifth of a small fit's time."""
    return np.interp(shares * (len(values) - 1), np.arange(len(values)), np.sort(values))


def in_proportion(weights: np.ndarray | None) -> np.ndarray | slice:
    """Pick as many rows as there are, each as often as its weight says. Intervals are for those."""
    if weights is None:
        return slice(None)
    places = (np.arange(len(weights)) + 0.5) * weights.mean()
    return np.searchsorted(np.cumsum(weights), places)


@dataclass(frozen=True)
class Calibration:
    """A correction to a model's intervals, for the `calibration` parameter of an estimator.

    Attributes
    ----------
    scale : the factor by which the variance was too small
    quantiles : for each of `COVERAGES`, the half width of the interval, in corrected deviations
    centres : how far its middle lies above the prediction, in the same units. None is symmetric.
    input_weight : from 0 to 1, how far the variance follows the inputs and is not a constant
    half_life : for a forecast, that of the mean of its recent errors, in steps
    usual_score : the mean absolute error, in corrected deviations, with which those are compared
    """

    scale: float
    quantiles: tuple[float, ...]
    centres: tuple[float, ...] | None = None
    input_weight: float = 1.0
    half_life: float | None = None
    usual_score: float = 1.0

    def __post_init__(self) -> None:
        # Plain floats in a tuple keep it hashable and comparable, whatever sequence was given.
        object.__setattr__(self, "scale", float(self.scale))
        object.__setattr__(self, "quantiles", tuple(map(float, self.quantiles)))
        if self.centres is not None:
            object.__setattr__(self, "centres", tuple(map(float, self.centres)))
        sizes = {len(self.quantiles), len(self.centres or self.quantiles)}
        if sizes != {len(COVERAGES)} or self.scale <= 0:
            raise InputError(
                f"A calibration needs a positive scale and {len(COVERAGES)} quantiles. "
                "Build one with Calibration.from_scores."
            )

    @classmethod
    def from_scores(
        cls, scores: ArrayLike, spans: Array | None = None, effective_count: float | None = None
    ) -> Calibration:
        """Learn it from held-out rows' values of (y - prediction) / std.

        Parameters
        ----------
        scores : array of shape (rows,)
        spans : array of shape (2, rows), optional
            For rounded targets, the lowest and the highest score that an interval may reach to
            hold the row.
        effective_count : float, optional
            As how many independent rows they count. By default, as all.
        """
        signed = np.asarray(scores, dtype=float).ravel()
        sizes, n = np.abs(signed), len(signed)
        if n == 0:
            raise InputError("A calibration needs the score of at least one held-out row.")
        # One wild row must not widen all.
        clipped = np.minimum(sizes, 5 * quantiles_of(sizes, 0.95))
        scale = float(clipped @ clipped + 1) / (n + 1)
        signed, count = signed / math.sqrt(scale), effective_count or n
        low, high = (signed, signed) if spans is None else spans / math.sqrt(scale)
        tails = quantiles_of(signed, np.array([1 - COVERAGES, 1 + COVERAGES]) / 2)
        centres = tails.mean(axis=0) * count / (count + _SYMMETRIC_ROWS)
        # Of n independent errors, the k-th smallest holds k / (n + 1) of new ones.
        levels = ((COVERAGES + (COVERAGES - 0.5) / count) * n - 0.5) / max(n - 1, 1)
        seen = [
            max(quantiles_of(np.maximum(low - centre, centre - high), level), 0)
            for centre, level in zip(centres, levels, strict=True)
        ]
        # Few rows say little about the tails, so their quantiles are averaged with Student's.
        student = stdtrit(max(count - 1, 1), (1 + COVERAGES) / 2)
        halves = (n * np.array(seen) + _PRIOR_ROWS * student) / (n + _PRIOR_ROWS)
        above, below = np.maximum.accumulate([halves + centres, halves - centres], axis=1)
        return cls(scale, tuple((above + below) / 2), tuple((above - below) / 2))

    def rescale(self, scale: float) -> Calibration:
        """Return the same intervals with another `scale`, for which the quantiles make up."""
        factor = math.sqrt(self.scale / scale)
        centres = self.centres and tuple(factor * centre for centre in self.centres)
        quantiles = tuple(factor * half for half in self.quantiles)
        return replace(self, scale=scale, quantiles=quantiles, centres=centres)

    def at_least(self, scale: float) -> Calibration:
        return self if self.scale >= scale else self.rescale(scale)


def gaussian_half_width(coverage: float) -> float:
    if not 0 < coverage < 1:
        raise InputError(f"coverage must lie between 0 and 1, such as 0.95, not {coverage}.")
    return float(ndtri((1 + coverage) / 2))


def tail_at(coverage: float, at_zero: float, tail: np.ndarray) -> float:
    """Interpolate one end of the intervals against a Gaussian's, and extend it in a line."""
    normal, known = gaussian_half_width(coverage), ndtri((1 + COVERAGES) / 2)
    if normal <= known[-1]:
        return float(np.interp(normal, np.append(0, known), np.append(at_zero, tail)))
    slope = max((tail[-1] - tail[-3]) / (known[-1] - known[-3]), 1)
    return float(tail[-1] + slope * (normal - known[-1]))
