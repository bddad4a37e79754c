"""Converting any library's data frame to the column types that the other modules handle.

These are pandas' own numbers, booleans, datetimes, periods, categories and text. A duration becomes
a number of seconds, and a decimal an int or a float. Lists and records become Python objects.
"""

import datetime
import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from swarm_checks import InputError

_CONVERTED_CELL_TYPES = (Decimal, datetime.timedelta, np.timedelta64)
_DURATION_LABEL = re.compile(r"-?\d+ days \+?\d\d:\d\d:\d\d(\.\d+)?")


def convert_frame(frame: Any) -> pd.DataFrame:
    """Return `frame` with our column types. A pandas frame that has them is returned itself."""
    if not isinstance(frame, pd.DataFrame):
        wrapped = _wrap_frame(frame)
        columns = {name: _convert_series(wrapped.get_column(name)) for name in wrapped.columns}
        return pd.DataFrame(columns, copy=False)
    if frame.columns.has_duplicates:
        raise InputError(f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}.")
    result = frame
    for index, dtype in enumerate(frame.dtypes.tolist()):
        if not _may_need_conversion(dtype):
            continue
        column = frame.iloc[:, index]
        if (converted := _convert_column(column)) is not column:
            result = frame.copy(deep=False) if result is frame else result
            result.isetitem(index, converted)
    return result


def get_column_names(X: Any) -> Collection[Any]:
    """Return a data frame's column names without converting it. An array has none."""
    if isinstance(X, pd.DataFrame):
        return X.columns
    return _wrap_frame(X).columns if hasattr(X, "columns") else ()


def _convert_column(column: pd.Series) -> pd.Series:
    """Return `column` with one of our types, or itself if it has one."""
    if isinstance(column.dtype, pd.ArrowDtype):
        series = nw.from_native(column.array.__arrow_array__(), series_only=True)
        return _convert_series(series).set_axis(column.index).rename(column.name)
    if column.dtype.kind == "m":
        return column / np.timedelta64(1, "s")
    if column.dtype == object:
        cells = column.to_numpy()
        if any(issubclass(kind, _CONVERTED_CELL_TYPES) for kind in set(map(type, cells))):
            return _convert_cells(column)
    return column


def convert_datetimes(column: pd.Series) -> pd.Series:
    """Return datetimes in UTC, and periods as their starts. Return any other `column` itself.

    The unit is microseconds, as for dates that are read from text, unless it is finer.
    """
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    elif isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    is_coarse = column.dtype.kind == "M" and column.dt.unit in ("s", "ms")
    return column.dt.as_unit("us") if is_coarse else column


def restore_durations(column: pd.Series, levels: Collection[str]) -> pd.Series:
    """Return a `column` of seconds as durations, if `levels` are such as "0 days 00:05:00"."""
    if column.dtype.kind == "f" and any(map(_DURATION_LABEL.fullmatch, levels)):
        return pd.to_timedelta(column, unit="s")
    return column


def is_nested(column: pd.Series) -> bool:
    """Return whether the cells of a converted `column` hold lists or records."""
    if column.dtype != object or pd.api.types.infer_dtype(column) == "string":
        return False
    return not all(map(pd.api.types.is_hashable, column))


def extract_index_columns(frame: pd.DataFrame) -> dict[Any, pd.Series]:
    """Return the levels of an index with dates that count as columns: dates, and named levels.

    Unnamed dates get the name that `reset_index` gives. An index without dates only labels rows.
    """
    index, columns, has_dates = frame.index, {}, False
    for number, name in enumerate(index.names):
        level = index.get_level_values(number)
        is_dates = _holds_dates(level)
        has_dates |= is_dates
        if name is None and is_dates:
            name = "index" if index.nlevels == 1 and "index" not in frame else f"level_{number}"
        if name is not None:
            columns[name] = level
    if not has_dates:
        return {}
    return {name: _convert_column(level.to_series(index, name)) for name, level in columns.items()}


def _holds_dates(level: pd.Index) -> bool:
    if isinstance(level, pd.CategoricalIndex):
        level = level.categories
    return level.dtype.kind == "M" or level.inferred_type in ("date", "datetime", "period")


def _may_need_conversion(dtype: Any) -> bool:
    return dtype.kind in "mO" if isinstance(dtype, np.dtype) else isinstance(dtype, pd.ArrowDtype)


def _wrap_frame(X: Any) -> nw.DataFrame[Any]:
    try:
        frame: nw.DataFrame[Any] = nw.from_native(X, eager_only=True)
    except (TypeError, nw.exceptions.DuplicateError) as error:
        raise InputError(f"Cannot read the {type(X).__name__} as a data frame: {error}") from error
    return frame


def _convert_series(series: nw.Series[Any]) -> pd.Series:
    dtype = series.dtype
    if dtype in (nw.Categorical, nw.Enum):
        return pd.Series(pd.Categorical(series.to_list()))
    if dtype == nw.Boolean or (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)):
        if not series.null_count():
            return pd.Series(series.to_numpy())
        # A masked array keeps identifiers above 2**53 distinct, which floats would not.
        values = series.fill_null(False if dtype == nw.Boolean else 0).to_numpy()
        return pd.Series(pd.array(values)).mask(series.is_null().to_numpy())
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        return pd.Series(series.to_numpy()).dt.tz_localize("UTC").dt.tz_convert(dtype.time_zone)
    if dtype.is_float() or dtype in (nw.Datetime, nw.Date, nw.Duration):
        return _convert_column(pd.Series(series.to_numpy()))
    if dtype == nw.String:
        return pd.Series(series.to_numpy(), dtype=object)
    if dtype == nw.Unknown and series.implementation.is_pyarrow():
        # narwhals has no extension types, such as the one in which pandas stores periods.
        return _convert_column(series.to_native().to_pandas())
    return _convert_column(pd.Series(series.to_list(), dtype=object))


def _convert_cells(column: pd.Series) -> pd.Series:
    converted = pd.Series(list(map(_convert_cell, column)), column.index, object, column.name)
    if pd.api.types.infer_dtype(converted) in ("floating", "mixed-integer-float"):
        return converted.astype(float)
    return converted


def _convert_cell(cell: Any) -> Any:
    if cell is pd.NaT or cell is pd.NA:
        return None
    if isinstance(cell, Decimal):  # a database's identifier may have more digits than a float
        return int(cell) if cell.is_finite() and cell == int(cell) else float(cell)
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    if isinstance(cell, np.timedelta64):
        return float(cell / np.timedelta64(1, "s"))
    return cell
