"""The Mahalanobis distance of rows that may have missing values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array, Indices

_EM_ITERATIONS = 8
_MAX_BATCH_CELLS = 2**20
_MAX_Z_SCORE = 1e6  # so that squares cannot overflow


@dataclass(frozen=True)
class GaussianModel:
    """A multivariate normal distribution of D columns.

    Attributes
    ----------
    mean, scale : of shape (D,), which standardise the columns
    precision : of shape (D, D), the inverse covariance of the standardised columns
    """

    mean: Array
    scale: Array
    precision: Array

    @classmethod
    def fit(cls, values: Array, scale: Array, ridge: float) -> GaussianModel:
        """Fit `values` of shape (rows, D), by expectation maximisation if any is NaN.

        `ridge` is added to the diagonal of the correlation matrix, which may be singular.
        """
        row_count, column_count = values.shape
        is_missing, identity = np.isnan(values), np.eye(column_count)
        mean = np.nansum(values, axis=0) / np.maximum((~is_missing).sum(axis=0), 1)
        model = cls(mean, scale, identity)
        for _ in range(_EM_ITERATIONS if is_missing.any() else 1):
            scores = model._compute_z_scores(values)
            shift = scores.mean(axis=0)
            scatter = (scores - shift).T @ (scores - shift)
            for _, missing, blocks in model._batch_missing(is_missing):
                np.add.at(scatter, (missing[:, :, None], missing[:, None]), np.linalg.inv(blocks))
            precision = np.linalg.inv(scatter / row_count + ridge * identity)
            model = cls(model.mean + scale * shift, scale, precision)
        return model

    def compute_distances(self, values: Array) -> Array:
        """Return each row's distance from the mean, over the columns that are not NaN in it."""
        scores = self._compute_z_scores(values)
        return np.sqrt(np.einsum("ij,ij->i", scores @ self.precision, scores).clip(0))

    def compute_residuals(self, values: Array) -> Array:
        """Return each value's absolute z-score given the rest of its row, and 0 for NaN."""
        gradients = self._compute_z_scores(values) @ self.precision
        return np.abs(gradients) / np.sqrt(np.diag(self.precision))

    def _compute_z_scores(self, values: Array) -> Array:
        """Standardise `values`, and replace each NaN by its conditional mean."""
        with np.errstate(over="ignore"):
            scores = ((values - self.mean) / self.scale).clip(-_MAX_Z_SCORE, _MAX_Z_SCORE)
        is_missing = np.isnan(scores)
        scores[is_missing] = 0
        for rows, missing, blocks in self._batch_missing(is_missing):
            gradients = np.take_along_axis(scores[rows] @ self.precision, missing, axis=1)
            scores[rows[:, None], missing] = -np.linalg.solve(blocks, gradients[..., None])[..., 0]
        return scores

    def _batch_missing(self, is_missing: np.ndarray) -> Iterator[tuple[Indices, Indices, Array]]:
        """Yield B rows with k missing values each, their columns (B, k) and precision (B, k, k)."""
        counts = is_missing.sum(axis=1)
        for count in np.unique(counts[counts > 0]).tolist():
            selected = np.flatnonzero(counts == count)
            for rows in np.array_split(selected, 1 + len(selected) * count**2 // _MAX_BATCH_CELLS):
                missing = np.nonzero(is_missing[rows])[1].reshape(-1, count)
                yield rows, missing, self.precision[missing[:, :, None], missing[:, None]]
