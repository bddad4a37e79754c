"""Rows that the teacher makes up, so that an RVM follows it between and beyond the real ones."""

from collections.abc import Sequence

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver import blocks
from rvm.tabular.teacher.posterior import Teacher
from rvm.tabular.terms import Encoding

_FAR_ROWS = 60
FAR_VARIANCE = 0.03  # of the target's variance: how unsure the target of such a row is
_TRUSTED = 0.3  # of a feature's range
_MADE_UP_ROWS, _NEIGHBOURS = 250, 8
_SWAPPED = 0.25  # the share of a recombined row's values


def beyond_the_edge(
    columns: Sequence[np.ndarray], encoding: Encoding, teacher: Teacher
) -> tuple[Array, Array]:
    """Make up rows outside the real ones, with their targets, so that an RVM does not swing there.

    The teacher's kernel is trusted a little way out. From there on only its terms change.
    """
    rng, real = np.random.default_rng(0), teacher.rows
    edge = np.argsort(-np.abs((real - real.mean(axis=0)) / (real.std(axis=0) + 1e-100)).max(axis=1))
    start = edge[(len(real) * rng.random(_FAR_ROWS) ** 3).astype(int)]  # mostly the outermost
    away, reach = rng.integers(len(real), size=_FAR_ROWS), rng.exponential(0.5, _FAR_ROWS)
    made_up = [
        column[start]
        if column.dtype == object
        else column[start] + reach * np.nan_to_num(column[start] - column[away])
        for column in columns
    ]
    matrix, margin = encoding.matrix(made_up), _TRUSTED * np.ptp(real, axis=0)
    trusted, width = matrix.copy(), real.shape[1]
    trusted[:, :width] = matrix[:, :width].clip(
        real.min(axis=0) - margin, real.max(axis=0) + margin
    )
    return matrix, teacher.predict(trusted)


def recombined(columns: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Make up real rows in which a few values are another row's, such as a new year's autumn.

    A model of counts multiplies its effects. Where two have never met, it would predict their
    product, even if the teacher has found that they add.
    """
    rng = np.random.default_rng(0)
    first, second = rng.integers(len(columns[0]), size=(2, _MADE_UP_ROWS))
    return [np.where(rng.random(len(first)) < _SWAPPED, c[second], c[first]) for c in columns]


def between_neighbours(
    columns: Sequence[np.ndarray], encoded: Array
) -> tuple[list[np.ndarray], Indices]:
    """Make up rows, each between a real one and a neighbour. Return them and the real ones.

    Fitted to the real rows alone, an RVM can swing wildly between them.
    """
    rng, n_rows = np.random.default_rng(0), len(encoded)
    first = np.resize(rng.permutation(n_rows), max(_MADE_UP_ROWS, n_rows // 4))
    count, squares = min(_NEIGHBOURS, n_rows - 1), np.einsum("ij,ij->i", encoded, encoded)
    nearest = np.empty((n_rows, count + 1), dtype=np.intp)
    for rows in blocks(n_rows, n_rows):
        # Single precision, so that rounding does not decide between equally near rows of a grid.
        distances = (squares - 2 * encoded[rows] @ encoded.T).astype(np.float32)
        nearest[rows] = np.sort(np.argpartition(distances, count, axis=1)[:, : count + 1], axis=1)
    second = nearest[first, rng.integers(count + 1, size=len(first))]
    share = rng.random(len(first))
    made_up = []
    for column in columns:
        # A label, a blank, or a value of a column with few values is taken whole from one of them.
        either = np.where(rng.random(len(first)) < 0.5, column[second], column[first])
        if column.dtype != object and len(np.unique(column)) > 12:
            between = column[first] + share * (column[second] - column[first])
            either = np.where(np.isnan(between), either, between)
        made_up.append(either)
    return made_up, first
