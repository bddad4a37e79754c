"""A table made ready for cross-validation: checked, split, and encoded fold by fold."""

import dataclasses
import functools
import hashlib
from collections.abc import Callable, Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from rvm.arrays import Array, Indices
from rvm.row_weights import relative_weights
from rvm.tabular.columns import as_frame, as_labels, as_numbers
from rvm.tabular.folds import Fold, learn_from
from rvm.tabular.held_out import FoldPredictions
from rvm.tabular.history import Anchor, History
from rvm.tabular.outliers import Outliers, screen_outliers
from rvm.tabular.preprocessing import encode, fit_features, read_column
from rvm.tabular.rows import Rows, find_persistent_extremes
from rvm.tabular.sampling import select_rare_rows, subsample
from rvm.tabular.screening import unusable_columns
from rvm.tabular.shortlist import MOST_ROWS as MOST_SHORTLIST_ROWS
from rvm.tabular.shortlist import shortlist
from rvm.tabular.splits import Division, GroupSplit, RandomSplit, Split, TimeSplit
from rvm.tabular.table_kinds import make_table_model
from rvm.tabular.table_model import TableModel
from rvm.tabular.tasks import find_task
from rvm.tabular.teacher import (
    MOST_TEACHER_ROWS,
    Limits,
    Prior,
    left_out_error,
    prepare_sound_course,
)
from swarm_checks import InputError

MAX_FIT_ROWS, MAX_SCORED_ROWS = 1600, 1000
LARGE_FOLD_ROWS, MAX_LEFT_OUT_ROWS = 8000, 1000


