"""What a prediction loses when an input is not known: a blank number, or a new category.

The loss is measured on the training rows, by taking each input away from them in turn.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rvm.arrays import Array
from rvm.tabular.preprocessing import FEWEST_BLANKS, CategoryFeature, Feature, NumberFeature
from rvm.tabular.terms import Curve, Encoding

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 500, 100, 50_000
_ALIKE = 0.5  # the rank correlation from which another column may stand in
_WORTH_A_STAND_IN = 0.8  # of the variance that the median leaves
_PAIRS = 3
_BIASED = 0.1  # if so much of the median's squared error is bias, other constants are tried
_TELLING_BLANKS = 12  # so many blanks in training show by themselves how far off such rows are
_HELD, _HELD_WITHIN = 0.95, 1.96


@dataclass(frozen=True)
class StandIn:
    """A guess at a blank number from the column that is most like it.

    Where that is blank too, the guess is the curve's `blank`. So a curve of the column itself
    stands for a constant guess.
    """

    curve: Curve
    variance: float  # what the guess leaves


@dataclass(frozen=True)
class Unknowns:
    """Variances are in the units of the estimator's predictions."""

    variances: Array  # per column, if its value is unknown and nothing stands in
    correlation: float = 0.0  # between the errors that two unknown inputs cause
    stand_ins: Mapping[int, StandIn] = field(default_factory=dict)
    most: float | None = None  # that any number of unknown inputs add

    def filled(self, columns: Sequence[np.ndarray]) -> list[np.ndarray]:
        return impute_columns(columns, {i: own.curve for i, own in self.stand_ins.items()})

    def deviation(self, features: Sequence[Feature], columns: Sequence[np.ndarray]) -> Array:
        """The standard deviation that its unknown inputs add to each row."""
        squares, sums = np.zeros((2, len(columns[0])))
        for number, (feature, column) in enumerate(zip(features, columns, strict=True)):
            if len(rows := np.flatnonzero(feature.is_unknown(column))):
                variance = np.full(len(rows), self.variances[number])
                if stand_in := self.stand_ins.get(number):
                    variance[~np.isnan(columns[stand_in.curve.feature][rows])] = stand_in.variance
                squares[rows] += variance
                sums[rows] += np.sqrt(variance)
        total = squares + self.correlation * (sums**2 - squares)
        return np.sqrt(total if self.most is None else np.minimum(total, self.most))


