"""The three ways to hold rows out: at random, by group, and in time.

One `Split` is built for a table. It gives the test rows, and `take` narrows it to the training
rows, so the folds follow the same rule as the test.
"""

import dataclasses
import itertools
from abc import ABC
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular.history import Steps
from rvm.tabular.repeats import exact_repeats, near_copies
from rvm.tabular.sampling import spread_evenly
from swarm_checks import InputError


class Division(NamedTuple):
    train: Indices
    held_out: Indices


@dataclass(frozen=True)
class Split(ABC):
    """Lines the groups of rows up, and holds out one stretch of that line at a time.

    The methods take `strata`, which is the target or its class codes. Unless the line is time,
    every stretch of it has about the same spread of the target as the whole table.
    """

    groups: np.ndarray  # rows with equal values stay on one side
    by: tuple[str, ...] = dataclasses.field(default=(), kw_only=True)  # the columns that decide

    kind: ClassVar[str]
    _units: ClassVar[str] = "groups of rows"
    _first_fold_starts: ClassVar[float] = 0.0

    def take(self, rows: Indices) -> Self:
        """The same rule for some of the rows."""
        return dataclasses.replace(self, groups=self.groups[rows])

    @property
    def clusters(self) -> np.ndarray:
        """Equal for rows that may share a part of their noise."""
        return self.groups

    def hold_out(self, share: float, strata: Array, seed: int) -> Division:
        return self._divide([1 - share, 1], strata, seed)[0]

    def folds(self, count: int, strata: Array, seed: int) -> list[Division]:
        edges = np.linspace(self._first_fold_starts, 1, count + 1)
        return self._divide(edges.tolist(), strata, seed)

    def in_order(self, rows: Indices) -> Indices:
        """The rows in the order in which a figure should show them."""
        return rows

    def _sort_keys(self, group: Indices, strata: Array, seed: int) -> Array:
        """One number per group, by which the groups are lined up."""
        return spread_evenly(np.bincount(group, strata) / np.bincount(group), seed)

    def _may_train(self, earlier: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        return ~held_out

    def _divide(self, edges: Sequence[float], strata: Array, seed: int) -> list[Division]:
        """One division for each stretch between two `edges`, which are shares of the rows."""
        group = pd.factorize(self.groups)[0]
        keys = self._sort_keys(group, strata, seed)
        place = np.unique(keys, return_inverse=True)[1][group]  # equal keys share a place
        rows_at = np.bincount(place)
        first = int(edges[0] > 0)
        n_needed = len(edges) - 1 + first
        if len(rows_at) < n_needed:
            raise InputError(
                f"This split needs {n_needed} distinct {self._units}, but there are {len(rows_at)}."
            )
        # Each edge falls at the nearest border between places, and every stretch keeps one place.
        cuts = np.searchsorted(np.cumsum(rows_at) - rows_at / 2, np.array(edges) * len(place))
        steps = np.arange(len(edges))
        cuts = np.maximum.accumulate(np.clip(cuts - steps, first, len(rows_at) - steps[-1])) + steps

        divisions = []
        for low, high in itertools.pairwise(cuts):
            held_out = (low <= place) & (place < high)
            train = self._may_train(place < low, held_out)
            divisions.append(Division(np.flatnonzero(train), np.flatnonzero(held_out)))
        return divisions


class GroupSplit(Split):
    """Each machine, batch or other group that the user names stays on one side."""

    kind = "group"


@dataclass(frozen=True)
class RandomSplit(Split):
    """A stratified random sample is held out. A row and its repeats stay on one side."""

    joins_near_copies: bool = False
    is_by_target: bool = False  # then a group is rows with equal inputs and also an equal target

    kind = "random"

    @classmethod
    def of(cls, features: pd.DataFrame, strata: Array) -> RandomSplit:
        if (near := near_copies(features, strata)) is not None:
            return cls(near, joins_near_copies=True)
        groups, is_by_target = exact_repeats(features, strata)
        return cls(groups, is_by_target=is_by_target)

    @property
    def clusters(self) -> np.ndarray:
        """Only where rows are replicated as a rule. An occasional repeat may recur in new rows."""
        is_replicated = not self.is_by_target and 2 * len(np.unique(self.groups)) <= len(
            self.groups
        )
        return self.groups if is_replicated else np.arange(len(self.groups))


@dataclass(frozen=True)
class TimeSplit(Split):
    """The past trains and the future is held out. Without groups, pass the times for them."""

    times: np.ndarray
    gap: int = 0  # so many time steps before the held-out rows are not trained on
    series: Indices | None = None  # in a forecast, each row's series; the times are then its steps

    kind = "time"
    _units = "times"
    _first_fold_starts = 0.5  # a fold with little past would mislead the search

    def take(self, rows: Indices) -> Self:
        series = None if self.series is None else self.series[rows]
        return dataclasses.replace(super().take(rows), times=self.times[rows], series=series)

    @property
    def steps(self) -> Steps:
        """The rows of a forecast, by series and step."""
        assert self.series is not None
        return Steps(self.series, self.times.astype(np.intp))

    def in_order(self, rows: Indices) -> Indices:
        return rows[np.argsort(self.times[rows], kind="stable")]

    def _sort_keys(self, group: Indices, strata: Array, seed: int) -> Array:
        return np.asarray(pd.Series(self.times).groupby(group).min())

    def _may_train(self, earlier: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        step = np.unique(self.times, return_inverse=True)[1]
        return earlier & (step < step[held_out].min() - self.gap)
