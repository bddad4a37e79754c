"""The table model for classes."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from rvm.arrays import Array, Indices
from rvm.classification import RVC, compute_probabilities, select_classes
from rvm.tabular.marginalization import Marginalization, compute_log_losses, fit_marginalization
from rvm.tabular.rows import Rows
from rvm.tabular.table_model import TableModel
from rvm.tabular.tasks import task_of
from rvm.tabular.winsorizing import winsorize_inputs
from swarm_checks.threads import one_blas_thread

_MIN_SAMPLE_ROWS, _MAX_SAMPLE_ROWS, _MAX_SAMPLE_CELLS = 200, 1000, 50_000


class TableClassifier(ClassifierMixin, TableModel):
    """A `TableModel` for classes.

    Attributes
    ----------
    marginalization_ : how an RVC's log odds are averaged over missing numbers and new categories
    """

    marginalization_ = Marginalization()

    def predict(self, X: Any) -> Any:
        if isinstance(self.estimator, RVC):
            log_odds = self.decision_function(X)
            return select_classes(self.classes_, log_odds)
        matrix = self._encode(X)
        return self.rvm_.predict(matrix)

    def predict_proba(self, X: Any) -> Any:
        if isinstance(self.estimator, RVC):
            return compute_probabilities(self.decision_function(X))
        matrix = self._encode(X)
        return self.rvm_.predict_proba(matrix)

    def decision_function(self, X: Any) -> Any:
        columns = self._read(X)
        if not isinstance(self.rvm_, RVC):
            return self.rvm_.decision_function(self.encoding_.matrix(columns))
        log_odds = self.marginalization_.predict_log_odds(self.rvm_, self.encoding_, columns)
        return log_odds[:, 0] if log_odds.shape[1] == 1 else log_odds

    def _encode(self, X: Any) -> Array:
        columns = self._read(X)
        return self.encoding_.matrix(columns)

    def _measure(self, rows: Rows, unseen: Array | None) -> None:
        if not isinstance(rvm := self.rvm_, RVC):
            return
        rows = rows.take(np.flatnonzero(rows.weights))
        rows = replace(rows, y=rows.y.ravel())
        rows = replace(rows, weights=rvm.apply_class_weight(rows.y, rows.weights))

        def compute_losses(matrix: Array, indices: Indices) -> Array:
            losses = compute_log_losses(
                rvm.decision_function(matrix), rows.y[indices], rvm.classes_
            )
            return rows.weights[indices] * losses

        with one_blas_thread():
            if rvm.kernel != "linear":  # a line does not decay, and must agree with `coef_`
                self.encoding_ = winsorize_inputs(self.encoding_, rows, compute_losses)
            self.marginalization_ = fit_marginalization(
                rvm, self.encoding_, rows, self._sample_rows(rows)
            )

    def _sample_rows(self, rows: Rows) -> Rows:
        """Return a stratified sample, weighted so that each class keeps its share."""
        size = np.clip(_MAX_SAMPLE_CELLS // len(rows.columns), _MIN_SAMPLE_ROWS, _MAX_SAMPLE_ROWS)
        task, indices = task_of(self), np.arange(len(rows.y))
        strata = task.strata(rows.y)
        chosen = task.sample(indices, strata, int(size), seed=0)
        sample = rows.take(chosen)
        factors = task.sampling_factors(strata, chosen, indices)
        return replace(sample, weights=sample.weights * factors)
