"""Scoring a finished model on the test rows."""

import dataclasses
import math
from typing import Any

import numpy as np
from optuna.trial import FrozenTrial
from sklearn.base import clone

from rvm.objective import N_VECTORS, RVMObjective, error_of, refit_model
from rvm.tabular import (
    RECENT_ERRORS,
    Effects,
    FoldPredictions,
    Predictions,
    Scores,
    TableModel,
    TableRegressor,
    TimeSplit,
    explain,
    model_warnings,
    subsample,
)
from studies.output import ModelSummary, SplitRecord, TrialSummary
from studies.output.records import SubsetScores
from studies.problem import Problem
from studies.results.combinations import score_new_combinations
from studies.results.edges import range_warnings
from studies.results.panels import compute_rank_correlation
from studies.results.suspects import describe_suspects
from studies.results.trust import judge
from studies.table import add_spellings
from swarm_checks.threads import in_threads

_BLOCKS, _MOST_BLOCK_ROWS = 5, 2000


def fit_trial(trial: FrozenTrial, objective: RVMObjective, problem: Problem) -> TableModel:
    """The trial's model on all training rows. It reads new rows as the table was read."""
    model: TableModel = objective.fit_trial(trial)
    model.set_params(reading=add_spellings(problem.reading, problem.spellings, model))
    return _with_history(model, problem)


def model_to_save[Summary: ModelSummary](
    model: TableModel,
    summary: Summary,
    trial: FrozenTrial,
    objective: RVMObjective,
    problem: Problem,
    refit: bool | None,
) -> tuple[TableModel, Summary]:
    """Return the final model, and `summary` with the figures that only a saved model gets."""
    summary = dataclasses.replace(
        summary,
        new_combinations=score_new_combinations(model, problem),
        rank_correlation=compute_rank_correlation(model, problem),
    )
    model, n_rows = refitted(model, trial, objective, problem, refit)
    return model, dataclasses.replace(summary, n_refit=n_rows, n_vectors=model.n_basis_functions_)


def refitted(
    model: TableModel,
    trial: FrozenTrial,
    objective: RVMObjective,
    problem: Problem,
    refit: bool | None,
) -> tuple[TableModel, int | None]:
    """In time the newest rows matter most, so once they have been scored they are fitted too."""
    if not (problem.split.kind == "time" if refit is None else refit):
        return model, None
    rows = np.delete(np.arange(len(problem.y)), list(problem.extended.warm_up))
    folds = [
        FoldPredictions(np.searchsorted(rows, problem.train[fold.rows]), fold.values)
        for fold in objective.settle_final_fit(trial).folds
    ]
    if isinstance(model, TableRegressor):  # the test rows are one more fold, and the most recent
        predicted = model.predict_centres(problem.X.iloc[problem.test])
        folds.append(FoldPredictions(np.searchsorted(rows, problem.test), predicted))
    model = refit_model(model, objective, *problem.rows(rows), problem.split.take(rows), folds)
    return _with_history(model, problem), len(rows)


def _with_history(model: TableModel, problem: Problem) -> TableModel:
    bare = problem.extended.bare
    return model if bare is None else model.learn_history(problem.X.loc[bare.index], bare)


def score_on_blocks(model: TableModel, objective: RVMObjective, problem: Problem) -> float | None:
    """Cross-validate the model's settings on five blocks of consecutive training rows.

    This is done only where the order of the rows casts doubt on a random split.
    """
    if not problem.is_order_doubtful:
        return None
    task, y = problem.task, problem.y
    is_sound = objective.data.is_fitted_on.copy()
    is_sound[model.excluded_rows_] = False
    rows = subsample(problem.train[is_sound], task.strata(y), _MOST_BLOCK_ROWS, seed=0)

    def loss_on(block: np.ndarray) -> float | None:
        others = np.setdiff1d(rows, block)
        if len(np.unique(y[others])) < 2:
            return None
        return task.loss(clone(model).fit(*problem.rows(others)), *problem.rows(block))

    found = in_threads(loss_on, np.array_split(rows, _BLOCKS), objective.n_threads)
    losses = [loss for loss in found if loss is not None]
    return float(np.mean(losses)) if losses and np.isfinite(losses).all() else None


def _add_recent_errors(problem: Problem, model: Any) -> Problem:
    """Return the problem with the factor by which a forecast's errors scale its intervals."""
    if not getattr(model, "follows_recent_errors", False):
        return problem
    assert isinstance(problem.split, TimeSplit)
    ratios = model.measure_recent_errors(problem.X, problem.y, problem.split.steps)
    return dataclasses.replace(problem, X=problem.X.assign(**{RECENT_ERRORS: ratios}))


def score_on_test(model: Any, problem: Problem) -> Scores:
    return problem.task.scores(model, *problem.rows(problem.test))


def _score_without_suspects(model: Any, problem: Problem) -> SubsetScores | None:
    if len(problem.suspect_rows) == 0:
        return None
    rows = problem.unsuspected_rows
    return SubsetScores(n_test=len(rows), test=problem.task.scores(model, *problem.rows(rows)))


def describe_model(
    model: Any, trial: FrozenTrial, best: FrozenTrial, objective: RVMObjective, problem: Problem
) -> ModelSummary:
    """The model of `trial`, from a search in which `best` had the lowest error."""
    problem = _add_recent_errors(problem, model)
    params, test = objective.params_of(trial), score_on_test(model, problem)
    verdict = judge(model, test, error_of(trial), objective.data, problem)
    return ModelSummary(
        n_rows=len(problem.y),
        n_train=len(problem.train),
        trial=trial.number,
        params=params,
        cv_score=error_of(trial),
        n_vectors=model.n_basis_functions_,
        test=test,
        warnings=[
            *verdict.distrust,
            *model_warnings(
                model,
                objective.data,
                problem.target,
                params.get("max_vectors", math.inf) < objective.max_vectors,
            ),
            *describe_suspects(problem),
            *range_warnings(best, objective),
        ],
        split=describe_split(problem),
        n_test=len(problem.test),
        test_standard_errors=verdict.standard_errors,
        baselines=verdict.baselines,
        distrust=verdict.distrust,
        without_suspects=_score_without_suspects(model, problem),
    )


def describe_split(problem: Problem) -> SplitRecord:
    return SplitRecord(problem.split.kind, list(problem.split.by))


def describe_trial(trial: FrozenTrial, objective: RVMObjective) -> TrialSummary:
    return TrialSummary(
        number=trial.number,
        params=objective.params_of(trial),
        cv_score=error_of(trial),
        n_vectors=trial.user_attrs.get(N_VECTORS),
    )


def effects_in(
    model: TableModel, summary: ModelSummary, trial: FrozenTrial, objective: RVMObjective
) -> Effects:
    fits = list(zip(objective.folds, objective.fit_folds(trial), strict=True))
    n_rows = summary.n_refit or summary.n_train
    return explain(model, n_rows, fits, objective.data, objective.prior.relevance)


def predictions_on_test(model: Any, problem: Problem) -> Predictions:
    """What the report's figures show of the test rows."""
    problem = _add_recent_errors(problem, model)
    rows = problem.split.in_order(problem.test)
    times, series = (
        None if labels is None else labels[rows]
        for labels in (problem.time_labels, problem.series_labels)
    )
    X, y = problem.X.iloc[rows], problem.y[rows]
    return problem.task.predictions_type.of(model, X, y, times, series)
