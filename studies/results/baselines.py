"""The models that are set beside the tuned RVM, on the same folds and test rows.

All of them see standardised features, without the learned widths.
"""

import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna

from rvm.arrays import Array, Indices
from rvm.objective import HopelessPruner, RVMObjective, median_gamma
from rvm.tabular import Dataset, Task, with_true_shares
from studies.output import BaselineRun, UntunedSummary
from studies.problem import Problem
from studies.results.scoring import score_on_test

MAX_SVM_TRIALS, MAX_SVM_STEPS = 40, 50_000
# On all of a large table, a kernel model that is only there to compare with would take longest.
MAX_BASELINE_ROWS = 10_000


@dataclass(frozen=True)
class _Fold:
    train: Indices
    scored: Indices
    weights: Array | None  # of the scored rows
    class_factors: Array | None


def baseline_names(task: Task) -> list[str]:
    return ["untuned", task.support_vector_name, "linear"]


def score_untuned(objective: RVMObjective, problem: Problem) -> UntunedSummary:
    estimator, data = _untuned(objective), objective.data
    started = time.monotonic()
    model = data.fit_standardised(estimator, data.sample(MAX_BASELINE_ROWS, data.seed))
    seconds = time.monotonic() - started
    return UntunedSummary(
        params={"kernel": estimator.kernel, "gamma": estimator.gamma},
        n_vectors=model.n_basis_functions_,
        test=score_on_test(model, problem),
        seconds=seconds,
    )


def run_baseline(
    name: str, objective: RVMObjective, problem: Problem, n_trials: int
) -> BaselineRun:
    data, folds = objective.data, _folds(objective)
    started = time.monotonic()
    rows = data.sample(len(data.y) if name == "linear" else MAX_BASELINE_ROWS, data.seed)
    with warnings.catch_warnings(action="ignore"):  # of iteration limits, which bound the time
        if name == data.task.support_vector_name:
            estimator, score = _tuned_svm(data, folds, min(n_trials, MAX_SVM_TRIALS))
        else:
            estimator = _untuned(objective) if name == "untuned" else data.task.linear_baseline()
            score = _cross_validate(estimator, data, folds, None)
        model = data.fit_standardised(estimator, rows)
    return BaselineRun(
        cv_score=score,
        n_vectors=_count_vectors(model.rvm_),
        test=score_on_test(model, problem),
        seconds=time.monotonic() - started,
        n_trials=n_trials,
    )


def _untuned(objective: RVMObjective) -> Any:
    """An RVM whose kernel width is half the median distance between rows."""
    return objective.task.estimator(
        gamma=_usual_gamma(objective.data),
        max_vectors=objective.max_vectors,
        warn_at_limit=False,
    )


def _usual_gamma(data: Dataset) -> float:
    return median_gamma(data.standardised(data.sample(MAX_BASELINE_ROWS, data.seed)))


def _folds(objective: RVMObjective) -> list[_Fold]:
    """The objective's folds, with the rows and the weights by which it scores the RVM."""
    data, folds = objective.data, []
    for fold, (train, held_out) in zip(objective.folds, data.divisions, strict=True):
        scored = held_out[fold.scored]
        # Only a sample of classes is out of proportion, and no class is ever found mistyped.
        weights = data.weights[scored] if data.task.is_number else fold.test_weights
        folds.append(_Fold(train, scored, weights, fold.class_factors))
    return folds


def _cross_validate(
    estimator: Any, data: Dataset, folds: list[_Fold], trial: optuna.Trial | None
) -> float:
    errors = []
    for step, fold in enumerate(folds):
        model = with_true_shares(data.fit_standardised(estimator, fold.train), fold.class_factors)
        X, y = data.frame.iloc[fold.scored], data.y[fold.scored]
        errors.append(data.task.loss(model, X, y, fold.weights))
        if trial is not None:
            trial.report(float(np.mean(errors)), step)
            if step + 1 < len(folds) and trial.should_prune():
                raise optuna.TrialPruned
    return float(np.mean(errors))


def _tuned_svm(data: Dataset, folds: list[_Fold], n_trials: int) -> tuple[Any, float]:
    """The best support vector machine that TPE finds, unfitted, and its CV error."""
    gamma = _usual_gamma(data)

    def build(trial: Any) -> Any:
        def suggest(name: str, low: float, high: float) -> float:
            return float(trial.suggest_float(name, low, high, log=True))

        return data.task.support_vector_baseline(
            suggest,
            data.seed,
            C=suggest("C", 0.1, 1000),
            gamma=suggest("gamma", gamma / 30, gamma * 10),
            max_iter=MAX_SVM_STEPS,
        )

    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=data.seed), pruner=HopelessPruner()
    )
    study.optimize(lambda trial: _cross_validate(build(trial), data, folds, trial), n_trials)
    return build(study.best_trial), study.best_value


def _count_vectors(estimator: Any) -> int:
    """Look through scikit-learn's wrappers for the support or relevance vectors."""
    if hasattr(estimator, "calibrated_classifiers_"):
        estimator = estimator.calibrated_classifiers_[0].estimator
    while hasattr(estimator, "regressor_"):
        estimator = estimator.regressor_
    return len(getattr(estimator, "support_", getattr(estimator, "relevance_", ())))
