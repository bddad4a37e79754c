"""How well a table's other columns explain which rows of one column hold a certain value.

Three models of those rows are compared by description length, in nats: rows at random, runs of
consecutive rows, and a decision tree on the other columns. The tree pays for naming each split, so
many columns or levels rarely explain anything by chance.
"""

import math
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from scipy.special import betaln

from rvm.arrays import Array, Indices
from rvm.tabular import is_row_number, is_text

_MAX_MARKED_ROWS, _MAX_OTHER_ROWS = 500, 2000


def measure_explained_share(
    frame: pd.DataFrame, name: str, value: float, ignored: Mapping[float, Collection[str]]
) -> float:
    """Return the share of the information in `frame[name] == value` that other columns explain.

    It is 0 where chance, or an outage over consecutive rows, is the better explanation. `ignored`
    has values that count as unknown, with their columns.
    """
    column = frame[name].to_numpy()
    is_marked = column == value
    rows = np.union1d(
        _sample_evenly(np.flatnonzero(is_marked), _MAX_MARKED_ROWS),
        _sample_evenly(np.flatnonzero(~is_marked & ~np.isnan(column)), _MAX_OTHER_ROWS),
    )
    is_marked, sample = is_marked[rows], frame.iloc[rows]
    numbers, labels = [], []
    for other_name, other in sample.items():
        if is_text(other):
            labels.append(pd.factorize(other, use_na_sentinel=False)[0])
        # Dates and row numbers are left out, as they would explain any outage.
        elif other_name != name and other.dtype.kind != "M" and not _counts_rows(frame[other_name]):
            values = pd.to_numeric(other, errors="coerce").to_numpy(float, na_value=np.nan)
            unknown = [code for code, names in ignored.items() if other_name in names]
            numbers.append(np.where(np.isin(values, unknown), np.nan, values))
    random_length = float(_compute_length(is_marked.sum(), len(rows)))
    gain = _compute_tree_gain(is_marked, numbers, labels)
    # A table that is sorted by the explaining column has runs too, so runs must win clearly.
    if 2 * _compute_run_length(is_marked) < random_length - gain:
        return 0.0
    return gain / random_length


def _counts_rows(column: pd.Series) -> bool:
    return column.is_monotonic_increasing and is_row_number(column)


def _sample_evenly(rows: Indices, max_count: int) -> Indices:
    return rows[:: math.ceil(len(rows) / max_count)]


def _compute_length(marked_count: np.ndarray | int, row_count: np.ndarray | int) -> Array:
    """Return the Krichevsky-Trofimov code length of a binary sequence with these counts."""
    return math.log(math.pi) - betaln(marked_count + 0.5, row_count - marked_count + 0.5)


def _compute_run_length(is_marked: np.ndarray) -> float:
    """Return the code length under a Markov chain, in which a row tends to repeat the last."""
    successors = (is_marked[1:][is_marked[:-1] == state] for state in (False, True))
    return math.log(2) + sum(float(_compute_length(part.sum(), len(part))) for part in successors)


def _compute_tree_gain(is_marked: np.ndarray, numbers: list[Array], labels: list[Indices]) -> float:
    """Return the code length that a greedy tree saves, net of the cost of its splits."""
    total, nodes = 0.0, [np.arange(len(is_marked))]
    while nodes:
        rows = nodes.pop()
        if (marks := is_marked[rows]).all() or not marks.any():
            continue
        splits = [
            *(_split_numbers(marks, column[rows]) for column in numbers),
            *(_split_labels(marks, column[rows]) for column in labels),
        ]
        gain, sides = max(splits, key=lambda split: split[0], default=(0.0, ()))
        if (gain := gain - math.log(len(splits) or 1)) > 0:
            total += gain
            nodes += [rows[side] for side in sides]
    return total


def _split_numbers(is_marked: np.ndarray, values: Array) -> tuple[float, tuple[Indices, ...]]:
    """Return the best threshold's net gain on the rows that have a value, and its two sides."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    sizes = np.flatnonzero(values[order[1:]] != values[order[:-1]]) + 1
    if len(sizes) == 0:
        return 0.0, ()
    marked_counts = np.cumsum(is_marked[order])
    gains = _compute_split_gains(marked_counts[sizes - 1], sizes, marked_counts[-1], len(order))
    # A threshold near either end is cheaper to name, since an extreme has extreme causes.
    ranks = np.arange(1, len(sizes) + 1)
    priors = 1 / np.minimum(ranks, ranks[::-1])
    gains += np.log(priors / priors.sum())
    return float(gains.max()), tuple(np.split(order, [sizes[gains.argmax()]]))


def _split_labels(is_marked: np.ndarray, codes: Indices) -> tuple[float, tuple[Indices, ...]]:
    """Return the best net gain of one level against the rest, and its two sides."""
    sizes = np.bincount(codes)
    gains = _compute_split_gains(np.bincount(codes, is_marked), sizes, is_marked.sum(), len(codes))
    is_level = codes == gains.argmax()
    gain = float(gains.max()) - math.log(np.count_nonzero(sizes))
    return gain, (np.flatnonzero(is_level), np.flatnonzero(~is_level))


def _compute_split_gains(
    marked_counts: np.ndarray, sizes: np.ndarray, marked_total: int, row_count: int
) -> Array:
    """Return the code length saved by coding each subset apart from the other rows."""
    rest = _compute_length(marked_total - marked_counts, row_count - sizes)
    return _compute_length(marked_total, row_count) - _compute_length(marked_counts, sizes) - rest
