"""Winsorizing limits for a classifier's inputs, which hold a probability at the data's edge.

A radial basis function decays away from its centre. So in a sparse tail, and beyond it, the log
odds return to the intercept whatever the rows there say.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rvm.arrays import Array, Indices
from rvm.tabular.preprocessing import NumberFeature
from rvm.tabular.rows import Rows
from rvm.tabular.terms import Encoding

_TAIL_RANKS = np.array([0, 1, 2, 4, 8, 16, 32, 64])  # of the candidate limits, from the outermost
_MAX_TAIL_SHARE = 0.1
_LOSS_TOLERANCE = 0.1  # in nats: of limits that fit equally well, the innermost is chosen

RowLosses = Callable[[Array, Indices], Array]


def winsorize_inputs(encoding: Encoding, rows: Rows, compute_losses: RowLosses) -> Encoding:
    """Return `encoding` with each number limited to its training range, or to less.

    A limit moves inwards as far as the log loss of the rows beyond it allows, so a tail that
    belongs to another class stays distinct. `compute_losses(matrix, indices)` returns the weighted
    log loss of each of the `rows` at `indices`, given their encoded `matrix`.
    """
    features, matrix = list(encoding.features), encoding.matrix(rows.columns)
    for index, column in enumerate(rows.columns):
        feature = features[index]
        if not isinstance(feature, NumberFeature) or not feature.weight:
            continue
        if feature.lowest == feature.highest or np.isnan(column).all():
            continue
        ascending = np.argsort(column)[: np.count_nonzero(~np.isnan(column))]
        ranks = _TAIL_RANKS[_MAX_TAIL_SHARE * len(ascending) >= _TAIL_RANKS]
        for side, order in (("lowest", ascending), ("highest", ascending[::-1])):
            tail = order[: ranks[-1] + 1]
            limits = dict.fromkeys(column[tail[ranks]].tolist())
            candidates = [replace(feature, **{side: limit}) for limit in limits]
            matrices = []
            for candidate in candidates:
                features[index] = candidate
                limited = Encoding(features, encoding.terms)
                matrices.append(limited.replacing(matrix[tail], index, column[tail]))
            losses = compute_losses(np.vstack(matrices), np.tile(tail, len(matrices)))
            totals = losses.reshape(len(matrices), -1).sum(axis=1)
            best = np.flatnonzero(totals <= totals.min() + _LOSS_TOLERANCE)[-1]
            features[index] = feature = candidates[best]
            matrix[tail] = matrices[best]
    return Encoding(features, encoding.terms)
