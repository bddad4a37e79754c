"""Narrower widths for the final model of a large table.

The search sees a sample, in which rows lie far apart. All the rows together may show finer detail,
often in a few features only. A kernel average of the neighbours' errors finds those features
cheaply, and a real fit then has to confirm the gain on held-out rows.
"""

import dataclasses
import math
from typing import Any

import numpy as np
import scipy
from sklearn.base import clone

from rvm.arrays import Array
from rvm.solver import radial
from rvm.tabular.folds import Fold
from rvm.tabular.tasks import Task
from rvm.tabular.teacher import Prior, owners

_MOST_PAIRS, _EVALUATIONS = 8_000_000, 20
_WORTH_TRYING = 0.97  # the share of the squared error that the neighbours may leave
# The average has a kernel on every row. An RVM has far fewer, so its own must be wider.
_SHARES = (0.15, 0.6)
_CLEAR_GAIN = 0.99


def sharpened(prior: Prior, estimator: Any, fold: Fold, task: Task) -> tuple[Prior, Any]:
    """Return the prior with the best `sharpness` found on this large fold, and the fit with it."""
    lesson, owner = fold.course.lesson, owners(fold.course.encoding.features)
    best = clone(estimator).fit_lesson(lesson)
    train_errors = lesson.y - best.predict(lesson.X)
    held_errors = fold.warped_targets - best.predict(fold.X_test)
    width = len(owner)
    gammas = _finer_gammas(lesson.X[:, :width], train_errors, fold.X_test[:, :width], held_errors)
    if gammas is None:
        return prior, best
    # A category's columns share one width.
    n_features = len(prior.weights)
    per_feature = np.bincount(owner, gammas, n_features) / np.bincount(
        owner, None, n_features
    ).clip(1)
    lowest = _CLEAR_GAIN * fold.loss(best, task)
    for share in _SHARES:
        sharpness = share * per_feature / estimator.gamma
        fitted = clone(estimator).set_params(gamma=estimator.gamma * sharpness[owner])
        if (loss := fold.loss(fitted.fit_lesson(lesson), task)) < lowest:
            prior = dataclasses.replace(prior, sharpness=sharpness)
            best, lowest = fitted, _CLEAR_GAIN * loss
    return prior, best


def _finer_gammas(
    X_train: Array, train_errors: Array, X_held: Array, held_errors: Array
) -> Array | None:
    """The gammas under which the training rows' errors best predict those of the held-out rows.

    The prediction for row i is sum_j k_ij e_j / (sum_j k_ij + c), with k the RBF kernel. Returns
    None if that explains too little to be worth a fit.
    """
    step = math.ceil(len(X_held) * len(X_train) / _MOST_PAIRS)
    X_held, held_errors = X_held[::step], held_errors[::step]
    centre, spread = X_train.mean(axis=0), X_train.std(axis=0) + 1e-100
    train, held = (X_train - centre) / spread, (X_held - centre) / spread
    total = float(held_errors @ held_errors) or 1.0
    ends = np.column_stack([np.ones(len(train)), train, train**2])
    ends = np.hstack([ends, train_errors[:, None] * ends])

    def cost(logs: Array) -> tuple[float, Array]:
        gammas, shrinkage = np.exp(logs[:-1]), math.exp(logs[-1])
        plain, with_errors = np.hsplit(radial(held, train, gammas, 1, 0) @ ends, 2)
        weight = plain[:, 0] + shrinkage
        predicted = with_errors[:, 0] / weight
        miss = predicted - held_errors
        # d predicted_i / d gamma_f = -sum_j k_ij (e_j - predicted_i) (x_if - x_jf)^2 / weight_i
        sums = with_errors - predicted[:, None] * plain
        first, second = np.hsplit(sums[:, 1:], 2)
        squares = held**2 * sums[:, :1] - 2 * held * first + second
        by_row = -2 * miss / weight / total
        gradient = np.append(gammas * (by_row @ squares), shrinkage * (by_row @ predicted))
        return float(miss @ miss) / total, gradient

    # It starts with the features in proportion to their weights, at about ten neighbours a row.
    size = train.shape[1]
    start = np.log(spread / spread.mean() * (len(train) / 10) ** (2 / size) / 3 + 1e-3)
    found = scipy.optimize.minimize(
        lambda logs: tuple(100 * part for part in cost(logs)),
        np.append(start, 0.5),
        jac=True,
        bounds=[(-7, 9)] * size + [(-3, 5)],
        options={"maxfun": _EVALUATIONS, "ftol": 1e-4},
    )
    return np.exp(found.x[:-1]) / spread**2 if found.fun < 100 * _WORTH_TRYING else None
