"""One fold of a search, prepared once and then fitted in every trial."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular.category_selection import select_categories
from rvm.tabular.preprocessing import fit_features
from rvm.tabular.rows import Rows
from rvm.tabular.sampling import select_rare_rows, spread_evenly, with_true_shares
from rvm.tabular.tasks import Task
from rvm.tabular.teacher import (
    FIRST_PRIOR_ROWS,
    MOST_PRIOR_ROWS,
    Course,
    Limits,
    Prior,
    learn_prior,
    prepare_sound_course,
)


def learn_from(rows: Rows, task: Task, limits: Limits, teaches: bool, offered: np.ndarray) -> Prior:
    """Learn a prior on a sample of the rows, for the columns that are `offered`."""
    strata = task.strata(rows.y)
    some = task.sample(np.arange(len(strata)), strata, MOST_PRIOR_ROWS, seed=0)
    # In this order, the first rows are a fair sample too.
    some = some[np.argsort(spread_evenly(strata[some], seed=0))]
    if len(some) < len(strata):
        some = pd.unique(np.append(select_rare_rows(rows.columns, some[:FIRST_PRIOR_ROWS]), some))
    sample = rows.take(some)
    features, targets = fit_features(rows.columns), task.as_gaussian(sample.y)
    features = [
        f if is_on else replace(f, weight=0.0) for f, is_on in zip(features, offered, strict=True)
    ]
    if limits.per_feature:
        features = select_categories(features, rows, task.as_gaussian(rows.y))
    return learn_prior(
        features,
        sample.columns,
        targets,
        sample.weights,
        sample.clusters,
        limits,
        task.is_number,
        teaches,
    )


@dataclass(frozen=True)
class Fold:
    """Its course and its prior were learned from its training rows alone."""

    course: Course
    scored: Indices  # of its held-out rows, those that are no decimal-shift errors
    X_test: Array
    y_test: np.ndarray
    test_weights: Array | None
    class_factors: Array | None  # undoes a sample that took more than its share of a rare class
    # For an anchored target, each held-out row's offset and factor back to the target's units.
    lines: Array | None = None

    @classmethod
    def of(
        cls,
        train: Rows,
        test: Rows,
        factors: Array,
        task: Task,
        prior_for: Callable[[Rows], Prior],
        lines: Array | None,
        keep_outliers: bool,
    ) -> Fold:
        course = prepare_sound_course(prior_for, train, task, keep_outliers)[0]
        X_test = course.encoding.matrix(test.columns)
        scored = np.delete(np.arange(len(test.y)), course.find_shifts(test, X_test))
        weights = test.weights[scored] if np.ptp(test.weights) else None
        class_factors = (
            factors[np.unique(train.y, return_index=True)[1]] if np.ptp(factors) else None
        )
        return cls(
            course,
            scored,
            X_test[scored],
            test.y[scored],
            weights,
            class_factors,
            None if lines is None else lines[:, scored],
        )

    @property
    def prior(self) -> Prior:
        return self.course.teacher.prior

    @property
    def warped_targets(self) -> Array:
        return self.course.warp.apply(self.y_test) if self.course.warp else self.y_test

    def loss(self, fitted: Any, task: Task) -> float:
        """The loss on the held-out rows of an estimator that was fitted to this fold's lesson."""
        y = self.restored(self.y_test)
        return task.loss(self._in_target_units(fitted), self.X_test, y, self.test_weights)

    def in_own_units(self, fitted: Any) -> Any:
        """The estimator, with the warp and the sampling of classes undone, but not the anchor."""
        return replace(self, lines=None)._in_target_units(fitted)

    def _in_target_units(self, fitted: Any) -> Any:
        if hasattr(fitted, "classes_"):
            return with_true_shares(fitted, self.class_factors)
        return _Unwarped(fitted, self)

    @property
    def teachers_error(self) -> float:
        """The teacher's squared error on the held-out rows, as a share of the target's variance."""
        errors = self.course.expected(self.X_test) - self.warped_targets
        return float(np.mean(errors**2)) / (self.course.teacher.variance or 1)

    def restored(self, values: np.ndarray) -> np.ndarray:
        return values if self.lines is None else self.lines[0] + self.lines[1] * values


@dataclass(frozen=True)
class _Unwarped:
    fitted: Any
    fold: Fold

    def predict(self, X: Array) -> Array:
        warp, predicted = self.fold.course.warp, self.fitted.predict(X)
        return self.fold.restored(warp.expected(predicted) if warp else predicted)
