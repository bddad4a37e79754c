"""The columns that are made from a series' past and from the calendar, and how each is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from rvm.arrays import Array
from rvm.tabular.history.steps import Steps


@dataclass(frozen=True)
class Look:
    """The mean or the slope of `count` values of a column, `stride` steps apart.

    The latest of them lies `end` steps from the row. That is positive only for an input that is
    known in advance.
    """

    column: str
    end: int = 0
    count: int = 1
    stride: int = 1
    is_slope: bool = False

    @property
    def reach(self) -> int:
        """How many steps back its earliest value lies."""
        return (self.count - 1) * self.stride - self.end

    def at(self, values: Array, steps: Steps) -> tuple[Array, Array]:
        """For each row its result, and the share of the values that were missing.

        With none of them there, a mean is the last known value and a slope is 0.
        """
        seen, total, times, moment = np.zeros((4, len(values)))
        middle = (self.count - 1) / 2
        for back in range(self.count):
            earlier = steps.shifted(values, self.end - back * self.stride)
            is_there = ~np.isnan(earlier)
            earlier[~is_there] = 0
            seen += is_there
            total += earlier
            if self.is_slope:
                times += (middle - back) * is_there
                moment += (middle - back) * earlier
        mean = total / np.maximum(seen, 1)
        if self.is_slope:
            # Dividing as if every value were there shrinks a slope that rests on a few.
            found = (moment - times * mean) / (self.count * (self.count**2 - 1) / 12)
        elif self.end > 0:
            found = np.where(seen > 0, mean, np.nan)
        else:
            found = np.where(seen > 0, mean, steps.last_known(values))
        return found, 1 - seen / self.count


@dataclass(frozen=True)
class Recipe:
    """(look - minus) / per, where the last two are given. The divisor is at least `least`."""

    look: Look
    minus: Look | None = None
    per: Look | None = None
    least: float = 0.0

    @property
    def looks(self) -> list[Look]:
        return [look for look in (self.look, self.minus, self.per) if look]

    def of(self, found: Mapping[Look, Array]) -> Array:
        values = found[self.look] - (found[self.minus] if self.minus else 0)
        return values / np.maximum(found[self.per], self.least) if self.per else values


CalendarPart = Literal["hour", "weekday", "month", "winter", "spring"]
_WEEKDAYS = np.array(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"], dtype=object)
_MONTHS = np.array("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), dtype=object)  # noqa: SIM905


def calendar(part: CalendarPart, dates: pd.Series) -> np.ndarray:
    """Winter is 1 on 1 January and -1 half a year on. Spring is the same a quarter later."""
    if part == "hour":
        return np.asarray(dates.dt.hour + dates.dt.minute / 60, float)
    if part == "weekday":
        return _WEEKDAYS[dates.dt.day_of_week.to_numpy()]
    if part == "month":
        return _MONTHS[dates.dt.month.to_numpy() - 1]
    angle = 2 * np.pi * (dates.dt.day_of_year.to_numpy() - 1) / 365.25
    return np.asarray(np.cos(angle) if part == "winter" else np.sin(angle))
