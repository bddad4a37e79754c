"""How the important inputs act on a model's prediction, without asking it far from any row.

Inputs are often correlated, so one input is never swept over its whole range. Each row is moved
only to the grid points next to it, and the effect is the table g whose steps match those moves:

    prediction(row i, moved to point c) = g_c + u_i

For one number this gives Apley and Zhu's accumulated local effects. A category moves to the level
of another row. Two inputs move together, to the corners of the row's cell.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular.terms import Encoding

MOST_ROWS = 1000
_MOST_INPUTS, _FEWEST_INPUTS, _IMPORTANT = 8, 2, 0.01
_PAIRED_INPUTS, _PAIRING_ROWS = 5, 200
_MOST_LEVELS, _KNOTS, _CELLS, _BARS = 12, 12, 14, 30
_GAP = 1 / 6  # of an input's range: no line crosses such a stretch without rows
_PULL = 1e-6  # of g toward a guess, which sets the heights of clusters that no row connects


@dataclass(frozen=True)
class Effect:
    """Changes from the average prediction, by output and then by point. Classes are outputs."""

    name: str
    points: list[float | str]
    changes: list[list[float]]
    errors: list[list[float]]  # standard errors
    rows: list[int]  # at each point if they are `is_discrete`, or else in even bars over them
    is_discrete: bool
    gaps: list[int]  # the points after which a long stretch has no rows


@dataclass(frozen=True)
class Surface:
    """The change of one output, by y's point and then by x's, or None where no row is near."""

    x_name: str
    y_name: str
    x: list[float | str]
    y: list[float | str]
    output: int
    changes: list[list[float | None]]


@dataclass(frozen=True)
class Effects:
    classes: list[str]  # the names of the outputs, if they are probabilities
    inputs: list[Effect]  # the most relevant first
    pair: Surface | None = None


@dataclass(frozen=True)
class Fit:
    """A fitted model, with some rows of the table encoded for it."""

    encoding: Encoding
    places: Mapping[int, int]  # from a column of the table to its feature, if it has one
    matrix: Array
    predict: Callable[[Array], Array]  # a column for each output
    n_rows: int  # that it was fitted to

    def moved(self, rows: Indices, values: Mapping[int, np.ndarray]) -> Array:
        matrix = self.matrix[rows]
        for number, column in values.items():
            if number in self.places:
                matrix = self.encoding.replacing(matrix, self.places[number], column)
        return self.predict(matrix)


@dataclass(frozen=True)
class _Axis:
    number: int
    points: np.ndarray
    ends: Indices  # for each row, the two points that it is moved to, or -1 for a row left out
    is_discrete: bool


def important(relevance: Array) -> list[int]:
    order = np.argsort(-relevance, kind="stable")[:_MOST_INPUTS].tolist()
    least = [0.0] * _FEWEST_INPUTS + [_IMPORTANT] * _MOST_INPUTS
    return [
        number for number, share in zip(order, least, strict=False) if relevance[number] > share
    ]


def effects_of(
    columns: Mapping[int, np.ndarray],
    names: Sequence[str],
    classes: list[str],
    model: Fit,
    folds: Sequence[Fit],
) -> Effects:
    """`columns` holds the inputs to explain. `folds` are fits to parts of the model's rows."""
    axes = [axis for item in columns.items() if len((axis := _axis(*item, False)).points) > 1]
    inputs = [_effect(axis, columns[axis.number], names, model, folds) for axis in axes]
    even = [_axis(axis.number, columns[axis.number], True) for axis in axes[:_PAIRED_INPUTS]]
    pairs = [pair for pair in itertools.combinations(even, 2) if len(_shared_rows(pair))]
    if not pairs:
        return Effects(classes, inputs)
    x, y = max(pairs, key=lambda pair: _strength(pair, model))
    alone = {axis.number: effect for axis, effect in zip(axes, inputs, strict=True)}
    added = _along(y, alone[y.number])[:, :, None] + _along(x, alone[x.number])[:, None, :]
    changes = _table([y, x], model, added.reshape(len(added), -1).T)
    output = int(np.nanvar(changes, axis=1).argmax())
    is_near = _is_near(y, x, columns)
    surface = np.ma.array(changes[output].reshape(is_near.shape), mask=~is_near).tolist()
    pair = Surface(
        names[x.number], names[y.number], x.points.tolist(), y.points.tolist(), output, surface
    )
    return Effects(classes, inputs, pair)


def _axis(number: int, column: np.ndarray, is_even: bool) -> _Axis:
    counts = pd.Series(column).value_counts()
    if column.dtype == object:
        points = counts.index[:_MOST_LEVELS].to_numpy()
        own = pd.Index(points).get_indexer(column)
        other, shown = own.copy(), own >= 0
        other[shown] = np.random.default_rng(number).permutation(own[shown])
        return _Axis(number, points, np.column_stack([own, other]), True)
    points = np.sort(counts.index.to_numpy())
    if not (is_discrete := len(points) <= _MOST_LEVELS):
        # The few most extreme rows would stretch the axis, and tell little.
        shares = np.linspace(0.005, 0.995, _KNOTS)
        by_rank = np.nanquantile(column, shares, method="nearest")
        low, high = by_rank[[0, -1]] if np.ptp(by_rank) else points[[0, -1]]
        even = np.linspace(low, high, _CELLS + 1)
        points = even if is_even else np.union1d(by_rank, points[np.searchsorted(points, even)])
    below = (np.searchsorted(points, column, side="right") - 1).clip(0, max(len(points) - 2, 0))
    is_inside = (points[0] <= column) & (column <= points[-1]) if len(points) else column > np.inf
    return _Axis(number, points, np.where(is_inside, [below, below + 1], -1).T, is_discrete)


