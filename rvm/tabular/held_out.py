"""Out-of-fold predictions of a table's rows, from which a fit calibrates its intervals."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver import HeldOut
from rvm.tabular.history import History, compute_error_ratios
from rvm.tabular.rows import Rows
from rvm.tabular.splits import Split, TimeSplit
from rvm.tabular.warp import Warp

_BLOCK_COUNT = 20


@dataclass(frozen=True)
class FoldPredictions:
    """One fold's predictions, in the target's units, of `rows` that it did not train on."""

    rows: Indices
    values: Array  # of shape (2, rows): the means, and the medians under the fold's transform


def build_held_out(
    folds: Sequence[FoldPredictions],
    fitted_rows: Indices,
    fitted: Rows,
    warp: Warp | None,
    split: Split | None,
    history: History | None,
) -> HeldOut | None:
    """Join the folds' predictions of the rows that a fit keeps, or return None if there are none.

    `fitted` holds those rows, and `fitted_rows` their indices, in ascending order.
    """
    rows = np.concatenate([fold.rows for fold in folds])
    numbers = np.repeat(np.arange(len(folds)), [len(fold.rows) for fold in folds])
    values = np.concatenate([fold.values[1 if warp else 0] for fold in folds])
    if not (is_fitted := np.isin(rows, fitted_rows) & np.isfinite(values)).any():
        return None
    rows, indices = rows[is_fitted], np.searchsorted(fitted_rows, rows[is_fitted])
    y, values, weights = fitted.y[indices], values[is_fitted], fitted.weights[indices]
    compute_ratios = None
    if isinstance(split, TimeSplit) and history and history.target:
        steps = split.take(rows).steps
        compute_ratios = functools.partial(compute_error_ratios, steps=steps, ahead=history.ahead)
    return HeldOut(
        rows=indices,
        y=warp.apply(y) if warp else y,
        predicted=warp.apply(values) if warp else values,
        weights=weights if np.ptp(weights) else None,
        folds=numbers[is_fitted],
        blocks=assign_blocks(rows if split is None else split.groups[rows]),
        compute_error_ratios=compute_ratios,
    )


def assign_blocks(groups: np.ndarray) -> Indices:
    """Return a block for each row: whole groups, which in a split in time are consecutive."""
    ranks = np.unique(groups, return_inverse=True)[1]
    return ranks * _BLOCK_COUNT // (ranks.max() + 1)
