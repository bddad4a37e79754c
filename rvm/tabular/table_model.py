"""An RVM with its preprocessing, as one scikit-learn estimator that takes a raw table."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rvm.arrays import Array, Indices
from rvm.estimator import BaseRVM
from rvm.row_weights import relative_weights
from rvm.tabular.columns import as_frame, as_numbers, find_name, is_text
from rvm.tabular.domain import fit_domain
from rvm.tabular.doubts import doubts
from rvm.tabular.frames import extract_index_columns, get_column_names, restore_durations
from rvm.tabular.held_out import FoldPredictions, build_held_out
from rvm.tabular.history import MISSING_HISTORY, Anchor, History, Steps
from rvm.tabular.linear import line_of
from rvm.tabular.outliers import screen_outliers
from rvm.tabular.preprocessing import CategoryFeature, Feature, fit_features, read_column
from rvm.tabular.reading import Reading
from rvm.tabular.rows import Rows, find_persistent_extremes
from rvm.tabular.splits import Split, TimeSplit
from rvm.tabular.tasks import task_of
from rvm.tabular.teacher import Prior, owners, prepare_sound_course, weighted
from rvm.tabular.terms import Encoding
from rvm.tabular.warp import Warp
from swarm_checks import InputError
from swarm_checks.threads import one_blas_thread

_TOO_LITTLE = 0.5  # of the values that one of a row's columns of history rests on
_FROM_THE_RVM = (
    "relevance_",
    "relevance_vectors_",
    "dual_coef_",
    "intercept_",
    "log_evidence_",
    "n_iter_",
    "stop_reason_",
    "classes_",
    "n_basis_functions_",
)


class TableModel(BaseEstimator):
    """Imputes, encodes, standardises and weights the columns, then applies `estimator`.

    Parameters
    ----------
    estimator : a scikit-learn estimator
        Any can be fitted. Intervals, saving and exporting need an RVR, RVC or PoissonRVR.
    weights : one value per column of X, optional
        The factor by which a column is multiplied after standardising. 0 leaves it out.
    tail_compressions : one value per column of X, optional
        How much a column's long upper tail is compressed, from 0 (the default) to 1.
    prior : Prior, optional
        What a search learned, in place of those two. With it a teacher gives the RVM its terms and
        its targets, and rows with a value that is clearly an error are set aside.
    reading : Reading, optional
        How the training table was read. Its marks and codes for a missing value, and its decimal
        mark, apply to every table that the model is given. It may be set after the fit.
    anchor : Anchor, optional
        The column with the recent level of a drifting target, relative to which it is fitted.
    history : History, optional
        How the columns of history were made. A table that lacks them gets them from its own rows.
    keep_outliers : bool, default False
        Set no row or cell aside.

    Attributes
    ----------
    rvm_ : the fitted estimator. Its attributes, such as `relevance_`, are found here too.
    encoding_ : the preprocessing of each column in use, and the terms
    domain_ : what is usual in those columns, for `notes`
    used_ : the positions of those columns
    history_ : the part of `history` that the columns in use need
    coef_ : for a linear model, a slope for each column of X in its own units, with `intercept_`
    warp_ : the transformation of the target, or None
    excluded_rows_ : the training rows that were set aside as outliers
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        weights: ArrayLike | None = None,
        tail_compressions: ArrayLike | None = None,
        reading: Reading | None = None,
        prior: Prior | None = None,
        anchor: Anchor | None = None,
        history: History | None = None,
        keep_outliers: bool = False,
    ) -> None:
        self.estimator = estimator
        self.weights = weights
        self.tail_compressions = tail_compressions
        self.reading = reading
        self.prior = prior
        self.anchor = anchor
        self.history = history
        self.keep_outliers = keep_outliers

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        split: Split | None = None,
        folds: Sequence[FoldPredictions] = (),
    ) -> Self:
        """The rows' weights say how much they matter beside each other; their scale does not.

        `split` says which rows belong together, and their order in time. Without it, the rows are
        independent. `folds` calibrate the intervals, in place of the estimator's `calibration`.
        """
        frame = as_frame(X)
        n = self.n_features_in_ = frame.shape[1]
        self.__dict__.pop("feature_names_in_", None)  # an earlier fit may have had names
        if hasattr(X, "columns") and all(isinstance(name, str) for name in frame.columns):
            self.feature_names_in_ = np.array(frame.columns, dtype=object)
        given = self.prior.weights if self.prior else self.weights
        weights = _per_column("weights", given, np.ones(n))
        self.used_ = np.flatnonzero(
            (weights != 0) | (np.arange(n) == (self.anchor.column if self.anchor else -1))
        )
        columns = [
            self._read_for_fit(frame.iloc[:, i], name)
            for i, name in zip(self.used_, self.feature_columns, strict=True)
        ]
        row_weights = relative_weights(sample_weight, len(frame))
        self.warp_: Warp | None = None
        self.excluded_rows_: Indices = np.empty(0, dtype=np.intp)
        is_persistent = find_persistent_extremes(np.asarray(y), split)
        if self.anchor:
            recent = self._recent(columns)
            y = self.anchor.apply(np.asarray(y, float), recent)
            folds = [
                FoldPredictions(f.rows, self.anchor.apply(f.values, recent[f.rows])) for f in folds
            ]
        rows = Rows.from_split(columns, np.asarray(y), row_weights, split, is_persistent)
        unseen = None
        if self.prior:
            rows, unseen = self._fit_taught(self.prior.take(self.used_), rows, split, folds)
        else:
            compressions = _per_column("tail_compressions", self.tail_compressions, np.zeros(n))
            settings = weights[self.used_], compressions[self.used_], np.zeros(len(columns))
            self.encoding_ = Encoding(weighted(fit_features(columns), *settings))
            keywords = {} if sample_weight is None else {"sample_weight": row_weights}
            self.rvm_ = self._unfitted().fit(self.encoding_.matrix(columns), y, **keywords)
        self._measure(rows, unseen)
        self.domain_ = fit_domain(self.features_, rows, isinstance(split, TimeSplit))
        self.history_ = self.history and self.history.keeping(self.feature_columns)
        return self

    def notes(self, X: Any) -> np.ndarray:
        """For each row, why its prediction is doubtful, or "" if it is an ordinary one.

        A note names the inputs that are blank, of a new category, outside the training data or in
        an unusual combination, unless that is usual in the training rows.
        """
        X = self._add_history(X)
        is_short = self._missing_history(X) >= _TOO_LITTLE
        return doubts(self.domain_, self.features_, self._read(X), self.feature_columns, is_short)

    def learn_history(self, X: Any, bare: Any) -> Self:
        """Learn what a row loses without history. `bare` holds the rows of X as they are then."""
        return self

    def with_history(self, X: Any) -> Any:
        """The table with the columns of history that the model needs, made from its own rows.

        A table that has them already is returned as it is.
        """
        return self._add_history(X)

    def _add_history(self, X: Any) -> Any:
        check_is_fitted(self, "rvm_")
        history = self.history_
        if history is None or not hasattr(X, "columns"):
            return X
        if set(history.names) <= set(get_column_names(X)):
            return X
        sources, steps, moments = self._read_series(frame := as_frame(X))
        made = history.columns(sources, steps, moments)
        return frame.assign(**{str(name): column.to_numpy() for name, column in made.items()})

    def _read_series(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, Steps, pd.Series]:
        """Return a raw table's source columns, and its rows' steps and times."""
        history = self.history_
        assert history is not None
        named = dict(zip(self.source_columns, self._find(frame, self.source_columns), strict=True))
        if self.reading:
            named |= {name: self.reading.numbers(named[name], name) for name in history.numbers}
        sources, moments = pd.DataFrame(named, frame.index), history.moments_in(frame)
        return sources, history.steps(sources, moments), moments

    @property
    def source_columns(self) -> list[str]:
        """The columns of a raw table that the model reads, apart from the time."""
        if (history := self.history_) is None:
            return self.feature_columns
        own = [name for name in self.feature_columns if name not in history.names]
        series = [history.series] if history.series else []
        return list(
            dict.fromkeys([*own, *history.numbers, *history.planned_labels.values(), *series])
        )

    def _missing_history(self, X: Any) -> Array:
        if self.history_ is None or MISSING_HISTORY not in get_column_names(X):
            return np.zeros(len(X))
        return np.asarray(X[MISSING_HISTORY], float)

    def _recent(self, columns: Sequence[np.ndarray]) -> Array:
        """Of the columns in use, the anchor's."""
        assert self.anchor is not None
        return columns[int(np.searchsorted(self.used_, self.anchor.column))]

    def _unfitted(self) -> Any:
        return clone(self.estimator)

    def _measure(self, rows: Rows, unseen: Array | None) -> None:
        """Learn what else a prediction needs from the rows that were fitted on."""

    def _fit_taught(
        self, prior: Prior, rows: Rows, split: Split | None, folds: Sequence[FoldPredictions]
    ) -> tuple[Rows, Array | None]:
        """Return the rows that were fitted on, and the lesson's `unseen_targets`."""
        task = task_of(self)
        is_made = np.isin(self.feature_columns, self.history.names if self.history else [])
        with one_blas_thread():
            outliers = screen_outliers(rows, task, is_made, self.keep_outliers)
            offered = np.flatnonzero(outliers.is_inlier & (rows.weights > 0))
            rows = outliers.rows.take(offered)
            course, kept = prepare_sound_course(lambda _: prior, rows, task, self.keep_outliers)
        rvm: BaseRVM = self._unfitted()
        sharpness = prior.sharpness[owners(course.encoding.features)]
        if (sharpness != 1).any() and not isinstance(rvm.gamma, str):
            rvm.set_params(gamma=sharpness * np.asarray(rvm.gamma))
        rows, held_out = rows.take(kept), None
        if folds:
            held_out = build_held_out(folds, offered[kept], rows, course.warp, split, self.history)
        rvm.fit_lesson(
            dataclasses.replace(
                course.lesson, moves_vectors=prior.moves_vectors, held_out=held_out, is_encoded=True
            )
        )
        # Only the terms that the RVM kept are stored and computed.
        terms = [course.encoding.terms[number] for number in rvm.terms_]
        rvm.terms_, rvm.n_features_in_ = np.arange(len(terms)), len(rvm.kernel_.gamma) + len(terms)
        rvm.relevance_ = offered[kept][rvm.relevance_]
        self.rvm_, self.encoding_ = rvm, Encoding(course.encoding.features, terms)
        self.warp_ = course.warp
        self.excluded_rows_ = np.union1d(
            np.flatnonzero(~outliers.is_inlier), np.delete(offered, kept)
        )
        return rows, course.lesson.unseen_targets

    @property
    def features_(self) -> Sequence[Feature]:
        return self.encoding_.features

    @property
    def needed_columns(self) -> list[str]:
        """The names of the columns that a prediction reads, which are an export's inputs."""
        return self.feature_columns

    @property
    def feature_columns(self) -> list[str]:
        """The name of the column of each of `features_`."""
        names = getattr(self, "feature_names_in_", None)
        return [f"x{i}" if names is None else names[i] for i in self.used_]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __getattr__(self, name: str) -> Any:
        if name in ("coef_", "intercept_") and "rvm_" in vars(self) and (line := line_of(self)):
            return line[name == "intercept_"]
        if name in _FROM_THE_RVM and "rvm_" in vars(self):
            return getattr(self.rvm_, name)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def _read(self, X: Any) -> list[np.ndarray]:
        check_is_fitted(self, "rvm_")
        columns = zip(
            self.features_, self._columns(self._add_history(X)), self.feature_columns, strict=True
        )
        if self.reading is None:
            return [feature.read(column) for feature, column, _ in columns]
        return [
            self.reading.labels(restore_durations(column, feature.levels), name, feature.levels)
            if isinstance(feature, CategoryFeature)
            else as_numbers(self.reading.numbers(column, name))
            for feature, column, name in columns
        ]

    def _read_for_fit(self, column: pd.Series, name: str) -> np.ndarray:
        if self.reading is None:
            return read_column(column)
        numbers = self.reading.numbers(column, name)
        if isinstance(column.dtype, pd.CategoricalDtype) or is_text(numbers):
            return self.reading.labels(column, name)
        return as_numbers(numbers)

    def _find(self, frame: pd.DataFrame, names: Sequence[str]) -> list[pd.Series]:
        found = {name: find_name(name, frame.columns) for name in names}
        levels = extract_index_columns(frame) if None in found.values() else {}
        in_index = {name: find_name(name, levels) for name in names if found[name] is None}
        if absent := [repr(name) for name, match in in_index.items() if match is None]:
            raise InputError(f"The model needs the missing column {', '.join(absent)}.")
        return [
            levels[in_index[name]] if match is None else frame[match]
            for name, match in found.items()
        ]

    def _columns(self, X: Any) -> Sequence[pd.Series]:
        """Find the columns in use: by name if both tables have names, or else by position."""
        frame = as_frame(X)
        if hasattr(self, "feature_names_in_") and hasattr(X, "columns"):
            return self._find(frame, self.feature_columns)
        if frame.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {frame.shape[1]} features, but the model expects {self.n_features_in_}."
            )
        return [frame.iloc[:, i] for i in self.used_]


def _per_column(name: str, given: ArrayLike | None, default: Array) -> Array:
    values = default if given is None else np.asarray(given)
    if values.shape != default.shape:
        raise InputError(f"X has {len(default)} columns, but {name} has the shape {values.shape}.")
    return values
