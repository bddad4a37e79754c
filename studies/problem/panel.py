"""Detecting panel data: several rows per date, in any order of the rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from rvm.arrays import Indices
from rvm.tabular import Clock, is_text, series_numbers
from studies.problem.timeline import (
    MIN_TIMES,
    Timeline,
    build_timeline,
    is_log,
    list_candidates,
)
from studies.table import Table

_SIGNIFICANCE_LEVEL = 0.001


@dataclass(frozen=True)
class Panel:
    columns: tuple[str, ...]  # the columns that give the date
    date_codes: Indices  # rows without a date share one code
    timeline: Timeline | None  # None if the dates are only known to be clusters

    def take(self, rows: np.ndarray) -> Panel:
        return Panel(
            self.columns, self.date_codes[rows], self.timeline and self.timeline.take(rows)
        )


def find_panel(table: Table, target: str, group: pd.Series | None) -> Panel | None:
    """Return the dates whose rows must stay on one side of a split, if the table has any.

    Most rows must share their date, and either an entity such as a ticker recurs from each date
    to the next, or the target has a date effect. With `group`, the groups must overlap in time.
    """
    frame = table.frame
    candidates = [
        (parts, moments, is_evenly_spaced(moments.dropna()))
        for parts, moments in list_candidates(frame, include_years=True)
        if moments.nunique() >= MIN_TIMES and target not in [part.name for part in parts]
    ]
    # Evenly spaced dates come first, since others may be an attribute, such as a listing date.
    for parts, moments, is_even in sorted(candidates, key=lambda candidate: not candidate[2]):
        names = tuple(part.name for part in parts)
        has_date = moments.notna().to_numpy()
        dates, rows = moments[has_date], frame[has_date]
        codes = pd.factorize(dates, sort=True)[0]
        if not _is_majority(dates.duplicated(keep=False).to_numpy()):
            if is_even and (dates.is_unique or is_log(moments, frame)):
                return None  # one series, of which the remaining candidates are coarser units
            continue
        if group is not None and not groups_overlap(series_numbers(group)[has_date], codes):
            continue
        # A year alone is often an attribute with an effect on the target, such as a model year.
        has_effect = dates.dtype.kind == "M" and _has_date_effect(rows[target], codes)
        entities = (column for _, column in rows.drop(columns=[*names, target]).items())
        if not (has_effect or any(_is_recurring_entity(column, codes) for column in entities)):
            continue
        is_orderable = has_date.all() and not table.doubtful_dates.intersection(names)
        # Unevenly spaced dates may identify the subjects, as birth dates do for repeated visits.
        is_time = group is not None or is_even
        has_timeline = is_log(moments, frame) or (is_orderable and is_time)
        timeline = build_timeline(parts, moments, frame) if has_timeline else None
        return Panel(names, pd.factorize(moments, sort=True)[0], timeline)
    return None


def groups_overlap(groups: Indices, times: np.ndarray) -> bool:
    """Return whether, for most rows, at least two groups continue past the row's time."""
    spans = pd.Series(times).groupby(groups).agg(["min", "max"])
    started, ended = (np.searchsorted(np.sort(spans[end]), times, "right") for end in spans)
    is_last = times == times.max()
    return _is_majority((started - ended > 1)[~is_last])


def is_evenly_spaced(moments: pd.Series) -> bool:
    return Clock.of(moments, np.zeros(len(moments), np.intp)).unit != "rows"


def _is_majority(mask: np.ndarray) -> bool:
    return bool(2 * np.count_nonzero(mask) > len(mask))


def _is_recurring_entity(column: pd.Series, date_codes: Indices) -> bool:
    """Return whether most rows' value has the same number of rows on the next date.

    A value that fills most of its date does not count. For a column that is independent of the
    date, the expected share of such rows is at most a quarter.
    """
    values = pd.factorize(column, use_na_sentinel=False)[0]
    keys = pd.Series(values * (date_codes.max() + 2) + date_codes)
    counts = keys.value_counts()
    own_count, next_count = keys.map(counts).to_numpy(), (keys + 1).map(counts).to_numpy()
    is_minority = 2 * own_count <= np.bincount(date_codes)[date_codes]
    return _is_majority((own_count == next_count) & is_minority)


def _has_date_effect(target: pd.Series, date_codes: Indices) -> bool:
    """Return whether the target's ranks differ more between adjacent dates than within a date.

    This is an F test on the differences of adjacent dates' means, so a smooth function of the
    date, such as the effect of age on rows with a birth date, is no date effect.
    """
    numbers = target.astype("category").cat.codes if is_text(target) else target
    ranks = pd.to_numeric(numbers, errors="coerce").where(target.notna()).rank()
    by_date = ranks.dropna().groupby(date_codes[ranks.notna()])
    counts, means = by_date.size().to_numpy(), by_date.mean().to_numpy()
    within_degrees = counts.sum() - len(counts)
    if len(counts) < 2 or within_degrees == 0:
        return False
    within = ((ranks - by_date.transform("mean")) ** 2).sum() / within_degrees
    between = np.mean(np.diff(means) ** 2 / (1 / counts[1:] + 1 / counts[:-1]))
    # Successive differences are correlated, which leaves two thirds of their degrees of freedom.
    between_degrees = 2 * (len(counts) - 1) / 3
    critical = scipy.special.fdtri(between_degrees, within_degrees, 1 - _SIGNIFICANCE_LEVEL)
    return bool(between > critical * within)
