"""The spellings of labels in a training table, for exports, which compare strings as bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from rvm.tabular import CategoryFeature, CellReader, Reading, TableModel
from studies.table.labels import match_levels


def list_spellings(cells: pd.Series) -> list[str]:
    """Return the distinct texts among `cells`, before any normalisation."""
    return [cell for cell in cells.unique().tolist() if isinstance(cell, str)]


def add_spellings(
    reading: Reading, spellings: Mapping[str, Sequence[str]], model: TableModel
) -> Reading:
    """Return `reading` with the level that the predict command gives each of `spellings`.

    Only the columns that `model` uses are recorded, and only texts that are not levels themselves.
    """
    reader, resolved = CellReader(reading.decimal or "", reading.missing), {}
    for name, feature in zip(model.feature_columns, model.features_, strict=True):
        if not isinstance(feature, CategoryFeature):
            continue
        levels = set(feature.levels)
        # A workbook stores a boolean without text, and shows it in capitals.
        booleans = {level.upper() for level in levels & {"True", "False"}}
        texts = sorted({*spellings.get(name, ()), *booleans} - levels)
        matched = match_levels(pd.Series(texts, dtype=object), levels, reader)
        indices = feature.places(reading.labels(matched, name, levels))
        pairs = zip(texts, indices.tolist(), strict=True)
        if found := {text: feature.levels[index] for text, index in pairs if index >= 0}:
            resolved[name] = found
    return replace(reading, spellings=resolved)
