"""Finding the order of a table's rows in time, if they have one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular import Clock, Steps, as_numbers
from studies.errors import advising
from studies.problem.timeline_parts import (
    COARSEST_FIRST,
    Part,
    combinations,
    join,
    past_midnights,
    read_part,
    read_period_part,
    read_years,
)
from studies.table import Table
from studies.table.dates.clocks import as_duration
from studies.table.dates.days import full_years
from studies.table.dates.stamps import IN_ORDER, is_named_as_time, orderliness
from swarm_checks import InputError, counted

MIN_TIMES = 12  # fewer distinct times are batches, and too few for folds in time


@dataclass(frozen=True)
class Timeline:
    columns: tuple[str, ...]  # empty if the order of the rows is the order in time
    times: Array  # each row's place in time
    labels: np.ndarray  # each row's time, as a figure shows it
    moments: pd.Series | None = None  # dates, durations or numbers; None if only the order is known
    notes: tuple[str, ...] = ()  # what the user should be told of how rows were placed

    def take(self, rows: np.ndarray) -> Timeline:
        moments = None if self.moments is None else self.moments.iloc[rows]
        return Timeline(self.columns, self.times[rows], self.labels[rows], moments, self.notes)

    @property
    def placing(self) -> pd.Series:
        """The moments or, where only the order is known, the rows' places in it."""
        return pd.Series(self.times) if self.moments is None else self.moments

    def steps(self, series: Indices) -> tuple[Steps, Clock, pd.Series]:
        """Each row's step in its series, the clock that counts them, and `placing`."""
        clock = Clock("rows") if self.moments is None else Clock.of(self.moments, series)
        return clock.steps(self.placing, series), clock, self.placing


def named_timeline(table: Table, names: list[str], parse_periods: bool = True) -> Timeline:
    """The time in the columns that the user named, in whatever order they were named.

    Without `parse_periods`, a code such as 202312 is a plain number.
    """
    frame = table.frame
    parts = [_named_part(frame[name], parse_periods) for name in dict.fromkeys(names)]
    whole = [way for ways in combinations(parts) for way in ways if len(way) == len(parts)]
    labels = None
    if whole:
        parts, moments = whole[0], join(whole[0])
    elif len(parts) > 1:
        parts, moments = _nested(parts, frame)
        texts = [frame[part.name].astype(str).str.removesuffix(".0") for part in parts]
        labels = texts[0].str.cat(texts[1:], sep=" ")
    elif parts[0].unit == "clock" and frame[parts[0].name].dtype.kind == "O":
        counted = past_midnights(parts[0].values)
        moments = as_duration(parts[0].values if counted is None else counted)
    else:
        moments = frame[names[0]] if parts[0].unit == "clock" else parts[0].values
    for name in table.doubtful_dates.intersection(names):
        if not is_log(moments, frame):
            raise InputError(
                f"The dates in {name!r} may have the day or the month first, and the rows are in "
                "no order that would tell. Write them as 2024-01-31, or sort the rows by date."
            )
    return build_timeline(parts, moments, frame, labels)


def dated_timeline(table: Table) -> Timeline | None:
    """The time that the rows are in the order of, if the table has one."""
    for parts, moments in list_candidates(table.frame):
        if is_log(moments, table.frame):
            return build_timeline(parts, moments, table.frame)
    return None


def row_order(frame: pd.DataFrame) -> Timeline:
    return Timeline((), np.arange(len(frame), dtype=float), frame.index.to_numpy())


def list_candidates(
    frame: pd.DataFrame, include_years: bool = False
) -> Iterator[tuple[list[Part], pd.Series]]:
    """The times that a table's columns could give, from the likeliest.

    With `include_years`, each column of years alone comes last.
    """
    columns = [column for _, column in frame.items()]
    parts = [part for column in columns if (part := read_part(column) or read_period_part(column))]
    # A period code beside a date is usually a coarser unit of that date.
    for *with_clocks, day in sorted(combinations(parts), key=lambda w: w[-1][0].is_period_code):
        days = join(day)
        for way in with_clocks:
            # A clock that parts no rows of one day adds nothing, and may be a measurement.
            if (moments := join(way)).nunique() > days.nunique():
                yield way, moments
        yield day, days
    for part in parts:
        if part.unit == "clock" and _is_lone_clock(frame[part.name]):
            counted = past_midnights(part.values)
            if counted is not None:
                yield [part], as_duration(counted)
    if include_years:
        yield from (([part], part.values) for part in map(read_years, columns) if part)


