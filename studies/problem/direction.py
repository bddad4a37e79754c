"""The time of a series without dates in order, and the guard against reading it backwards."""

import re

import numpy as np
import pandas as pd

from rvm.arrays import Indices
from rvm.tabular import is_identifier, is_text, series_numbers
from studies.problem.ordering import has_clock_name
from studies.problem.panel import is_evenly_spaced
from studies.problem.timeline import (
    MIN_TIMES,
    Timeline,
    build_timeline,
    dated_timeline,
    list_candidates,
    row_order,
)
from studies.problem.timeline_parts import Part, read_years
from studies.table import Table
from swarm_checks import InputError

_STARTS_WITH_YEAR = re.compile(r"(FY ?)?(1[5-9]|2[01])\d\d")


def find_series_timeline(table: Table, target: str, group: pd.Series | None) -> Timeline:
    """Return the time of a forecast or a history: dates, a counter, or else the row order."""
    if timeline := dated_timeline(table):
        return timeline
    frame = table.frame.drop(columns=target)
    series = np.zeros(len(frame), np.intp) if group is None else series_numbers(group)
    counters = [
        ([Part(str(name), "", column)], column)
        for name, column in frame.items()
        if column.dtype.kind in "iuf" and has_clock_name(name, exact=True)
    ]
    for parts, moments in [*list_candidates(frame, include_years=True), *counters]:
        if moments.hasnans or moments.groupby(series).nunique().sum() < len(moments):
            continue
        steps = _compute_steps(moments, series)
        is_calendar = bool(parts[0].unit) and parts[0].name not in table.doubtful_dates
        is_sorted = (steps > 0).all() or (steps < 0).all()
        if len(steps) and (is_sorted or (is_calendar and is_evenly_spaced(moments))):
            return build_timeline(parts, moments, frame)
    if name := find_falling_time(frame, series):
        raise InputError(
            f"Column {name!r} may be the time, and it decreases from row to row. If the newest "
            f"row is first, pass --time {name!r} or sort the rows from the oldest. If the oldest "
            "row is first, pass --in-order."
        )
    return row_order(frame)


def check_row_order(table: Table, group: pd.Series | None) -> None:
    """Raise InputError if --in-order contradicts the table's dates or years."""
    frame = table.frame
    series = np.zeros(len(frame), np.intp) if group is None else series_numbers(group)
    for parts, moments in list_candidates(frame, include_years=True):
        if _is_falling(moments, series):
            names = ",".join(part.name for part in parts)
            raise InputError(
                f"--in-order takes the first row as the oldest, but {names!r} decreases from row "
                f"to row. Pass --time {names!r} instead, or sort the rows from the oldest."
            )


def find_falling_time(frame: pd.DataFrame, series: Indices) -> str | None:
    """Return a column that is named or written like a time and only decreases in each series."""
    for name, column in frame.items():
        if column.dtype.kind == "M" or read_years(column) is not None:
            is_falling = _is_falling(column, series)
        else:
            is_falling = _is_falling_counter(column, series)
        if is_falling:
            return str(name)
    return None


def _is_falling_counter(column: pd.Series, series: Indices) -> bool:
    present = column.dropna()
    if len(present) < MIN_TIMES:
        return False
    is_named = has_clock_name(column.name)
    ends = (str(present.iloc[0]), str(present.iloc[-1]))
    has_years = all(map(_STARTS_WITH_YEAR.match, ends)) and not is_identifier(column.name)
    if not (is_named or has_years) or present.nunique() < MIN_TIMES:
        return False
    if is_text(column):
        padded = present.astype(str).str.replace(r"\d+", lambda m: m[0].zfill(20), regex=True)
        return _is_falling(padded.reindex(column.index), series)
    numbers = pd.to_numeric(column, errors="coerce")
    # Without the name of a time, a constant step tells a counter from a measurement.
    steps = numbers.drop_duplicates().diff().dropna().round(6)
    has_constant_step = 2 * steps.isin(steps.mode()[:1]).sum() > len(steps)
    return bool(is_named or has_constant_step) and _is_falling(numbers, series)


def _is_falling(values: pd.Series, series: Indices) -> bool:
    steps = _compute_steps(values, series)
    return bool((steps < 0).any() and (steps <= 0).all())


def _compute_steps(values: pd.Series, series: Indices) -> np.ndarray:
    """Return the rank differences between consecutive non-missing values of each series."""
    ranks = values.rank(method="dense")
    return np.asarray(ranks.dropna().groupby(series[ranks.notna()]).diff().dropna())
