"""Deciding which extreme values are errors, before any model is fitted to them.

A value is set aside only on clear evidence. `extremes` defines the evidence of its magnitude, and
this module adds that of the rest of its row.
"""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array, Indices
from rvm.tabular.extremes import (
    CLEAR_EVIDENCE,
    MAX_MAGNITUDE,
    find_extremes,
    find_implausible,
    score_explanation,
    score_regime,
    score_residuals,
)
from rvm.tabular.preprocessing import encode, fit_features
from rvm.tabular.ridge import Ridge
from rvm.tabular.rows import Rows
from rvm.tabular.tasks import Task
from rvm.tabular.teacher.posterior import owners
from rvm.tabular.teacher.steps import MOST_CURVES, steps_of
from swarm_checks import InputError

TARGET = -1  # in place of a column's index
_MAX_DROPPED_SHARE = 0.06  # more rows than this are enough to learn what a missing input means
_MAX_MODEL_ROWS = 1000
_PENALTIES = np.logspace(-4, 4, 9)


@dataclass(frozen=True)
class Outliers:
    """The result of `screen_outliers`. Cells are given as row indices, by column or `TARGET`.

    Attributes
    ----------
    rows : all the rows, with the inputs that are errors missing
    is_inlier : a mask of the rows to fit
    errors : the cells that are set aside
    undecided : extreme inputs that stay, although the target does not show that they are real
    """

    rows: Rows
    is_inlier: np.ndarray
    errors: dict[int, Indices]
    undecided: dict[int, Indices]


def screen_outliers(rows: Rows, task: Task, is_derived: np.ndarray, keep: bool) -> Outliers:
    """Find the cells that are clearly errors or, with `keep`, none.

    A column that `is_derived` from others is not examined: a rare jump in a difference is real.
    """
    is_inlier = np.ones(len(rows.y), dtype=bool)
    if keep:
        _refuse_overflows([*rows.columns, rows.y])
        return Outliers(rows, is_inlier, {}, {})
    errors, undecided, columns = {}, {}, list(rows.columns)
    extremes = {j: find_extremes(c) for j, c in enumerate(columns) if not is_derived[j]}
    extremes = {j: mask for j, mask in extremes.items() if mask.any()}
    is_extreme_target = find_extremes(rows.y.astype(float)) if task.is_number else ~is_inlier
    if extremes:
        model = _AdditiveModel(rows, task, extremes, is_extreme_target)
    for j, is_extreme in extremes.items():
        is_error, is_undecided = np.abs(columns[j]) > MAX_MAGNITUDE, np.zeros_like(is_extreme)
        for indices, evidence in _group_extremes(columns[j], is_extreme):
            evidence += model.score_error(j, indices)
            is_error[indices] = evidence > CLEAR_EVIDENCE
            is_undecided[indices] = abs(evidence) <= CLEAR_EVIDENCE
        errors[j], undecided[j] = np.flatnonzero(is_error), np.flatnonzero(is_undecided)
        columns[j] = np.where(is_error, np.nan, columns[j])
        is_inlier &= ~is_error
    # A row that lacks an input would only add noise.
    is_inlier |= is_inlier.mean() < 1 - _MAX_DROPPED_SHARE
    if is_extreme_target.any():
        errors[TARGET] = _find_target_errors(rows, is_extreme_target)
        is_inlier[errors[TARGET]] = False
    return Outliers(dataclasses.replace(rows, columns=columns), is_inlier, errors, undecided)


def _find_target_errors(rows: Rows, is_extreme: np.ndarray) -> Indices:
    y = rows.y.astype(float)
    is_error = np.abs(y) > MAX_MAGNITUDE
    for indices, evidence in _group_extremes(y, is_extreme):
        if evidence and len(indices := indices[~rows.is_persistent[indices]]):
            is_error[indices] = evidence - score_explanation(rows.columns, indices) > CLEAR_EVIDENCE
    return np.flatnonzero(is_error)


