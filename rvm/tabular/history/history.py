"""All that a model needs to rebuild its columns of history from a table of new rows."""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular.columns import as_labels, as_numbers, find_name, is_text
from rvm.tabular.frames import convert_datetimes, extract_index_columns
from rvm.tabular.history.clock import Clock
from rvm.tabular.history.periods import parse_periods
from rvm.tabular.history.recipes import CalendarPart, Look, Recipe, calendar
from rvm.tabular.history.steps import Steps
from swarm_checks import InputError

MISSING_HISTORY = "share of history missing"  # the name of a column that `columns` adds


@dataclass(frozen=True, kw_only=True)
class History:
    """The keys of `recipes`, `calendar` and `planned_labels` are the names of the made columns."""

    clock: Clock
    time: tuple[str, ...] = ()  # the columns that give it; none for the order of the rows
    series: str | None = None  # the column that tells the series apart
    ahead: int = 0
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    calendar: Mapping[str, CalendarPart] = field(default_factory=dict)
    planned_labels: Mapping[str, str] = field(default_factory=dict)  # taken `ahead` steps on
    plausible: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # others are errors
    planned: tuple[str, ...] = ()  # all the columns that are known in advance
    target: str | None = None  # the column that is forecast, if its past errors scale the intervals
    bare_variance: float = 0.0  # what a row loses when it has no history at all

    @property
    def names(self) -> list[str]:
        return [*self.recipes, *self.calendar, *self.planned_labels]

    @property
    def ahead_of_time(self) -> list[str]:
        """The made columns that hold an input which is known in advance."""
        return [*(n for n, r in self.recipes.items() if r.look.end > 0), *self.planned_labels]

    @property
    def numbers(self) -> list[str]:
        """The table's columns that the recipes read, and `target`."""
        read = [look.column for recipe in self.recipes.values() for look in recipe.looks]
        return list(dict.fromkeys([*read, *filter(None, [self.target])]))

    @property
    def reach(self) -> int:
        """How many earlier steps a row needs to have all its history."""
        return max((look.reach for r in self.recipes.values() for look in r.looks), default=0)

    def keeping(self, names: Collection[str]) -> History:
        kept = {
            part: {name: made for name, made in getattr(self, part).items() if name in names}
            for part in ("recipes", "calendar", "planned_labels")
        }
        return dataclasses.replace(self, **kept)  # type: ignore[arg-type]

    def columns(self, frame: pd.DataFrame, steps: Steps, moments: pd.Series) -> pd.DataFrame:
        """The made columns, with the index of `frame`. A row's own come from no later row."""
        values = {name: self.mask_errors(name, as_numbers(frame[name])) for name in self.numbers}
        found: dict[Look, Array] = {}
        missing = np.zeros(len(frame))
        for look in dict.fromkeys(look for r in self.recipes.values() for look in r.looks):
            found[look], share = look.at(values[look.column], steps)
            if look.end <= 0:  # a plan that is missing is a plain blank
                missing = np.maximum(missing, share)
        made: dict[str, np.ndarray] = {name: r.of(found) for name, r in self.recipes.items()}
        if self.calendar:
            dates = self.clock.on_the_calendar(self.clock.later(moments, self.ahead))
            made |= {name: calendar(part, dates) for name, part in self.calendar.items()}
        for name, source in self.planned_labels.items():
            made[name] = steps.taken(frame[source].astype(object), self.ahead).to_numpy()
        return pd.DataFrame(made | {MISSING_HISTORY: missing}, frame.index)

    def mask_errors(self, name: str, values: Array) -> Array:
        low, high = self.plausible[name]
        return np.where((values < low) | (values > high), np.nan, values)

    def steps(self, frame: pd.DataFrame, moments: pd.Series) -> Steps:
        series = series_numbers(frame[self.series]) if self.series else np.zeros(len(frame), int)
        steps = self.clock.steps(moments, series)
        if self.ahead:
            refuse_repeated_times(steps, moments, frame.index)
        return steps

    def forecast_for(self, moments: pd.Series, steps: Steps) -> np.ndarray:
        """The time that each row's forecast is for or, without times, its series' step from 1."""
        if self.clock.unit == "rows":
            return steps.ticks + 1 + self.ahead
        later = self.clock.later(moments, self.ahead)
        if self.clock.unit != "numbers":
            is_within_days = self.clock.unit == "seconds" and self.clock.step < 86_400
            texts = later.dt.strftime("%Y-%m-%d %H:%M:%S") if is_within_days else later.astype(str)
            return np.asarray(texts, object)
        return np.asarray(later if (later % 1).any() else later.astype(int))

    def moments_in(self, frame: pd.DataFrame) -> pd.Series:
        """The times of a data frame's rows: from its index of dates, or from the time's column."""
        if not self.time:
            return pd.Series(np.arange(len(frame), dtype=float), frame.index)
        column = convert_datetimes(self._find_time_column(frame))
        if self.clock.unit == "durations" and column.dtype.kind in "iuf":
            column = pd.to_timedelta(column, unit="s")
        elif self.clock.unit != "numbers" and (dates := parse_periods(column)) is not None:
            column = dates
        elif is_text(column) or column.dtype.kind == "M":
            column = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
            column = column.dt.tz_localize(None)
        if column.hasnans or not self.clock.reads(column):
            raise InputError(
                f"The model builds its history by the time in {', '.join(map(repr, self.time))}. "
                "Give every row its time there, in one column of datetimes, ISO dates, period "
                "codes or numbers as in training, or in a DatetimeIndex. The predict command reads "
                "any format."
            )
        return column

    def _find_time_column(self, frame: pd.DataFrame) -> pd.Series:
        levels = extract_index_columns(frame)
        if len(levels) == 1:
            return next(iter(levels.values()))
        for columns in (levels, frame):
            if len(self.time) == 1 and (name := find_name(self.time[0], columns)) is not None:
                return columns[name]
        return pd.Series(np.nan, frame.index)


def series_numbers(column: pd.Series) -> Indices:
    """Each row's series, numbered in the order in which they first appear."""
    labels = as_labels(column)
    if (labels == "").any():
        raise InputError(f"Row {column.index[labels == ''][0]} has no {column.name!r}. Fill it in.")
    numbers: Indices = pd.factorize(labels)[0]
    return numbers


def refuse_repeated_times(steps: Steps, moments: pd.Series, index: pd.Index) -> None:
    """The hour that autumn repeats is no repeat, as its rows have steps of their own."""
    keys = pd.DataFrame({"series": steps.series, "tick": steps.ticks, "time": moments.to_numpy()})
    if (repeats := keys.duplicated()).any():
        raise InputError(
            f"A forecast needs one row per time, but row {index[repeats.argmax()]} repeats one. "
            "Name the series with --group, or a finer column with --time."
        )
