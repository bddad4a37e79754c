"""scikit-learn estimators that tune themselves in `fit`, on raw tables."""

import logging
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import optuna
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from optuna_swarm import make_sampler, optimize_until
from rvm.objective import HopelessPruner, RVMObjective
from studies.search import DEFAULT_SAMPLER, DEFAULT_TRIALS, optuna_logging
from studies.table.limits import check_size
from swarm_checks import InputError, whole_number

Range = float | tuple[float, float] | None


class _Tuned(BaseEstimator):
    """Searches by cross-validation on the rows given to `fit`, and refits on all of them.

    X may be a data frame with text columns and missing values.

    Parameters
    ----------
    n_trials : int, default 60
    sampler : str, default "soa"
        A name from `optuna_swarm.sampler_names()`.
    cv, gamma, alpha, kernel, feature_widths, max_features, max_vectors, scoring, n_threads
        As for `rvm.objective.RVMObjective`.
    keep_outliers : bool, default False
        Set no row or cell aside. By default, a value that is clearly an error is.
    sparsest : bool, default True
        Keep the sparsest trial whose error is near the lowest, or else that of the lowest.
    random_state : int, RandomState or None, default 0
        Seeds the folds and the sampler.

    Attributes
    ----------
    best_estimator_ : the fitted model, which is what `save_model` and `export_c` write
    best_params_, cv_score_ : the parameters of that model, and its cross-validated error
    feature_relevance_ : each column's share of the variation that the features explain
    study_ : the Optuna study
    """

    def __init__(
        self,
        n_trials: int = DEFAULT_TRIALS,
        *,
        sampler: str = DEFAULT_SAMPLER,
        cv: Any = 5,
        gamma: Range = None,
        alpha: Range = None,
        kernel: str | Sequence[str] | None = None,
        feature_widths: bool = True,
        max_features: int | None = None,
        max_vectors: int | None = None,
        scoring: str | None = None,
        keep_outliers: bool = False,
        sparsest: bool = True,
        n_threads: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_trials = n_trials
        self.sampler = sampler
        self.cv = cv
        self.gamma = gamma
        self.alpha = alpha
        self.kernel = kernel
        self.feature_widths = feature_widths
        self.max_features = max_features
        self.max_vectors = max_vectors
        self.scoring = scoring
        self.keep_outliers = keep_outliers
        self.sparsest = sparsest
        self.n_threads = n_threads
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None
    ) -> Self:
        """Rows of one group stay on one side of a fold. With times, folds train on the past.

        The weights say how much the rows matter beside each other, in the fits and in the scores.
        """
        settings = self.get_params(deep=False)
        n_trials = whole_number("n_trials", settings.pop("n_trials"), 1)
        seed, sparsest = settings.pop("random_state"), settings.pop("sparsest")
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31))
        sampler = make_sampler(settings.pop("sampler"), seed=seed)

        X, y = self._table(X, reset=True), column_or_1d(y, warn=True)
        check_size(*X.shape)
        if len(y) < 2:
            raise InputError(f"Cross-validation needs more rows than {len(y)} sample(s).")
        settings["task"] = self._task(y)
        objective = RVMObjective(
            X, y, sample_weight=sample_weight, groups=groups, times=times, seed=seed, **settings
        )
        with optuna_logging(logging.ERROR):
            study = optuna.create_study(sampler=sampler, pruner=HopelessPruner())
            optimize_until(study, objective, n_trials)
        chosen = objective.choose(study).kept(sparsest)
        self.best_estimator_ = objective.fit_trial(chosen)
        self.best_params_, self.cv_score_ = objective.params_of(chosen), chosen.value
        self.feature_relevance_, self.study_ = objective.feature_relevance, study
        return self

    @property
    def coef_(self) -> np.ndarray:
        """With `kernel="linear"`, a slope for each column of X, in its own units."""
        return np.asarray(self.best_estimator_.coef_)

    @property
    def intercept_(self) -> Any:
        return self.best_estimator_.intercept_

    def notes(self, X: Any) -> Any:
        """For each row, which inputs are blank, new or outside the training data, if any are."""
        return self._call("notes", X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _task(self, y: np.ndarray) -> str:
        raise NotImplementedError

    def _call(self, method: str, X: Any, *arguments: Any) -> Any:
        check_is_fitted(self, "best_estimator_")
        return getattr(self.best_estimator_, method)(self._table(X, reset=False), *arguments)

    def _table(self, X: Any, reset: bool) -> Any:
        """A data frame passes as it is, since the model finds the columns that it needs by name."""
        if hasattr(X, "columns"):
            return validate_data(self, X, skip_check_array=True) if reset else X
        return validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")


class TunedRVR(RegressorMixin, _Tuned):
    """A relevance vector regressor that tunes itself. Its base class lists the other parameters.

    Parameters
    ----------
    noise : float or (low, high), optional
        Fix the noise, or set its range, as a share of the target's variance.
    task : {"regression", "counts"}, default "regression"
    target_range : "auto", (low, high) or None, default "auto"
        What the target can be, as for `rvm.RVR`.
    """

    def __init__(
        self,
        n_trials: int = DEFAULT_TRIALS,
        *,
        task: str = "regression",
        sampler: str = DEFAULT_SAMPLER,
        cv: Any = 5,
        gamma: Range = None,
        alpha: Range = None,
        noise: Range = None,
        target_range: str | tuple[float | None, float | None] | None = "auto",
        kernel: str | Sequence[str] | None = None,
        feature_widths: bool = True,
        max_features: int | None = None,
        max_vectors: int | None = None,
        scoring: str | None = None,
        keep_outliers: bool = False,
        sparsest: bool = True,
        n_threads: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        super().__init__(
            n_trials,
            sampler=sampler,
            cv=cv,
            gamma=gamma,
            alpha=alpha,
            kernel=kernel,
            feature_widths=feature_widths,
            max_features=max_features,
            max_vectors=max_vectors,
            scoring=scoring,
            keep_outliers=keep_outliers,
            sparsest=sparsest,
            n_threads=n_threads,
            random_state=random_state,
        )
        self.task = task
        self.noise = noise
        self.target_range = target_range

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean and, if asked, the standard deviation of a new observation."""
        return self._call("predict", X, return_std)

    def predict_interval(self, X: Any, coverage: Any = 0.95) -> Any:
        """Bounds that hold this share of new observations, with a column for each of several."""
        return self._call("predict_interval", X, coverage)

    def _task(self, y: np.ndarray) -> str:
        if self.task not in ("regression", "counts"):
            raise InputError(f"task must be regression or counts, not {self.task!r}.")
        return self.task


class TunedRVC(ClassifierMixin, _Tuned):
    """A relevance vector classifier that tunes itself. Its base class lists the parameters."""

    @property
    def classes_(self) -> np.ndarray:
        return np.asarray(self.best_estimator_.classes_)

    def predict(self, X: Any) -> Any:
        return self._call("predict", X)

    def predict_proba(self, X: Any) -> Any:
        return self._call("predict_proba", X)

    def decision_function(self, X: Any) -> Any:
        return self._call("decision_function", X)

    def _task(self, y: np.ndarray) -> str:
        check_classification_targets(y)
        return "classification"
