"""Training rows, with what the split says about their dependence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular.extremes import find_extremes, mark_sentinels
from rvm.tabular.splits import Split, TimeSplit


@dataclass(frozen=True)
class Rows:
    """Some rows of a table. Every array has the shape (rows,).

    Attributes
    ----------
    columns : the inputs, as `read_column` gives them
    y : the targets
    weights : the sample weights, with a mean of 1
    clusters : equal for the rows of one date or group, and for the replicates of a row
    is_persistent : whether the target is extreme, and so is a neighbour's in time
    """

    columns: Sequence[np.ndarray]
    y: np.ndarray
    weights: Array
    clusters: Indices
    is_persistent: np.ndarray

    @classmethod
    def from_split(
        cls,
        columns: Sequence[np.ndarray],
        y: np.ndarray,
        weights: Array,
        split: Split | None,
        is_persistent: np.ndarray,
    ) -> Rows:
        clusters = np.arange(len(y)) if split is None else pd.factorize(split.clusters)[0]
        return cls(columns, y, weights, clusters, is_persistent)

    def take(self, rows: Indices) -> Rows:
        return Rows(
            [column[rows] for column in self.columns],
            self.y[rows],
            self.weights[rows] / (self.weights[rows].mean() or 1),
            self.clusters[rows],
            self.is_persistent[rows],
        )

    def append(self, other: Rows) -> Rows:
        return Rows(
            list(map(np.append, self.columns, other.columns, strict=True)),
            np.append(self.y, other.y),
            np.append(self.weights, other.weights),
            np.append(self.clusters, other.clusters),
            np.append(self.is_persistent, other.is_persistent),
        )


def find_persistent_extremes(y: np.ndarray, split: Split | None) -> np.ndarray:
    """Return a mask of the extreme targets that follow or precede another one in their series.

    Outside a forecast, the split's groups are the series, unless they are its times.
    """
    is_persistent = np.zeros(len(y), dtype=bool)
    if not isinstance(split, TimeSplit) or y.dtype.kind not in "fiu":
        return is_persistent
    is_extreme = find_extremes(y := y.astype(float))
    is_extreme[is_extreme] = ~mark_sentinels(y[is_extreme])  # a fault may last, too
    if (codes := split.series) is None:
        codes = pd.factorize(split.groups)[0] * (not np.array_equal(split.groups, split.times))
    order = np.lexsort([split.times, codes])
    is_pair = is_extreme[order[:-1]] & is_extreme[order[1:]] & (np.diff(codes[order]) == 0)
    is_persistent[order[:-1][is_pair]] = is_persistent[order[1:][is_pair]] = True
    return is_persistent
