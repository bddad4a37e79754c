"""How a model did on rows that it never saw: its scores, and what a figure needs to show them."""

import math
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from rvm.tabular.columns import label_of

COVERAGES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
MAX_STORED_PREDICTIONS = 3000
_WORST_ROWS = 10


class Scores(Mapping[str, Any]):
    """The base of each task's scores. Both `scores.rmse` and `scores["rmse"]` work.

    A score that overflows saturates at the largest float, because JSON has no infinity.
    """

    def __post_init__(self) -> None:
        for name, score in self.items():
            if score is not None and not math.isfinite(score):
                largest = sys.float_info.max
                object.__setattr__(self, name, -largest if score < 0 else largest)

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


@dataclass(frozen=True, eq=False)
class RegressionScores(Scores):
    mse: float
    rmse: float
    mae: float
    r2: float | None  # None if the target is constant
    coverage: float | None  # of the 95% intervals; None for a model without intervals

    @classmethod
    def of(cls, model: Any, X: Any, y: np.ndarray, weights: Any) -> RegressionScores:
        shares = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
        shares = shares / shares.sum()
        errors = y - model.predict(X)
        # hypot does not square its arguments, so one extreme row cannot make it overflow.
        rmse = float(np.hypot.reduce(np.sqrt(shares) * errors, initial=0))
        deviation = float(np.hypot.reduce(np.sqrt(shares) * (y - shares @ y), initial=0))
        is_constant = not deviation or y.min() == y.max()
        return RegressionScores(
            mse=rmse * rmse,
            rmse=rmse,
            mae=float(shares @ np.abs(errors)),
            r2=None if is_constant else 1 - (rmse / deviation) * (rmse / deviation),
            coverage=_coverage(model, X, y, 0.95) if hasattr(model, "relevance_") else None,
        )


@dataclass(frozen=True, eq=False)
class CountScores(RegressionScores):
    deviance: float


@dataclass(frozen=True, eq=False)
class ClassScores(Scores):
    log_loss: float
    accuracy: float


@dataclass(frozen=True)
class Miss:
    """One of the rows that are fitted worst."""

    row: int
    actual: float | str
    predicted: float | str
    note: str  # why the model itself doubts the row
    interval: tuple[float, float] | None = None  # of 95%, for a number
    probability: float | None = None  # that was given to the actual class


@dataclass(frozen=True)
class NumberPredictions:
    """An even sample of the rows with their 95% intervals, and the coverage on all of them."""

    row: list[int]
    actual: list[float]
    predicted: list[float]
    lower: list[float]
    upper: list[float]
    promised: list[float]
    covered: list[float]
    time: list[str | int] | None = None  # only for a split in time; a forecast's own time
    series: list[str] | None = None  # only for a forecast of several series
    worst: list[Miss] = field(default_factory=list)  # of all the rows; version 1 has none

    @classmethod
    def of(
        cls, model: Any, X: pd.DataFrame, y: np.ndarray, times: Any, series: Any
    ) -> NumberPredictions:
        stored = np.arange(len(y)) % math.ceil(len(y) / MAX_STORED_PREDICTIONS) == 0
        if series is not None:  # the figure in time shows the first series, so it gets its share
            first = np.flatnonzero(series == series[0])
            stored[first[:: math.ceil(len(first) / MAX_STORED_PREDICTIONS)]] = True

        def sample(values: Any) -> list[Any]:
            return np.asarray(values)[stored].tolist()

        predicted, _, lowers, uppers = model.predict_all(X, COVERAGES)
        lower, upper = (bounds[:, COVERAGES.index(0.95)] for bounds in (lowers, uppers))
        worst = np.argsort(-abs(y - predicted), kind="stable")[:_WORST_ROWS]
        return cls(
            row=sample(X.index),
            actual=sample(y),
            predicted=sample(predicted),
            lower=sample(lower),
            upper=sample(upper),
            promised=list(COVERAGES),
            covered=np.mean((y >= lowers.T) & (y <= uppers.T), axis=1).tolist(),
            time=None if times is None else sample(times),
            series=None if series is None else sample(series),
            worst=[
                Miss(
                    int(X.index[i]),
                    float(y[i]),
                    float(predicted[i]),
                    note,
                    (float(lower[i]), float(upper[i])),
                )
                for i, note in zip(worst, model.notes(X.iloc[worst]).tolist(), strict=True)
            ],
        )


@dataclass(frozen=True)
class ClassPredictions:
    """The confusion matrix, and for each tenth of probability how often the event happened."""

    classes: list[str]
    confusion: list[list[int]]
    stated: list[float]
    happened: list[float]
    counts: list[int]
    worst: list[Miss] = field(default_factory=list)  # version 1 has none

    @classmethod
    def of(
        cls, model: Any, X: pd.DataFrame, y: np.ndarray, times: Any, series: Any
    ) -> ClassPredictions:
        classes = np.union1d(model.classes_, y)
        stated, happened = model.predict_proba(X), y[:, None] == model.classes_
        predicted, of_actual = model.predict(X), (stated * happened).sum(axis=1)
        order = np.argsort(of_actual, kind="stable")
        worst = order[(predicted != y)[order]][:_WORST_ROWS]
        notes = model.notes(X.iloc[worst]).tolist() if len(worst) else []
        if len(model.classes_) == 2:
            stated, happened = stated[:, 1], happened[:, 1]
        tenth = np.minimum(stated * 10, 9).astype(int)
        tenths, counts = np.unique(tenth, return_counts=True)
        return cls(
            classes=[label_of(label) for label in classes],
            confusion=sklearn.metrics.confusion_matrix(y, predicted, labels=classes).tolist(),
            stated=[float(stated[tenth == k].mean()) for k in tenths],
            happened=[float(happened[tenth == k].mean()) for k in tenths],
            counts=counts.tolist(),
            worst=[
                Miss(
                    int(X.index[i]),
                    label_of(y[i]),
                    label_of(predicted[i]),
                    note,
                    probability=float(of_actual[i]),
                )
                for i, note in zip(worst, notes, strict=True)
            ],
        )


Predictions = NumberPredictions | ClassPredictions


def _coverage(model: Any, X: Any, y: np.ndarray, coverage: float) -> float:
    lower, upper = model.predict_interval(X, coverage)
    return float(np.mean((lower <= y) & (y <= upper)))
