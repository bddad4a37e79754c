"""Finding rows that repeat each other, exactly or nearly, as replicate measurements do.

A model that is tested on a copy of a training row only has to remember, and its score flatters it.
"""

import math

import numpy as np
import pandas as pd
import scipy

from rvm.arrays import Array, Indices
from rvm.tabular.columns import as_numbers, is_text

ENOUGH_DISTINCT = 20  # fewer distinct rows or values are levels, which new rows will repeat too
_ROWS_EXAMINED, _MOST_COPIES, _MOST_DIMENSIONS = 400, 100, 24
_GAPS = (2.0, 4.0, 16.0)  # how many times further than its copies a row's next neighbour lies
_NEAR = 0.15  # copies lie within this share of the usual distance between two rows
_ALIKE = 0.6  # their targets differ by at most this share of what other neighbours' do


def exact_repeats(features: pd.DataFrame, strata: Array) -> tuple[Indices, bool]:
    """Number the rows so that equal rows share a number. Also return whether the target counted.

    When a few combinations of levels make up the whole table, only rows with the same target count
    as repeats or, failing that, none.
    """
    hashed = pd.util.hash_pandas_object(features, index=False).to_numpy()
    for key in (hashed, hashed ^ pd.util.hash_array(strata)):
        groups: Indices = pd.factorize(key)[0]
        if groups.max() + 1 >= min(ENOUGH_DISTINCT, len(groups) / 2):
            return groups, key is not hashed
    return np.arange(len(strata)), False


def near_copies(features: pd.DataFrame, strata: Array) -> Indices | None:
    """Number the rows so that near-copies share a number. None if the table has none."""
    # Only measurements count: a column of a few levels puts gaps between all rows.
    measured = [
        name
        for name, column in features.items()
        if not is_text(column) and column.nunique() >= ENOUGH_DISTINCT
    ]
    if not measured:
        return None
    numbers = features if len(measured) == features.shape[1] else features[measured]
    point_of_row = _number_rows(numbers)
    first_rows = np.unique(point_of_row, return_index=True)[1]
    points = _scaled(numbers, first_rows)
    radius = _radius_of_copies(
        points, np.bincount(point_of_row, strata) / np.bincount(point_of_row)
    )
    if radius is None:
        return None
    clusters = _joined_within(points, radius)
    # Copies also agree in each column of levels, unless that column is what tells them apart, as
    # a replicate's number does.
    leaders = np.unique(clusters, return_index=True)[1][clusters]
    followers = np.flatnonzero(leaders != np.arange(len(points)))
    keys = [clusters[point_of_row]]
    for _, column in features.drop(columns=measured).items():
        levels = pd.factorize(column)[0]
        if np.mean(levels[first_rows[followers]] == levels[first_rows[leaders[followers]]]) > 0.75:
            keys.append(levels)
    groups = _number_rows(pd.DataFrame(np.column_stack(keys)))
    sizes = np.bincount(groups)
    return groups if len(sizes) >= ENOUGH_DISTINCT / 2 and sizes.max() <= len(groups) / 5 else None


def _number_rows(table: pd.DataFrame) -> Indices:
    numbers: Indices = pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]
    return numbers


def _scaled(numbers: pd.DataFrame, rows: Indices) -> Array:
    """The rows as points, of which two usually lie 1 apart."""
    n_columns = numbers.shape[1]
    # A random projection keeps distances about as they are, and bounds the cost of a wide table.
    directions = np.eye(n_columns)
    if n_columns > _MOST_DIMENSIONS:
        directions = np.random.default_rng(0).normal(size=(n_columns, _MOST_DIMENSIONS))
    points = np.zeros((len(rows), directions.shape[1]))
    for start in range(0, n_columns, 64):
        block = numbers.iloc[:, start : start + 64].iloc[rows]
        points += _standardised(block) @ directions[start : start + 64]
    return points / (math.sqrt(2 * points.var(axis=0).sum()) or 1)


def _standardised(numbers: pd.DataFrame) -> Array:
    values = np.column_stack([as_numbers(column) for _, column in numbers.items()])
    low, middle, high = np.nanquantile(values, [0.01, 0.5, 0.99], axis=0)
    # One wild cell must not make all the other rows look close.
    values = np.where(np.isnan(values), middle, values.clip(low, high)) - middle
    values /= np.where(high > low, high - low, 1)
    return np.nan_to_num((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-100))


def _radius_of_copies(points: Array, targets: Array) -> float | None:
    """The distance within which rows are copies, if more rows have copies than chance explains.

    A row has copies if there is a gap in the distances to its neighbours: a few lie very near,
    and the next one several times further. No unit of any column enters that test.
    """
    n_neighbours = min(len(points) // 4, _MOST_COPIES)
    if n_neighbours < 4:
        return None
    examined = np.random.default_rng(0).permutation(len(points))[:_ROWS_EXAMINED]
    distances, neighbours = _nearest(points, examined, n_neighbours)
    # Among rows that fill d dimensions, the number within a distance grows as its d-th power.
    growth = np.median(distances[:, -1] / distances[:, n_neighbours // 2 - 1])
    dimensions = min(math.log(2) / math.log(max(growth, 1.001)), points.shape[1])
    gaps = np.where(distances[:, :-1] < _NEAR, distances[:, 1:] / distances[:, :-1], 0)
    differences = np.abs(targets[neighbours] - targets[examined, None])
    for least_gap in _GAPS:
        has_copies = np.flatnonzero(gaps.max(axis=1) > least_gap)
        by_chance = 1 / (least_gap**dimensions - 1)
        if len(has_copies) < max(6, (2 * by_chance + 0.03) * len(examined)):
            continue
        # The last gap that is wide enough, as the copies themselves may lie unevenly.
        last = gaps.shape[1] - 1 - (gaps[has_copies, ::-1] > least_gap).argmax(axis=1)
        if differences[has_copies, last].mean() < _ALIKE * differences[has_copies, last + 1].mean():
            # A few wide clusters must not stretch it to rows that are merely similar.
            usual, wide = np.quantile(distances[has_copies, last], [0.5, 0.9])
            return float(min(2 * usual, 1.2 * wide))
    return None


def _nearest(points: Array, examined: Indices, count: int) -> tuple[Array, Indices]:
    """The distances from each examined point to its nearest others, and those others."""
    squares, found = np.einsum("ij,ij->i", points, points), []
    for rows in np.array_split(examined, math.ceil(len(examined) * len(points) / 4e6)):
        ranking = squares - 2 * points[rows] @ points.T
        ranking[np.arange(len(rows)), rows] = np.inf
        found.append(np.argpartition(ranking, count, axis=1)[:, :count].copy())
    neighbours = np.concatenate(found)
    distances = np.linalg.norm(points[neighbours] - points[examined, None], axis=2) + 1e-12
    order = np.argsort(distances, axis=1)
    return np.take_along_axis(distances, order, 1), np.take_along_axis(neighbours, order, 1)


def _joined_within(points: Array, radius: float) -> Indices:
    """Number the points so that those within `radius` of each other share a number."""
    tree = scipy.spatial.KDTree(points)
    distances, neighbours = tree.query(points, k=12, distance_upper_bound=radius)
    point, place = np.nonzero(np.isfinite(distances))
    links = scipy.sparse.coo_array(
        (np.ones(len(point)), (point, neighbours[point, place])), (len(points),) * 2
    )
    groups: Indices = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    return groups
