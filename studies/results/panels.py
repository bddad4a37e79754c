"""How well a model ranks the rows of each date in a panel."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd

from rvm.tabular import TimeSplit
from studies.output.records import RankCorrelation
from studies.problem import Problem
from studies.results.plain import Answers

_MIN_ROWS_PER_DATE = 3  # the rank correlation of two rows is always 1 or -1
_DATE_NAME = re.compile(r"(?<![a-z])(date|day|week|month|quarter|year|period|time)|日期|日付")


def compute_rank_correlation(model: Any, problem: Problem) -> RankCorrelation | None:
    """Return the mean Spearman correlation within the test dates, or None if this is no panel.

    Two classes are ranked by the probability of the second. More classes have no order.
    """
    if (all_dates := _get_dates(problem)) is None:
        return None
    dates = pd.factorize(all_dates[problem.test])[0]
    is_shared = np.bincount(dates)[dates] >= _MIN_ROWS_PER_DATE
    if 2 * is_shared.sum() <= len(dates):
        return None
    X, y, _ = problem.rows(problem.test[is_shared])
    dates, answers = dates[is_shared], Answers.of(model, X)
    predicted = answers.values
    if answers.classes_ is not None:
        if len(answers.classes_) != 2:
            return None
        y, predicted = y == answers.classes_[1], predicted[:, 1]
    ranks = pd.DataFrame({"actual": y, "predicted": predicted}).groupby(dates).rank()
    ranks -= ranks.groupby(dates).transform("mean")
    products = (ranks["actual"] * ranks["predicted"]).groupby(dates).sum()
    squares = (ranks**2).groupby(dates).sum()
    # A date with a constant target has no order to find. A constant prediction finds none: 0.
    correlations = (products / np.sqrt(squares.prod(axis=1)))[squares["actual"] > 0].fillna(0)
    if (date_count := len(correlations)) == 0:
        return None
    error = float(correlations.std()) / math.sqrt(date_count) if date_count > 1 else None
    return RankCorrelation(
        mean=float(correlations.mean()), standard_error=error, n_dates=date_count
    )


def _get_dates(problem: Problem) -> np.ndarray | None:
    """Return a label of each row's date: its time, or a group that is named as a date."""
    split = problem.split
    if isinstance(split, TimeSplit):
        return split.times
    return split.groups if any(_DATE_NAME.search(name.lower()) for name in split.by) else None
