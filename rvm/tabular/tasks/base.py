"""What a task has to provide."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.estimator import BaseRVM
from rvm.tabular.scores import Predictions, Scores
from rvm.tabular.warp import Warp
from swarm_checks import InputError

TaskName = Literal["regression", "classification", "counts"]
Suggest = Callable[[str, float, float], float]  # a parameter's name and range, to its value


class Task(ABC):
    """All that differs between regression, classes and counts, outside the estimators."""

    name: ClassVar[TaskName]
    estimator: ClassVar[type[BaseRVM]]
    metrics: ClassVar[dict[str, str]]  # what `loss` can be, the default first, with their titles
    searched: ClassVar[tuple[str, ...]] = ("gamma", "alpha")
    alpha_range: ClassVar[tuple[float, float]]
    scores_type: ClassVar[type[Scores]]
    predictions_type: ClassVar[type[Predictions]]
    support_vector_name: ClassVar[str]
    calibrates_intervals: ClassVar[bool]
    trial_settings: ClassVar[dict[str, Any]] = {}  # they spare a trial what its loss does not need
    unbounded: ClassVar[dict[str, Any]] = {}  # for a fit to targets that are not the real ones

    is_number: ClassVar[bool] = (
        True  # then a teacher may warp it, teach it, and doubt a value of it
    )
    fits_warped_target: ClassVar[bool] = False
    grows_by_factors: ClassVar[bool] = False  # then a drift is never taken out by subtracting

    def __init__(self) -> None:
        self.scoring = next(iter(self.metrics))

    @property
    def metric(self) -> str:
        """What `loss` is called in messages."""
        return self.metrics[self.scoring]

    def scored_by(self, scoring: str | None) -> Self:
        """The same task with another loss."""
        task = copy.copy(self)
        task.scoring = self.scoring if scoring is None else str(scoring).lower()
        if task.scoring not in self.metrics:
            known = " or ".join(self.metrics)
            raise InputError(f"For {self.name}, scoring must be {known}, not {scoring!r}.")
        return task

    # The target

    def read_target(self, column: pd.Series) -> np.ndarray:
        if len(missing := column.index[column.isna()]):
            raise InputError(f"The target is NaN or missing in row {missing[0]}.")
        return self._read_target(column)

    @abstractmethod
    def _read_target(self, column: pd.Series) -> np.ndarray: ...

    @abstractmethod
    def strata(self, y: np.ndarray) -> Array:
        """The target as numbers, by which samples of the rows are balanced."""

    # The search

    @abstractmethod
    def as_gaussian(self, y: np.ndarray) -> Array:
        """The target as columns of numbers, for the teacher."""

    @abstractmethod
    def sample(self, rows: Indices, strata: Array, size: int, seed: int) -> Indices:
        """At most `size` of the rows, to fit a model to."""

    def sampling_factors(self, strata: Array, sample: Indices, rows: Indices) -> Array:
        """For each row of a `sample`, how many times too rare its kind is there, beside `rows`."""
        return np.ones(len(sample))

    def taught_targets(
        self, taught: Array, unseen: Array, warp: Warp | None
    ) -> tuple[Array, Array]:
        """Take a teacher's predictions and `unseen_targets` to the units of the estimator."""
        return taught, unseen

    def check_training_rows(self, y: np.ndarray) -> None:  # noqa: B027 - most tasks can learn any
        """Refuse a fold from which no model can be learned."""

    def solver_settings(self, noise: float) -> Mapping[str, Any]:
        """Parameters of the estimator that suit a search on data with this share of noise."""
        return {"tol": 0.01}

    @abstractmethod
    def loss(self, model: Any, X: Any, y: np.ndarray, weights: Array | None = None) -> float:
        """What the search minimises. It is NaN if the predictions are not finite."""

    # The results

    @abstractmethod
    def scores(self, model: Any, X: Any, y: np.ndarray, weights: Array | None = None) -> Scores: ...

    @abstractmethod
    def outputs(self, model: Any, X: Any, coverage: float) -> list[np.ndarray]:
        """The columns that `predict` adds to a table."""

    @abstractmethod
    def output_names(self, model: Any) -> list[str]: ...

    @abstractmethod
    def linear_baseline(self) -> Any:
        """An unfitted scikit-learn model to compare with."""

    @abstractmethod
    def naive_answers(
        self, y: np.ndarray, weights: Array | None, hints: Array, new_hints: Array
    ) -> tuple[Array, np.ndarray | None]:
        """Predict new rows from a hint alone, such as today's value, or NaN for no hint.

        Returns numbers and None, or probabilities and their classes.
        """

    @abstractmethod
    def support_vector_baseline(self, suggest: Suggest, seed: int, **settings: Any) -> Any:
        """An unfitted support vector machine with these settings, and any more that it needs."""

    # The warnings

    @abstractmethod
    def is_nearly_constant(self, model: Any, X: Any, y: np.ndarray) -> bool: ...

    @abstractmethod
    def follows_from(self, column: pd.Series, strata: pd.Series) -> bool:
        """Whether one column of numbers gives the target away."""

    def exact_terms(self, numbers: pd.DataFrame, y: np.ndarray) -> list[Any]:
        """The columns of which the target is a weighted sum, if it is one."""
        return []