def _is_lone_clock(column: pd.Series) -> bool:
    """With no date beside it, 1:20 may be a ratio, and a few times of day may be settings."""
    if column.dtype.kind != "O" or column.nunique() < MIN_TIMES:
        return False
    return is_named_as_time(column.name) or column.dropna().astype(str).str.len().max() > 4


def _named_part(column: pd.Series, parse_periods: bool) -> Part:
    if parse_periods and (part := read_period_part(column, is_named=True)):
        return part
    if (part := read_part(column)) and part.unit == "year":
        # Years may also be counted from a start, so only the rows' order can show a new century.
        return part._replace(values=max(part.values, full_years(part.values), key=orderliness))
    if part:
        return part
    with advising("--time takes columns of dates, clock times or numbers."):
        return Part(str(column.name), "", pd.Series(as_numbers(column), column.index))


def _nested(parts: list[Part], frame: pd.DataFrame) -> tuple[list[Part], pd.Series]:
    """Columns that make no date, such as a day and a shift: each counts within the one before."""
    units = {part.unit for part in parts}
    if is_known := "" not in units and len(units) == len(parts):
        parts = sorted(parts, key=lambda part: COARSEST_FIRST.index(part.unit))
    else:
        parts = sorted(
            parts,
            key=lambda part: (part.unit not in ("date", "year"), _changes(part.values).sum()),
        )
        is_known = [part.unit in ("date", "year") for part in parts] == [True, False]
    columns = pd.DataFrame({part.name: part.values for part in parts})
    moments = columns.groupby(list(columns)).ngroup()
    if not (is_known or _is_in_order(moments, frame)):
        raise InputError(
            f"--time cannot tell how {_listed(parts)} make one time. Sort the rows by time, or "
            "name the columns for their units, such as year, month, day and hour."
        )
    return parts, moments


def build_timeline(
    parts: list[Part], moments: pd.Series, frame: pd.DataFrame, labels: pd.Series | None = None
) -> Timeline:
    notes = []
    if (absent := moments.isna()).any():
        _check_neighbours(moments, frame, _listed(parts))
        notes.append(
            f"Found no readable time in {_listed(parts)} for {counted(absent.sum(), 'row')}, "
            f"such as row {absent.idxmax()}. Each takes the time of its neighbour."
        )
    filled = moments.ffill().bfill()
    known = filled if labels is None else None  # labels come with parts that make no one time
    labels = filled.astype(str) if labels is None else labels.mask(absent).ffill().bfill()
    names = tuple(part.name for part in parts)
    ranks = filled.rank(method="dense").to_numpy()
    return Timeline(names, ranks, labels.to_numpy(), known, tuple(notes))


def _check_neighbours(moments: pd.Series, frame: pd.DataFrame, listed: str) -> None:
    """A row without a time has a place only between rows that follow on from each other."""
    unplaced, ranks = moments.isna(), moments.rank()
    if _is_in_order(moments, frame):
        unplaced &= (ranks.bfill() - ranks.ffill()) * _direction(ranks) < 0
    if unplaced.any():
        raise InputError(
            f"Row {unplaced.idxmax()} has no {listed} that can be read as a time, and the rows "
            "around it do not show where it belongs. Fill it in or remove it."
        )


def is_log(moments: pd.Series, frame: pd.DataFrame) -> bool:
    return moments.nunique() >= MIN_TIMES and _is_in_order(moments, frame)


def _is_in_order(moments: pd.Series, frame: pd.DataFrame) -> bool:
    """Forward or backward, as one series or as several, one after another."""
    if (share := orderliness(moments)) >= IN_ORDER or share < 2 / 3:
        return share >= IN_ORDER
    known = moments.notna().to_numpy()
    ranks = moments[known].rank()
    restarts = (ranks.diff() * _direction(ranks) < 0).to_numpy()
    if (ranks[restarts] == ranks.iloc[0]).all():
        return True
    # Series that start at different times show by a column, such as the store, that changes at
    # every restart and seldom otherwise.
    changes = (_changes(column[known]) for _, column in frame.items())
    return any(changed[restarts].all() and changed.mean() <= 1 / 3 for changed in changes)


def _direction(ranks: pd.Series) -> float:
    return float(np.sign(np.sign(ranks.dropna().diff()).sum()))


def _changes(column: pd.Series) -> np.ndarray:
    codes = pd.factorize(column)[0]
    return np.diff(codes, prepend=codes[:1]) != 0


def _listed(parts: list[Part]) -> str:
    return " and ".join(repr(part.name) for part in parts)
