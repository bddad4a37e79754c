"""Finding the columns that cannot help to predict new rows."""

import enum
import re
from typing import Any

import numpy as np
import pandas as pd

from rvm.tabular.columns import is_text, name_key
from rvm.tabular.frames import is_nested

_ID_NAME = re.compile(r"(.*[ _.-])?(id|no|nr|index|idx|row|rownames?|#|unnamed: \d+)\.?")


class Unusable(enum.Enum):
    """Why a column is left out. The values are the words for a message."""

    EMPTY = "empty"
    DATES = "dates"
    CONSTANT = "constant"
    FREE_TEXT = "free text"
    ROW_NUMBER = "row number"
    NESTED = "lists or records"


def unusable_columns(frame: pd.DataFrame, row_numbers: bool) -> dict[Any, Unusable]:
    """The columns to leave out, each with its reason. A table's only feature is no row number."""
    reasons = {name: why for name in frame.columns if (why := _why_unusable(frame[name]))}
    others = [name for name in frame.columns if name not in reasons]
    counters = [name for name in others if row_numbers and is_row_number(frame[name])]
    if len(counters) < len(others):
        reasons |= dict.fromkeys(counters, Unusable.ROW_NUMBER)
    return reasons


def _why_unusable(column: pd.Series) -> Unusable | None:
    if is_nested(column):
        return Unusable.NESTED
    n_distinct = column.nunique()
    if n_distinct == 0:
        return Unusable.EMPTY
    if pd.api.types.is_datetime64_any_dtype(column):
        return Unusable.DATES
    if not is_text(column):
        return Unusable.CONSTANT if n_distinct == 1 and not column.hasnans else None
    if n_distinct == 1 and not column.hasnans:
        return Unusable.CONSTANT
    return Unusable.FREE_TEXT if n_distinct > max(10, 0.7 * column.count()) else None


def is_row_number(column: pd.Series) -> bool:
    """Whether it counts the rows from 0 or 1, or is named as an identifier and never repeats."""
    if not pd.api.types.is_numeric_dtype(column) or column.hasnans or not column.is_unique:
        return False
    values = np.sort(column.to_numpy(dtype=float))
    if len(values) < 10 or (values % 1).any():
        return False
    # A few rows may have been deleted since they were numbered.
    counts_rows = 0 <= values[0] <= 2 and values[-1] <= 1.1 * len(values)
    return bool(counts_rows or is_identifier(column.name))


def is_identifier(name: object) -> bool:
    return bool(_ID_NAME.fullmatch(name_key(name)))
