"""Whether the rows of a table without dates follow on from each other, as those of a log do.

In a log a row is like its neighbours, so a random split tests the model on rows that it has all but
seen. A sorted table and a designed grid have an order too, but a harmless one. What tells them
apart is that a log's columns wander: they go both up and down, in steps that are small beside their
changes over many rows. A sorted column only rises, and the columns beside it scatter around a
smooth trend. A grid's columns jump between levels.
"""

import enum
import math
import re

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular import is_identifier, is_row_number, is_text, name_key
from studies.table.dates.stamps import name_words

_FEWEST_VALUES = 12  # a column with fewer is a setting, not a measurement
_SMOOTH, _VERY_SMOOTH = 0.85, 0.4  # limits on `_roughness`
_MOST_COLUMNS, _MOST_ROWS = 40, 20_000  # that are examined
_CLOCK_NAME = re.compile(
    r"(?<![a-z])(t|time(stamp|step)?|elapsed|cycles?|steps?|epochs?|period|seconds?|minutes?|hours?"
    r"|days?|weeks?|months?|years?|zeit|zyklus|jahr|temps|tiempo|ciclo)(?![a-z])|循环|周期|时间|時間|年"
)


class RowOrder(enum.Enum):
    HARMLESS = enum.auto()
    DOUBTFUL = enum.auto()  # neighbours are alike, but as in a grid or in batches
    SERIES = enum.auto()


def judge_row_order(
    features: pd.DataFrame, strata: Array, order: Indices, has_names: bool
) -> RowOrder:
    """`has_names` says that the table has a column of free text, such as a name for each row."""
    rows = order[:_MOST_ROWS]
    features, target = features.iloc[rows], _ranks(pd.Series(strata[rows]))
    features = features.iloc[:, :: math.ceil(features.shape[1] / _MOST_COLUMNS)]
    columns = [_ranks(column) for _, column in features.items() if column.nunique() > 1]
    measured = [
        _ranks(column)
        for _, column in features.items()
        if not is_text(column) and column.nunique() >= _FEWEST_VALUES
    ]
    measured = [column for column in measured if not _is_sweep(column)]
    wandering = [column for column in measured if _wanders(column)]
    # A few wandering inputs matter only if the target wanders with them.
    if wandering and (2 * len(wandering) > len(measured) or _wanders(target)):
        if _explained_by_sorting(wandering, [*columns, target]):
            return RowOrder.HARMLESS
        is_grid = 2 * len(wandering) < len(columns) and _settings_identify_rows(features)
        # Named things, such as cars by year, are often listed with the like ones together.
        is_catalogue = (
            has_names
            and any(0 < len(_block_starts(key)) < len(key) / 3 for key in columns)
            and not any(_wanders(column, _VERY_SMOOTH) for column in (*wandering, target))
        )
        return RowOrder.DOUBTFUL if is_grid or is_catalogue else RowOrder.SERIES
    locates_rows = any(_is_smooth(column) and not _is_sorted(column) for column in columns)
    is_alike = locates_rows and _is_smooth(target) and not _is_sorted(target)
    if is_alike and not _explained_by_sorting([target], columns):
        return RowOrder.DOUBTFUL
    return RowOrder.HARMLESS


def find_clock(features: pd.DataFrame, strata: Array) -> str | None:
    """A column of numbers that counts time, such as a battery's cycles, if the target follows it.

    A column that merely numbers the rows of a sorted table is followed by the target too. So it has
    to be named as a time or, if its name says nothing, be the only column that is in order.
    """
    for name, column in features.items():
        if is_text(column) or column.hasnans or not column.is_unique or is_identifier(name):
            continue
        is_named = has_clock_name(name)
        counts_rows = is_row_number(column)
        if not (counts_rows or (is_named and _is_sorted(_ranks(column)))):
            continue
        order = np.argsort(column.to_numpy(), kind="stable")
        target = _ranks(pd.Series(strata[order]))
        others = [_ranks(other)[order] for key, other in features.items() if key != name]
        varying = [other for other in (*others, target) if np.ptp(other)]
        if not is_named and (not others or any(map(_is_sorted, varying))):
            continue
        if np.ptp(target) and np.corrcoef(target[1:], target[:-1])[0, 1] > _beyond_chance(target):
            return str(name)
    return None


