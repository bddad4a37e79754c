"""The table model for a number, with its intervals."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin, clone

from rvm.arrays import Array, Indices
from rvm.counts import PoissonRVR
from rvm.intervals import IntervalRVM
from rvm.tabular.columns import as_frame, as_numbers
from rvm.tabular.decimal_shifts import estimate_scale
from rvm.tabular.doubts import add_clipping_notes
from rvm.tabular.extrapolation import Extrapolation, measure_extrapolation
from rvm.tabular.frames import get_column_names
from rvm.tabular.held_out import FoldPredictions
from rvm.tabular.history import RECENT_ERRORS, Steps, compute_error_ratios
from rvm.tabular.rows import Rows
from rvm.tabular.splits import Split
from rvm.tabular.table_model import TableModel
from rvm.tabular.unknowns import Unknowns, covering_variance, measure_unknowns, variance_shortfall
from rvm.target_range import TargetLimits, TargetRange, TrainingFit
from swarm_checks import InputError
from swarm_checks.threads import one_blas_thread


@dataclasses.dataclass(frozen=True)
class _Encoded:
    matrix: Array  # as the estimator takes it
    unknown: Array  # the standard deviation that unknown inputs add to each row
    extrapolation: Array  # the one that inputs beyond their training range add
    offset: Array | float  # these two undo the anchor
    factor: Array | float

    @property
    def added(self) -> Array:
        return np.hypot(self.unknown, self.extrapolation)

    def restored(self, values: Array) -> Array:
        """`values` may have several columns for each row."""
        return (self.offset + self.factor * values.T).T


class TableRegressor(RegressorMixin, TableModel):
    """A `TableModel` for a quantity or a count.

    Attributes
    ----------
    target_range_ : the limits of predictions and intervals, from the estimator's `target_range`
    target_limits_ : that range, with the evidence for each limit
    unknowns_ : what each input adds to the variance where it is blank or of a new category
    extrapolation_ : what each numeric input adds to it beyond its training range
    """

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        split: Split | None = None,
        folds: Sequence[FoldPredictions] = (),
    ) -> Self:
        super().fit(X, y, sample_weight, split, folds)
        self.target_limits_ = TargetLimits()
        if isinstance(self.estimator, IntervalRVM) and self.estimator.target_range is not None:
            values = np.asarray(y, float).ravel()
            is_sound = np.full(len(values), True)
            if sample_weight is not None:
                is_sound &= np.asarray(sample_weight) > 0
            is_sound[self.excluded_rows_] = False
            rows = self._encoded(X)
            fit = TrainingFit(
                rows.matrix[is_sound],
                values[is_sound],
                self._restore_mean(self.rvm_.predict(rows.matrix), rows)[is_sound],
                self.estimator.is_counts,
                is_time_series=bool(self.history or self.anchor),
            )
            self.target_limits_ = TargetLimits.from_fit(self.estimator.target_range, fit)
            if self.warp_ and not self.anchor and self.target_range_.low == 0:
                self.warp_ = self.warp_.extend_to_zero()
        return self

    @property
    def target_range_(self) -> TargetRange:
        return self.target_limits_.range

    def notes(self, X: Any) -> np.ndarray:
        """As `TableModel.notes`, and whether a limit on the target has clipped the prediction.

        Clipping gets no note at a limit that the training targets reach, unless the prediction lies
        further beyond it than that of any training row.
        """
        X = self._add_history(X)
        notes, (low, high) = super().notes(X), self.target_limits_.usual_range
        if self.target_range_ == TargetRange():
            return notes
        rows = self._encoded(X)
        mean = self._restore_mean(self.rvm_.predict(rows.matrix), rows)
        is_unusual = (mean < low) | (mean > high)
        # The same row's prediction may differ in its last digits from one batch to another.
        is_unusual &= ~(np.isclose(mean, low, 1e-9, 0) | np.isclose(mean, high, 1e-9, 0))
        return add_clipping_notes(notes, is_unusual)

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Return the mean and, if asked, a new observation's standard deviation."""
        if not return_std:
            return self._expected(self.rvm_.predict((rows := self._encoded(X)).matrix), rows)
        rows, mean, std = self._predict_moments(X)
        return self._expected(mean, rows), self._deviation(mean, std, rows)

    def predict_interval(self, X: Any, coverage: ArrayLike = 0.95) -> Any:
        """Return a lower and an upper bound that hold this share of new observations.

        For several coverages, each bound has a column for each.
        """
        return self.predict_all(X, coverage)[2:]

    def predict_all(self, X: Any, coverage: ArrayLike = 0.95) -> tuple[Array, Array, Array, Array]:
        """Return the mean, the standard deviation and both bounds, in one pass."""
        rows, mean, std = self._predict_moments(X)
        bounds = self.rvm_.bounds(mean, std, coverage, rows.added)
        bounds = [rows.restored(self.warp_.invert(b) if self.warp_ else b) for b in bounds]
        if self.anchor and isinstance(self.rvm_, PoissonRVR):
            bounds = np.floor(np.array(bounds) + 0.5)
        lower, upper = self.target_limits_.clip_interval(bounds[0], bounds[1], self.rvm_.is_counts)
        return self._expected(mean, rows), self._deviation(mean, std, rows), lower, upper

    @property
    def follows_recent_errors(self) -> bool:
        """Whether this is a forecast whose intervals are scaled by its recent errors."""
        calibration = getattr(self.rvm_, "calibration_", None)
        return bool(calibration and calibration.half_life and self.history_)

    @property
    def needed_columns(self) -> list[str]:
        return [*self.feature_columns, *[RECENT_ERRORS] * self.follows_recent_errors]

    def with_history(self, X: Any) -> Any:
        """As `TableModel.with_history`, and with the ratio of a forecast's recent errors."""
        extended, history = self._add_history(X), self.history_
        if not (
            self.follows_recent_errors and history and history.target and hasattr(X, "columns")
        ):
            return extended
        if RECENT_ERRORS in get_column_names(X):
            return extended
        try:
            sources, steps, _ = self._read_series(as_frame(X))
        except InputError:  # the table has the columns of history, but not the series itself
            return as_frame(extended).assign(**{RECENT_ERRORS: np.nan})
        y = steps.shifted(as_numbers(sources[history.target]), history.ahead)
        ratios = self.measure_recent_errors(extended, y, steps)
        return as_frame(extended).assign(**{RECENT_ERRORS: ratios})

    def measure_recent_errors(self, X: Any, y: Array, steps: Steps) -> Array:
        """Return each row's factor on its deviation, from the errors that are known at its time.

        `X` has the columns of history, and `y` the values that its rows forecast, or NaN.
        """
        history, calibration, rows = self.history_, self.rvm_.calibration_, self._encoded(X)
        assert history is not None and history.target is not None
        mean, std = self.rvm_.predict(rows.matrix, return_std=True)
        errors = self._transform(history.mask_errors(history.target, y), rows) - mean
        sizes = np.abs(errors) / np.hypot(std, rows.added) / calibration.usual_score
        return compute_error_ratios(sizes, calibration.half_life, steps, history.ahead)

    def predict_centres(self, X: Any) -> Array:
        """Return the means and the medians under the transform, unclipped, of shape (2, rows)."""
        latent = self.rvm_.predict((rows := self._encoded(X)).matrix)
        medians = rows.restored(self.warp_.invert(latent) if self.warp_ else latent)
        return np.array([self._restore_mean(latent, rows), medians])

    def learn_history(self, X: Any, bare: Any) -> Self:
        if self.history_ is None or self.history_.reach == 0:
            return self
        rows, medians = self._encoded(bare), self.predict_centres(X)[1]
        change = self._transform(medians, rows) - self.rvm_.predict(rows.matrix)
        # It is kept in the parameter too, so that a clone's intervals are the same.
        self.history, self.history_ = (
            dataclasses.replace(history, bare_variance=covering_variance(change))
            for history in (self.history or self.history_, self.history_)
        )
        return self

    def _unfitted(self) -> Any:
        """The RVM may see a warped target or a teacher's, so the range is kept here."""
        estimator = clone(self.estimator)
        is_ours = isinstance(estimator, IntervalRVM)
        return estimator.set_params(target_range=None) if is_ours else estimator

    def _measure(self, rows: Rows, unseen: Array | None) -> None:
        self.unknowns_ = Unknowns(np.zeros(len(rows.columns)))
        self.extrapolation_: Extrapolation | None = None
        if not isinstance(rvm := self.rvm_, IntervalRVM):
            return
        y = rows.y.astype(float)
        warped = self.warp_.apply(y) if self.warp_ else y
        targets = warped if unseen is None else unseen

        def shortfall(some: Indices) -> Array:
            matrix = self.encoding_.matrix([column[some] for column in rows.columns])
            if rvm.uncertainty_ is None:
                return np.zeros(len(some))
            return variance_shortfall(targets[some], *rvm.predict_interval(matrix))

        with one_blas_thread():
            self.unknowns_ = measure_unknowns(self.encoding_, rows.columns, rvm.predict, shortfall)
            if self.prior:
                errors = targets - rvm.predict(self.encoding_.matrix(rows.columns))
                self.extrapolation_ = measure_extrapolation(
                    self.encoding_, rows.columns, rvm.predict, estimate_scale(errors)
                )

    def _predict_moments(self, X: Any) -> tuple[_Encoded, Array, Array]:
        """Return the encoded rows, and the estimator's mean and standard deviation."""
        rows = self._encoded(X := self.with_history(X))
        mean, std = self.rvm_.predict(rows.matrix, return_std=True)
        if self.follows_recent_errors and RECENT_ERRORS in get_column_names(X):
            ratios = np.nan_to_num(np.asarray(X[RECENT_ERRORS], float), nan=1.0)
            rows = dataclasses.replace(rows, extrapolation=ratios * rows.extrapolation)
            std = ratios * std
        return rows, mean, std

    def _transform(self, y: Array, rows: _Encoded) -> Array:
        """Return targets in the estimator's units."""
        anchored = (y - rows.offset) / rows.factor
        return self.warp_.apply(anchored) if self.warp_ else anchored

    def _encoded(self, X: Any) -> _Encoded:
        X = self._add_history(X)
        columns = self._read(X)
        matrix = self.encoding_.matrix(self.unknowns_.filled(columns))
        unknown = self.unknowns_.deviation(self.features_, columns)
        if self.history_:
            unknown = np.hypot(unknown, self._missing_history(X) * self.history_.bare_variance**0.5)
        line = self.anchor.line(self._recent(columns)) if self.anchor else (0.0, 1.0)
        extrapolation = np.zeros(len(matrix))
        if self.extrapolation_:
            extrapolation = self.extrapolation_.compute_deviation(self.features_, columns)
        return _Encoded(matrix, unknown, extrapolation, *line)

    def _restore_mean(self, mean: Array, rows: _Encoded) -> Array:
        """Return the estimator's `mean` in the target's units, before clipping."""
        return rows.restored(self.warp_.expected(mean, rows.unknown) if self.warp_ else mean)

    def _expected(self, mean: Array, rows: _Encoded) -> Array:
        return self.target_range_.clip(self._restore_mean(mean, rows))

    def _deviation(self, mean: Array, std: Array, rows: _Encoded) -> Array:
        std = np.hypot(std, rows.added)
        return rows.factor * (self.warp_.deviation(mean, std) if self.warp_ else std)
