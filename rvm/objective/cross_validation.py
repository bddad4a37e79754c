"""An Optuna objective that tunes an RVM by cross-validation."""

import functools
import math
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import joblib
import numpy as np
import optuna
from optuna.trial import BaseTrial, FrozenTrial
from sklearn.base import clone

from rvm.estimator import DEFAULT_MAX_VECTORS, BaseRVM
from rvm.objective import earlier_trials
from rvm.objective.earlier_trials import FINGERPRINT, FINGERPRINT_VERSION, LATER_FINGERPRINT
from rvm.objective.final_fit import FinalFit, keep_inferences, settle_final_fit
from rvm.objective.fitting import FoldFitter
from rvm.objective.search_space import SEARCHABLE_KERNELS, Range, SearchSpace
from rvm.objective.selection import (
    FAILURE,
    FOLD_ERRORS,
    N_VECTORS,
    Choice,
    choose,
    pick,
    report_estimate,
)
from rvm.tabular import (
    Anchor,
    Dataset,
    Fold,
    History,
    Limits,
    Prior,
    Split,
    TableModel,
    make_table_model,
)
from rvm.target_range import GivenRange, check_target_range
from swarm_checks import InputError, refuse_changes, whole_number
from swarm_checks.threads import in_threads

_CLEARLY_BETTER = 0.93  # a share of the other's RMSE


