"""How long a step is, and at which step of its series each row stands."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular.history.steps import Steps

Unit = Literal["rows", "numbers", "durations", "seconds", "days", "months"]
HOUR, DAY, WEEK, YEAR = 3600, 86_400, 604_800, 31_557_600
_EVERY_DAY = "1111111"
_EVEN_SHARE = 0.8  # of the spans between rows are whole steps, or the rows count as the steps
_NAMED_SPANS = {"day": DAY, "hour": HOUR, "minute": 60, "second": 1}
# A zone's midnight is late in the evening in UTC, and must still count as its own day.
_EVENING = timedelta(hours=3)


@dataclass(frozen=True)
class Clock:
    """Its methods take moments: a series of dates, of durations or of numbers.

    `step` is in the `unit`. Durations count in seconds, and "days" are those of `weekdays` alone.
    """

    unit: Unit
    step: float = 1.0
    weekdays: str = _EVERY_DAY  # from Monday, 1 for each day that has rows

    @classmethod
    def of(cls, moments: pd.Series, series: Indices) -> Clock:
        spans = _spans(_as_numbers(moments), series)
        if len(spans) == 0:
            return cls("rows")
        step = float(np.quantile(spans, 0.5, method="lower"))
        if moments.dtype.kind == "M" and step >= 28 * DAY:
            in_months = _spans(_months(moments), series)
            if len(in_months) == len(spans) and moments.dt.day.nunique() <= 6:
                return cls("months", float(np.quantile(in_months, 0.5, method="lower")))
        steps = spans / step
        if np.mean((np.abs(steps - steps.round()) < 0.25) & (steps > 0.5)) < _EVEN_SHARE:
            return cls("rows")
        if moments.dtype.kind != "M":
            return cls("durations" if moments.dtype.kind == "m" else "numbers", step)
        if step == DAY and moments.nunique() >= 20:
            seen = np.isin(np.arange(7), (moments + _EVENING).dt.day_of_week)
            return cls("days", 1.0, "".join(map(str, seen.astype(int))))
        return cls("seconds", step)

    @property
    def has_dates(self) -> bool:
        return self.unit in ("seconds", "days", "months")

    def reads(self, moments: pd.Series) -> bool:
        """Whether these moments are of the kind that the clock was found on."""
        kinds = {"rows": "Mmfiu", "numbers": "fiu", "durations": "m"}
        return moments.dtype.kind in kinds.get(self.unit, "M")

    def on_the_calendar(self, dates: pd.Series) -> pd.Series:
        return dates if self.unit == "seconds" else dates + _EVENING

    @property
    def seconds(self) -> float | None:
        """About how long a step is, if the moments are times."""
        per_unit = {"durations": 1, "seconds": 1, "days": DAY, "months": YEAR / 12}
        return self.step * per_unit[self.unit] if self.unit in per_unit else None

    @property
    def seasons(self) -> list[int]:
        """How many steps make a day and a week or, if a step is longer, a year."""
        if self.unit == "days":
            return [count for count in [self.weekdays.count("1")] if count > 1]
        if self.seconds is None:
            return []
        counts = [span / self.seconds for span in ((DAY, WEEK) if self.seconds < WEEK else (YEAR,))]
        return [round(n) for n in counts if n > 1.5 and abs(n - round(n)) < 0.01 * n]

    def steps(self, moments: pd.Series, series: Indices) -> Steps:
        return Steps(series, self._ticks(moments, series), _as_numbers(moments))

    def _ticks(self, moments: pd.Series, series: Indices) -> Indices:
        """The number of whole steps since the earliest row."""
        if self.unit == "rows":
            ranks = moments.groupby(series).rank(method="dense")
            return np.asarray(ranks.to_numpy(np.intp) - 1)
        if self.unit == "days":
            days = self._days(moments)
            return np.asarray(np.busday_count(days.min(), days, weekmask=self.weekdays), np.intp)
        values = _months(moments) if self.unit == "months" else _as_numbers(moments)
        if self.unit == "seconds" and self.step <= HOUR:
            values = _without_clock_changes(values, series, self.step)
        # Each series is counted from its own start, as the series may lie between each other's.
        starts = pd.Series(values).groupby(series).transform("min").to_numpy()
        own, offsets = (values - starts) / self.step, (starts - starts.min()) / self.step
        return np.asarray(np.floor(own + 0.5) + np.floor(offsets + 0.5), np.intp)

    def later(self, moments: pd.Series, steps: int) -> pd.Series:
        """The moments so many steps on. A clock of rows cannot tell."""
        if self.unit == "days":
            days = self._days(moments)
            then = np.busday_offset(days, steps, roll="backward", weekmask=self.weekdays)
            return moments + (then - days)
        if self.unit == "months":
            then = moments + pd.DateOffset(months=round(steps * self.step))
            return then.mask(moments.dt.is_month_end, then + pd.offsets.MonthEnd(0))
        span = steps * self.step
        return moments + (span if self.unit == "numbers" else pd.Timedelta(seconds=span))

    def words(self, steps: int) -> str:
        """So many steps, as in "3 hours"."""
        name, count = "step", float(steps)
        if self.unit in ("days", "months"):
            name, count = self.unit[:-1], steps * self.step
            name = name if self.weekdays == _EVERY_DAY else "working day"
        elif self.seconds:
            span = steps * self.seconds
            whole = (name for name, length in _NAMED_SPANS.items() if span % length == 0)
            name = next(whole, "second")
            count = span / _NAMED_SPANS[name]
        return f"{count:g} {name}{'' if count == 1 else 's'}"

    def _days(self, moments: pd.Series) -> np.ndarray:
        return np.asarray((moments + _EVENING).to_numpy().astype("datetime64[D]"))


def _as_numbers(moments: pd.Series) -> Array:
    if moments.dtype.kind == "M":
        moments = moments - pd.Timestamp(0).as_unit("s")
    return np.asarray(moments.dt.total_seconds() if moments.dtype.kind == "m" else moments, float)


def _months(moments: pd.Series) -> Array:
    return np.asarray((moments + _EVENING).to_numpy().astype("datetime64[M]").astype(float))


def _spans(values: Array, series: Indices) -> Array:
    """The times between the neighbouring rows of each series, without those of 0."""
    order = np.lexsort([values, series])
    spans = np.diff(values[order])
    return spans[(np.diff(series[order]) == 0) & (spans > 0)]


def _without_clock_changes(wall: Array, series: Indices, step: float) -> Array:
    """Local times as true ones. In the night, autumn repeats an hour and spring skips one."""
    true = wall.copy()
    is_repeat = pd.DataFrame({"series": series, "wall": wall}).duplicated().to_numpy()
    order = np.lexsort([wall, series])
    skips = order[1:][(np.diff(wall[order]) == step + HOUR) & (np.diff(series[order]) == 0)]
    suspects = [(row, 1) for row in np.flatnonzero(is_repeat)] + [(row, -1) for row in skips]
    changes = {(series[row], wall[row] // HOUR - (way < 0), way) for row, way in suspects}
    for own, hour, way in changes:
        start = pd.Timestamp(hour * HOUR, unit="s")
        if start.day_of_week == 6 and start.hour <= 3 and start.month in (3, 4, 9, 10, 11):
            is_after = (wall // HOUR > hour) | (is_repeat & (wall // HOUR == hour))
            true += way * HOUR * (is_after & (series == own))
    return true
