"""Names of columns, and reading a column as numbers or as labels."""

import unicodedata
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rvm.arrays import Array
from rvm.tabular.frames import convert_frame
from swarm_checks import InputError


class StrayTextError(InputError):
    """A column of numbers holds a word."""


def name_key(name: object) -> str:
    """Return a name without the differences that people overlook, such as case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def label_key(label: object) -> str:
    """Return a label's `name_key`, also without a final full stop."""
    return name_key(label).rstrip(".")


def find_name(wanted: object, names: Iterable[Any]) -> Any | None:
    """Return the name that equals `wanted`, or else the only one with the same `name_key`."""
    names = list(names)
    if wanted in names:
        return wanted
    alike = [name for name in names if name_key(name) == name_key(wanted)]
    return alike[0] if len(alike) == 1 else None


def as_frame(X: Any) -> pd.DataFrame:
    """Return a data frame or a 2-D array as a pandas frame with the column types of `frames`."""
    if hasattr(X, "columns"):
        return convert_frame(X)
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix, and the model takes a dense one: use X.toarray().")
    if np.ndim(X) != 2:
        raise InputError(f"X must be a table of rows by features, not of shape {np.shape(X)}.")
    return convert_frame(pd.DataFrame(X))


def is_text(column: pd.Series) -> bool:
    """Say whether a column holds labels. One of mostly numbers does not: its words are typos."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column):
        return False
    return bool(2 * pd.to_numeric(column, errors="coerce").count() < column.count())


def as_numbers(column: pd.Series) -> Array:
    """Return floats, with NaN for what is missing. A word or an infinity is an error."""
    numbers = (
        column if pd.api.types.is_numeric_dtype(column) else pd.to_numeric(column, errors="coerce")
    )
    values: Array = numbers.to_numpy(dtype=float, na_value=np.nan)
    stray = np.flatnonzero(~np.isfinite(values) & column.notna().to_numpy())
    if len(stray):
        row, more = stray[0], f" (and {len(stray) - 1} more)" if len(stray) > 1 else ""
        what = "an infinity" if np.isinf(values[row]) else repr(str(column.iloc[row]))
        raise StrayTextError(
            f"Column {column.name!r} holds numbers, but row {column.index[row]} has {what}{more}."
        )
    return values


def as_labels(column: pd.Series) -> np.ndarray:
    """Return strings, with "" for what is missing.

    Text stays as written but for its spacing, so "010", "1.1" and "1.10" are three labels. The
    numbers 1 and 1.0 have no spelling, and both become "1".
    """
    codes, values = pd.factorize(column)
    return np.array([*map(label_of, values), ""], dtype=object)[codes]


def label_of(value: Any) -> str:
    whole = isinstance(value, Real) and not isinstance(value, bool) and float(value) % 1 == 0
    return str(int(value)) if whole else " ".join(unicodedata.normalize("NFC", str(value)).split())