def measure_unknowns(
    encoding: Encoding,
    columns: Sequence[np.ndarray],
    predict: Callable[[Array], Array],
    shortfall: Callable[[np.ndarray], Array],
) -> Unknowns:
    """`predict` takes a matrix of `encoding`. `shortfall` is `variance_shortfall` of some rows."""
    rng = np.random.default_rng(0)
    size = np.clip(_MOST_CELLS // len(columns), _FEWEST_ROWS, _MOST_ROWS)
    some = rng.permutation(len(columns[0]))[:size]
    sample = [column[some] for column in columns]
    matrix, nothing = encoding.matrix(sample), np.full(len(some), math.nan)
    usual = predict(matrix)

    def change(number: int, values: np.ndarray) -> Array:
        return predict(encoding.replacing(matrix, number, values)) - usual

    variances, partners = np.zeros(len(columns)), find_partners(sample)
    stand_ins: dict[int, StandIn] = {}
    for number, feature in enumerate(encoding.features):
        if isinstance(feature, CategoryFeature):
            # Shuffling a column changes the prediction by twice the variance that it causes.
            variances[number] = np.mean(change(number, rng.permutation(sample[number])) ** 2) / 2
            continue
        blanks = np.flatnonzero(np.isnan(columns[number]))
        if len(blanks) < FEWEST_BLANKS:
            variances[number], stand_in = _best_guess(number, feature, sample, partners, change)
            stand_ins |= {number: stand_in} if stand_in else {}
            continue
        # Where blanks are common, the model has learned what they mean and how well it does there.
        distrust = max(1 - len(blanks) / _TELLING_BLANKS, 0)
        seen = np.quantile(shortfall(blanks[:_MOST_ROWS]), _HELD, method="weibull")
        variances[number] = max(distrust * covering_variance(change(number, nothing)), seen)

    def without(gone: list[int]) -> float:
        bare = [nothing if number in gone else column for number, column in enumerate(sample)]
        filled = Unknowns(variances, 0, stand_ins).filled(bare)
        return covering_variance(predict(encoding.matrix(filled)) - usual)

    # One correlation must cover a row without any number, and one without two that are alike.
    # It may pass 1, as two inputs that make up for each other lose more together than in sum.
    numbers = [number for number, column in enumerate(columns) if column.dtype != object]
    leading = sorted(partners, key=lambda number: -variances[number])[:_PAIRS]
    correlation, most = 0.0, float(variances[numbers].max(initial=0))
    for gone in [numbers, *([number, partners[number]] for number in leading)]:
        together, apart = without(gone), variances[gone].sum()
        if (room := np.sqrt(variances[gone]).sum() ** 2 - apart) > 0.2 * apart:
            correlation = max(correlation, (together - apart) / room)
        most = max(most, together)
    most += np.delete(variances, numbers).sum()
    return Unknowns(variances, float(correlation), stand_ins, float(most))


def variance_shortfall(y: Array, lower: Array, upper: Array) -> Array:
    """The variance that each row lacks for its 95% interval to reach it."""
    return ((y - (lower + upper) / 2) ** 2 - ((upper - lower) / 2) ** 2) / _HELD_WITHIN**2


def _best_guess(
    number: int,
    feature: NumberFeature,
    sample: Sequence[np.ndarray],
    partners: Mapping[int, int],
    change: Callable[[int, np.ndarray], Array],
) -> tuple[float, StandIn | None]:
    """The variance that the best constant leaves, and a stand-in if one beats the median."""
    values = sample[number]
    changes = {feature.fill: change(number, np.full(len(values), feature.fill))}
    if changes[feature.fill].mean() ** 2 > _BIASED * np.mean(changes[feature.fill] ** 2):
        others = [np.nanmean(values), *np.nanquantile(values, [0.2, 0.35, 0.65, 0.8])]
        changes |= {float(fill): change(number, np.full(len(values), fill)) for fill in others}
    fill = min(changes, key=lambda fill: np.mean(changes[fill] ** 2))
    variance = covering_variance(changes[fill])
    if number in partners:
        curve = fit_imputer(partners[number], sample[partners[number]], values, fill)
        left = covering_variance(change(number, curve.at(sample[curve.feature])))
        if left < _WORTH_A_STAND_IN * variance:
            return variance, StandIn(curve, left)
    constant = StandIn(Curve(number, np.zeros(1), np.array([fill]), fill), variance)
    return variance, None if fill == feature.fill else constant


def covering_variance(changes: Array) -> float:
    """The mean square, or more if a Gaussian of that variance would not hold 95% of them."""
    return float(max(np.mean(changes**2), (np.quantile(abs(changes), _HELD) / _HELD_WITHIN) ** 2))


def find_partners(columns: Sequence[np.ndarray]) -> dict[int, int]:
    """For each column of numbers, the other one that is most like it, if one is alike enough."""
    numbers = [number for number, column in enumerate(columns) if column.dtype != object]
    if len(numbers) < 2:
        return {}
    ranks = pd.DataFrame(np.column_stack([columns[number] for number in numbers])).rank()
    scaled = ((ranks - ranks.mean()) / ranks.std()).fillna(0).to_numpy()
    likeness = np.abs(scaled.T @ scaled) / len(scaled)
    np.fill_diagonal(likeness, 0)
    return {
        number: numbers[row.argmax()]
        for number, row in zip(numbers, likeness, strict=True)
        if row.max() > _ALIKE
    }


def impute_columns(
    columns: Sequence[np.ndarray], imputers: Mapping[int, Curve]
) -> list[np.ndarray]:
    """Return `columns`, with the NaN in each one that has an imputer replaced by its estimate."""
    imputed = list(columns)
    for index, imputer in imputers.items():
        if (is_missing := np.isnan(columns[index])).any():
            estimate = imputer.at(columns[imputer.feature])
            imputed[index] = np.where(is_missing, estimate, columns[index])
    return imputed


def fit_imputer(number: int, source: Array, target: Array, fill: float) -> Curve:
    both = ~np.isnan(source + target)
    knots = np.unique(np.quantile(source[both], np.linspace(0, 1, 5), method="nearest"))
    hats = np.column_stack([np.interp(source[both], knots, peak) for peak in np.eye(len(knots))])
    return Curve(number, knots, np.linalg.lstsq(hats, target[both])[0].astype(float), fill)