class RVMObjective:
    """Suggests gamma, alpha and noise on log scales and returns the cross-validated error.

    Imputation, encoding, scaling and the teacher are learned inside each fold. The running mean of
    the folds' errors is reported after each fold, so Optuna's pruners work. A pruned trial's value
    is an estimate of its error on all folds.

    Parameters
    ----------
    X : array or data frame
        Raw features. Text columns and missing values are welcome.
    y : array
    cv : int, float or scikit-learn splitter, default 5
        A number of folds, or the share of one validation set. They are the same in every trial,
        stratified on y, with repeated rows on one side.
    seed : int, default 0
    sample_weight : array, optional
        How much each row matters beside the others, in the fits and in the error.
    task : {"regression", "classification", "counts"}, optional
        The error is the RMSE in y's units, the log loss or the Poisson deviance. By default, text
        labels or two values mean classification.
    scoring : {"rmse", "mae"}, optional
        Another error than the task's own, for a target of numbers.
    gamma, alpha, noise : float or (low, high), optional
        Fix a parameter or set its range. By default the ranges come from the data.
    kernel : str or list of str, optional
        By default "rbf" or "matern", whichever is more like the teacher's. A list is searched, with
        `degree` and `coef0` where they apply; "auto" lists all five.
    groups : array, optional
        Rows of one group stay on one side of every fold.
    times : array, optional
        Folds train on the past and score the future, `gap` time steps apart.
    split : rvm.tabular.Split, optional
        A ready-made rule for holding rows out, in place of `groups`, `times` and `gap`.
    feature_widths : bool, default True
        Learn a relative width per feature, and leave out the useless ones.
    max_features, max_vectors : int, optional
        Hard limits on the model.
    front : bool, default False
        Search a limit on the size too, and return the error and the number of basis functions.
        The study needs `directions=["minimize", "minimize"]`, and no trial is pruned.
    target_range : "auto", (low, high) or None, default "auto"
        What the target can be, as for `RVR`. It limits the final model, and no trial's score.
    optional : list of names, optional
        Columns, such as many lags, of which each fold keeps only a few that help.
    anchor : rvm.tabular.Anchor, optional
        Fit a drifting target relative to one column, its recent level. Errors stay in y's units.
    history : rvm.tabular.History, optional
        How some columns of X were made from earlier rows, as `studies.tune` makes them.
    keep_outliers : bool, default False
        Set no row or cell aside. By default, a value that is clearly an error is.
    drop_row_numbers : bool, default True
        Leave out a data frame's columns that only number its rows.
    nan_penalty : float, optional
        Return this for a fit that goes NaN, infinite or singular. By default it is pruned.
    n_threads : int, optional
        How many cores the folds share; by default, all. Results are the same.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        cv: Any = 5,
        seed: int = 0,
        sample_weight: Any = None,
        task: str | None = None,
        scoring: str | None = None,
        gamma: Range | None = None,
        alpha: Range | None = None,
        noise: Range | None = None,
        kernel: str | Sequence[str] | None = None,
        groups: Any = None,
        times: Any = None,
        gap: int = 0,
        split: Split | None = None,
        feature_widths: bool = True,
        max_features: int | None = None,
        max_vectors: int | None = None,
        front: bool = False,
        target_range: GivenRange = "auto",
        optional: Collection[Any] = (),
        anchor: Anchor | None = None,
        history: History | None = None,
        keep_outliers: bool = False,
        drop_row_numbers: bool = True,
        nan_penalty: float | None = None,
        n_threads: int | None = None,
    ) -> None:
        if max_features is not None:
            max_features = whole_number("max_features", max_features, 1)
        max_vectors = DEFAULT_MAX_VECTORS if max_vectors is None else max_vectors
        n_threads = joblib.cpu_count() if n_threads is None else n_threads
        self.max_features = max_features
        self.max_vectors = whole_number("max_vectors", max_vectors, 1)
        self.n_threads = whole_number("n_threads", n_threads, 1)
        self.data = Dataset(
            X,
            y,
            sample_weight=sample_weight,
            task=task,
            scoring=scoring,
            cv=cv,
            split=split,
            groups=groups,
            times=times,
            gap=gap,
            seed=seed,
            drop_row_numbers=drop_row_numbers,
            optional=optional,
            anchor=anchor,
            history=history,
            keep_outliers=bool(keep_outliers),
        )
        self.task = self.data.task
        self.space = SearchSpace.of(self.task, kernel, gamma=gamma, alpha=alpha, noise=noise)
        self.feature_widths = feature_widths
        self.nan_penalty = nan_penalty
        self.history = history
        self.front = bool(front)
        self.target_range = target_range
        self._final_fits: dict[tuple[Any, ...], FinalFit] = {}  # by parameters, for a refit
        if self.task.is_number:
            check_target_range(target_range, self.data.y)  # fail before the search
        elif target_range not in ("auto", None):
            raise InputError("Classes have no range. A target's range is for numbers and counts.")

    @property
    def limits(self) -> Limits:
        return Limits(self.feature_widths, self.max_features, self.space.kernels == ("linear",))

    @functools.cached_property
    def folds(self) -> list[Fold]:
        prepare = functools.partial(self.data.prepare_fold, limits=self.limits)
        return list(in_threads(prepare, range(len(self.data.divisions)), self.n_threads))

    @functools.cached_property
    def prior(self) -> Prior:
        """The final model's widths and teacher, for the usable columns: the mean of the folds'."""
        priors = [fold.prior for fold in self.folds]
        mean = Prior.mean_of(priors, self.max_features)
        if not self.data.is_taught or mean.is_ridge:
            return mean
        # If the folds found different optima, their mean may be worse than one of them.
        errors = list(in_threads(self.data.left_out_error, [mean, *priors], self.n_threads))
        best = int(np.argmin(errors[1:]))
        return priors[best] if errors[best + 1] < _CLEARLY_BETTER * errors[0] else mean

    @functools.cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """Each continuous parameter's range; both ends are equal for a fixed one."""
        teachers = [fold.course.teacher for fold in self.folds]
        error = float(np.median([teacher.error_share for teacher in teachers]))
        held_out = 0.0
        if self.data.is_clustered and "noise" in self.task.searched:
            held_out = float(np.median([fold.teachers_error for fold in self.folds]))
        return self.space.ranges(teachers[0].rows, self.prior, error, held_out)

    @functools.cached_property
    def _fitter(self) -> FoldFitter:
        settings = {**self.task.solver_settings(self.prior.noise), **self.task.unbounded}
        settings |= {"max_vectors": self.max_vectors, "warn_at_limit": False}
        fixed = [name for name, (low, high) in self.ranges.items() if low == high]
        return FoldFitter(self.folds, self.task, settings, fixed, self.n_threads)

    @property
    def feature_relevance(self) -> dict[Any, float]:
        """Each column's share of the variation that the features explain; 0 if it is left out."""
        shares = self.data.per_column(self.prior.relevance).tolist()
        return dict(zip(self.data.frame.columns, shares, strict=True))

    @property
    def fingerprint(self) -> dict[str, Any]:
        """What must stay the same for two trials' errors to be comparable."""
        return {
            "version": FINGERPRINT_VERSION,
            "task": self.task.name,
            "scoring": self.task.scoring,
            **self.data.fingerprint,
            **self.space.fingerprint,
            "feature_widths": self.feature_widths,
            "max_features": self.max_features,
            "max_vectors": self.max_vectors,
            "front": self.front,
            "keep_outliers": self.data.keep_outliers,
        }

    def check_study(self, study: optuna.Study) -> None:
        """Record the fingerprint on a new study, and refuse one that was begun with another."""
        self._check(study)

    def _check(self, study: optuna.Study) -> bool:
        """Return whether the study is outdated."""
        if study.directions != [optuna.study.StudyDirection.MINIMIZE] * (1 + self.front):
            raise InputError(
                "With front=True, RVMObjective returns an error and a size, and the study must "
                "minimize both."
                if self.front
                else "RVMObjective returns an error, so the study must minimize. For a second "
                "objective, the size, pass front=True."
            )
        now, before = self.fingerprint, study.user_attrs.get(FINGERPRINT)
        if before is None:
            study.set_user_attr(FINGERPRINT, now)
            with warnings.catch_warnings(action="ignore"):  # Optuna calls it experimental
                names = [f"CV {self.task.metric}", "basis functions"][: len(study.directions)]
                study.set_metric_names(study.metric_names or names)
        elif earlier_trials.is_earlier(before):
            refuse_changes("This study", earlier_trials.users_choices(before, now, self.data), now)
            refuse_changes("This study", study.user_attrs.get(LATER_FINGERPRINT, {}), now)
        else:
            refuse_changes("This study", before, now)
        return earlier_trials.is_earlier(before)

    def is_outdated(self, study: optuna.Study) -> bool:
        """Whether an earlier release began the study, so that its scores do not compare."""
        return earlier_trials.is_earlier(study.user_attrs.get(FINGERPRINT))

    def start_from(self, study: optuna.Study, trials: Sequence[FrozenTrial]) -> None:
        """Enqueue in an empty study the best few of another study's trials, within the ranges."""
        earlier_trials.start_from(study, earlier_trials.best_params(trials, self.ranges))

    def hand_over(self, old: optuna.Study, new: optuna.Study) -> None:
        """Prepare the study in which `optimize_until` goes on with an outdated one."""
        self.check_study(new)
        points = earlier_trials.best_params(old.get_trials(deepcopy=False), self.ranges)
        earlier_trials.hand_over(old, new, points)

    def _admit(self, trial: optuna.Trial) -> bool:
        """Check the trial's study, and return whether a pruner may compare it with the others."""
        if not self._check(study := trial.study):
            return True
        if LATER_FINGERPRINT not in study.user_attrs:
            points = earlier_trials.best_params(study.get_trials(deepcopy=False), self.ranges)
            earlier_trials.join(study, self.fingerprint, points)
        trial.set_user_attr(earlier_trials.SCORED_BY, FINGERPRINT_VERSION)
        return False

    def __call__(self, trial: BaseTrial) -> Any:
        """The error or, with `front`, the error and the size."""
        may_prune = self._admit(trial) if isinstance(trial, optuna.Trial) else True
        space = self.space
        if not may_prune and space.kernels == SEARCHABLE_KERNELS:
            # Optuna refuses new choices for a parameter, and version 1 had no Matérn.
            assert isinstance(trial, optuna.Trial)
            space = replace(space, kernels=tuple(trial.study.user_attrs[FINGERPRINT]["kernel"]))
        params = space.complete(space.suggest(trial, self.ranges), self.prior)
        if self.front:
            params["max_vectors"] = trial.suggest_int("max_vectors", *self._sizes, log=True)
        errors: list[float] = []
        vectors: list[int] = []
        try:
            while (done := len(errors)) < len(self.folds):
                for score in self._fitter.scores(params, self._fitter.batch(params, done)):
                    if score.failure is not None:
                        return self._fail(trial, len(errors), score.failure)
                    errors.append(score.error)
                    vectors.append(score.n_vectors)
                    if self.front:  # Optuna takes no reports with several objectives
                        continue
                    trial.report(float(np.mean(errors)), len(errors) - 1)
                    if may_prune and len(errors) < len(self.folds) and trial.should_prune():
                        reason = f"behind the best trials after fold {len(errors)}"
                        trial.set_user_attr("pruned", reason)
                        report_estimate(trial, errors, len(self.folds))
                        raise optuna.TrialPruned(reason)
        finally:
            self._fitter.note_end(len(errors))
            if errors:
                trial.set_user_attr(FOLD_ERRORS, errors)
                trial.set_user_attr(N_VECTORS, round(float(np.mean(vectors))))
        error = float(np.mean(errors))
        return (error, round(float(np.mean(vectors)))) if self.front else error

    @property
    def _sizes(self) -> tuple[int, int]:
        """The range of the limit. Every class needs a basis function, and no row needs two."""
        n_outputs = self.task.as_gaussian(self.data.y).shape[1]
        most = min(
            self.max_vectors, n_outputs * max(len(train) for train, _ in self.data.divisions)
        )
        return min(n_outputs, most), most

    def choose(self, study: optuna.Study) -> Choice:
        """The trial of lowest error, and the sparsest one within a standard error of it."""
        return choose(self._comparable(study))

    def _comparable(self, study: optuna.Study) -> list[FrozenTrial]:
        self.check_study(study)
        if self.is_outdated(study):
            return earlier_trials.comparable_trials(study, self, self.ranges)
        return study.get_trials(deepcopy=False)

    def fit_best(
        self,
        study: optuna.Study,
        *,
        sparsest: bool = True,
        max_vectors: int | None = None,
        max_error: float | None = None,
    ) -> TableModel:
        """Fit the chosen trial, or else the one of lowest error, on all rows.

        A limit chooses another point of the front: the best within `max_vectors`, or the smallest
        whose CV error is within `max_error`.
        """
        return self.fit_trial(self.pick(study, sparsest, max_vectors, max_error))

    def pick(
        self, study: optuna.Study, sparsest: bool, max_vectors: int | None, max_error: float | None
    ) -> FrozenTrial:
        """The trial that `fit_best` fits."""
        if max_vectors is None and max_error is None:
            return self.choose(study).kept(sparsest)
        return pick(self._comparable(study), max_vectors, max_error, self.max_vectors)

    def fit_trial(self, trial: FrozenTrial) -> TableModel:
        """Fit a trial's parameters on all rows, with intervals calibrated on the folds' errors."""
        final, data = self.settle_final_fit(trial), self.data
        model = make_table_model(
            clone(final.estimator),
            prior=final.prior,
            anchor=data.anchor,
            history=self.history,
            keep_outliers=data.keep_outliers,
        )
        model.fit(data.X, data.y, data.sample_weight, data.split, final.folds)
        return keep_inferences(model)

    def settle_final_fit(self, trial: FrozenTrial) -> FinalFit:
        params = self.params_of(trial)
        if (key := tuple(params.items())) not in self._final_fits:
            widths_are_free = self.feature_widths and "gamma" not in self.space.given
            self._final_fits[key] = settle_final_fit(
                params, self._fitter, self.data, self.prior, self.target_range, widths_are_free
            )
        return self._final_fits[key]

    def fit_folds(self, trial: FrozenTrial) -> list[BaseRVM]:
        """A trial's estimators, one for each fold."""
        return self._fitter.fit_all(self.params_of(trial) | self.task.trial_settings)

    def params_of(self, trial: FrozenTrial) -> dict[str, Any]:
        """A trial's parameters, with the fixed ones."""
        return self.space.complete(trial.params, self.prior)

    def _fail(self, trial: BaseTrial, fold: int, reason: str) -> Any:
        trial.set_user_attr(FAILURE, reason)
        if self.nan_penalty is not None:
            return (self.nan_penalty, self.max_vectors) if self.front else self.nan_penalty
        if not self.front:  # or the last fold's error would become the trial's value
            trial.report(math.nan, fold)
        raise optuna.TrialPruned(reason)
