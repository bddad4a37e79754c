"""Decimal-shift errors: targets that are far from their prediction, and fit at a tenth of the size.

The competing reading is a real tail of the residuals, as `extremes` defines it.
"""

import math
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array, Indices
from rvm.tabular.extremes import CLEAR_EVIDENCE, score_explanation
from rvm.tabular.rows import Rows
from rvm.tabular.warp import Warp

FAR_RESIDUAL = 6.0  # in robust standard deviations; it only nominates a row
_FACTORS, _FACTOR_PRIORS = np.array([[10.0], [100], [1000]]), np.array([0.8, 0.15, 0.05])
_MAX_SUSPECT_SHARE = 0.05  # a teacher without more rows than this would describe another table
_EXPECTED_ERROR_COUNT = 3
_STEP = 1e-4  # of the finite difference in log y


@dataclass(frozen=True)
class Residuals:
    """Rows beside predictions that did not see their targets.

    Attributes
    ----------
    predicted : the predictions under `warp`, of shape (rows,)
    deviations : the standard deviations of their errors under `warp`, of shape (rows,)
    """

    rows: Rows
    predicted: Array
    deviations: Array
    warp: Warp | None

    @classmethod
    def estimate(
        cls, rows: Rows, predicted: Array, relative: Array, warp: Warp | None
    ) -> Residuals:
        """Scale the `relative` deviations, which are 1 for a usual row, to the residuals."""
        scale = estimate_scale(cls(rows, predicted, relative, warp)._standardise(rows.y))
        return cls(rows, predicted, relative * (scale + 1e-100), warp)

    def append(self, rows: Rows, predicted: Array, relative: Array) -> Residuals:
        """Return these residuals and those of further rows, on the same scale."""
        deviations = np.append(self.deviations, relative * np.median(self.deviations))
        predicted = np.append(self.predicted, predicted)
        return Residuals(self.rows.append(rows), predicted, deviations, self.warp)

    def nominate_shifts(self) -> Indices:
        """Return the rows that may be shifted, for a model that those rows have distorted."""
        y = self.rows.y
        sizes, shifted = np.abs(self._standardise(y)), np.abs(self._standardise(y / _FACTORS))
        is_suspect = (sizes > FAR_RESIDUAL) & (shifted.min(axis=0) < sizes / 3)
        found = np.flatnonzero(is_suspect & ~self.rows.is_persistent)
        return found if len(found) <= max(_MAX_SUSPECT_SHARE * len(y), 2) else found[:0]

    def find_shifts(self) -> Indices:
        """Return the rows that are clearly shifted, and that no input or neighbour explains."""
        y, medians = self.rows.y, self._invert(self.predicted)
        is_far = (np.abs(self._standardise(y)) > FAR_RESIDUAL) & ~self.rows.is_persistent
        if not is_far.any():
            return np.flatnonzero(is_far)
        spreads = self._invert(self.predicted + self.deviations) - medians
        distances = np.abs(y - medians) / np.maximum(spreads, 1e-3 * np.median(spreads) + 1e-100)
        # Per unit of log distance from the prediction, in which a real tail has a density of 1.
        densities = self._compute_shift_densities() * np.abs(y - medians) / np.abs(y).clip(1e-100)
        densities *= is_far
        # Either each error has its own factor, or one habit has given them all the same.
        readings = [(_FACTOR_PRIORS @ densities, 1), *zip(densities, _FACTOR_PRIORS, strict=True)]
        found = (_select_shifts(own, distances, math.log(prior)) for own, prior in readings)
        evidence, shifted = max(found, key=lambda pair: pair[0])
        if evidence > CLEAR_EVIDENCE:
            evidence -= score_explanation(self.rows.columns, shifted)
        return shifted if evidence > CLEAR_EVIDENCE else shifted[:0]

    def _compute_shift_densities(self) -> Array:
        """Return the density of each row's log |y| under each factor, of shape (factors, rows)."""
        shifted = self.rows.y / _FACTORS
        scores = self._standardise(shifted)
        slopes = np.abs(self._standardise(shifted * (1 + _STEP)) - scores) / _STEP
        return np.asarray(slopes * 0.375 * np.hypot(1, scores / 2) ** -5)  # Student's t with 4 df

    def _standardise(self, y: Array) -> Array:
        return ((self.warp.apply(y) if self.warp else y) - self.predicted) / self.deviations

    def _invert(self, values: Array) -> Array:
        return self.warp.invert(values) if self.warp else values


def _select_shifts(densities: Array, distances: Array, log_prior: float) -> tuple[float, Indices]:
    """Return the best evidence that the outermost rows which fit are shifted, and those rows."""
    fitting = np.flatnonzero(densities > math.exp(-CLEAR_EVIDENCE))
    if len(fitting) == 0:
        return -math.inf, fitting
    fitting = fitting[np.argsort(-distances[fitting])]
    # Residuals of a similar size that no shift explains show that the real tail is denser.
    others = np.sort(np.delete(distances, fitting))
    similar_counts = len(others) - np.searchsorted(others, distances[fitting] / math.e)
    # Each error makes the next one likelier, up to the few that a table is expected to have.
    ranks = np.arange(1, len(fitting) + 1).clip(max=_EXPECTED_ERROR_COUNT)
    evidence = log_prior + np.cumsum(np.log(ranks * densities[fitting] / (1 + similar_counts)))
    # Without the first k of these rows, the real tail ends at the largest remaining distance.
    remaining = np.maximum(np.append(distances[fitting[1:]], 1), others[-1])
    evidence += np.log(distances.max() / remaining)
    return float(evidence.max()), np.sort(fitting[: evidence.argmax() + 1])


def estimate_scale(residuals: Array) -> float:
    """Return a standard deviation that the largest tenth of the residuals cannot change."""
    return float(np.quantile(np.abs(residuals), 0.9)) / 1.645
