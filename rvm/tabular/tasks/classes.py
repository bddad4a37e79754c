"""The task whose target is a label."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.classification import RVC
from rvm.tabular.columns import as_labels, label_of
from rvm.tabular.sampling import subsample_by_class
from rvm.tabular.scores import ClassPredictions, ClassScores, Scores
from rvm.tabular.tasks.base import Suggest, Task
from swarm_checks import InputError

MAX_CLASSES = 30
_LEAST_PROBABILITY = 1e-9  # so a class that the model never saw costs much, but not infinitely much


class Classification(Task):
    name, estimator = "classification", RVC
    metrics = {"log_loss": "log loss"}
    alpha_range = (1e-4, 3e2)
    scores_type, predictions_type = ClassScores, ClassPredictions
    support_vector_name = "svc"
    calibrates_intervals = False
    is_number = False

    def _read_target(self, column: pd.Series) -> np.ndarray:
        labels = column.to_numpy()
        mixed = labels.dtype == object and pd.api.types.infer_dtype(labels) != "string"
        if mixed or (labels.dtype.kind == "f" and (labels % 1).any()):
            labels = as_labels(column)
        if not 2 <= (count := len(pd.unique(labels))) <= MAX_CLASSES:
            found = "only one class" if count == 1 else count
            raise InputError(
                f"Classification takes 2 to {MAX_CLASSES} classes, but the target has {found}."
            )
        return np.asarray(labels)

    def strata(self, y: np.ndarray) -> Array:
        return np.unique(y, return_inverse=True)[1].astype(float)

    def as_gaussian(self, y: np.ndarray) -> Array:
        classes = np.unique(y)
        return 1.0 * (y[:, None] == classes[1 if len(classes) == 2 else 0 :])

    def sample(self, rows: Indices, strata: Array, size: int, seed: int) -> Indices:
        return rows if len(rows) <= size else subsample_by_class(rows, strata, size, seed)

    def sampling_factors(self, strata: Array, sample: Indices, rows: Indices) -> Array:
        codes = strata.astype(int)
        in_rows, in_sample = (np.bincount(codes[part]) / len(part) for part in (rows, sample))
        return in_rows[codes[sample]] / in_sample[codes[sample]]

    def check_training_rows(self, y: np.ndarray) -> None:
        if len(np.unique(y)) < 2:
            raise InputError("A fold would train on one class: the others have too few rows.")

    def loss(self, model: Any, X: Any, y: np.ndarray, weights: Array | None = None) -> float:
        of_truth = (model.predict_proba(X) * (y[:, None] == model.classes_)).sum(axis=1)
        if not np.isfinite(of_truth).all():
            return math.nan
        return float(np.average(-np.log(of_truth.clip(_LEAST_PROBABILITY, 1)), weights=weights))

    def scores(self, model: Any, X: Any, y: np.ndarray, weights: Array | None = None) -> Scores:
        accuracy = float(np.average(y == model.predict(X), weights=weights))
        return ClassScores(self.loss(model, X, y, weights), accuracy)

    def outputs(self, model: Any, X: Any, coverage: float) -> list[np.ndarray]:
        probabilities = model.predict_proba(X)
        labels = np.array([label_of(label) for label in model.classes_], dtype=object)
        return [labels[probabilities.argmax(axis=1)], *probabilities.T, model.notes(X)]

    def output_names(self, model: Any) -> list[str]:
        each = [f"probability_{label_of(label)}" for label in model.classes_]
        return ["prediction", *each, "note"]

    def linear_baseline(self) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(max_iter=1000)

    def naive_answers(
        self, y: np.ndarray, weights: Array | None, hints: Array, new_hints: Array
    ) -> tuple[Array, np.ndarray | None]:
        """A hint numbers a class. The answer is how often each class came with that hint."""
        classes, codes = np.unique(y, return_inverse=True)
        old, new = (np.nan_to_num(part + 1).astype(int) for part in (hints, new_hints))
        counts = np.zeros((max(old.max(), new.max()) + 1, len(classes)))
        np.add.at(counts, (old, codes), 1 if weights is None else weights / weights.mean())
        counts += counts.sum(axis=0) / counts.sum()  # one more row, for a hint that is rare
        return (counts / counts.sum(axis=1, keepdims=True))[new], classes

    def support_vector_baseline(self, suggest: Suggest, seed: int, **settings: Any) -> Any:
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.model_selection import KFold
        from sklearn.svm import SVC

        folds = KFold(3, shuffle=True, random_state=seed)
        return CalibratedClassifierCV(SVC(**settings), cv=folds, ensemble=False)

    def is_nearly_constant(self, model: Any, X: Any, y: np.ndarray) -> bool:
        return not model.predict_proba(X).std(axis=0).max() > 0.02

    def follows_from(self, column: pd.Series, strata: pd.Series) -> bool:
        """It does if the classes occupy separate stretches of the column."""
        spans = column.groupby(strata).agg(["min", "max"]).sort_values("min").to_numpy()
        return bool((spans[1:, 0] > spans[:-1, 1]).all())
