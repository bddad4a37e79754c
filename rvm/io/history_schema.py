"""The section of a model file that says how its columns of history are made, and back."""

import math
from typing import get_args

from rvm.io.archive import Section
from rvm.io.keys import as_attributes, as_keys
from rvm.tabular import CalendarPart, Clock, History, Look, Recipe

_CLOCK = {"unit": "unit", "step": "step", "weekdays": "weekdays"}
_LOOK = {
    "column": "column",
    "end": "end",
    "count": "count",
    "stride": "stride",
    "slope": "is_slope",
}
_PLAIN = {key: key for key in ("series", "ahead", "target", "bare_variance")}
_PARTS = ("look", "minus", "per")


def describe_history(history: History) -> Section:
    """Names stand in lists and not as keys, where a column named "array" would pass for one."""
    recipes = [
        {"name": name, "least": recipe.least}
        | {part: (look := getattr(recipe, part)) and as_keys(look, _LOOK) for part in _PARTS}
        for name, recipe in history.recipes.items()
    ]
    plausible = [
        [name, *(end if math.isfinite(end) else None for end in history.plausible[name])]
        for name in history.numbers
    ]
    return {
        "clock": as_keys(history.clock, _CLOCK),
        "time": history.time,
        "recipes": recipes,
        "calendar": list(history.calendar.items()),
        "planned": history.planned,
        "planned_labels": list(history.planned_labels.items()),
        "plausible": plausible,
        **as_keys(history, _PLAIN),
    }


def build_history(section: Section) -> History:
    def look(entry: Section) -> Look:
        return Look(**as_attributes(entry, _LOOK))

    recipes = {
        entry["name"]: Recipe(
            look(entry["look"]),
            entry["minus"] and look(entry["minus"]),
            entry["per"] and look(entry["per"]),
            entry["least"],
        )
        for entry in section["recipes"]
    }
    history = History(
        clock=Clock(**as_attributes(section["clock"], _CLOCK)),
        time=tuple(section["time"]),
        recipes=recipes,
        calendar=dict(section["calendar"]),
        planned=tuple(section["planned"]),
        planned_labels=dict(section["planned_labels"]),
        plausible={
            name: (-math.inf if low is None else low, math.inf if high is None else high)
            for name, low, high in section["plausible"]
        },
        **as_attributes(section, _PLAIN),
    )
    is_known = set(history.calendar.values()) <= set(get_args(CalendarPart))
    if not (is_known and history.clock.step > 0 and set(history.numbers) <= set(history.plausible)):
        raise ValueError("The history's parts do not fit together.")
    return history
