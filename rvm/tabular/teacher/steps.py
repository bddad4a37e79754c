"""The teacher's view of single features: a set of steps for each, with random heights.

For a number the steps are ramps between its quantiles, so their sum is a random walk in its rank.
For a category there is a step for each level. Blanks in a number get a step of their own.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array
from rvm.tabular.extremes import find_extremes
from rvm.tabular.preprocessing import CategoryFeature, Feature
from rvm.tabular.terms import Curve, Levels

RAMPS = 12
MOST_CURVES = 60  # in a table with more columns of numbers, none gets a curve


@dataclass(frozen=True)
class Steps:
    """One feature's steps on some rows. Their sum has a variance of 1 for heights of variance 1."""

    feature: int
    for_blanks: bool
    matrix: Array  # a centred and scaled column for each step
    means: Array
    scale: float
    places: np.ndarray  # the knots of the ramps, or the levels that these rows have


def knots_of(values: Array, count: int) -> Array:
    seen = values[~np.isnan(values)]
    if len(distinct := np.unique(seen)) <= count + 1:
        return distinct
    knots = np.quantile(seen, np.linspace(0, 1, count + 1), method="nearest")
    ordinary = seen[~find_extremes(seen)]  # a ramp that ran on to an extreme would be flat on these
    return np.union1d(knots, [ordinary.min(), ordinary.max()])


def steps_of(
    features: Sequence[Feature], columns: Sequence[np.ndarray], curves: bool
) -> list[Steps]:
    found = []

    def add(number: int, matrix: Array, places: np.ndarray, for_blanks: bool = False) -> None:
        if scale := math.sqrt(matrix.var(axis=0).sum()):
            means = matrix.mean(axis=0)
            found.append(Steps(number, for_blanks, (matrix - means) / scale, means, scale, places))

    for number, (feature, column) in enumerate(zip(features, columns, strict=True)):
        if not feature.weight:
            continue
        if isinstance(feature, CategoryFeature):
            places = feature.places(column)
            add(number, 1.0 * (places[:, None] == np.unique(places)), np.unique(places))
            continue
        is_blank = np.isnan(column)
        # A column of two values is as well served by the trend.
        if curves and len(knots := knots_of(column, RAMPS)) > 2:
            filled = np.where(is_blank, feature.fill, column)[:, None]
            add(number, ((filled - knots[:-1]) / np.diff(knots)).clip(0, 1), knots)
        if feature.blank_weight:
            add(number, 1.0 * is_blank[:, None], np.empty(0), for_blanks=True)
    return found


def as_term(feature: Feature, parts: Sequence[tuple[Steps, Array]]) -> Curve | Levels:
    """Add up one feature's steps, each with its heights."""
    number = parts[0][0].feature
    offset = -sum(float(steps.means @ heights) / steps.scale for steps, heights in parts)
    if isinstance(feature, CategoryFeature):
        ((steps, heights),) = parts
        values = np.full(len(feature.levels), offset)
        values[steps.places] += heights / steps.scale
        return Levels(number, values)
    knots, values, jump = np.array([feature.fill]), np.zeros(1), 0.0
    for steps, heights in parts:
        if steps.for_blanks:
            jump = float(heights[0]) / steps.scale
        else:
            knots, values = steps.places, np.append(0, np.cumsum(heights)) / steps.scale
    values = values + offset
    return Curve(number, knots, values, float(np.interp(feature.fill, knots, values)) + jump)
