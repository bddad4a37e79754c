"""Which columns of history to offer a model. All is decided on the training rows."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rvm.arrays import Array
from rvm.tabular import (
    CalendarPart,
    History,
    Look,
    Recipe,
    Steps,
    Task,
    as_numbers,
    find_plausible_range,
    is_text,
)
from studies.problem.drift import Drift, find_drift, has_trend

_MOST_INPUTS = 20  # that get a history: those that follow the target most closely
_FEW_VALUES = 12
_LONGEST_WINDOW = 200
_DAYS_FOR_SEASONS = 500
_UNLIMITED = (-math.inf, math.inf)


@dataclass(frozen=True)
class Plan:
    history: History
    required: list[str] = field(default_factory=list)  # made columns that no shortlist may drop
    replaced: list[str] = field(default_factory=list)  # raw columns whose level would mislead
    drift: Drift | None = None
    anchor: str | None = None  # the made column with the target's recent level
    warm_up: int = 0  # the steps until a series has its main lags


@dataclass(frozen=True)
class Past:
    """The training rows of a table that is placed in time."""

    history: History  # with its clock, and as yet no recipes
    frame: pd.DataFrame  # the columns that may be used
    y: Array
    steps: Steps
    longest: int | None  # the user's limit on the steps to look back
    keep_outliers: bool

    @property
    def length(self) -> int:
        """The steps in a typical series."""
        return int(np.median(np.unique(self.steps.series, return_counts=True)[1]))

    def inputs(self, but: list[str | None]) -> list[str]:
        names = [n for n, c in self.frame.items() if n not in but and not is_text(c)]
        numbers = self.frame[names].loc[:, lambda frame: frame.nunique() > 1].astype(float)
        likeness = numbers.rank().corrwith(pd.Series(self.y, numbers.index).rank()).abs()
        leading = set(likeness.fillna(0).nlargest(_MOST_INPUTS).index)
        return [str(name) for name in numbers if name in leading]


def plan_forecast(
    past: Past, target: str | None, task: Task, seasons: list[int], days: float, naive_error: float
) -> Plan:
    """`days` is how long the training rows run, or 0 if they have no dates.

    `target` is None if the user has left its present value out of the features.
    """
    history, ahead = past.history, past.history.ahead
    longest = past.longest if past.longest is not None else max(past.length // 4, 2)
    seasons = [season for season in seasons if season <= longest]
    usual = min([*seasons, 8][0], longest + 1, _LONGEST_WINDOW)
    recipes: list[Recipe] = []
    required, replaced, drift, level = [], [], None, None
    if task.is_number and longest and target:
        now = as_numbers(past.frame[target])
        drift = find_drift(now, past.y, past.steps, usual, naive_error, task)
        looks = _looks_at_target(target, ahead, seasons)
        if drift:
            level = Look(target, count=drift.window)
            per = None if drift.least is None else level
            recipes += [
                Recipe(look, None if look.is_slope else level, per, drift.least or 0.0)
                for look in [Look(target), *looks]
                if look != level
            ]
            required, replaced = recipes[: drift.window > 1], [] if drift.returns else [target]
        else:
            recipes += map(Recipe, looks)
    for name in past.inputs(but=[target]) if longest else ():
        if past.frame[name].nunique() <= _FEW_VALUES:  # a flag or a code has no level to average
            recipes.append(Recipe(Look(name, -1)))
            continue
        mean = Look(name, count=usual)
        recipes += [Recipe(Look(name), Look(name, -1)), Recipe(Look(name), mean)]
        if has_trend(as_numbers(past.frame[name]), past.steps):
            replaced.append(name)
        else:
            recipes += [Recipe(Look(name, count=3)), Recipe(mean)]
    recipes = [r for r in recipes if max(look.reach for look in r.looks) <= longest]
    planned = [name for name in history.planned if name in past.frame]
    for name in planned:
        if not is_text(past.frame[name]):
            then = Look(name, ahead)
            rise = [Recipe(then, Look(name)), Recipe(then, Look(name, count=usual))]
            own = rise if name in replaced else [Recipe(then), *rise]
            recipes, required = recipes + own, required + own[:1]
    labels = {f"{n}, at the forecast's time": n for n in planned if is_text(past.frame[n])}
    calendar = _calendar(history, days) if longest else {}
    history = dataclasses.replace(history, planned_labels=labels, calendar=calendar)
    history = dataclasses.replace(history, target=target if task.is_number and longest else None)
    history = _with_recipes(history, recipes, past, level)
    names = {recipe: name for name, recipe in history.recipes.items()}
    always = [name for name, part in calendar.items() if part in ("hour", "weekday")]
    kept = [*(names[recipe] for recipe in required if recipe in names), *labels, *always]
    warm_up = min(max([6, *seasons]), history.reach)
    return Plan(history, kept, replaced, drift, names[Recipe(level)] if level else None, warm_up)


def plan_life(past: Past, age: str) -> Plan:
    """Wear shows in a sensor's level and in its slope, over spans that suit the usual life."""
    longest = min(past.longest or past.length // 3, _LONGEST_WINDOW)
    short, middle, long = (max(round(longest * share), 2) for share in (0.15, 0.45, 1))
    spans = [(short, False), (middle, False), (middle, True), (long, True)]
    looks = [
        Look(name, 0, count, 1, slope) for name in past.inputs([age]) for count, slope in spans
    ]
    return Plan(_with_recipes(past.history, list(map(Recipe, looks)), past))


def plan_soft_sensor(past: Past) -> Plan:
    """An input acts after a delay. So each gets means over stretches that widen with their age."""
    longest = min(past.longest or min(past.length // 10, 40), _LONGEST_WINDOW)
    edges = np.unique(np.geomspace(1, max(longest, 1) + 1, 10).round().astype(int)).tolist()
    stretches = list(zip(edges, np.diff(edges).tolist(), strict=False))
    looks = [Look(name, -start, count) for name in past.inputs([]) for start, count in stretches]
    return Plan(_with_recipes(past.history, list(map(Recipe, looks)), past))


def _looks_at_target(target: str, ahead: int, seasons: list[int]) -> Iterator[Look]:
    yield from (Look(target, -back) for back in range(1, 7))
    windows = {3, 12, 36, *seasons, *(4 * season for season in seasons)}
    yield from (Look(target, count=n) for n in sorted(windows) if n <= _LONGEST_WINDOW)
    yield from (Look(target, count=n, is_slope=True) for n in (4, 12))
    for season in seasons:
        # Earlier seasons show what the forecast's time is like, and what now is usually like.
        for end in (ahead - math.ceil(ahead / season) * season, -season):
            yield from (
                Look(target, end, count, season if count > 1 else 1) for count in (1, 4, 12)
            )


def _calendar(history: History, days: float) -> dict[str, CalendarPart]:
    step = (history.clock.seconds or math.inf) / 86_400
    offered: dict[CalendarPart, tuple[str, bool]] = {
        "hour": ("hour of the forecast", step < 1 and days >= 3),
        "weekday": ("weekday of the forecast", step < 7 and days >= 21),
        "month": ("month of the forecast", 28 <= step < 360 and days >= _DAYS_FOR_SEASONS),
        "winter": (
            "season of the forecast (January to July)",
            step < 360 and days >= _DAYS_FOR_SEASONS,
        ),
        "spring": (
            "season of the forecast (April to October)",
            step < 360 and days >= _DAYS_FOR_SEASONS,
        ),
    }
    return {name: part for part, (name, is_useful) in offered.items() if is_useful}


def _with_recipes(
    history: History, recipes: list[Recipe], past: Past, level: Look | None = None
) -> History:
    """`level` is a drifting target's, which becomes a column too."""
    recipes = [*recipes, Recipe(level)] if level else recipes
    named = {_name(recipe, history, level): recipe for recipe in recipes}
    history = dataclasses.replace(history, recipes=named)
    plausible = {
        name: _UNLIMITED
        if past.keep_outliers
        else find_plausible_range(as_numbers(past.frame[name]))
        for name in history.numbers
    }
    return dataclasses.replace(history, plausible=plausible)


def _name(recipe: Recipe, history: History, level: Look | None) -> str:
    def words(look: Look) -> str:
        span, ago = history.clock.words, f"{history.clock.words(-look.end)} ago"
        if look.end > 0:
            return "at the forecast's time"
        if look.count == 1:
            return ago if look.end else "now"
        if look.stride > 1:
            since = ago if look.end else "now"
            return f"mean of {look.count} values {span(look.stride)} apart, the last {since}"
        kind = "slope over" if look.is_slope else "mean of"
        return f"{kind} " + (
            f"{span(look.count)} up to {ago}" if look.end else f"the last {span(look.count)}"
        )

    column, own = recipe.look.column, words(recipe.look)
    if recipe.per or (recipe.minus and recipe.minus == level):
        return f"{column}, {own}, {'over' if recipe.per else 'less'} its level"
    if recipe.minus is None:
        return f"{column}, {own}"
    if recipe.minus.count == 1:
        return f"{column}, change from {words(recipe.minus)} to {own.removeprefix('at ')}"
    return f"{column}, {own}, less its {words(recipe.minus)}"