def _group_extremes(values: Array, is_extreme: np.ndarray) -> Iterator[tuple[Indices, float]]:
    """Yield the implausible extremes and then the others, each with its magnitude's evidence."""
    values = np.where(np.abs(values) > MAX_MAGNITUDE, np.nan, values)
    if (is_extreme := is_extreme & ~np.isnan(values)).any():
        is_implausible, evidence = find_implausible(values, is_extreme)
        for mask, own in ((is_implausible, evidence), (is_extreme & ~is_implausible, 0.0)):
            if mask.any():
                yield np.flatnonzero(mask), own


class _AdditiveModel:
    """A spline per input, fitted by ridge regression to the rows without extreme values."""

    def __init__(
        self, rows: Rows, task: Task, extremes: dict[int, np.ndarray], is_extreme_target: np.ndarray
    ) -> None:
        self._values, self._targets = rows.columns, task.as_gaussian(rows.y).astype(float)
        is_examined = np.any(list(extremes.values()), axis=0)
        sample = np.flatnonzero(~is_extreme_target)
        sample = sample[:: len(sample) // _MAX_MODEL_ROWS + 1]
        self._indices = np.union1d(sample, np.flatnonzero(is_examined))
        # An extreme input counts as missing, so the other inputs predict its row.
        self._columns = [
            (np.where(extremes[j], np.nan, column) if j in extremes else column)[self._indices]
            for j, column in enumerate(rows.columns)
        ]
        self._is_fitted = np.isin(self._indices, sample)
        if 2 * np.count_nonzero(is_examined[sample]) < len(sample):
            self._is_fitted &= ~is_examined[self._indices]
        features = [
            dataclasses.replace(feature, blank_weight=0.0) if j in extremes else feature  # type: ignore[arg-type]
            for j, feature in enumerate(fit_features(self._columns))
        ]
        splines = steps_of(features, self._columns, curves=len(features) <= MOST_CURVES)
        self._matrix = np.hstack([encode(features, self._columns), *(s.matrix for s in splines)])
        self._owners = np.concatenate(
            [owners(features), *(np.full(s.matrix.shape[1], s.feature) for s in splines)]
        )
        targets = self._targets[self._indices[self._is_fitted]]
        self._ridge = Ridge(_PENALTIES).fit(self._matrix[self._is_fitted], targets)

    def score_error(self, column: int, rows: Indices) -> float:
        """Return the evidence of the targets that the extreme inputs in `rows` are errors.

        If they are, the true inputs were ordinary ones. If they are real, the input's effect goes
        on in a line or levels off, or these rows belong to another regime.
        """
        own, values = self._owners == column, self._columns[column]
        effects = self._matrix[:, own] @ self._ridge.coef_[own]
        rest = self._ridge.predict(self._matrix) - effects
        residuals = self._targets[rows] - rest[np.searchsorted(self._indices, rows)]
        residuals = residuals.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        is_known = self._is_fitted & ~np.isnan(values)
        values, effects = values[is_known], effects[is_known]
        if len(values) < 2 or not np.ptp(values):
            return 0.0
        noise = np.full(effects.shape[1], self._ridge.error_**0.5 + 1 / MAX_MAGNITUDE)
        spread, centred = np.hypot(noise, effects.std(axis=0)), residuals - effects.mean(axis=0)
        as_error = score_residuals(centred, spread).sum()

        extreme = self._values[column][rows]
        edges = np.where(extreme > values.mean(), values.argmax(), values.argmin())
        slopes = (values - values.mean()) @ effects / (len(values) * values.var())
        at_edge = residuals - effects[edges]
        on_line = at_edge - (extreme - values[edges])[:, None] * slopes
        readings = [score_residuals(found, noise).sum() for found in (at_edge, on_line)]
        # A regime whose targets are like all the others' would be no other regime.
        if (regime := score_regime(centred, spread).sum()) > as_error:
            readings.append(regime)
        return float(as_error - np.logaddexp.reduce(readings) + np.log(len(readings)))


def _refuse_overflows(columns: list[np.ndarray]) -> None:
    for column in columns:
        if column.dtype.kind == "f" and len(found := column[np.abs(column) > MAX_MAGNITUDE]):
            raise InputError(
                f"The value {found[0]:g} is too large to fit: its square overflows. Correct it, or "
                "leave out --keep-outliers."
            )
