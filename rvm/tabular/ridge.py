"""Ridge regression, with the penalty of lowest leave-one-out error.

It is the linear baseline, and the prior for tables such as spectra, with many columns and few rows.
There the signal often lies in small differences between similar columns. The evidence takes those
for noise, but the error on left-out rows does not.
"""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from rvm.arrays import Array


class Ridge(RegressorMixin, BaseEstimator):
    """Gives what scikit-learn's `RidgeCV` does, whose import would be a sixth of a whole search.

    `penalty_` is the best of `penalties`, and `error_` its mean squared leave-one-out error.
    """

    def __init__(self, penalties: Array) -> None:
        self.penalties = penalties

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        weights = np.ones(len(X)) if sample_weight is None else sample_weight
        X, y, weights = (np.asarray(part, float)[weights > 0] for part in (X, y, weights))
        root, means, level = np.sqrt(weights)[:, None], *(np.average(a, 0, weights) for a in (X, y))
        centred, targets = root * (X - means), root * (y - level).reshape(len(X), -1)
        # As the longest column, the constant becomes the first direction, which has no penalty.
        constant = root * (np.linalg.norm(centred) + 1)
        left, sizes, right = np.linalg.svd(np.hstack([constant, centred]), full_matrices=False)
        along, squares = left.T @ targets, left**2
        # With more rows than columns, a part of each row lies outside all the directions.
        is_tall = len(X) > len(sizes)
        misfit, outside = is_tall * (targets - left @ along), is_tall * (1 - squares.sum(axis=1))

        def error(penalty: float) -> float:
            shrunk = np.append(0, penalty / (sizes[1:] ** 2 + penalty))
            residuals = misfit + left @ (shrunk[:, None] * along)
            return float(np.mean((residuals / (outside + squares @ shrunk)[:, None]) ** 2))

        self.error_, self.penalty_ = min((error(p), p) for p in self.penalties.tolist())
        gains = sizes / (sizes**2 + self.penalty_)
        self.coef_ = (right[1:, 1:].T @ (gains[:, None] * along)[1:]).reshape(-1, *y.shape[1:])
        self.intercept_ = level - means @ self.coef_
        return self

    def predict(self, X: Array) -> Array:
        return np.asarray(X @ self.coef_ + self.intercept_)
