"""Reading a time of day, with its zone, alone or out of a stamp."""

import functools
import math
import re

import numpy as np
import pandas as pd

_CLOCK = re.compile(
    r"(?P<clock>"
    r"(?:(?<![\dA-Za-z])|(?<=\d[Tt]))"
    r"(?:\d\d?(?::\d\d?:\d\d?(?:[.,]\d+|:\d{3})?|:\d\d)(?![:\d])"
    r"|\d\d?(?= ?[AaPp]\.?[Mm]\b))"
    # Without colons, only a whole date before them shows that digits are a clock.
    r"|(?<=\d\d[ T_])\d\d?[.h]\d\d(?:\.\d\d(?:[.,]\d+)?)?(?![.\d])"
    r"|(?:(?<=\d{8}[ T_-])|(?<=\d{4}\W\d\d\W\d\d[ T_])|(?<=\d\d\W\d\d\W\d{4}[ T_]))"
    r"\d\d(?:\d\d){0,2}(?![:.\d]))"
    r" ?(?P<half>[AaPp](?=\.?[Mm]\b))?(?(half)\.?[Mm]\.?)"
    r"(?P<zone> ?(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?(?: \(?[A-Z]{3,5}\)?)?(?![-/.\d])"
    r"| ?\(?(?:[Zz]|[A-Z]{1,4}[TZ]|UTC|MSK|[A-Z][a-z]+/\w+)\b\)?)?"
)
_DOTTED = re.compile(r"\d\d?(\.\d\d\.\d\d|h\d\d)")
_OFFSET = re.compile(r"([+-])(\d\d?):?(\d\d)?(?!\d)")
# The time zone database gives these places' abbreviations, in winter and in summer.
_PLACES = {
    "Europe": "London Lisbon Berlin Athens Moscow",
    "America": "St_Johns Halifax New_York Chicago Denver Los_Angeles Anchorage",
    "Australia": "Perth Adelaide Sydney",
    "Pacific": "Auckland Honolulu",
    "Asia": "Tokyo Seoul",
}


def split_stamp(stamp: str) -> tuple[str, str, str]:
    """The day, the clock and the zone, as written. A part that is not there is empty."""
    if not (found := _CLOCK.search(stamp)):
        return stamp, "", ""
    day = f"{stamp[: found.start()]} {stamp[found.end() :]}"
    return day, found["clock"] + (found["half"] or ""), found["zone"] or ""


def seconds_of(clock: str) -> float:
    """Seconds since midnight, for a clock from `split_stamp`; NaN if there is no such time."""
    half, digits = clock[-1:].lower(), clock.rstrip("AaPp")
    fields = re.findall(r"\d\d?" if digits.isdecimal() else r"\d+", digits)
    hour, minute, second, fraction = [*fields, "0", "0", "0", "0"][:4]
    hours = int(hour) % 12 + 12 * (half == "p") if half.isalpha() and int(hour) <= 12 else int(hour)
    seconds = 3600 * hours + 60 * int(minute) + float(f"{second}.{fraction}")
    return seconds if int(minute) < 60 and int(second) <= 60 and seconds <= 86_400 else math.nan


def seconds_in_utc(clocks: pd.Series, zones: pd.Series) -> pd.Series:
    offsets = {zone: _offset_of(zone) for zone in zones.unique() if zone}
    if len(offsets) == 1:  # a zone that never changes cannot change the order, known or not
        offsets = {zone: np.nan_to_num(offset) for zone, offset in offsets.items()}
    # A stamp without a zone, such as a bare midnight, is in the zone of the one before it.
    ahead = zones.map(offsets).astype(float)
    ahead = ahead.mask(zones == "", ahead.ffill().bfill().fillna(0))
    return clocks.map({clock: seconds_of(clock) for clock in clocks.unique()}) - ahead


def read_clock(column: pd.Series) -> pd.Series | None:
    """Seconds since midnight, if the column holds times of day and nothing else."""
    if column.dtype.kind != "O":
        return None
    present = column.dropna().astype(str)
    if not any(_lone_clock(cell)[0] for cell in present.iloc[:10]):
        return None
    codes, distinct = pd.factorize(present)
    parts = pd.DataFrame(map(_lone_clock, distinct)).take(codes).set_axis(present.index)
    seconds = seconds_in_utc(parts[0], parts[1]).where(parts[0] != "")
    return seconds.reindex(column.index) if seconds.count() >= 0.9 * len(present) else None


def as_duration(seconds: pd.Series) -> pd.Series:
    """In microseconds, as nanoseconds cannot be added to a date before 1677."""
    return pd.Series((seconds * 1e6).round().to_numpy().astype("timedelta64[us]"), seconds.index)


def _lone_clock(cell: str) -> tuple[str, str]:
    day, clock, zone = ("", cell, "") if _DOTTED.fullmatch(cell) else split_stamp(cell)
    return ("", "") if day.strip() else (clock, zone)


def _offset_of(zone: str) -> float:
    if found := _OFFSET.search(zone):
        return int(f"{found[1]}1") * (3600 * int(found[2]) + 60 * int(found[3] or 0))
    return _abbreviations().get(zone.strip(" ()"), math.nan)


@functools.cache
def _abbreviations() -> dict[str, float]:
    moments = [
        pd.Timestamp(2020, month, 15).tz_localize(f"{region}/{city}")
        for region, cities in _PLACES.items()
        for city in cities.split()
        for month in (1, 7)
    ]
    known = {moment.tzname(): moment.utcoffset().total_seconds() for moment in moments}
    return known | {"Z": 0, "z": 0, "UTC": 0, "MEZ": known["CET"], "MESZ": known["CEST"]}
