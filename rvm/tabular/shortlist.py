"""Choosing a few of many optional columns, such as a series' lags, before the teacher sees them.

It is forward selection in a linear model. Each column is offered as a line and as a bent line.
"""

import math
from collections.abc import Sequence

import numpy as np

from rvm.arrays import Array
from rvm.tabular.preprocessing import NumberFeature, fit_features

MOST_ROWS = 10_000
_MOST_CHOSEN = 16
_PRICE = 7.0  # in twice the log likelihood, for each number that a choice adds to the model
_LEAST_GAIN = 0.001  # of the squared error
_BENDS = (0.25, 0.75)


def shortlist(columns: Sequence[np.ndarray], targets: Array, is_optional: np.ndarray) -> np.ndarray:
    """Which columns to use: all that are not optional, and the optional ones that help."""
    blocks, owners = [], []
    for number, (feature, column) in enumerate(zip(fit_features(columns), columns, strict=True)):
        if feature.weight:
            blocks.append(line := feature.encode(column))
            owners.append(number)
            if isinstance(feature, NumberFeature):
                bends = np.maximum(line[:, :1] - np.quantile(line[:, 0], _BENDS), 0)
                blocks.append(np.hstack([line[:, :1], bends]))
                owners.append(number)
    matrix = np.hstack([*blocks, targets / (targets.std() or 1)])
    matrix -= matrix.mean(axis=0)
    gram, n_rows = matrix.T @ matrix, len(matrix)
    *places, outputs = np.split(np.arange(len(gram)), np.cumsum([b.shape[1] for b in blocks]))
    ridge = 1e-6 * n_rows

    def explained(block: int, of: np.ndarray) -> tuple[Array, float]:
        """What a block explains of these columns' products, and how many numbers it adds."""
        own = places[block]
        inner = gram[np.ix_(own, own)]
        inverse, cross = np.linalg.inv(inner + ridge * np.eye(len(own))), gram[np.ix_(own, of)]
        return cross.T @ inverse @ cross, float(np.trace(inverse @ inner))

    chosen, waiting, everything = ~is_optional, list(range(len(blocks))), np.arange(len(gram))
    for block in [b for b in waiting if chosen[owners[b]] and owners.index(owners[b]) == b]:
        gram -= explained(block, everything)[0]
        waiting.remove(block)

    def worth(block: int) -> float:
        removed, size = explained(block, outputs)
        share = np.trace(removed) / max(gram.diagonal()[outputs].sum(), 1e-9 * n_rows)
        gain = -math.log(max(1 - share, 1e-12))
        return gain - max(size, 0.5) * max(_PRICE / n_rows, _LEAST_GAIN)

    while waiting and np.count_nonzero(chosen & is_optional) < _MOST_CHOSEN:
        best = max(waiting, key=worth)
        if worth(best) <= 0 and chosen.any():
            break
        gram -= explained(best, everything)[0]
        waiting.remove(best)
        chosen[owners[best]] = True
    return np.asarray(chosen)
