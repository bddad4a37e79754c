"""From a search's final model and its folds to the effects of the inputs."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rvm.arrays import Array
from rvm.tabular.columns import label_of
from rvm.tabular.dataset import Dataset
from rvm.tabular.effects import MOST_ROWS, Effects, Fit, effects_of, important
from rvm.tabular.folds import Fold
from rvm.tabular.table_model import TableModel
from swarm_checks.threads import one_blas_thread


def explain(
    model: TableModel,
    n_rows: int,
    fits: Sequence[tuple[Fold, Any]],
    data: Dataset,
    relevance: Array,
) -> Effects:
    """`fits` holds each fold with its estimator, and `relevance` a share per usable column.

    The effects on an anchored target are those at its usual level.
    """
    rows = np.random.default_rng(0).permutation(data.sample(MOST_ROWS, seed=0))
    columns = [column[rows] for column in data.columns]
    classes = getattr(model, "classes_", np.empty(0))
    shown = slice(len(classes) == 2, None)  # of two classes, one tells all

    def answers(estimator: Any, unwarped: Callable[[Array], Array]) -> Callable[[Array], Array]:
        if len(classes):
            return lambda matrix: estimator.predict_proba(matrix)[:, shown]
        limited = np.asarray if data.anchor else model.target_range_.clip
        return lambda matrix: limited(unwarped(estimator.predict(matrix)))[:, None]

    numbers = {position: number for number, position in enumerate(data.usable.tolist())}
    own = [numbers.get(position) for position in model.used_.tolist()]
    # The search had no column for the anchor, nor for an input that varies only in a refit's rows.
    own_columns = [
        feature.read(data.frame.iloc[rows, position]) if number is None else columns[number]
        for feature, position, number in zip(model.features_, model.used_, own, strict=True)
    ]
    final = Fit(
        model.encoding_,
        {number: place for place, number in enumerate(own) if number is not None},
        model.encoding_.matrix(own_columns),
        answers(model.rvm_, model.warp_.expected if model.warp_ else np.asarray),
        n_rows,
    )
    folds = [
        Fit(
            fold.course.encoding,
            {number: number for number in range(len(columns))},
            fold.course.encoding.matrix(columns),
            answers(fold.in_own_units(estimator), np.asarray),
            len(division.train),
        )
        for (fold, estimator), division in zip(fits, data.divisions, strict=True)
        if len(getattr(estimator, "classes_", ())) == len(classes)
    ]
    names = [str(name) for name in data.frame.columns[data.usable]]
    inputs = {number: columns[number] for number in important(relevance)}
    with one_blas_thread():
        return effects_of(inputs, names, [label_of(c) for c in classes[shown]], final, folds)
