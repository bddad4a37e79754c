"""Things about the data or the result that a user should hear of, as plain sentences."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rvm.arrays import Indices
from rvm.tabular.dataset import Dataset
from rvm.tabular.decimal_shifts import FAR_RESIDUAL, estimate_scale
from rvm.tabular.outliers import TARGET
from rvm.tabular.tasks import Task
from swarm_checks import counted, first_few

_ROWS_EXAMINED = 2000
_MOST_LISTED = 10
_HOW_TO_KEEP = "--keep-outliers keeps them."
_TELLING_LOSS = 0.9  # a model tells something if its loss is below this share of that by chance


@dataclass(frozen=True)
class Cell:
    row: Any  # its label in the table's index
    column: Any
    value: float


def listed(cells: Sequence[Cell]) -> str:
    named = (f"{c.value:.10g} in row {c.row} of {c.column!r}" for c in cells)
    return first_few(named, _MOST_LISTED)


def data_warnings(data: Dataset, target: str = "target", fair: Collection[Any] = ()) -> list[str]:
    """What is known before a search. `target` is the name by which the sentences call y.

    The `fair` columns cannot give the target away, as the past of a forecast cannot.
    """
    return [*_describe_outliers(data, target), *_giveaways(data, fair)]


def model_warnings(
    model: Any, data: Dataset, target: str = "target", chose_limit: bool = False
) -> list[str]:
    """What is known once the model has been fitted on all the rows of `data`.

    A limit on the size that a search chose is there to be reached.
    """
    found = [*_describe_shifts(model, data, target), *_describe_far_targets(model, data, target)]
    if _is_nearly_constant(model, data):
        found.append("The model is nearly constant: these features say little about the target.")
    if (n_vectors := len(model.relevance_)) > 0.7 * len(data.y):
        found.append(
            f"The model keeps nearly every row ({n_vectors} of {len(data.y)}). "
            "Limit its vectors, or raise the noise."
        )
    if model.stop_reason_ == "max_vectors" and not chose_limit:
        found.append(f"The model reached its limit of {model.rvm_.max_vectors} basis functions.")
    return found


def _list_cells(data: Dataset, target: str, indices: Mapping[int, Indices]) -> list[Cell]:
    """Return the cells that `indices` gives by usable column, or by `TARGET`."""
    names = [*data.frame.columns[data.usable], target]
    values = [*data.as_given, data.y]
    return [
        Cell(data.frame.index[row], names[column], values[column][row])
        for column, rows in indices.items()
        for row in rows
    ]


def _describe_outliers(data: Dataset, target: str) -> Iterator[str]:
    errors, is_inlier = data.outliers.errors, data.outliers.is_inlier
    outcomes = {
        False: "Their rows are left out of the training",
        True: "So many rows have one that the rows stay, and these cells count as missing",
    }
    for is_kept, outcome in outcomes.items():
        indices = {column: rows[is_inlier[rows] == is_kept] for column, rows in errors.items()}
        if cells := _list_cells(data, target, indices):
            yield (
                f"Set aside {counted(len(cells), 'outlier')}, far from the rest of the column and "
                f"explained by nothing in the row: {listed(cells)}. {outcome}. Check for overflows "
                f"and sentinel values. {_HOW_TO_KEEP}"
            )
    if cells := _list_cells(data, target, data.outliers.undecided):
        yield (
            f"Kept {counted(len(cells), 'extreme input')} that may be real or an error: "
            f"{listed(cells)}. The model is fitted to them, so check them."
        )


def _describe_shifts(model: Any, data: Dataset, target: str) -> Iterator[str]:
    rows = model.excluded_rows_[data.is_fitted_on[model.excluded_rows_]]
    if cells := _list_cells(data, target, {TARGET: rows}):
        yield (
            "These targets look mistyped, as they fit with the decimal point further left: "
            f"{listed(cells)}. Their rows are left out of the training. {_HOW_TO_KEEP}"
        )


def _describe_far_targets(model: Any, data: Dataset, target: str) -> Iterator[str]:
    """Name the extreme targets that the model is fitted to, although it cannot explain them."""
    if not data.task.is_number:
        return
    rows = np.setdiff1d(np.flatnonzero(data.is_fitted_on), model.excluded_rows_)
    low, high = np.quantile(data.y[rows], [0.05, 0.95])
    extreme = rows[np.maximum(data.y[rows] - high, low - data.y[rows]) > high - low]
    if len(extreme) == 0:
        return
    rows = np.append(extreme, rows[:: len(rows) // _ROWS_EXAMINED + 1])
    frame = data.frame.iloc[rows]
    predicted = model.predict(frame)
    # The largest values of a skewed target are no outliers on the scale that the model sees.
    both = np.array([data.anchored[rows], data.anchored_targets(frame, predicted)])
    residuals = np.subtract(*(model.warp_.apply(both) if model.warp_ else both))
    sizes = np.abs(residuals - np.median(residuals[len(extreme) :]))  # outliers raise the mean
    far = np.flatnonzero(
        sizes[: len(extreme)] > FAR_RESIDUAL * estimate_scale(sizes[len(extreme) :])
    )
    named = [
        f"{data.y[rows[i]]:.10g} in row {frame.index[i]} (predicted {predicted[i]:.4g})"
        for i in far[np.argsort(-sizes[far])]
    ]
    if named:
        yield (
            f"The target {target!r} has {counted(len(named), 'extreme outlier')} that the inputs "
            f"do not explain: {first_few(named, _MOST_LISTED)}. They stay in the training and "
            "count in the predicted mean, so check them."
        )


def _is_nearly_constant(model: Any, data: Dataset) -> bool:
    """The probability of a rare class is always small, yet it may tell the classes apart."""
    rows = np.setdiff1d(np.flatnonzero(data.is_fitted_on), model.excluded_rows_)
    rows = data.task.sample(rows, data.strata, _ROWS_EXAMINED, seed=0)
    X, y = data.frame.iloc[rows], data.y[rows]
    if not data.task.is_nearly_constant(model, X, y):
        return False
    by_chance = data.task.loss(model, X, np.random.default_rng(0).permutation(y))
    return not data.task.loss(model, X, y) < _TELLING_LOSS * by_chance


def _giveaways(data: Dataset, fair: Collection[Any]) -> Iterator[str]:
    """Features from which the target follows, such as the parts of a total."""
    rows = data.sample(_ROWS_EXAMINED, seed=0)
    target = pd.Series(data.strata[rows])
    if len(rows) < 20 or target.nunique() < 2:
        return
    names = data.frame.columns[data.usable]
    columns = {
        name: pd.Series(c[rows])
        for name, c in zip(names, data.columns, strict=True)
        if name not in fair
    }
    culprits = [name for name, c in columns.items() if _gives_away(c, target, data.task)]
    numbers = {
        name: c
        for name, c in columns.items()
        if pd.api.types.is_numeric_dtype(c) and c.nunique() > 1
    }
    if not culprits and 0 < len(numbers) < len(rows) / 3:
        culprits = data.task.exact_terms(pd.DataFrame(numbers), data.anchored[rows])
    if culprits:
        yield (
            f"The target follows almost exactly from {', '.join(map(repr, culprits))}. If that is "
            "not known at the time of a prediction, drop it, or the scores will flatter the model."
        )


def _gives_away(column: pd.Series, target: pd.Series, task: Task) -> bool:
    known = column.notna()
    if known.sum() < 20 or column.nunique() < 2 or target[known].nunique() < 2:
        return False
    column, target = column[known], target[known]
    if pd.api.types.is_numeric_dtype(column):
        return task.follows_from(column, target)
    within_levels = target - target.groupby(column).transform("mean")
    return bool(within_levels.var() < 0.001 * target.var())
