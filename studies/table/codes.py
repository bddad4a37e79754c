"""Sentinel values: numbers that stand for a missing value, such as -999.

A candidate repeats apart from the rest of its column. So may a price or a cap, so it is read as
missing only if it has the signs of a sentinel, and the other columns do not explain its rows.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rvm.arrays import Array
from rvm.tabular import is_conventional_sentinel, label_of
from studies.table.dependence import measure_explained_share
from studies.table.wording import listed

KEEP_ALL = ""  # as a mark for --missing, it says that the file has no codes but those given
_MAX_TESTED_COLUMNS = 10  # a value that is missing in so many columns is so in all
# Each conventional sentinel with decimals, such as -999.9, by the value that float32 rounds it to.
_FLOAT32_SENTINELS = {
    float(np.float32(value)): value
    for sign, whole, decimals in itertools.product("+-", range(1, 7), range(1, 7))
    if whole + decimals <= 7
    and is_conventional_sentinel(value := float(f"{sign}{'9' * whole}.{'9' * decimals}"))
}

ValuesByColumn = dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class _Column:
    """A column's repeated extreme values, and the minimum of the others."""

    extremes: list[float]
    distant: list[float]  # the extremes that lie far outside the range of the others
    minimum: float


def widen_floats(column: pd.Series) -> pd.Series:
    """Return a float32 `column` as float64, with -999.9 for -999.90002. Return any other itself."""
    if column.dtype != np.float32:
        return column
    values = column.to_numpy(dtype=float)
    is_sentinel = np.isin(values, list(_FLOAT32_SENTINELS))
    values[is_sentinel] = [_FLOAT32_SENTINELS[value] for value in values[is_sentinel]]
    return pd.Series(values, column.index, name=column.name, copy=False)


def find_codes(frame: pd.DataFrame) -> tuple[ValuesByColumn, ValuesByColumn]:
    """Return the values to read as missing, and the candidates that stay, each by column."""
    columns = {
        str(name): found
        for name, column in frame.items()
        if column.dtype == float and (found := _find_extremes(column.to_numpy()))
    }
    candidates = _find_candidates(columns)
    conventional = {v: names for v, names in candidates.items() if is_conventional_sentinel(v)}
    codes: ValuesByColumn = defaultdict(tuple)
    kept: ValuesByColumn = defaultdict(tuple)
    for value, names in sorted(candidates.items()):
        masks = np.array([np.packbits(frame[name].to_numpy() == value) for name in names])
        missing_count = 0
        for name, mask in zip(names, masks, strict=True):
            is_missing = missing_count >= _MAX_TESTED_COLUMNS
            if not is_missing:
                has_form = value in conventional or (
                    _is_round_negative(value) and (columns[name].minimum >= 0 or len(names) > 1)
                )
                sharing_count = _count_sharing_columns(mask, masks, len(frame))
                sign_count = (1 if has_form else -1) + (value < 0) + sharing_count
                is_missing = _is_missing(frame, name, value, sign_count, conventional, names)
            missing_count += is_missing
            (codes if is_missing else kept)[name] += (value,)
    return dict(codes), dict(kept)


def _is_missing(
    frame: pd.DataFrame,
    name: str,
    value: float,
    sign_count: int,
    conventional: Mapping[float, list[str]],
    names: list[str],
) -> bool:
    """Weigh the signs of a sentinel against how well the other columns explain its rows.

    One sign yields to any dependence, as real values have one. Two yield only if the other columns
    explain most of it, as outages may depend on the conditions too. Three yield to nothing.
    """
    if sign_count not in (1, 2):
        return sign_count > 2
    # An outage in one column is no explanation for the same outage in another.
    ignored = {**conventional, value: names}
    share = measure_explained_share(frame, name, value, ignored)
    return share <= (sign_count - 1) / 2


