"""Parsing period codes, such as 202312, 2023Q4, 2023.12, 2023年12月 and 20231201."""

import re
import unicodedata
from numbers import Real

import numpy as np
import pandas as pd

_YEAR = r"(?P<year>1[5-9]\d\d|2[01]\d\d)"
_QUARTER = r"(?P<quarter>[1-4])"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)?",
        rf"{_YEAR}(?:[-./]|-?M)(?P<month>\d\d?)",
        rf"{_YEAR}年(?:(?P<month>\d\d?)月份?(?:(?P<day>\d\d?)日)?)?",
        rf"{_YEAR}[-./:_年]?Q{_QUARTER}",
        rf"{_YEAR}年第?{_QUARTER}季度?",
        rf"Q{_QUARTER}[-./_]?{_YEAR}",
        rf"{_QUARTER}Q{_YEAR}",
    )
]
_CHINESE_DIGITS = str.maketrans("一二三四", "1234")


def parse_periods(column: pd.Series) -> pd.Series | None:
    """Return the first day of each row's period, or None unless every value is a valid code."""
    present = column.dropna()
    if column.dtype.kind not in "iufO" or present.empty or not _match_code(present.iloc[0]):
        return None
    codes, values = pd.factorize(present)
    matches = [match for value in values if (match := _match_code(value))]
    if len(matches) < len(values):
        return None
    fields = pd.DataFrame(
        [match.groupdict() for match in matches], columns=["year", "quarter", "month", "day"]
    )
    fields = fields.astype(float).take(codes).set_axis(present.index)
    months = fields["month"].fillna(3 * fields["quarter"] - 2).fillna(1).to_numpy()
    if all(re.fullmatch(r"\d+\.\d+", match.string) for match in matches):
        is_padded = any(".0" in match.string for match in matches)
        is_single_digit = np.array([match.string.endswith(".1") for match in matches])[codes]
        is_october = is_single_digit & (is_padded | ~_is_january(fields["year"], months))
        months = np.where(is_october, 10, months)
        # Without December, 2023.4 followed by 2024.1 is a quarter or a fraction of a year.
        if not is_padded and fields["year"].nunique() > 1 and 12 not in months:
            return None
    parts = pd.DataFrame({"year": fields["year"], "month": months, "day": fields["day"].fillna(1)})
    dates = pd.to_datetime(parts.reset_index(drop=True), errors="coerce")
    if dates.hasnans:
        return None
    result = np.full(len(column), np.datetime64("NaT", "us"))
    result[column.notna().to_numpy()] = dates.to_numpy()
    return pd.Series(result, column.index, name=column.name)


def _match_code(value: object) -> re.Match[str] | None:
    # Seven digits restore a float32 code with a decimal point, and leave whole numbers intact.
    text = str(value)
    if isinstance(value, Real):
        text = f"{float(value):.7g}" if float(value) % 1 else f"{float(value):.0f}"
    text = "".join(unicodedata.normalize("NFKC", text).translate(_CHINESE_DIGITS).split())
    return next(filter(None, (pattern.fullmatch(text) for pattern in _PATTERNS)), None)


def _is_january(years: pd.Series, months: np.ndarray) -> np.ndarray:
    """Return which rows are adjacent to February or to the previous year's December.

    Without leading zeros, the number 2023.1 is both January and October.
    """
    indices = 12 * years.to_numpy() + months
    starts = np.flatnonzero(np.diff(indices, prepend=np.nan) != 0)
    steps = np.abs(np.diff(indices[starts], prepend=np.nan, append=np.nan))
    is_adjacent = (steps[:-1] == 1) | (steps[1:] == 1)
    return np.repeat(is_adjacent, np.diff(starts, append=len(indices)))
