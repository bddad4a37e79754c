"""Raw columns to the matrix that the kernel sees: imputed, encoded, scaled and weighted."""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular.columns import as_labels, as_numbers, is_text, label_key

MAX_LEVELS = 30  # that the kernel sees of a category; a term covers all of them
REACH = 3  # how many times their range a value may lie beyond the training values
FEWEST_BLANKS = 3  # from which a column's blanks are marked
_SKEWED = 1.0  # from this skewness on, a column has a long tail


@dataclass(frozen=True)
class NumberFeature:
    """How a column of numbers is encoded. A missing x is first replaced by `fill`.

        plain = (x - mean) / scale
        compressed = (asinh((x - origin) / knee) - compressed_mean) / compressed_scale
        encoded = weight * (plain + tail_compression * (compressed - plain))

    asinh is linear up to about `knee` and logarithmic beyond. So a tail compression of 1 shortens
    a long upper tail as a logarithm would, and one of 0 leaves the column's distribution alone.
    If `blank_weight` is not 0, a second column holds it where x is missing, and 0 elsewhere.
    """

    fill: float
    mean: float
    scale: float
    origin: float = 0.0
    knee: float = 1.0
    compressed_mean: float = 0.0
    compressed_scale: float = 0.0  # 0 when the column has no long tail to compress
    weight: float = 1.0
    tail_compression: float = 0.0
    blank_weight: float = 0.0
    lowest: float = -math.inf  # a value beyond these two counts as at them
    highest: float = math.inf
    usual_low: float = -math.inf  # a value beyond these two lies outside the training data
    usual_high: float = math.inf

    read = staticmethod(as_numbers)

    @property
    def width(self) -> int:
        """How many columns of the encoded matrix it takes."""
        return 1 + bool(self.blank_weight)

    @classmethod
    def fit(cls, values: Array) -> NumberFeature:
        seen = values[~np.isnan(values)]
        marks = float(len(seen) > 0 and len(values) - len(seen) >= FEWEST_BLANKS)
        if len(seen) == 0 or seen.min() == seen.max():
            # A column that holds one value or nothing can still tell by its blanks.
            return cls(0.0, 0.0, 1.0, weight=marks, blank_weight=marks, lowest=0.0, highest=0.0)
        least, low, fill, high, most = np.quantile(seen, [0, 0.02, 0.5, 0.98, 1]).tolist()
        # Of n rows like the training rows, two lie beyond their ends, and that is no news.
        margin = (0.1 + 4 / len(seen)) * (most - least)
        reach = REACH * (most - least)
        values = np.where(np.isnan(values), fill, values)
        if high > low:  # one -9999 must not set the scale of all the other rows
            values = values.clip(low - 2 * (high - low), high + 2 * (high - low))
        origin = float(values.min())
        mean, scale = float(values.mean()), float(values.std())
        plain = cls(
            fill,
            mean,
            scale,
            blank_weight=marks,
            lowest=least - reach,
            highest=most + reach,
            usual_low=least - margin,
            usual_high=most + margin,
        )
        if np.mean(((values - plain.mean) / plain.scale) ** 3) < _SKEWED or fill == origin:
            return plain
        knee = (fill - origin) / 4
        compressed = np.arcsinh((values - origin) / knee)
        return dataclasses.replace(
            plain,
            origin=origin,
            knee=knee,
            compressed_mean=compressed.mean(),
            compressed_scale=compressed.std(),
        )

    def reaching(self, reach: float) -> NumberFeature:
        """The same feature, followed only so many ranges beyond its values in place of `REACH`."""
        cut = (self.highest - self.lowest) / (1 + 2 * REACH) * (REACH - reach)
        return dataclasses.replace(self, lowest=self.lowest + cut, highest=self.highest - cut)

    def is_unknown(self, values: Array) -> np.ndarray:
        return np.asarray(np.isnan(values))

    def encode(self, values: Array) -> Array:
        is_blank = np.isnan(values)
        values = np.where(is_blank, self.fill, values).clip(self.lowest, self.highest)
        scaled = (values - self.mean) / self.scale
        if self.tail_compression and self.compressed_scale:
            compressed = np.arcsinh((values - self.origin) / self.knee)
            compressed = (compressed - self.compressed_mean) / self.compressed_scale
            scaled += self.tail_compression * (compressed - scaled)
        if self.blank_weight:
            return np.column_stack([self.weight * scaled, self.blank_weight * is_blank])
        return self.weight * scaled[:, None]


@dataclass(frozen=True)
class CategoryFeature:
    """How a column of labels is encoded: a centred indicator column for each common level.

    A rare or new level is encoded as zeros. That is the average row, so it favours no level.
    """

    levels: list[str]  # the common ones first
    shares: Array  # each common level's share of the training rows
    weight: float = 1.0

    read = staticmethod(as_labels)

    @classmethod
    def fit(cls, labels: np.ndarray) -> CategoryFeature:
        levels, counts = np.unique(labels.astype(str), return_counts=True)
        common = np.sort(np.argsort(-counts, kind="stable")[:MAX_LEVELS])
        ordered = [*levels[common].tolist(), *np.delete(levels, common).tolist()]
        return cls(ordered, counts[common] / len(labels), float(len(levels) > 1))

    @property
    def width(self) -> int:
        return len(self.shares)

    def encode(self, labels: np.ndarray) -> Array:
        table = np.vstack([np.eye(self.width) - self.shares, np.zeros(self.width)])
        return self.weight * table[np.minimum(self.places(labels), self.width)]

    def is_unknown(self, labels: np.ndarray) -> np.ndarray:
        return self.places(labels) < 0

    def places(self, labels: np.ndarray) -> Indices:
        """Return each label's place in `levels`, or -1.

        Case and a final full stop may differ, unless that would fit two levels, as aa fits both
        AA and Aa.
        """
        codes, distinct = pd.factorize(labels)
        indices = {level: i for i, level in enumerate(self.levels)}
        if unmatched := [label for label in distinct if label not in indices]:
            keys = [label_key(level) for level in self.levels]
            counts = Counter(keys)
            alike = {key: i for i, key in enumerate(keys) if counts[key] == 1}
            indices |= {label: alike.get(label_key(label), -1) for label in unmatched}
        return np.array([indices[label] for label in distinct], dtype=np.intp)[codes]


Feature = NumberFeature | CategoryFeature


def read_column(column: pd.Series) -> np.ndarray:
    """Return a column as strings if it holds labels, and otherwise as floats."""
    return as_labels(column) if is_text(column) else as_numbers(column)


def fit_features(columns: Sequence[np.ndarray]) -> list[Feature]:
    """Learn an encoding for each of the columns that `read_column` gave."""
    return [(CategoryFeature if c.dtype == object else NumberFeature).fit(c) for c in columns]


def encode(features: Sequence[Feature], columns: Sequence[np.ndarray]) -> Array:
    """Return the matrix of the features in use, or a column of zeros if there is none."""
    parts = [f.encode(c) for f, c in zip(features, columns, strict=True) if f.weight]
    return np.hstack(parts) if parts else np.zeros((len(columns[0]), 1))
