"""The score on new combinations, for a table whose rows repeat in all inputs but one.

A concrete mix is tested at several ages. A random split then puts most test mixes among the
training rows too, so the test score says little about a mix that was never made.
"""

import dataclasses
import math
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from rvm.arrays import Indices
from rvm.tabular import RegressionScores, TableModel, unusable_columns
from studies.output.records import NewCombinationScores
from studies.problem import Problem
from studies.results.plain import Answers
from swarm_checks import InputError

_FOLD_COUNT = 5
_MAX_FITTED_ROWS = 10_000  # over all folds; one fold of a larger table has enough test rows


def score_new_combinations(model: TableModel, problem: Problem) -> NewCombinationScores | None:
    """Score test rows with fits that exclude their combinations, if most test rows repeat one.

    The test rows that are new anyway are few, and often unlike the rest. So the test combinations
    are divided into folds, and `model` is refitted without the training rows of each fold.
    """
    if problem.split.kind == "time" or (found := _find_combinations(problem)) is None:
        return None
    varying_column, keys = found
    train, test = problem.train, problem.test
    test_keys = np.random.default_rng(0).permutation(pd.unique(keys[test]))
    folds = np.array_split(test_keys, min(_FOLD_COUNT, len(test_keys)))
    held_out, models = [], []
    for fold in folds[: math.ceil(_MAX_FITTED_ROWS / len(train))]:
        is_in_fold = np.isin(keys, fold)
        fitted_rows, scored_rows = train[~is_in_fold[train]], test[is_in_fold[test]]
        if len(np.unique(problem.y[fitted_rows])) < 2:
            return None
        try:
            models.append(
                clone(model).fit(*problem.rows(fitted_rows), problem.split.take(fitted_rows))
            )
        except InputError:  # the remaining rows cannot be fitted, as when no input varies
            return None
        held_out.append(scored_rows)
    rows = np.concatenate(held_out)
    if problem.weights is not None and not problem.weights[rows].any():
        return None
    return NewCombinationScores(
        n_test=len(rows),
        test=_pool_scores(models, held_out, problem),
        varying_column=varying_column,
        n_repeated=_count_repeats(keys, problem),
    )


def _find_combinations(problem: Problem) -> tuple[str, np.ndarray] | None:
    """Return the column that varies, and a hash of each row's other inputs.

    A grid or a few categories repeat by chance, and would in new rows too. So only the repeats
    count that exceed those of independently shuffled columns. With two inputs there are none.
    """
    X, majority = problem.X, len(problem.test) / 2
    names = X.columns.difference(list(unusable_columns(X, row_numbers=False)), sort=False)

    def hash_column(name: str) -> np.ndarray:
        codes = pd.factorize(X[name], use_na_sentinel=False)[0]
        rng = np.random.default_rng(names.get_loc(name))
        return rng.integers(2**64, size=codes.max() + 1, dtype=np.uint64)[codes]

    total, unrepeated = np.zeros(len(X), dtype=np.uint64), []
    for name in names:
        total += (hashes := hash_column(name))
        if _count_repeats(hashes, problem) <= majority:
            unrepeated.append(name)
        if len(unrepeated) > 1:
            return None
    repeat_counts = {
        name: _count_repeats(total - hash_column(name), problem) for name in unrepeated or names
    }
    if max(repeat_counts.values(), default=0) <= majority:
        return None
    varying_column = max(repeat_counts, key=repeat_counts.__getitem__)
    rng, shuffled = np.random.default_rng(0), np.zeros_like(total)
    for name in names.drop(varying_column):
        shuffled += rng.permutation(hash_column(name))
    if repeat_counts[varying_column] - _count_repeats(shuffled, problem) <= majority:
        return None
    return varying_column, total - hash_column(varying_column)


def _count_repeats(keys: np.ndarray, problem: Problem) -> int:
    """Return the number of test rows whose key a training row has too."""
    return int(pd.Index(keys[problem.test]).isin(keys[problem.train]).sum())


def _pool_scores(models: list[TableModel], held_out: list[Indices], problem: Problem) -> Any:
    """Return the task's scores over all `held_out` rows, each fold predicted by its own model."""
    folds = list(zip(models, held_out, strict=True))
    answers = [Answers.of(model, problem.X.iloc[rows]) for model, rows in folds]
    # A fit may lack a rare class, whose probability is then 0.
    table = pd.concat(pd.DataFrame(part.values, columns=part.classes_) for part in answers)
    if problem.task.is_number:
        pooled = Answers(table[0].to_numpy())
    else:
        table = table.fillna(0).sort_index(axis=1)
        pooled = Answers(table.to_numpy(), table.columns.to_numpy())
    _, y, weights = problem.rows(np.concatenate(held_out))
    scores = problem.task.scores(pooled, np.arange(len(y)), y, weights)
    if not isinstance(scores, RegressionScores):
        return scores
    lower, upper = np.hstack(
        [model.predict_interval(problem.X.iloc[rows]) for model, rows in folds]
    )
    return dataclasses.replace(scores, coverage=float(np.mean((lower <= y) & (y <= upper))))
