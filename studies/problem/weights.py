"""The rows' weights, from the column that --weights names."""

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype as is_dates

from rvm.arrays import Array
from rvm.tabular import as_numbers, is_text
from swarm_checks import InputError


def read_weights(column: pd.Series) -> Array:
    """The weights as shares of the largest, so that no sum of them overflows."""
    if is_text(column) or is_dates(column):
        raise InputError(f"--weights needs a column of numbers, which {column.name!r} is not.")
    weights = as_numbers(column)
    if len(wrong := np.flatnonzero(~(weights >= 0))):
        found = "is blank" if np.isnan(weights[wrong[0]]) else f"has {weights[wrong[0]]:g}"
        more = f" (and {len(wrong) - 1} more)" if len(wrong) > 1 else ""
        raise InputError(
            f"The weights in {column.name!r} must be 0 or more, but row "
            f"{column.index[wrong[0]]} {found}{more}."
        )
    return np.asarray(weights / (weights.max() or 1))


def refuse_weightless(weights: Array, name: str, part: str) -> None:
    if not weights.any():
        raise InputError(f"Every {part} row has the weight 0 in {name!r}.")
