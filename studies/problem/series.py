"""A table whose rows are placed in time, and the history that its features get from that."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rvm.arrays import Array, Indices
from rvm.tabular import (
    MISSING_HISTORY,
    Anchor,
    History,
    Steps,
    Task,
    as_numbers,
    find_season,
    refuse_repeated_times,
    series_numbers,
    unusable_columns,
)
from studies.options import ColumnOptions
from studies.problem.naive import naive_forecasts
from studies.problem.planning import Past, Plan, plan_forecast, plan_life, plan_soft_sensor
from studies.problem.timeline import Timeline
from swarm_checks import InputError

_BARE_ROWS = 500
_FEW_INPUTS = 6  # so many raw columns go to the teacher unasked; more must pass the shortlist


@dataclass(frozen=True)
class Placed:
    """Every row of the table, also those without a target, since they are other rows' history."""

    frame: pd.DataFrame
    history: History
    steps: Steps
    moments: pd.Series

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        timeline: Timeline,
        group: pd.Series | None,
        ahead: int,
        planned: list[str],
    ) -> Placed:
        series = np.zeros(len(frame), int) if group is None else series_numbers(group)
        steps, clock, moments = timeline.steps(series)
        if ahead:
            refuse_repeated_times(steps, moments, frame.index)
        history = History(
            clock=clock,
            time=timeline.columns,
            series=None if group is None else str(group.name),
            ahead=ahead,
            planned=tuple(planned),
        )
        return cls(frame, history, steps, moments)

    def future(self, name: str) -> pd.Series:
        """The value that stands `ahead` steps later in each row's series."""
        future = self.steps.taken(self.frame[name], self.history.ahead)
        return future.rename(f"{name}, {self.history.ahead} ahead")


@dataclass(frozen=True)
class Extended:
    """The features with their history, for the rows that have a target."""

    X: pd.DataFrame
    history: History | None = None
    optional: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    anchor: Anchor | None = None
    # Some training rows as they would be without any earlier row, under their own index.
    bare: pd.DataFrame | None = None
    naive: dict[str, Array] = field(default_factory=dict)
    # A series' first rows have stand-ins for their lags, and would teach the model wrongly.
    warm_up: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    notes: list[str] = field(default_factory=list)


def longest_history(text: str | None, by_default: bool) -> int | None:
    """How many steps to look back: None to find that from the data, and 0 for no history."""
    word = (text or ("auto" if by_default else "none")).lower()
    if word not in ("auto", "none") and not word.isdecimal():
        raise InputError(f"--history takes auto, none or a number of steps, not {text!r}.")
    return None if word == "auto" else 0 if word == "none" else int(word)


def extend(
    placed: Placed,
    X: pd.DataFrame,
    strata: Array,
    train: Indices,
    target: str,
    task: Task,
    longest: int | None,
    options: ColumnOptions,
) -> Extended:
    """`X` has the table's rows that have a target, and `train` and `strata` go by those."""
    known = placed.frame.index.get_indexer(X.index)
    rows, own = known[train], X.iloc[train]
    own = own.drop(columns=list(unusable_columns(own, row_numbers=False)))
    past = Past(
        placed.history, own, strata[train], placed.steps.take(rows), longest, options.keep_outliers
    )
    naive: dict[str, Array] = {}
    if ahead := placed.history.ahead:
        now = _as_numbers(placed.frame[target], task)
        seasons = _seasons(placed, now[rows], past.steps)
        forecasts = naive_forecasts(now, placed.steps, ahead, seasons, rows)
        naive = {name: values[known] for name, values in forecasts.items()}
        error = min(pd.Series((values[train] - past.y) ** 2).mean() for values in naive.values())
        dates = placed.moments.iloc[rows]
        days = (dates.max() - dates.min()).days if placed.history.clock.has_dates else 0
        plan = plan_forecast(past, target if target in own else None, task, seasons, days, error)
    else:
        plan = plan_life(past, target) if options.remaining else plan_soft_sensor(past)

    history = plan.history
    if taken := sorted(set(history.names) & set(placed.frame.columns)):
        raise InputError(f"The column {taken[0]!r} has a name that the history needs. Rename it.")

    def joined(frame: pd.DataFrame, steps: Steps, moments: pd.Series) -> pd.DataFrame:
        made = history.columns(frame, steps, moments).drop(columns=MISSING_HISTORY)
        return X.drop(columns=plan.replaced).join(made, how="inner")

    some = np.sort(rows[:: len(rows) // _BARE_ROWS + 1])
    alone = Steps(np.arange(len(some)), placed.steps.ticks[some])
    whole = joined(placed.frame, placed.steps, placed.moments)
    bare = joined(placed.frame.iloc[some], alone, placed.moments.iloc[some])
    for name in history.ahead_of_time:
        bare[name] = whole[name]
    raw = [name for name in X if name not in (*plan.replaced, target, history.series)]
    optional = [name for name in history.names if name not in (*plan.required, plan.anchor)]
    anchor = None
    if plan.drift and plan.anchor:
        anchor = Anchor(
            whole.columns.tolist().index(plan.anchor), plan.drift.level, plan.drift.least
        )
    return Extended(
        whole,
        history,
        optional + (raw if len(raw) > _FEW_INPUTS and optional else []),
        plan.replaced,
        anchor,
        bare,
        naive,
        train[_is_warming_up(past.steps, plan.warm_up)],
        _notes(plan, len(history.names)),
    )


def _is_warming_up(steps: Steps, n_steps: int) -> np.ndarray:
    """Rows in the first steps of their series, but never more than a tenth of all."""
    ages = steps.ticks - pd.Series(steps.ticks).groupby(steps.series).transform("min").to_numpy()
    return np.asarray(ages < min(n_steps, int(np.quantile(ages, 0.1))))


def _as_numbers(column: pd.Series, task: Task) -> Array:
    if task.is_number:
        return as_numbers(column)
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _seasons(placed: Placed, now: Array, steps: Steps) -> list[int]:
    """The calendar's, and one that the data shows if it is none of theirs."""
    seasons, found = placed.history.clock.seasons, find_season(now, steps)
    is_known = found and any(
        abs(found / s - round(found / s)) < 0.1 for s in seasons if found > s / 2
    )
    is_year = found and placed.history.clock.unit == "days" and found > 100
    return seasons if not found or is_known or is_year else sorted([*seasons, found])


def _notes(plan: Plan, n_made: int) -> list[str]:
    history = plan.history
    notes = []
    if history.clock.unit != "rows" and history.clock.seconds:
        notes.append(f"A step is {history.clock.words(1)}.")
    elif history.clock.unit == "rows" and history.time:
        notes.append("The times are not evenly spaced, so a step is a row.")
    if n_made:
        notes.append(f"Each fold chooses among {n_made} columns of history; --history sets that.")
    if plan.anchor:
        notes.append(f"The target's level drifts, so it is forecast relative to {plan.anchor!r}.")
    return notes