def _find_candidates(columns: Mapping[str, _Column]) -> dict[float, list[str]]:
    """Return, for each value that repeats apart from the others, the columns in which it does.

    A column's only negative value is apart too, if it is conventional or distant in another column.
    """
    distant = {value for column in columns.values() for value in column.distant}
    candidates = defaultdict(list)
    for name, column in columns.items():
        for value in column.extremes:
            is_known = value in distant or is_conventional_sentinel(value)
            if value in column.distant or (is_known and value < 0 <= column.minimum):
                candidates[value].append(name)
    return candidates


def _find_extremes(column: Array) -> _Column | None:
    values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    if len(values) < 3:
        return None
    # One sentinel must not hide another, as -9999 would hide -999.
    low, high = 0, len(values)
    while high - low > 2 and is_conventional_sentinel(values[low]):
        low += 1
    while high - low > 2 and is_conventional_sentinel(values[high - 1]):
        high -= 1
    body, repeated = values[low:high], counts > 1
    tested = [(index, body) for index in (*range(low), *range(high, len(values)))]
    if len(body) > 2:
        tested += [(low, body[1:]), (high - 1, body[:-1])]
    extremes, distant = [], []
    for index, others in tested:
        if repeated[index] and (value := float(values[index])):
            extremes.append(value)
            if _is_distant(value, others):
                distant.append(value)
    if not extremes:
        return None
    # The lowest value is itself a candidate if it is the only negative one.
    minimum = body[1] if len(body) > 2 and body[0] in extremes and body[0] < 0 else body[0]
    return _Column(extremes, distant, float(minimum))


def _is_distant(value: float, others: Array) -> bool:
    """Return whether `value` more than doubles the range of the sorted `others`.

    A value without a sentinel's form must widen it tenfold. The factor must also exceed that of the
    outermost of `others`, or this is a geometric grid.
    """
    outward = others[::-1] if value < others[0] else others
    start, previous, last = (float(outward[index]) for index in (0, -2, -1))
    previous_factor = (last - start) / (previous - start) if len(others) > 2 else 2
    min_factor = 2 if is_conventional_sentinel(value) or _is_round_negative(value) else 10
    return (value - start) / (last - start) > max(min_factor, previous_factor)


def _is_round_negative(value: float) -> bool:
    return bool(re.fullmatch(r"-([1-9]00+|9)", label_of(value)))


def _count_sharing_columns(mask: np.ndarray, masks: np.ndarray, row_count: int) -> int:
    """Return how many other `masks` mark mostly the same rows: a correlation above one half.

    The masks are packed bits, and `mask` is one of them.
    """
    shares, joint = (np.bitwise_count(m).sum(axis=1) / row_count for m in (masks, masks & mask))
    own = joint.max()
    deviations = np.sqrt(own * (1 - own) * shares * (1 - shares))
    return int(np.count_nonzero(joint - own * shares > deviations / 2)) - 1


def describe_codes(
    codes: ValuesByColumn, kept: ValuesByColumn, unused: Collection[str]
) -> list[str]:
    """Return the notes on the values that were read as missing, and on those that stay."""
    notes = [
        f"Took {text} as a code for a missing value in {names}. "
        'If it is a real value, pass --missing "".'
        for text, names in _group_by_value(codes)
    ]
    used = {name: values for name, values in kept.items() if name not in unused}
    if groups := list(_group_by_value(used)):
        notes.append(
            "Kept as real, though it repeats far from the column's other values: "
            f"{listed([f'{text} in {names}' for text, names in groups])}. "
            f"If it means a missing value, pass --missing {groups[0][0]}"
            + (" and so on." if len(groups) > 1 else ".")
        )
    return notes


def _group_by_value(values_by_column: ValuesByColumn) -> Iterator[tuple[str, str]]:
    """Yield the text of each value, and that of the list of its columns."""
    for value in sorted({value for values in values_by_column.values() for value in values}):
        names = [repr(name) for name, values in values_by_column.items() if value in values]
        yield repr(value).removesuffix(".0"), listed(names)