def has_clock_name(name: object, exact: bool = False) -> bool:
    """Return whether `name` contains a word for a count of time or, if `exact`, is one."""
    match = _CLOCK_NAME.fullmatch if exact else _CLOCK_NAME.search
    return bool(match(name_key(name_words(name))))


def _ranks(column: pd.Series) -> Array:
    """Ranks, so that neither a skew nor a wild cell counts. A blank repeats the row above."""
    if is_text(column):
        return pd.factorize(column.ffill().bfill())[0].astype(float)
    return np.asarray(pd.to_numeric(column, errors="coerce").ffill().bfill().rank(), dtype=float)


def _beyond_chance(values: Array) -> float:
    """In rows of no order, a correlation between neighbours stays below this."""
    return max(0.2, 3 / math.sqrt(len(values)))


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_sweep(values: Array) -> bool:
    """Whether it nearly always moves one way: it is sorted, or runs through a grid's levels."""
    steps = np.sign(np.diff(values))
    return bool(abs(steps.sum()) >= 0.7 * np.abs(steps).sum())


def _roughness(values: Array) -> float:
    """The size of the steps between neighbours, over that between rows further apart.

    A step is the second difference x[i - k] - 2 x[i] + x[i + k], which no trend changes. The ratio
    is 1 for independent scatter, and near 0 for a smooth series. A margin for chance is added.
    """

    def step(k: int) -> float:
        return float(np.abs(values[: -2 * k] - 2 * values[k:-k] + values[2 * k :]).mean())

    if len(values) < 20:
        return math.inf
    longest = max(len(values) // 12, 4)
    far = max(step(min(4**power, longest)) for power in range(1, 6))
    return step(1) / far + 1.2 / math.sqrt(len(values)) if far else math.inf


def _is_smooth(values: Array) -> bool:
    return _roughness(values) < _SMOOTH


def _wanders(values: Array, limit: float = _SMOOTH) -> bool:
    # A value that stays for several rows is either a coarse sensor's, which then moves in small
    # steps, or a setting, which jumps anywhere. So only the changes are looked at, and strictly.
    changes = values[np.append(True, np.diff(values) != 0)]
    strictness = max(len(changes) / len(values), 0.6)
    return not _is_sweep(values) and _roughness(changes) < strictness * limit


def _block_starts(key: Array) -> Indices:
    """Where each of the key's values begins, if the rows are sorted by it. Otherwise nothing."""
    starts = np.flatnonzero(np.append(True, np.diff(key) != 0))
    return starts if len(starts) == len(np.unique(key)) > 1 else starts[:0]


def _explained_by_sorting(smooth: list[Array], keys: list[Array]) -> bool:
    """Whether most of these columns look smooth only because the rows are sorted by some keys."""
    for key in keys:
        starts = _block_starts(key)
        if not 0 < len(starts) < len(key) / 3:
            continue
        lengths = np.diff(np.append(starts, len(key)))
        # Inside its blocks, the table may be sorted by a second key.
        inner = (
            other
            for other in keys
            if other is not key and all(map(_is_sorted, np.split(other, starts[1:])))
        )
        second = max(inner, key=lambda other: len(np.unique(other)), default=key)
        powers = np.polynomial.legendre.legvander(2 * second / (second.max() or 1) - 1, 7)
        powers -= np.repeat(np.add.reduceat(powers, starts) / lengths[:, None], lengths, axis=0)
        n_still_smooth = 0
        for column in smooth:
            means = np.add.reduceat(column, starts) / lengths
            rest = column - np.repeat(means, lengths)
            rest -= powers @ np.linalg.lstsq(powers, rest, rcond=1e-8)[0]
            n_still_smooth += _is_smooth(rest) or _wanders(means)
        if 2 * n_still_smooth < len(smooth):
            return True
    return False


def _settings_identify_rows(features: pd.DataFrame) -> bool:
    """In a designed grid, nearly each row has its own combination of a few levels."""
    settings = features.loc[:, features.nunique() <= math.sqrt(len(features))]
    return bool(settings.shape[1] and settings.duplicated().mean() < 0.2)