def _along(axis: _Axis, effect: Effect) -> Array:
    """An input's effect at the points of another axis for it."""
    if axis.is_discrete:
        return np.array(effect.changes)
    return np.array(
        [np.interp(axis.points, np.array(effect.points), own) for own in effect.changes]
    )


def _shared_rows(axes: Sequence[_Axis]) -> Indices:
    return np.flatnonzero(np.all([axis.ends[:, 0] >= 0 for axis in axes], axis=0))


def _is_near(y: _Axis, x: _Axis, columns: Mapping[int, np.ndarray]) -> np.ndarray:
    """Whether a row is next to each point of two axes. Of few values, it must have that one."""
    rows, is_near = _shared_rows([y, x]), np.full((len(y.points), len(x.points)), False)
    places = [
        [pd.Index(axis.points).get_indexer(columns[axis.number][rows])]
        if axis.is_discrete
        else axis.ends[rows].T
        for axis in (y, x)
    ]
    for corner in itertools.product(*places):
        is_near[corner] = True
    return is_near


def _table(axes: Sequence[_Axis], fit: Fit, guess: Array | None = None) -> Array:
    """g, by output and point. It is NaN at a point that no row is next to."""
    rows, shape = _shared_rows(axes), [len(axis.points) for axis in axes]
    cells, answers = [], []
    for corner in itertools.product((0, 1), repeat=len(axes)):
        places = [axis.ends[rows, end] for axis, end in zip(axes, corner, strict=True)]
        cells.append(np.ravel_multi_index(places, shape))
        moves = {axis.number: axis.points[at] for axis, at in zip(axes, places, strict=True)}
        answers.append(fit.moved(rows, moves))
    marks = np.array(cells)[:, :, None] == np.arange(np.prod(shape))  # corner, row, point
    # Taking out each row's mean over its corners removes u_i.
    left, right = (
        (block - block.mean(axis=0)).reshape(-1, block.shape[2])
        for block in (marks, np.array(answers))
    )
    visits = marks.sum(axis=(0, 1))
    left, table = left[:, visits > 0], np.full((len(visits), right.shape[1]), np.nan)
    pulled = left.T @ right + _PULL * (0 if guess is None else guess[visits > 0])
    table[visits > 0] = np.linalg.solve(left.T @ left + _PULL * np.eye(left.shape[1]), pulled)
    return (table - visits @ np.nan_to_num(table) / visits.sum()).T


def _effect(
    axis: _Axis, column: np.ndarray, names: Sequence[str], model: Fit, folds: Sequence[Fit]
) -> Effect:
    changes = _table([axis], model)
    # A fit to n of the N rows differs from the fit to all by (N - n) / n times its variance.
    squares = np.mean(
        [
            (_table([axis], fold) - changes) ** 2 * fold.n_rows / max(model.n_rows - fold.n_rows, 1)
            for fold in folds
        ]
        or [0 * changes],
        axis=0,
    )
    # So few folds give a rough variance, which is steadied by its mean along the curve.
    errors = np.sqrt((squares + squares.mean(axis=1, keepdims=True)) / 2)
    points, gaps = axis.points, []
    if axis.is_discrete:
        rows = [int(np.count_nonzero(column == point)) for point in points]
    else:
        values = np.sort(column[axis.ends[:, 0] >= 0])
        rows = np.histogram(values, _BARS)[0].tolist()
        before_gaps = values[:-1][np.diff(values) > _GAP * np.ptp(values)]
        gaps = (np.searchsorted(points, before_gaps, side="right") - 1).tolist()
    name = names[axis.number]
    return Effect(
        name, points.tolist(), changes.tolist(), errors.tolist(), rows, axis.is_discrete, gaps
    )


def _strength(pair: Sequence[_Axis], model: Fit) -> float:
    """How much one input's effect depends on the other, with a little of their own effects.

    Without any interaction, the two inputs that move the prediction most thus come first.
    """
    rows = _shared_rows(pair)[:_PAIRING_ROWS]
    a, b = ([{axis.number: axis.points[axis.ends[rows, end]]} for end in (0, 1)] for axis in pair)
    (low, across), (up, both) = ([model.moved(rows, one | other) for one in a] for other in b)
    # A step of a fine grid is small, so each change is scaled to the whole of both ranges.
    wide, tall = (1 if axis.points.dtype == object else len(axis.points) - 1 for axis in pair)
    twist = np.abs(both - up - across + low).mean() * wide * tall
    return float(
        twist + 0.1 * (np.abs(across - low).mean() * wide + np.abs(up - low).mean() * tall)
    )
