"""Recognising a column of dates. A stamp with a zone becomes UTC, so that spans are true."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from studies.table.dates.clocks import as_duration, seconds_in_utc, split_stamp
from studies.table.dates.days import calendar_days, day_readings

IN_ORDER = 0.95  # the orderliness of a log, which may have a few rows out of place
_READABLE = 0.9  # the share of a column's cells that must be dates
_DATE_NAME = re.compile(r"\b(date|datum|fecha)|日期|日付")
_STAMP_NAME = re.compile(r"stamp|\b(unix|epoch|utc|ts\b)|zeitstempel")
_TIME_NAME = re.compile(r"\b(time|clock|zeit|uhrzeit|heure|hora)|时间|時刻")
_COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_ISO = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:")
_LIKE_A_VERSION = re.compile(r"[1-9]\d?([-.])[1-9]\d?\1\d\d")
_MONTH_AND_NUMBER = re.compile(r"[A-Za-z ,.]+\W?\d\d\W*")
_YEARS_OR_MONTH = re.compile(r"(\d{4})[-/](\d\d)")


class Dates(NamedTuple):
    dates: pd.Series  # NaT for a cell that is empty or is no date
    doubtful: bool  # whether the day or the month could be first, and the order depends on it
    first: str | None = None  # the part that was taken to come first, if that is a choice


def read_dates(column: pd.Series, first: str | None = None) -> Dates | None:
    """The dates in a column; None if it holds something else.

    `first` is the part that came first in an earlier file. A few rows may not show it.
    """
    if column.dtype.kind == "f":
        dates = _from_numbers(column)
        return None if dates is None else Dates(dates, False)
    if column.dtype.kind != "O" or (present := column.dropna()).empty:
        return None
    probes = present.iloc[:: len(present) // 10 + 1]
    if 2 * sum(bool(day_readings(split_stamp(_text(cell))[0])) for cell in probes) < len(probes):
        return None
    found = _from_text(present.astype(object).map(_text).reset_index(drop=True), first)
    return found and found._replace(dates=found.dates.set_axis(present.index).reindex(column.index))


def orderliness(dates: pd.Series) -> float:
    """The share of the changes from row to row that go the usual way, forward or back."""
    steps = np.sign(np.diff(dates.dropna().rank().to_numpy()))
    moves = np.count_nonzero(steps)
    return float((moves + abs(steps.sum())) / (2 * moves)) if moves else 0.0


def name_words(name: object) -> str:
    """A column's name as words in lower case: "YrSold" and "yr_sold" give "yr sold"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(name)))).lower()


def is_named_as_time(name: object) -> bool:
    return any(kind.search(name_words(name)) for kind in (_DATE_NAME, _STAMP_NAME, _TIME_NAME))


def _text(cell: object) -> str:
    """A bare 20210301 among stamps has been read as a number."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _from_numbers(column: pd.Series) -> pd.Series | None:
    """Any number could be a measurement, so the column's name has to speak for a date."""
    if not is_named_as_time(column.name) or (present := column.dropna()).empty:
        return None
    name = name_words(column.name)
    if _DATE_NAME.search(name):
        if present.between(20_000, 80_000).all():  # a spreadsheet's days, from 1954 to 2119
            return pd.to_datetime(column, unit="D", origin="1899-12-30")
    elif not _STAMP_NAME.search(name) and orderliness(present) < IN_ORDER:
        return None  # a "time" in no order is how long something took
    for digits, pattern in _COMPACT.items():
        if (present / 10 ** (digits - 4)).between(1500, 2200).mean() >= _READABLE:
            texts = column.map("{:.0f}".format, na_action="ignore")
            dates = pd.to_datetime(texts, format=pattern, errors="coerce")
            if dates.count() >= _READABLE * len(present):
                return dates
    for per_second in (1, 1e3, 1e6, 1e9):
        if (present / per_second).between(3e8, 4e9).all():  # Unix time, from 1979 to 2096
            return pd.Timestamp(0).as_unit("us") + as_duration(column / per_second)
    return None


def _from_text(cells: pd.Series, first: str | None) -> Dates | None:
    # The common case is ten times quicker in pandas. Equal lengths rule out a zone on some rows.
    if _ISO.match(cells[0]) and len(set(map(len, cells))) == 1:
        dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        if not dates.hasnans:
            return Dates(dates.dt.tz_localize(None), False)
    codes, stamps = pd.factorize(cells)
    parts = pd.DataFrame(map(split_stamp, stamps), dtype=object).take(codes).set_axis(cells.index)
    clock = as_duration(seconds_in_utc(parts[1], parts[2]))
    # A long log has few distinct days, so each is read once.
    codes, days = pd.factorize(parts[0])
    fields = np.array([day_readings(day) or np.full((3, 3), np.nan) for day in days])[codes]
    ways = {
        part: calendar_days(*(pd.Series(field) for field in way)) + clock
        for part, way in zip(("month", "day", "year"), fields.transpose(1, 2, 0), strict=True)
    }
    if first and ways[first].count() == max(way.count() for way in ways.values()) > 0:
        return Dates(ways[first], False, first)
    *readings, year_first = ways.values()
    readings.sort(key=_plausibility, reverse=True)
    # 21/03/01 is seldom meant year first, so that has to do better than the usual ways.
    if (
        year_first.count() >= readings[0].count()
        and orderliness(year_first) >= IN_ORDER
        and _plausibility(year_first)[:2] > _plausibility(readings[0])[:2]
    ):
        readings = [year_first]
    best, other = readings[0], readings[-1]
    if best.count() < _READABLE * len(cells) or _are_codes(list(stamps), best, cells.name):
        return None
    if all(map(_MONTH_AND_NUMBER.fullmatch, days)) and _lack_a_year(best.dropna()):
        return None
    differ = other.count() == best.count() and not other.rank().equals(best.rank())
    chosen = [part for part, way in ways.items() if way.equals(best)]
    return Dates(best, differ and orderliness(best) < 1, chosen[0] if len(chosen) == 1 else None)


def _plausibility(dates: pd.Series) -> tuple[float, ...]:
    """More cells read, then rows in better order, then days that are more even, then closer."""
    gaps = np.diff(np.unique(dates.dropna().to_numpy().astype("datetime64[D]"))).astype(float)
    spacing = (-gaps.max() / gaps.min(), -gaps.sum()) if len(gaps) else (0, 0)
    return dates.count(), orderliness(dates), *spacing


def _lack_a_year(months: pd.Series) -> bool:
    """Whether Mar-21 is a day of March: it has a clock, or the number moves more than the month."""
    year_moves, month_moves = (np.diff(part) != 0 for part in (months.dt.year, months.dt.month))
    has_clock = (months != months.dt.normalize()).any()
    return bool(has_clock or (month_moves.any() and year_moves.sum() > 2 * month_moves.sum()))


def _are_codes(stamps: list[str], dates: pd.Series, name: object) -> bool:
    """Whether cells that can be read as dates are likelier to be versions or spans of years."""
    spans = map(_YEARS_OR_MONTH.fullmatch, stamps)
    if all(span and (int(span[1]) + 1) % 100 == int(span[2]) for span in spans):
        return True
    if is_named_as_time(name):
        return False
    if re.search(r"\b(version|ver|firmware)\b", name_words(name)):
        return True
    # Without leading zeros, only days that fill their months tell 1.3.21 from a version.
    unpadded = sum(bool(_LIKE_A_VERSION.fullmatch(stamp)) for stamp in stamps)
    return unpadded >= _READABLE * len(stamps) and dates.dt.day.max() < 25
