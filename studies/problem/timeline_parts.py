"""Putting a time together from its parts, such as a date and a clock, or a year and a month."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype as is_dates

from rvm.tabular import is_identifier, parse_periods
from studies.problem.ordering import has_clock_name
from studies.table.dates.clocks import as_duration, read_clock
from studies.table.dates.days import calendar_days, full_years, month_number
from studies.table.dates.stamps import is_named_as_time, name_words

_HOUR, _DAY = 3600, 86_400
# Each unit's names and its range. A name is tried in this order, so "day of year" is no year.
_UNITS = {
    "weekday": (r"day ?of ?(the )?week|week day", 0, 7),
    "day of year": (r"day ?of ?(the )?year|doy|yday|jday|julian day", 0, 366),
    "second": (r"second|sec|ss|sekunde|秒", 0, 60),
    "minute": (r"minute|min$|mn|mm|分", 0, 59),
    "hour": (r"hour|hr|hh|stunde|heure|hora|时|時|小时", 0, 24),
    "day": (r"day|dayofmonth|dd|dy|tag|jour|d[ií]a|日", 1, 366),
    "week": (r"week|weekofyear|wk|kw|woche|semaine|semana|周", 0, 53),
    "month": (r"month|mnth|mon|mo|mm|monat|mois|mes|月|月份", 1, 12),
    "quarter": (r"quarter|qtr|quartal|trimestre|季度", 1, 4),
    "year": (r"year|yr|yy|yyyy|jahr|ann[ée]e|a[ñn]o|年|年份|年度", 0, 2200),
}
# The units that can follow one another, from the coarsest.
_DAYS = [
    ("date",),
    ("year", "month", "day"),
    ("year", "day of year"),
    ("year", "week"),
    ("year", "month"),
    ("year", "quarter"),
]
_CLOCKS = [("clock",), ("hour", "minute", "second"), ("hour", "minute"), ("hour",)]
COARSEST_FIRST = ["year", "quarter", "month", "week", "date", "day of year", "day", "weekday"]
COARSEST_FIRST += ["hour", "clock", "minute", "second"]


class Part(NamedTuple):
    name: str
    unit: str
    values: pd.Series  # dates for a date, seconds for a clock, and otherwise a count of the unit
    is_period_code: bool = False  # the dates were parsed from codes such as 202312


def read_part(column: pd.Series) -> Part | None:
    """A column as a part of a time. A number is one only if its name says of which unit."""
    name, words = str(column.name), name_words(column.name)
    if is_dates(column):
        return Part(name, "date", column)
    if (seconds := read_clock(column)) is not None:
        return Part(name, "clock", seconds)
    units = [unit for unit, (names, *_) in _UNITS.items() if re.search(rf"\b({names})\b", words)]
    if "month" in units and "minute" in units:  # as in formats, MM is a month and mm a minute
        units.remove("minute" if "MM" in name else "month")
    if not (units or is_named_as_time(name)):
        return None
    unit = units[0] if units else "hour"
    numbers = _numbers(column)
    present = numbers.dropna()
    if len(present) < max(1, column.count()) or (present % 1 != 0).any():
        return None
    _, low, high = _UNITS[unit]
    if present.between(low, high).all():
        return Part(name, "day of year" if unit == "day" and present.max() > 31 else unit, numbers)
    as_hhmm = present.between(0, 2400).all() and (present % 100 < 60).all() and present.max() >= 100
    if unit == "hour" and as_hhmm:
        return Part(name, "clock", numbers // 100 * _HOUR + numbers % 100 * 60)
    return None


def read_period_part(column: pd.Series, is_named: bool = False) -> Part | None:
    """Return a column of period codes as a date. `is_named` says that --time names the column.

    An identifier or a measurement can resemble such codes. So numbers need the name of a time,
    or must roll over from one month or year to the next as the calendar does.
    """
    if (dates := parse_periods(column)) is None:
        return None
    is_named = is_named or is_named_as_time(column.name) or has_clock_name(column.name)
    needs_evidence = column.dtype.kind != "O" and not is_named
    if needs_evidence and (is_identifier(column.name) or not _rolls_over(dates)):
        return None
    return Part(str(column.name), "date", dates, is_period_code=True)


def read_years(column: pd.Series) -> Part | None:
    """Return a column of four-digit years, if its name is that of a year or of a time."""
    if column.dtype.kind not in "iuf":
        return None
    is_named = re.search(rf"\b({_UNITS['year'][0]}|fy)\b", name_words(column.name))
    if not (is_named or is_named_as_time(column.name) or has_clock_name(column.name, exact=True)):
        return None
    years = column.dropna()
    is_valid = len(years) and years.between(1500, 2200).all() and not (years % 1).any()
    return Part(str(column.name), "year", column.astype(float)) if is_valid else None


def _rolls_over(dates: pd.Series) -> bool:
    """Return whether a step into a new month or year is no longer than the steps within one."""
    distinct = np.unique(dates.dropna())
    spans = np.diff(distinct)
    for unit in ("datetime64[M]", "datetime64[Y]"):
        is_rollover = np.diff(distinct.astype(unit)).astype(bool)
        across, within = spans[is_rollover], spans[~is_rollover]
        if len(across) and len(within) and across.min() <= within.max():
            return True
    return False


def combinations(parts: list[Part]) -> list[list[list[Part]]]:
    """For each way to a day, the parts that give a time with it, from the finest."""
    ways = [way for units in _DAYS for way in _having(parts, units)]
    clocks = [clock for units in _CLOCKS for clock in _having(parts, units)]
    return [[*([*way, *clock] for clock in clocks if _is_whole_day(way[-1])), way] for way in ways]


def join(parts: list[Part]) -> pd.Series:
    """The stamps that one of the `combinations` gives."""
    units = {part.unit: part.values for part in parts}
    lengths = {"day of year": _DAY, "clock": 1, "hour": _HOUR, "minute": 60, "second": 1}
    spans = [units[unit] * length for unit, length in lengths.items() if unit in units]
    return _days(units) + as_duration(sum(spans)) if spans else _days(units)


def past_midnights(seconds: pd.Series) -> pd.Series | None:
    """Clock times counted on from day to day; None if the rows do not follow the clock."""
    present = seconds.dropna()
    steps = np.diff(present)
    turns = np.sign(_DAY / 2 - (_DAY / 2 - steps) % _DAY)  # the shorter way round the dial
    # A log of working hours jumps the longer way each night, so a clear majority is enough.
    if abs(turns.sum()) < max(1, 0.6 * np.count_nonzero(turns)):
        return None
    # Less than an hour the wrong way is a late row or the end of summer time, and no new day.
    way = np.sign(turns.sum())
    steps = way * ((way * steps + _HOUR - 1) % _DAY - _HOUR + 1)
    counted = present.iloc[0] + np.concatenate([[0], steps.cumsum()])
    days = np.round((counted - present) / _DAY)
    return (present + (days - days.min()) * _DAY).reindex(seconds.index)


def _numbers(column: pd.Series) -> pd.Series:
    """Months may be written as names, and quarters and weeks as Q1 and W05."""
    if column.dtype.kind in "iuf":
        return column.astype(float)
    texts = {cell: str(cell) for cell in column.dropna().unique()}
    numbers = {
        cell: float(found[1])
        if (found := re.fullmatch(r"[QqWw]?(\d+)(\.0)?", text))
        else month_number(text)
        for cell, text in texts.items()
    }
    return column.astype(object).map(numbers).astype(float)


def _having(parts: list[Part], units: tuple[str, ...]) -> list[list[Part]]:
    """Every part of the first unit, each with the most plainly named part of the other units."""
    plainest = {part.unit: part for part in sorted(parts, key=lambda part: -len(part.name))}
    if not plainest.keys() >= set(units):
        return []
    return [
        [part, *map(plainest.__getitem__, units[1:])] for part in parts if part.unit == units[0]
    ]


def _is_whole_day(part: Part) -> bool:
    if part.unit != "date":
        return part.unit in ("day", "day of year")
    dates = part.values.dropna()
    return bool((dates == dates.dt.normalize()).all())


def _days(units: Mapping[str, pd.Series]) -> pd.Series:
    if "date" in units:
        return units["date"]
    year = units["year"]
    if "week" in units:
        return _weeks(full_years(year), units["week"])
    if "day of year" in units:
        return calendar_days(year, 1, 1) - pd.Timedelta(days=1).as_unit("us")
    month = 3 * units["quarter"] - 2 if "quarter" in units else units["month"]
    return calendar_days(year, month, units.get("day", 1))


def _weeks(year: pd.Series, week: pd.Series) -> pd.Series:
    """The Mondays of ISO weeks, or else sevens of days counted from the first of January."""
    fourth = calendar_days(year, 1, 4)
    mondays = fourth + as_duration((7 * (week - 1) - fourth.dt.day_of_week) * _DAY)
    if (mondays.dt.isocalendar().week == week).all():
        return mondays
    days = (7 * (week - min(week.min(), 1))).clip(upper=364.5)
    return calendar_days(year, 1, 1) + as_duration(days * _DAY)