class Dataset:
    """The rows of a search. `RVMObjective` explains the arguments."""

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        sample_weight: Any,
        task: str | None,
        scoring: str | None,
        cv: Any,
        split: Split | None,
        groups: Any,
        times: Any,
        gap: int,
        seed: int,
        drop_row_numbers: bool,
        optional: Collection[Any] = (),
        anchor: Anchor | None = None,
        history: History | None = None,
        keep_outliers: bool = False,
    ) -> None:
        self.X, self.frame, self.seed = X, as_frame(X), seed
        target = pd.Series(self._per_row("y", y), self.frame.index, name="target")
        self.task = find_task(task, target.astype(y.dtype) if isinstance(y, pd.Series) else target)
        self.task = self.task.scored_by(scoring)
        self.y = self.task.read_target(target)
        self.anchor = anchor
        self.anchored = self.anchored_targets(self.frame, self.y)  # what the models are fitted to
        self.strata = self.task.strata(self.anchored)

        self.left_out = unusable_columns(self.frame, drop_row_numbers and hasattr(X, "columns"))
        self.usable = np.flatnonzero([name not in self.left_out for name in self.frame.columns])
        self.usable = self.usable[self.usable != (anchor.column if anchor else -1)]
        self.is_optional = self.frame.columns[self.usable].isin(list(optional))
        self.is_made = self.frame.columns[self.usable].isin(history.names if history else [])
        if len(self.usable) == 0:
            reasons = ", ".join(f"{name!r}: {why.value}" for name, why in self.left_out.items())
            raise InputError(f"No column can serve as a feature ({reasons or 'there are none'}).")
        self.keep_outliers, self.optional, self.history = keep_outliers, optional, history
        self.as_given = [read_column(self.frame.iloc[:, i]) for i in self.usable]
        self.sample_weight = sample_weight
        self.weights = relative_weights(sample_weight, len(self.y))

        groups, times = self._codes("groups", groups), self._codes("times", times)
        # The rows of one machine or one week are alike, so each tells less than a row by itself.
        self.is_clustered = isinstance(split, GroupSplit | TimeSplit) or not (
            groups is None and times is None
        )
        self.split = split or self._split_of(groups, times, gap)
        if isinstance(cv, Real):
            divisions = self._divide(self.split, cv)
        else:
            splitter = sklearn.model_selection.check_cv(cv)
            divisions = list(splitter.split(self.frame, self.y, groups))

        self.outliers = self.screen_rows(self.frame, self.y, self.split, self.weights)
        self.rows, self.columns = self.outliers.rows, self.outliers.rows.columns
        self.is_fitted_on = self.outliers.is_inlier & (self.weights > 0)
        self._whole = [
            Division(*(rows[self.is_fitted_on[rows]] for rows in map(np.asarray, division)))
            for division in divisions
        ]
        self.divisions = [
            Division(
                self._sample_with_rare_rows(train, MAX_FIT_ROWS, seed + number),
                self.task.sample(held_out, self.strata, MAX_SCORED_ROWS, seed + number),
            )
            for number, (train, held_out) in enumerate(self._whole)
        ]
        self._check_divisions()

    @functools.cached_property
    def fingerprint(self) -> dict[str, str]:
        return {
            "features": digest([*self.as_given, *np.flatnonzero(self.is_optional)[:, None]]),
            "target": digest([self.anchored]),
            "folds": digest([rows for division in self.divisions for rows in division]),
            "weights": digest([self.weights]) if np.ptp(self.weights) else "",
        }

    @property
    def is_sampled(self) -> bool:
        """Whether the folds hold only a sample of a large table's rows."""
        return any(len(train) >= MAX_FIT_ROWS for train, _ in self._whole)

    @property
    def is_taught(self) -> bool:
        """With more rows than a teacher can take, an RVM learns more from the rows themselves."""
        return self.task.is_number and bool(self.is_fitted_on.sum() <= MOST_TEACHER_ROWS)

    def with_rows(
        self, X: pd.DataFrame, y: np.ndarray, sample_weight: Array | None, split: Split
    ) -> Dataset:
        """Return the dataset of other rows of the same table."""
        return Dataset(
            X,
            y,
            sample_weight=sample_weight,
            task=self.task.name,
            scoring=self.task.scoring,
            cv=[(np.arange(len(y)),) * 2],  # no fold is ever prepared
            split=split,
            groups=None,
            times=None,
            gap=0,
            seed=self.seed,
            drop_row_numbers=False,
            optional=self.optional,
            anchor=self.anchor,
            history=self.history,
            keep_outliers=self.keep_outliers,
        )

    def screen_rows(
        self, frame: pd.DataFrame, y: np.ndarray, split: Split, weights: Array | None = None
    ) -> Outliers:
        """Find the outliers among any rows of the table, whose split is `split`."""
        columns = self.as_given
        if frame is not self.frame:
            readers = (as_labels if column.dtype == object else as_numbers for column in columns)
            columns = [read(frame.iloc[:, i]) for read, i in zip(readers, self.usable, strict=True)]
        is_persistent = find_persistent_extremes(y, split)
        weights = np.ones(len(y)) if weights is None else weights
        rows = Rows.from_split(
            columns, self.anchored_targets(frame, y), weights, split, is_persistent
        )
        return screen_outliers(rows, self.task, self.is_made, self.keep_outliers)

    def prepare_fold(self, number: int, limits: Limits) -> Fold:
        learn = self._make_learner(self._whole[number].train, limits)
        return self._fold(self.divisions[number], self._whole[number], learn)

    def learn_prior(self, limits: Limits) -> Prior:
        """Learn a prior from all the rows, also the latest, which no fold in time trains on."""
        rows = np.flatnonzero(self.is_fitted_on)
        sample = self.rows.take(self._sample_with_rare_rows(rows, MAX_FIT_ROWS, self.seed))
        learn = self._make_learner(rows, limits)
        return prepare_sound_course(learn, sample, self.task, self.keep_outliers)[0].teacher.prior

    def _make_learner(self, train: Indices, limits: Limits) -> Callable[[Rows], Prior]:
        offered = ~self.is_optional
        if self.is_optional.any():
            some = subsample(train, self.strata, MOST_SHORTLIST_ROWS, self.seed)
            targets = self.task.as_gaussian(self.anchored[some])
            offered = shortlist([c[some] for c in self.columns], targets, self.is_optional)

        def learn(rows: Rows) -> Prior:
            prior = learn_from(rows, self.task, limits, self.is_taught, offered)
            # Replicates inform the hyperparameters alone, so a fit does not depend on this split.
            return prior if self.is_clustered else dataclasses.replace(prior, cluster_share=0.0)

        return learn

    def _sample_with_rare_rows(self, train: Indices, size: int, seed: int) -> Indices:
        sample = self.task.sample(train, self.strata, size, seed)
        if len(sample) == len(train):
            return sample
        indices = np.flatnonzero(np.isin(train, sample))
        return np.union1d(
            sample, train[select_rare_rows([c[train] for c in self.columns], indices)]
        )

    def left_out_error(self, prior: Prior) -> float:
        """The leave-one-out RMSE of a teacher with this prior, on a sample of all the rows."""
        rows = self._sample_with_rare_rows(
            np.flatnonzero(self.is_fitted_on), MAX_LEFT_OUT_ROWS, self.seed
        )
        return left_out_error(prior, self.rows.take(rows), self.task)

    def large_fold(self, prior: Prior) -> Fold:
        """The last fold again, with many more of its rows, and with a prior that is given."""
        whole = self._whole[-1]
        sizes = zip(whole, (LARGE_FOLD_ROWS, LARGE_FOLD_ROWS // 4), strict=True)
        division = Division(*(self.task.sample(r, self.strata, n, self.seed) for r, n in sizes))
        return self._fold(division, whole, lambda rows: prior)

    def predict_held_out(self, fold: Fold, fitted: Any, number: int) -> FoldPredictions:
        """Predict all the rows that the fold of this `number` holds out, not only its sample."""
        rows = self._whole[number].held_out
        matrix = fold.course.encoding.matrix([column[rows] for column in self.columns])
        latent, warp = fitted.predict(matrix), fold.course.warp
        values = np.array([warp.expected(latent), warp.invert(latent)] if warp else [latent] * 2)
        if self.anchor:
            offset, factor = self.anchor.line(as_numbers(self.frame.iloc[rows, self.anchor.column]))
            values = offset + factor * values
        return FoldPredictions(rows, values)

    def scoring_weights(self, held_out: Indices, whole: Indices) -> Array:
        """The weights with which a sample of held-out rows stands for the whole of them."""
        return self.weights[held_out] * self.task.sampling_factors(self.strata, held_out, whole)

    def _fold(self, sample: Division, whole: Division, prior_for: Callable[[Rows], Prior]) -> Fold:
        rows = self.rows
        weights = self.scoring_weights(sample.held_out, whole.held_out)
        held_out = dataclasses.replace(rows.take(sample.held_out), weights=weights)
        factors = self.task.sampling_factors(self.strata, sample.train, whole.train)
        lines = None
        if self.anchor:
            recent = as_numbers(self.frame.iloc[sample.held_out, self.anchor.column])
            lines = np.array(self.anchor.line(recent))
        train = rows.take(sample.train)
        return Fold.of(train, held_out, factors, self.task, prior_for, lines, self.keep_outliers)

    def anchored_targets(self, frame: pd.DataFrame, y: np.ndarray) -> np.ndarray:
        """The targets of any rows of the table, as the models see them."""
        if self.anchor is None:
            return y
        return self.anchor.apply(y, as_numbers(frame.iloc[:, self.anchor.column]))

    def sample(self, size: int, seed: int) -> Indices:
        """At most `size` rows, with the same spread of the target as all of them."""
        return subsample(np.flatnonzero(self.is_fitted_on), self.strata, size, seed)

    def standardised(self, rows: Indices) -> Array:
        """Their usable columns, imputed, encoded and standardised, without learned widths."""
        columns = [column[rows] for column in self.columns]
        return encode(fit_features(columns), columns)

    def fit_standardised(self, estimator: Any, rows: Indices) -> TableModel:
        """Fit any estimator on these rows, preprocessed as `standardised` does it."""
        used = self.per_column(np.ones(len(self.usable)))
        model = make_table_model(estimator, used, anchor=self.anchor)
        weights = self.weights[rows] if np.ptp(self.weights[rows]) else None
        return model.fit(self.frame.iloc[rows], self.y[rows], weights)

    def per_column(self, values: Array) -> Array:
        """Take one value per usable column, and put in 0 for each of the other columns."""
        spread = np.zeros(self.frame.shape[1])
        spread[self.usable] = values
        return spread

    def _per_row(self, name: str, values: Any) -> np.ndarray:
        array, n_rows = np.asarray(values), len(self.frame)
        if array.shape not in ((n_rows,), (n_rows, 1)):
            raise InputError(f"X has {n_rows} rows, but {name} has the shape {array.shape}.")
        return array.ravel()

    def _codes(self, name: str, values: Any) -> Indices | None:
        """The groups or times as whole numbers. Those of the times keep their order."""
        if values is None:
            return None
        codes: Indices = pd.factorize(self._per_row(name, values), sort=name == "times")[0]
        if codes.min() < 0:
            raise InputError(f"{name} is missing in row {self.frame.index[codes.argmin()]}.")
        return codes

    def _split_of(self, groups: Indices | None, times: Indices | None, gap: int) -> Split:
        if times is not None:
            return TimeSplit(times if groups is None else groups, times, gap)
        if groups is not None:
            return GroupSplit(groups)
        return RandomSplit.of(self.frame.iloc[:, self.usable], self.strata)

    def _divide(self, split: Split, cv: Any) -> list[Division]:
        if isinstance(cv, Integral) and int(cv) >= 2:
            return split.folds(int(cv), self.strata, self.seed)
        if 0 < float(cv) < 1:
            return [split.hold_out(float(cv), self.strata, self.seed)]
        raise InputError(f"cv must be 2 or more folds, a share below 1 or a splitter, not {cv!r}.")

    def _check_divisions(self) -> None:
        if not self.divisions:
            raise InputError("cv gave no folds.")
        for train, test in self.divisions:
            if len(train) < 3 or len(test) < 1:
                raise InputError(
                    f"Too few rows: a fold would train on {len(train)} and score {len(test)}."
                )
            self.task.check_training_rows(self.y[train])


def digest(arrays: Iterable[np.ndarray]) -> str:
    """A short hash of the arrays' contents."""
    hashed = hashlib.sha256()
    for array in arrays:
        if array.dtype.kind in "biuf":
            # Rounded to single precision: a table saved again in another format is the same table.
            mantissa, exponent = np.frexp(array.astype(float) + 0.0)
            mantissa = np.nan_to_num(mantissa, nan=2.0)
            hashed.update(mantissa.astype("<f4").tobytes() + exponent.astype("<i4").tobytes())
        else:
            hashed.update("\0".join(map(str, array)).encode())
        hashed.update(b"|")
    return hashed.hexdigest()[:16]
