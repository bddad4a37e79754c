"""The error that a prediction may have beyond an input's training range.

With t the distance from the range, in ranges of the encoded input, each number adds the variance

    (curvature t (1 + min(t, 2)))^2 + (slope u)^2

The first term is how far a parabola leaves its own linear fit. The second is the trend that is lost
over the part u of that distance on which the model holds the input at its extrapolation limit.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rvm.arrays import Array, Indices
from rvm.tabular.preprocessing import Feature, NumberFeature
from rvm.tabular.terms import Encoding

PARABOLA_RANGES = 2.0  # beyond so many, the deviation grows linearly
MAX_DISTANCE = 1e6  # in ranges; it keeps the variance finite in single precision
_CURVATURE_PER_STD = math.sqrt(180)  # a linear fit on [0, 1] leaves 1 / sqrt(180) of a parabola
_GRID = np.linspace(0.1, 0.9, 5)  # of an input's range
_ROW_COUNT = 40


@dataclass(frozen=True)
class Extrapolation:
    """Each array has a value per numeric input. The last two are in the estimator's units."""

    features: Indices
    lows: Array
    highs: Array
    curvatures: Array
    slopes: Array

    def compute_deviation(
        self, features: Sequence[Feature], columns: Sequence[np.ndarray]
    ) -> Array:
        """Return the standard deviation that extrapolation adds to each row."""
        variance = np.zeros(len(columns[0]))
        for j, low, high, curvature, slope in zip(*vars(self).values(), strict=True):
            if len(rows := np.flatnonzero((columns[j] < low) | (columns[j] > high))):
                unlimited, centre, limits = normalise_range(features[j], low, high)
                position = unlimited.encode(columns[j][rows].clip(-1e150, 1e150))[:, 0] - centre
                position = position.clip(-MAX_DISTANCE, MAX_DISTANCE)
                t, u = np.maximum(np.abs(position) - 0.5, 0), position - position.clip(*limits)
                bend = curvature * t * (1 + np.minimum(t, PARABOLA_RANGES))
                variance[rows] += bend**2 + (slope * u) ** 2
        return np.sqrt(variance)


def normalise_range(
    feature: Feature, low: float, high: float
) -> tuple[NumberFeature, float, Array]:
    """Return an encoding without limits, under which the range from `low` to `high` is 1 wide.

    With it come the middle of that range, and the extrapolation limits relative to the middle.
    """
    assert isinstance(feature, NumberFeature)
    unlimited = replace(feature, lowest=-math.inf, highest=math.inf, weight=1.0, blank_weight=0.0)
    points = unlimited.encode(np.array([low, high, feature.lowest, feature.highest]))[:, 0]
    points /= (width := float(points[1] - points[0]))
    centre = float(points[:2].mean())
    return replace(unlimited, weight=1 / width), centre, points[2:] - centre


def measure_extrapolation(
    encoding: Encoding,
    columns: Sequence[np.ndarray],
    predict: Callable[[Array], Array],
    noise: float,
) -> Extrapolation:
    """Measure each input's slope and curvature, by moving some rows along its range.

    `predict` takes a matrix of `encoding`, and `noise` is the standard deviation of its errors.
    """
    sample = np.random.default_rng(0).permutation(len(columns[0]))[:_ROW_COUNT]
    matrix = encoding.matrix([np.tile(column[sample], len(_GRID)) for column in columns])
    # A curvature of this size is one standard error, so the rows cannot rule it out.
    hidden, found = _CURVATURE_PER_STD * noise / math.sqrt(len(columns[0])), []
    for j, (feature, column) in enumerate(zip(encoding.features, columns, strict=True)):
        if not (isinstance(feature, NumberFeature) and feature.weight):
            continue
        if (low := np.nanmin(column)) == (high := np.nanmax(column)):
            continue
        unlimited, centre, _ = normalise_range(feature, low, high)
        values = np.unique(column[~np.isnan(column)])
        grid = np.interp(_GRID - 0.5, unlimited.encode(values)[:, 0] - centre, values)
        moved = encoding.replacing(matrix, j, np.repeat(grid, len(sample)))
        profiles = predict(moved).reshape(len(_GRID), -1)
        residuals = profiles - np.vander(_GRID, 2) @ np.polyfit(_GRID, profiles, 1)
        slope = math.sqrt(profiles.var(axis=0).mean() / _GRID.var())
        curvature = math.hypot(_CURVATURE_PER_STD * residuals.std(), hidden)
        # A wave is no parabola, so the slope is a cap. Two values show no curvature at all.
        curvature = slope if len(values) == 2 else min(curvature, slope)
        found.append((j, low, high, curvature, slope))
    indices, *arrays = np.reshape(found, (-1, 5)).T
    return Extrapolation(indices.astype(np.intp), *arrays)
