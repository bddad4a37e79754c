"""Samples of rows that keep the spread of the target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices

# Multiples of the golden ratio, taken modulo 1, fill the unit interval as evenly as any can.
_GOLDEN = (math.sqrt(5) - 1) / 2
_MAX_LEVELS = 12  # of a column whose rare levels are sought; one with more has too many of them
_ROWS_PER_LEVEL = 8  # these give a level's mean to about a third of the noise


def spread_evenly(values: Array, seed: int) -> Array:
    """A random key in [0, 1) per value, such that any span of keys is a stratified sample."""
    rng = np.random.default_rng(seed)
    position = np.empty(len(values))
    position[np.lexsort((rng.random(len(values)), values))] = np.arange(len(values))
    # With few ties to break, the order would hardly be random, so neighbours trade places.
    if len(np.unique(values)) > len(values) / 5:
        position = np.argsort(np.argsort(position // 5 + rng.random(len(values)))).astype(float)
    return (rng.random() + _GOLDEN * position) % 1


def subsample(rows: Indices, strata: Array, size: int, seed: int) -> Indices:
    """At most `size` of the rows, with the same spread of the target."""
    if len(rows) <= size:
        return rows
    return np.sort(rows[np.argsort(spread_evenly(strata[rows], seed))[:size]])


def subsample_by_class(rows: Indices, classes: Array, size: int, seed: int) -> Indices:
    """At most `size` of the rows, taken from each class in turn, so that a rare one is there."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    turn = pd.Series(shuffled).groupby(classes[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:size]])


def select_rare_rows(columns: Sequence[np.ndarray], sample: Indices) -> Indices:
    """Return the rows to add to `sample`, so that it has a few of each level of each flag or label.

    A choice by the inputs alone does not bias a model of the target. It adds at most a fifth.
    """
    is_sampled = np.zeros(len(columns[0]), dtype=bool)
    is_sampled[sample] = True
    added: list[int] = []
    for column in columns if not is_sampled.all() else ():
        if len(pd.unique(column[sample])) > _MAX_LEVELS:
            continue
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        counts = np.bincount(codes[is_sampled], minlength=len(levels))
        for code in np.flatnonzero(counts < _ROWS_PER_LEVEL) if len(levels) <= _MAX_LEVELS else ():
            rows = np.flatnonzero((codes == code) & ~is_sampled)
            rows = rows[np.argsort(np.arange(len(rows)) * _GOLDEN % 1)]
            is_sampled[rows := rows[: _ROWS_PER_LEVEL - counts[code]]] = True
            added += rows.tolist()
            if len(added) > len(sample) / 5:
                return np.array(added, dtype=np.intp)
    return np.array(added, dtype=np.intp)


def with_true_shares(model: Any, class_factors: Array | None) -> Any:
    """Set right a classifier whose sample took more than the true share of a rare class."""
    return model if class_factors is None else _Reweighted(model, class_factors)


@dataclass(frozen=True)
class _Reweighted:
    model: Any
    factors: Array

    @property
    def classes_(self) -> np.ndarray:
        return np.asarray(self.model.classes_)

    def predict_proba(self, X: Any) -> Array:
        odds: Array = self.model.predict_proba(X) * self.factors  # Bayes' rule
        return odds / odds.sum(axis=1, keepdims=True)
