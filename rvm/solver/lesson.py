"""What an estimator is fitted to: the data as it is, or what a teacher makes of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver.head_start import HeadStart


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """Out-of-fold predictions of some of a lesson's real rows. Each array has a value for each."""

    rows: Indices
    y: Array
    predicted: Array
    weights: Array | None
    folds: Indices
    blocks: Indices  # the errors of one block may be correlated
    # For a forecast: from the errors' sizes and a half-life to each row's factor on its deviation.
    compute_error_ratios: Callable[[Array, float], Array] | None = None


@dataclass(frozen=True)
class Lesson:
    """Rows and their targets.

    A teacher is a larger model of the same data. Its lesson has its predictions for targets, on the
    real rows and then on made-up rows between them. With the noise gone, a few vectors can follow
    the targets closely without overfitting.
    """

    X: Array
    y: np.ndarray
    importance: Array | None = None  # how many times each row counts
    n_terms: int = 0  # so many last columns of X are basis functions, which the kernel does not see
    # From a teacher, for each real row: its prediction, plus its error when it leaves the row out.
    # The distance between a fit and these is about the fit's error on new rows.
    unseen_targets: Array | None = None
    real_targets: Array | None = None  # of the same rows
    moves_vectors: bool = False  # under a small limit, the vectors may leave their rows
    head_start: HeadStart | None = None
    held_out: HeldOut | None = None  # they calibrate the intervals, in place of `calibration`
    is_encoded: bool = False  # by a table model, which accounts for extrapolation itself

    @property
    def n_real(self) -> int:
        return len(self.X if self.unseen_targets is None else self.unseen_targets)
