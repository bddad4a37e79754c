"""How a model's training table was read, so that new rows are read in the same way."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rvm.tabular.cells import CellReader, blank_missing_marks, mask_values
from rvm.tabular.columns import label_of

# No one means these as a label. Their case matters, as "Na" is sodium and "Nan" is a name.
_NO_LABEL = (
    *("NA", "na", "N/A", "N/a", "n/a", "NaN", "nan", "NAN", "NULL", "Null", "null"),
    *("?", "<NA>", "\\N", "NaT", "#N/A", "#NV"),
)


@dataclass(frozen=True, kw_only=True)
class Reading:
    columns: tuple[str, ...] = ()  # every column of the table, in order
    has_header: bool = True
    target: str | None = None  # the column that a table of new rows may lack
    decimal: str | None = None  # the mark that the user gave or the cells settled
    missing: tuple[str, ...] = ()  # the user's marks for a missing value, in any column
    codes: dict[str, tuple[float, ...]] = field(default_factory=dict)  # found in one column
    # For dates such as 03/04/24, which comes first: "month", "day" or "year".
    date_orders: dict[str, str] = field(default_factory=dict)
    magnitude_columns: tuple[str, ...] = ()  # those in which 850K and 2.38M are numbers
    boolean_columns: tuple[str, ...] = ()  # those in which True and False are 1 and 0
    # For each column, the level of each other spelling in the training table.
    spellings: dict[str, dict[str, str]] = field(default_factory=dict)

    def missing_numbers(self, name: str) -> list[float]:
        """Return the numbers that stand for a missing value in this column."""
        marks = [*map(self._number, self.missing), *self.codes.get(name, ())]
        return sorted({float(mark) for mark in marks if math.isfinite(mark)})

    def missing_labels(self, levels: Collection[str]) -> list[str]:
        """Return the texts that stand for a missing value in a column with these levels."""
        marks = [*_NO_LABEL, *map(label_of, self.missing)]
        return [mark for mark in dict.fromkeys(marks) if mark not in levels]

    def numbers(self, column: pd.Series, name: str) -> pd.Series:
        """Return the column with its text as numbers, and its marks as NaN. Other words stay."""
        if column.dtype.kind == "O":
            column = blank_missing_marks(self._cells.read(column.astype(object)))
            if name in self.magnitude_columns:
                column = self._cells.expand_magnitudes(column)
            elif name in self.boolean_columns:
                column = column.replace({"True": 1.0, "False": 0.0}).infer_objects()
        marks = self.missing_numbers(name)
        return mask_values(column, marks) if marks and column.dtype.kind != "b" else column

    def labels(self, column: pd.Series, name: str, levels: Collection[str] = ()) -> np.ndarray:
        """Return strings, with "" for what is missing or is a mark for that."""
        words, numbers = self.missing_labels(levels), self.missing_numbers(name)
        spellings = self.spellings.get(name, {})

        def read(value: Any) -> str:
            if (label := label_of(value)) in levels:
                return label
            if (level := spellings.get(value)) is not None and level in levels:
                return level
            if label in words or (number := self._number(value)) in numbers:
                return ""
            # A spreadsheet or pandas turns the level 010 into the number 10.
            fitting = [level for level in levels if self._number(level) == number]
            return fitting[0] if len(fitting) == 1 else label

        codes, distinct = pd.factorize(column)
        return np.array([*map(read, distinct), ""], dtype=object)[codes]

    @property
    def _cells(self) -> CellReader:
        return CellReader(self.decimal or "", self.missing)

    def _number(self, value: Any) -> float:
        """Return NaN for a word."""
        meaning = self._cells.meaning(value.item() if isinstance(value, np.generic) else value)
        return math.nan if isinstance(meaning, str) else meaning
