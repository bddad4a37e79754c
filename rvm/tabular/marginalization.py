"""Class probabilities averaged over the inputs that a row lacks, in closed form.

A missing number is imputed, and a new category is encoded as the average one. The log odds z of
that row are then corrected to (z + b) / sqrt(1 + v), which is the probit approximation of an
average over a Gaussian error. b and v are sums over the missingness patterns that the row matches.
Each pattern's share is fitted by masking its inputs in training rows.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, log_expit

from rvm.arrays import Array, Indices
from rvm.classification import RVC, compute_probabilities
from rvm.tabular.extremes import CLEAR_EVIDENCE
from rvm.tabular.preprocessing import NumberFeature
from rvm.tabular.rows import Rows
from rvm.tabular.terms import Curve, Encoding
from rvm.tabular.unknowns import find_partners, fit_imputer, impute_columns

_INTERACTING_INPUT_COUNT = 4  # every subset of so many leading inputs is a pattern
_MIN_SLOPE = 0.01
_SLOPE_STEPS, _OFFSET_STEPS = 8, 6
_MAX_EVIDENCE_ROWS = 2000
_NEW_LABEL = "\0new"  # which no training row has


@dataclass(frozen=True)
class MissingPattern:
    """What is added to b and v in a row that lacks all of `columns`."""

    columns: Indices  # among the columns in use
    offsets: Array  # (outputs,)
    variances: Array  # (outputs,), not negative


@dataclass(frozen=True)
class Marginalization:
    """A column that is in no pattern is left to the RVM. The default changes no prediction."""

    imputers: Mapping[int, Curve] = field(default_factory=dict)
    patterns: Sequence[MissingPattern] = ()

    def predict_log_odds(
        self, rvm: RVC, encoding: Encoding, columns: Sequence[np.ndarray]
    ) -> Array:
        """Return the corrected log odds, of the shape (rows, outputs)."""
        log_odds = _predict_log_odds(rvm, encoding.matrix(impute_columns(columns, self.imputers)))
        if not self.patterns or not (is_missing := _mark_missing(encoding, columns)).any():
            return log_odds
        offsets, variances = np.zeros((2, *log_odds.shape))
        for pattern in self.patterns:
            is_match = is_missing[pattern.columns].all(axis=0)
            offsets[is_match] += pattern.offsets
            variances[is_match] += pattern.variances
        return np.asarray((log_odds + offsets) / np.sqrt(1 + variances))

    def drop_column(self, index: int) -> Marginalization:
        return Marginalization(
            {other: imputer for other, imputer in self.imputers.items() if other != index},
            [pattern for pattern in self.patterns if index not in pattern.columns],
        )


def fit_marginalization(rvm: RVC, encoding: Encoding, rows: Rows, sample: Rows) -> Marginalization:
    """Fit to `sample`, a weighted subset of the training `rows` that has every class.

    The patterns are each input, each input with its imputer's source, the subsets of the leading
    inputs, and all inputs. Each is fitted after those that it contains.
    """
    fitter, partners = _PatternFitter(rvm, encoding, sample), find_partners(sample.columns)
    imputers: dict[int, Curve] = {}
    patterns, losses = [], {}
    is_only_input = sum(bool(feature.weight) for feature in encoding.features) == 1
    for index, feature in enumerate(encoding.features):
        if not feature.weight:
            continue
        candidates: list[dict[int, Curve]] = [{}]
        if isinstance(feature, NumberFeature):
            curves = [Curve(index, np.zeros(1), np.array([feature.fill]), feature.fill)]
            if (partner := partners.get(index)) is not None:
                pair = sample.columns[partner], sample.columns[index]
                curves.append(fit_imputer(partner, *pair, feature.fill))
            candidates = [{index: curve} for curve in curves]
        fits = [
            fitter.fit_pattern(Marginalization(one), [index], is_only_input) for one in candidates
        ]
        best = int(np.argmin([loss for _, loss in fits]))
        imputers |= candidates[best]
        patterns.append(fits[best][0])
        losses[index] = fits[0][1]
    while True:
        fitted = _add_joint_patterns(Marginalization(imputers, patterns), fitter, losses)
        kept = _drop_informative_columns(fitted, rvm, encoding, rows)
        if len(kept.patterns) == len(fitted.patterns):
            return fitted
        imputers, patterns = dict(kept.imputers), [p for p in kept.patterns if len(p.columns) == 1]


def _add_joint_patterns(
    fitted: Marginalization, fitter: _PatternFitter, losses: Mapping[int, float]
) -> Marginalization:
    """`fitted` has patterns of one column. `losses` holds the loss without each column."""
    inputs = [int(pattern.columns[0]) for pattern in fitted.patterns]
    leading = sorted(inputs, key=lambda index: -losses[index])[:_INTERACTING_INPUT_COUNT]
    subsets = [c for size in range(len(leading)) for c in itertools.combinations(leading, size + 1)]
    pairs = [(i, curve.feature) for i, curve in fitted.imputers.items() if curve.feature in inputs]
    groups = {tuple(sorted(set(group))) for group in [*subsets, *pairs, inputs]}
    for group in sorted((g for g in groups if len(g) > 1), key=lambda g: (len(g), g)):
        pattern, _ = fitter.fit_pattern(fitted, group, uses_labels=len(group) == len(inputs))
        fitted = replace(fitted, patterns=[*fitted.patterns, pattern])
    return fitted


def compute_log_losses(log_odds: Array, labels: np.ndarray, classes: np.ndarray) -> Array:
    """Return each row's log loss."""
    of_label = (compute_probabilities(log_odds) * (labels[:, None] == classes)).sum(axis=1)
    return np.asarray(-np.log(np.maximum(of_label, np.finfo(float).tiny)))


