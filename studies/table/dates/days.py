"""Reading the day of a stamp, in each of the ways that it could be meant."""

import math
import re

import numpy as np
import pandas as pd

LAST_SHORT_YEAR = 2049
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
_FILLER = re.compile(
    r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|(?<=\d)(st|nd|rd|th|t)\b"
    r"|\b(of|at)\b"
)
_MARK = r"(?:[-/.] ?| )"
_NUMERIC = re.compile(
    rf"\d{{4}}{_MARK}\d\d?{_MARK}\d\d?|\d\d?{_MARK}\d\d?{_MARK}\d{{4}}|\d\d?([-/.])\d\d?\1\d\d"
    r"|\d{4}[-/]\d\d|\d\d/\d{4}|\d{4}年 ?\d\d?月(?: ?\d\d?日)?"
)
_WORDED = re.compile(r"[a-z\d][a-z\d ,./'-]+")
Day = tuple[float, float, float]  # year, month, day
_NO_DAY: Day = (math.nan, math.nan, math.nan)


def month_number(name: str) -> float:
    return _MONTH_NUMBERS.get(name.lower().strip(" ."), math.nan)


def day_readings(text: str) -> tuple[Day, Day, Day] | None:
    """The day if the month is written first, if the day is, and if a two-digit year is."""
    text = _FILLER.sub("", text.lower()).strip(" ,.:_-@()")
    if len(text) == 8 and text.isdecimal():
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    fields, words = re.findall(r"\d+", text), re.findall("[a-z]+", text)
    numbers = [float(field) for field in fields]
    long = [place for place, field in enumerate(fields) if len(field) > 2]
    if long and not (len(long) == 1 and 1500 <= numbers[long[0]] <= 2200):
        return None
    if not words and _NUMERIC.fullmatch(text):
        year = numbers.pop(long[0] if long else -1)
        first, second = [*numbers, 1][:2]
        if long == [0] or len(numbers) == 1:
            return ((year, first, second),) * 3
        return (
            (year, first, second),
            (year, second, first),
            _NO_DAY if long else (first, second, year),
        )
    if len(words) != 1 or words[0] not in _MONTH_NUMBERS or not _WORDED.fullmatch(text):
        return None
    if len(fields) not in (1, 2) or not (long or len(fields[-1]) == 2):
        return None
    month, year = month_number(words[0]), numbers.pop(long[0] if long else -1)
    usual = (year, month, numbers[0] if numbers else 1)
    return usual, usual, (usual[2], month, year) if numbers and not long else _NO_DAY


def calendar_days(year: pd.Series, month: pd.Series | int, day: pd.Series | int) -> pd.Series:
    """The dates, with NaT where the calendar has no such day."""
    digits = full_years(year) * 10_000 + month * 100 + day
    codes, distinct = pd.factorize(digits)
    texts = [*(f"{number:.0f}" for number in distinct), ""]
    days = pd.to_datetime(texts, format="%Y%m%d", errors="coerce").as_unit("us")
    return pd.Series(days[codes], year.index)


def full_years(years: pd.Series) -> pd.Series:
    """Two-digit years get the centuries that keep them together, so that 99 comes before 00."""
    short = years[years < 100]
    if short.empty:
        return years
    distinct = np.unique(short)
    gaps = np.diff(distinct, append=distinct[0] + 100)
    unwrapped = np.unwrap(short.to_numpy(), period=100)
    steps = np.diff(unwrapped)
    if np.count_nonzero(gaps == gaps.max()) > 1 and ((steps >= 0).all() or (steps <= 0).all()):
        counted = unwrapped  # a century or more leaves no gap, so only the rows' order can tell
    else:
        counted = (short - distinct[gaps.argmax()] - 1) % 100 + distinct[gaps.argmax()] + 1
    full = years.astype(float)
    full[years < 100] = counted + (LAST_SHORT_YEAR - counted.max()) // 100 * 100
    return full
