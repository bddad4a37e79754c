"""Synthetic rows on which an export is checked. A model stores no training rows but its vectors."""

import numpy as np

from rvm.arrays import Array
from rvm.estimator import BaseRVM
from rvm.tabular import CategoryFeature, TableModel
from rvm.tabular.preprocessing import Feature

_ROWS = 200
_STANDARD_SCORES = np.sinh(np.linspace(-8, 8, 1001))  # at which an encoding is inverted


def sample_rows(rvm: BaseRVM, table: TableModel | None) -> Array:
    """Return rows as an export takes them: between pairs of vectors, and with independent inputs.

    The former keep the inputs' correlations, and the latter reach where no vector is.
    """
    rng, vectors = np.random.default_rng(0), rvm.relevance_vectors_
    if table is None:
        inputs = np.zeros((max(len(vectors), 1), rvm.n_features_in_))
        inputs[: len(vectors), : vectors.shape[1]] = vectors
    else:
        inputs = _decode_vectors(table, vectors, rng)
    first, second = inputs[rng.integers(len(inputs), size=(2, _ROWS))]
    second = np.where(np.isnan(second), first, second)
    rows = first + rng.random((_ROWS, 1)) * (second - first)
    if table is None:
        return rows
    is_category = [isinstance(feature, CategoryFeature) for feature in table.features_]
    independent = np.column_stack([_draw_column(f, _ROWS, rng) for f in table.features_])
    rows = np.vstack([np.where(is_category, first, rows), independent])
    # A forecast's last input is the ratio of its recent errors.
    return np.hstack([rows, np.ones((len(rows), len(table.needed_columns) - rows.shape[1]))])


def _decode_vectors(table: TableModel, vectors: Array, rng: np.random.Generator) -> Array:
    """Invert the encoding. Inputs that the vectors do not determine are drawn at random."""
    row_count = len(vectors) if len(vectors) > 1 else _ROWS
    columns: list[np.ndarray] = []
    start = 0
    for feature in table.features_:
        if len(vectors) < 2 or not feature.weight:
            columns.append(_draw_column(feature, row_count, rng))
        elif isinstance(feature, CategoryFeature):
            indicators = vectors[:, start : start + feature.width] / feature.weight + feature.shares
            columns.append(indicators.argmax(axis=1))
        else:
            grid = feature.mean + feature.scale * _STANDARD_SCORES
            grid = grid.clip(feature.lowest, feature.highest)
            sign = np.sign(feature.weight)
            values = np.interp(sign * vectors[:, start], sign * feature.encode(grid)[:, 0], grid)
            if feature.blank_weight:
                values[vectors[:, start + 1] / feature.blank_weight > 0.5] = np.nan
            columns.append(values)
        start += feature.width * bool(feature.weight)
    return np.column_stack(columns).astype(float)


def _draw_column(feature: Feature, row_count: int, rng: np.random.Generator) -> Array:
    if isinstance(feature, CategoryFeature):
        return rng.integers(len(feature.levels), size=row_count).astype(float)
    values = rng.normal(feature.mean, feature.scale, row_count)
    return values.clip(feature.usual_low, feature.usual_high)
