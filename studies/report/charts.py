"""What all figures share. They are plain Plotly JSON, as Plotly's own classes are slow."""

import html
import math
import textwrap
import unicodedata
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

INK, GREY, BLUE, RED = "#222222", "#999999", "#0072B2", "#D55E00"
# Okabe and Ito's colours, which the colour-blind can tell apart. A classic variant is dashed.
_COLOURS = {
    "soa": BLUE,
    "pso": "#E69F00",
    "ao": "#009E73",
    "tpe": "#CC79A7",
    "cmaes": "#56B4E9",
    "gp": INK,
    "random": GREY,
}
PALETTE = (BLUE, RED, "#009E73", "#E69F00", "#CC79A7")
_PLUG_IN_COLOURS = ("#882255", "#999933", "#332288")

Trace = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    data: list[Trace]
    layout: dict[str, Any]
    wide: bool = False
    least_width: int = 0  # in pixels: on a narrower screen, it scrolls

    @property
    def heading(self) -> dict[str, Any]:
        """What the layout needs for a title, where the figure stands without the page."""
        title = wrapped(self.title, 56)
        room = 16 + 20 * (1 + title.count("<br>"))
        place = {"x": 0.02, "y": 1, "yanchor": "top", "pad": {"t": 22}}
        return {
            "title": {"text": title, "font": {"size": 15}, **place},
            "margin": self.layout["margin"] | {"t": self.layout["margin"]["t"] + room},
            "height": self.layout["height"] + room,
        }


def colour_of(sampler: str) -> str:
    family = sampler.partition("-")[0] if sampler.endswith("-classic") else sampler
    return _COLOURS.get(family) or _PLUG_IN_COLOURS[zlib.crc32(family.encode()) % 3]


def text(words: object) -> str:
    """Escape a user's text, because Plotly reads HTML tags in its labels."""
    return html.escape(str(words), quote=False)


def wrapped(words: str, width: int) -> str:
    """A long name takes several lines. Cut short, it could read the same as another."""
    n_wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in words)
    width = round(width / (1 + n_wide / max(len(words), 1)))
    return "<br>".join(map(text, textwrap.wrap(words, width)))


def labelled(names: list[str], width: int = 26) -> dict[str, Any]:
    ticks = [wrapped(name, width) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": ticks, "showgrid": False}


def height_for(labels: dict[str, Any]) -> int:
    """The height of a figure with a bar for each of these labels."""
    lines = 1 + max(tick.count("<br>") for tick in labels["ticktext"])
    return max(300, 90 + len(labels["ticktext"]) * (6 + 15 * lines))


def log_axis(values: Any) -> dict[str, Any]:
    """At most six round ticks. Plotly's own would print over each other."""
    low, high = np.log10([np.min(values), np.max(values)])
    decades = np.arange(math.floor(low), math.ceil(high) + 1.0)
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = np.outer(10**decades, digits).ravel()
        ticks = ticks[(10**low / 1.1 <= ticks) & (ticks <= 1.1 * 10**high)]
        if len(ticks) <= 6:
            break
    ticks = ticks[:: math.ceil(len(ticks) / 6)] if len(ticks) > 1 else 10 ** np.unique([low, high])
    texts = [f"{float(f'{tick:.3g}'):g}" for tick in ticks]  # 1000, not 1e+03
    return {"type": "log", "tickvals": ticks.tolist(), "ticktext": texts}


def axes(
    x: str, y: str, *, x_axis: Any = None, y_axis: Any = None, **layout: Any
) -> dict[str, Any]:
    def axis(title: str, extra: Any) -> dict[str, Any]:
        look = {
            "automargin": True,
            "zeroline": False,
            "gridcolor": "#ececec",
            "exponentformat": "power",
            "minexponent": 7,  # counts and prices are written out
        }
        return {
            "title": {"text": wrapped(title, 38), "font": {"size": 12}, "standoff": 8},
            **look,
            **(extra or {}),
        }

    return {
        "xaxis": axis(x, x_axis),
        "yaxis": axis(y, y_axis),
        "height": 340,
        "plot_bgcolor": "white",
        "margin": {"l": 50, "r": 16, "t": 30, "b": 40},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        **layout,
    }


def points(x: Any, y: Any, name: str = "", **marker: Any) -> Trace:
    marker = {"color": BLUE, "size": 6, "opacity": 0.7, **marker}
    return {**_series(x, y, name), "mode": "markers", "marker": marker}


def line(x: Any, y: Any, name: str = "", **style: Any) -> Trace:
    return {**_series(x, y, name), "mode": "lines", "line": {"color": BLUE, "width": 2, **style}}


def band(x: Any, low: Any, high: Any, colour: str, name: str = "") -> Trace:
    outline = line([*x, *x[::-1]], [*low, *high[::-1]], name, width=0)
    faint = "rgba({},{},{},0.19)".format(*bytes.fromhex(colour[1:]))
    return {**outline, "fill": "toself", "fillcolor": faint, "hoverinfo": "skip"}


def diagonal(low: float, high: float) -> Trace:
    return line([low, high], [low, high], color=GREY, width=1, dash="dash")


def _series(x: Any, y: Any, name: str) -> Trace:
    return {"x": _plain(x), "y": _plain(y), "name": text(name), "showlegend": bool(name)}


def _plain(values: Any) -> list[Any]:
    return [None if value != value else value for value in np.asarray(values).tolist()]
