"""Refitting a tuned model on more rows than its search saw."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from rvm.arrays import Array
from rvm.objective.cross_validation import RVMObjective
from rvm.objective.final_fit import keep_inferences
from rvm.tabular import FoldPredictions, Split, TableModel
from rvm.tabular.dataset import MAX_LEFT_OUT_ROWS
from rvm.tabular.extremes import CLEAR_EVIDENCE
from swarm_checks.threads import one_blas_thread

_SHARED_HYPERPARAMETER_COUNT = 6  # five variances, and the Box-Cox power


def refit_model(
    model: TableModel,
    objective: RVMObjective,
    X: pd.DataFrame,
    y: np.ndarray,
    sample_weight: Array | None,
    split: Split,
    folds: Sequence[FoldPredictions],
) -> TableModel:
    """Fit a clone of the objective's `model` to these rows, which include the objective's own.

    The added rows may show what no fold did, such as a level shift or a new status. So the
    teacher's hyperparameters are learned again, and replace the folds' if they are clearly better.
    `folds` calibrate the intervals.
    """
    assert model.prior is not None
    refitted = clone(model)
    with one_blas_thread():
        data = objective.data.with_rows(X, y, sample_weight, split)
        old, new = model.prior.take(data.usable), data.learn_prior(objective.limits)
        old_error, new_error = map(data.left_out_error, (old, new))
    # Akaike's criterion, as the new ones were fitted to the same rows: about two for each input.
    penalty = CLEAR_EVIDENCE + 2 * np.count_nonzero(new.weights) + _SHARED_HYPERPARAMETER_COUNT
    if new_error < old_error * math.exp(-penalty / min(len(y), MAX_LEFT_OUT_ROWS)):
        new = replace(new, moves_vectors=old.moves_vectors, teaches=old.teaches)
        # The trial's values keep their ratios to the teacher's, unless the user gave them.
        for name in {"gamma", "noise"} & set(objective.ranges) - set(objective.space.given):
            ratio = getattr(new, name) / getattr(old, name)
            refitted.estimator.set_params(**{name: getattr(model.estimator, name) * ratio})
        refitted.set_params(prior=new.spread_over(data.usable, X.shape[1]))
    return keep_inferences(refitted.fit(X, y, sample_weight, split, folds))