class _PatternFitter:
    """Regresses the probabilities of training rows on their log odds with some inputs masked."""

    def __init__(self, rvm: RVC, encoding: Encoding, rows: Rows) -> None:
        self._rvm, self._encoding, self._rows = rvm, encoding, rows
        self._matrix = encoding.matrix(rows.columns)
        self._is_missing = _mark_missing(encoding, rows.columns)
        outputs = slice(int(len(rvm.classes_) == 2), None)
        self._probabilities = rvm.predict_proba(self._matrix)[:, outputs]
        self._labels = rows.y[:, None] == rvm.classes_[outputs]

    def fit_pattern(
        self, fitted: Marginalization, indices: Sequence[int], uses_labels: bool = False
    ) -> tuple[MissingPattern, float]:
        """Return the pattern that `fitted` needs for the columns at `indices`, and its loss.

        `uses_labels` regresses the labels instead, which reproduces the class shares exactly.
        """
        masked, matrix = list(self._rows.columns), self._matrix
        for index in indices:
            column = masked[index]
            masked[index] = np.full_like(column, _NEW_LABEL if column.dtype == object else math.nan)
        imputed = impute_columns(masked, fitted.imputers)
        if uses_labels:  # every input is masked, so one encoding is faster
            matrix = self._encoding.matrix(imputed)
        else:
            for index in indices:
                matrix = self._encoding.replacing(matrix, index, imputed[index])
        contained = [p for p in fitted.patterns if set(p.columns.tolist()) <= set(indices)]
        log_odds = _predict_log_odds(self._rvm, matrix) + sum(p.offsets for p in contained)
        variances = np.ones(log_odds.shape[1]) + sum(p.variances for p in contained)
        # A row that really lacks one of the inputs has no full-input probability, but a label.
        is_labelled = self._is_missing[list(indices)].any(axis=0) | uses_labels
        targets = np.where(is_labelled[:, None], self._labels, self._probabilities)
        slopes, offsets, loss = _fit_logistic(
            log_odds / np.sqrt(variances), targets, self._rows.weights
        )
        added = variances * (slopes**-2 - 1)
        return MissingPattern(np.array(indices), offsets * np.sqrt(variances + added), added), loss


def _drop_informative_columns(
    fitted: Marginalization, rvm: RVC, encoding: Encoding, rows: Rows
) -> Marginalization:
    """Leave a column to the RVM if that clearly predicts the rows that lack it better.

    Its values are then not missing at random, and the RVM has learned what their absence means.
    """
    incomplete = np.flatnonzero(_mark_missing(encoding, rows.columns).any(axis=0))
    if len(incomplete) == 0:
        return fitted
    chosen = np.random.default_rng(0).permutation(incomplete)[:_MAX_EVIDENCE_ROWS]
    rows = rows.take(chosen)
    is_missing = _mark_missing(encoding, rows.columns)

    def compute_losses(candidate: Marginalization) -> Array:
        log_odds = candidate.predict_log_odds(rvm, encoding, rows.columns)
        return rows.weights * compute_log_losses(log_odds, rows.y, rvm.classes_)

    uncorrected = compute_losses(Marginalization())
    # Columns that are missing together share their evidence, so they are judged one at a time.
    while (evidence := is_missing @ (compute_losses(fitted) - uncorrected)).max() > CLEAR_EVIDENCE:
        index = int(evidence.argmax())
        fitted, is_missing[index] = fitted.drop_column(index), False
    return fitted


def _fit_logistic(log_odds: Array, targets: Array, weights: Array) -> tuple[Array, Array, float]:
    """Return each column's slope, from `_MIN_SLOPE` to 1, its offset, and the total cross-entropy.

    The cross-entropy is convex, so the sign of its derivative by the slope bisects that range.
    """
    shares = weights / weights.sum()
    means = (shares @ targets).clip(1e-9, 1 - 1e-9)

    def fit_offsets(scaled: Array) -> Array:
        """Newton's method on the log odds of the mean probability, which are nearly linear."""
        offsets = np.log(means / (1 - means)) - shares @ scaled
        for _ in range(_OFFSET_STEPS):
            probabilities = expit(scaled + offsets)
            mean = (shares @ probabilities).clip(1e-12, 1 - 1e-12)
            spread = shares @ (probabilities * (1 - probabilities)) + 1e-12
            error = np.log(means / (1 - means) * (1 - mean) / mean)
            offsets = offsets + (error * mean * (1 - mean) / spread).clip(-3, 3)
        return np.asarray(offsets)

    low, slopes = np.full(len(means), _MIN_SLOPE), np.ones(len(means))
    centred = log_odds - shares @ log_odds
    for _ in range(_SLOPE_STEPS):
        middle = (low + slopes) / 2
        errors = expit(middle * log_odds + fit_offsets(middle * log_odds)) - targets
        is_too_steep = shares @ (errors * centred) > 1e-12
        low, slopes = np.where(is_too_steep, low, middle), np.where(is_too_steep, middle, slopes)
    offsets = fit_offsets(slopes * log_odds)
    fitted = slopes * log_odds + offsets
    loss = -shares @ (targets * log_expit(fitted) + (1 - targets) * log_expit(-fitted))
    return slopes, offsets, float(loss.sum())


def _predict_log_odds(rvm: RVC, matrix: Array) -> Array:
    return rvm.decision_function(matrix).reshape(len(matrix), -1)


def _mark_missing(encoding: Encoding, columns: Sequence[np.ndarray]) -> np.ndarray:
    """Return a mask of the shape (columns, rows) of the missing numbers and the new categories."""
    return np.array([f.is_unknown(c) for f, c in zip(encoding.features, columns, strict=True)])
