"""What plain baselines answer on the test rows: a constant, a linear model, naive forecasts."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from rvm.arrays import Array, Indices
from rvm.tabular import Dataset
from studies.problem import Problem

_MOST_ROWS = 20_000  # for a linear model, more rows cost time and change little


@dataclass(frozen=True)
class Answers:
    """Predictions that are already made. It can be scored as a model, with row numbers for X."""

    values: Array  # numbers, or a column of probabilities for each class
    classes_: np.ndarray | None = None

    @classmethod
    def of(cls, model: Any, X: Any) -> Answers:
        if hasattr(model, "classes_"):
            return cls(model.predict_proba(X), model.classes_)
        return cls(model.predict(X))

    def predict_proba(self, rows: Indices) -> Array:
        return self.values[rows]

    def predict(self, rows: Indices) -> np.ndarray:
        values = self.values[rows]
        return values if self.classes_ is None else self.classes_[values.argmax(axis=1)]


def plain_answers(data: Dataset, problem: Problem) -> dict[str, Answers]:
    task, rows, known = problem.task, problem.test, problem.train[data.is_fitted_on]
    with warnings.catch_warnings(action="ignore"):  # of an iteration limit, which bounds the time
        linear = data.fit_standardised(task.linear_baseline(), data.sample(_MOST_ROWS, data.seed))
    _, y, weights = problem.rows(known)

    def from_hints(hints: Array) -> Answers:
        return Answers(*task.naive_answers(y, weights, hints[known], hints[rows]))

    return {
        "constant": from_hints(np.full(len(problem.y), np.nan)),
        "linear": Answers.of(linear, problem.X.iloc[rows]),
        **{name: from_hints(hints) for name, hints in problem.extended.naive.items()},
    }
