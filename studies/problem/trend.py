"""Whether a column that counts time should also be a feature."""

import warnings

import numpy as np
import pandas as pd

from rvm.tabular import Split, Task, find_extremes, make_table_model, subsample, unusable_columns

_MOST_ROWS, _FOLDS = 1500, 3
_STEADY = 0.9  # a rank correlation
_CLEAR_GAIN = 0.8  # a linear model's error with the column, over its error without


def carries_a_trend(name: str, X: pd.DataFrame, y: np.ndarray, task: Task, split: Split) -> bool:
    """Whether the target moves steadily with this column, alone or given the other columns.

    All future rows lie beyond the column's known values. That is worth the risk for a steady trend,
    such as a battery's wear. Otherwise the model would only use it to remember the past.
    """
    strata = task.strata(y)
    # One extreme value would decide both errors.
    numbers = [strata, *X.select_dtypes("number").to_numpy(float, na_value=np.nan).T]
    is_sound = ~np.any([find_extremes(values) for values in numbers], axis=0)
    rows = subsample(np.flatnonzero(is_sound | (not is_sound.any())), strata, _MOST_ROWS, seed=0)
    X, y, strata, split = X.iloc[rows], y[rows], strata[rows], split.take(rows)
    X = X.drop(columns=list(unusable_columns(X, row_numbers=False)))
    if name not in X or len(np.unique(split.groups)) <= _FOLDS + 1 or not np.ptp(strata):
        return False
    if X.shape[1] == 1 or abs(X[name].rank().corr(pd.Series(strata, X.index).rank())) > _STEADY:
        return True
    folds = [
        (train, test)
        for train, test in split.folds(_FOLDS, strata, seed=0)
        if len(np.unique(strata[train])) > 1
    ]

    def loss(features: pd.DataFrame) -> float:
        model = make_table_model(task.linear_baseline())
        return sum(
            task.loss(model.fit(features.iloc[train], y[train]), features.iloc[test], y[test])
            for train, test in folds
        )

    with warnings.catch_warnings(action="ignore"):  # of a baseline's iteration limit
        return loss(X) < _CLEAR_GAIN * loss(X.drop(columns=name))
