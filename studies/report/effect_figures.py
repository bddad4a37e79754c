"""Figures of the inputs: how much each matters, and how it acts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rvm.tabular import Effect, Effects, Surface
from studies.output import ColumnUse
from studies.report.charts import (
    BLUE,
    GREY,
    PALETTE,
    RED,
    Figure,
    Trace,
    axes,
    band,
    height_for,
    labelled,
    line,
    points,
    text,
)

_MOST_FEATURES = 25
_ERRORS = 2  # standard errors in a band


def relevance_figures(columns: list[ColumnUse]) -> Iterator[Figure]:
    used = sorted((c for c in columns if c.relevance), key=lambda c: -c.relevance)
    shown, more = used[:_MOST_FEATURES], len(used) - _MOST_FEATURES
    if len(used) < 2:
        return
    names = labelled([column.name for column in shown]) | {"autorange": "reversed"}
    bars = {"type": "bar", "orientation": "h", "marker": {"color": BLUE}, "hoverinfo": "x"}
    yield Figure(
        "relevance",
        "Feature relevance",
        "Each feature's share of the variation that the features explain, on the training rows."
        + f" {more} more have smaller shares." * (more > 0),
        [bars | {"x": [column.relevance for column in shown], "y": names["tickvals"]}],
        axes("relevance", "", x_axis={"tickformat": "~%"}, y_axis=names, height=height_for(names)),
    )


def effect_figures(effects: Effects, target: str) -> Iterator[Figure]:
    """They share one scale, so that a weak input looks weak."""
    if not effects.inputs:
        return
    ends = [
        np.add(effect.changes, side * _ERRORS * np.array(effect.errors))
        for effect in effects.inputs
        for side in (-1, 1)
    ]
    low, high = min(end.min() for end in ends), max(end.max() for end in ends)
    scale: dict[str, Any] = {"range": [low - 0.05 * (high - low), high + 0.05 * (high - low)]}
    scale |= {"zeroline": True, "zerolinecolor": GREY}
    scale |= {"tickformat": "+~%"} if effects.classes else {}
    for place, effect in enumerate(effects.inputs, 1):
        spans = np.ptp(effect.changes, axis=1)
        outputs = sorted(np.argsort(-spans)[: len(PALETTE)].tolist())
        change = _change(effects.classes, target)
        draw = _bars if isinstance(effect.points[0], str) else _curve
        caption, traces, layout = draw(effect, outputs, effects.classes, change, scale)
        caption += f" The {len(outputs)} classes that change most." * (len(spans) > len(outputs))
        yield Figure(f"effect-{place}", f"Effect of {effect.name}", caption, traces, layout)
    if pair := effects.pair:
        yield _surface(
            pair, _change(effects.classes[pair.output :][:1], target), bool(effects.classes)
        )


Drawing = tuple[str, list[Trace], dict[str, Any]]  # a caption, the traces and the layout


def _change(classes: list[str], target: str) -> str:
    if not classes:
        return f"change in {target}"
    return "change in probability" + f" of {classes[0]}" * (len(classes) == 1)


def _styles(effect: Effect, outputs: list[int], classes: list[str]) -> Iterator[tuple[Any, ...]]:
    for output, colour in zip(outputs, PALETTE, strict=False):
        changes, reach = np.array(effect.changes[output]), _ERRORS * np.array(effect.errors[output])
        yield changes, reach, colour, classes[output] if len(classes) > 1 else ""


def _whiskers(reach: np.ndarray, colour: str) -> dict[str, Any]:
    return {"array": reach.tolist(), "color": colour, "thickness": 1, "width": 3}


def _bars(
    effect: Effect, outputs: list[int], classes: list[str], change: str, scale: Any
) -> Drawing:
    total = sum(effect.rows)
    shares = [f"{rows / total:.0%}" if 200 * rows > total else "<1%" for rows in effect.rows]
    names = labelled(
        [f"{p or '(blank)'} ({s})" for p, s in zip(effect.points, shares, strict=True)]
    )
    traces = [
        {"type": "bar", "orientation": "h", "x": changes.tolist(), "y": names["tickvals"]}
        | {"name": text(name), "showlegend": bool(name), "marker": {"color": colour}}
        | {"error_x": _whiskers(reach, "#222222")}
        for changes, reach, colour, name in _styles(effect, outputs, classes)
    ]
    layout = axes(
        change, "", x_axis=scale, y_axis=names | {"autorange": "reversed"}, height=height_for(names)
    )
    return "The commonest categories, with their shares of the rows shown.", traces, layout


def _curve(
    effect: Effect, outputs: list[int], classes: list[str], change: str, scale: Any
) -> Drawing:
    x, traces = np.array(effect.points), []
    stretches = np.split(np.arange(len(x)), np.array(effect.gaps, int) + 1)
    for changes, reach, colour, name in _styles(effect, outputs, classes):
        if effect.is_discrete:
            traces.append(
                points(x, changes, name, color=colour, opacity=1)
                | {"error_y": _whiskers(reach, colour)}
            )
            continue
        for some in stretches:
            own = name if some is stretches[0] else ""
            traces.append(band(x[some], (changes - reach)[some], (changes + reach)[some], colour))
            draw = line if len(some) > 1 else points
            traces.append(draw(x[some], changes[some], own, color=colour))
    edges = np.linspace(x[0], x[-1], len(effect.rows) + 1)
    places = x if effect.is_discrete else (edges[1:] + edges[:-1]) / 2
    rows = {
        "type": "bar",
        "x": places.tolist(),
        "y": effect.rows,
        "yaxis": "y2",
        "hoverinfo": "skip",
    }
    rows |= {"width": (x[-1] - x[0]) / 33, "marker": {"color": GREY}, "showlegend": False}
    layout = axes(
        effect.name,
        change,
        x_axis={"anchor": "y2"}
        | ({"tickvals": effect.points} if effect.is_discrete and len(x) < 8 else {}),
        y_axis=scale | {"domain": [0.14, 1]},
        height=300,
    )
    layout["yaxis2"] = {"domain": [0, 0.12], "visible": False, "fixedrange": True}
    return "The grey bars show where the rows lie.", [*traces, rows], layout


def _surface(pair: Surface, change: str, is_share: bool) -> Figure:
    def axis(values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        if isinstance(values[0], str) or np.ptp(np.diff(values)) > 1e-6 * np.ptp(values):
            names = labelled(
                [(v or "(blank)") if isinstance(v, str) else f"{v:g}" for v in values], 14
            )
            return names["tickvals"], names
        return values, {"showgrid": False}

    (x, x_axis), (y, y_axis) = axis(pair.x), axis(pair.y)
    bar = {"thickness": 10, "outlinewidth": 0, "minexponent": 7, "exponentformat": "power"}
    colours = [[0, BLUE], [0.5, "#ece9e4"], [1, RED]]
    heat = {"type": "heatmap", "x": x, "y": y, "z": pair.changes, "zmid": 0, "hoverongaps": False}
    return Figure(
        "pair",
        f"The strongest pair: {pair.x_name} and {pair.y_name}",
        f"The colour is the {change} from both together. Where it is white, no row is near.",
        [
            heat
            | {"colorscale": colours, "colorbar": bar | ({"tickformat": "+~%"} if is_share else {})}
        ],
        axes(pair.x_name, pair.y_name, x_axis=x_axis, y_axis=y_axis),
    )
