"""Basis functions that stand beside the vectors, and the encoding that computes them.

A kernel needs many vectors for a straight line, for a step in one feature, or for the effects of
hundreds of categories. Each of those is one term here.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array
from rvm.tabular.preprocessing import CategoryFeature, Feature, encode


@dataclass(frozen=True)
class Trend:
    """A linear function of all the encoded features."""

    slopes: Array


@dataclass(frozen=True)
class Curve:
    """A function of one column of numbers: straight between its knots, and flat beyond them."""

    feature: int
    knots: Array
    values: Array
    blank: float  # its value where the number is missing

    def at(self, column: Array) -> Array:
        return np.where(np.isnan(column), self.blank, np.interp(column, self.knots, self.values))


@dataclass(frozen=True)
class Levels:
    """A value for each level of one category. A new level gets 0, which is the average."""

    feature: int
    values: Array


Term = Trend | Curve | Levels


@dataclass(frozen=True)
class Encoding:
    """From raw columns to an estimator's matrix: the encoded features, and then the terms."""

    features: Sequence[Feature]
    terms: Sequence[Term] = ()

    def matrix(self, columns: Sequence[np.ndarray]) -> Array:
        encoded = encode(self.features, columns)
        values = [self.values(term, columns, encoded) for term in self.terms]
        return np.column_stack([encoded, *values]) if values else encoded

    def replacing(self, matrix: Array, number: int, column: np.ndarray) -> Array:
        """The matrix of the same rows with one other column, without encoding them all again."""
        widths = [feature.width * bool(feature.weight) for feature in self.features]
        matrix, start, n_encoded = matrix.copy(), sum(widths[:number]), max(sum(widths), 1)
        if widths[number]:
            matrix[:, start : start + widths[number]] = self.features[number].encode(column)
        columns = [column] * len(self.features)
        for place, term in enumerate(self.terms, n_encoded):
            if isinstance(term, Trend) or term.feature == number:
                matrix[:, place] = self.values(term, columns, matrix[:, :n_encoded])
        return matrix

    def values(self, term: Term, columns: Sequence[np.ndarray], encoded: Array) -> Array:
        if isinstance(term, Trend):
            return encoded @ term.slopes
        column, feature = columns[term.feature], self.features[term.feature]
        if isinstance(term, Curve):
            return term.at(column)
        assert isinstance(feature, CategoryFeature)
        return np.append(term.values, 0)[feature.places(column)]
