"""Figures of the saved model on the test rows."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import bdtr

from rvm.tabular import ClassPredictions, NumberPredictions, Predictions
from studies.report.charts import (
    BLUE,
    GREY,
    INK,
    RED,
    Figure,
    axes,
    band,
    diagonal,
    labelled,
    line,
    points,
)

_SHARE = {"tickformat": ".0%", "range": [-0.02, 1.02]}
_MOST_LEVELS, _ROWS_PER_LEVEL = 5, 15
_FEW_CLASSES = 6


def prediction_figures(stored: Predictions, target: str) -> Iterator[Figure]:
    if isinstance(stored, ClassPredictions):
        return _class_figures(stored)
    return _number_figures(stored, target)


def _number_figures(stored: NumberPredictions, target: str) -> Iterator[Figure]:
    actual, predicted = np.array(stored.actual), np.array(stored.predicted)
    rows = {"text": [f"row {row}" for row in stored.row]}
    yield Figure(
        "predicted-against-actual",
        "Predicted against actual",
        "Test rows. A perfect model lies on the diagonal.",
        [diagonal(actual.min(), actual.max()), points(actual, predicted) | rows],
        axes(f"actual {target}", "predicted"),
    )
    zero = line([predicted.min(), predicted.max()], [0, 0], color=GREY, width=1, dash="dash")
    yield Figure(
        "residuals",
        "Residuals",
        "A curve or a funnel here is something that the model misses.",
        [zero, points(predicted, actual - predicted) | rows],
        axes(f"predicted {target}", "actual minus predicted"),
    )
    in_time = stored.time is not None
    order = np.arange(len(actual)) if in_time else np.argsort(predicted)
    which = ""
    if stored.series:
        order = np.flatnonzero(np.array(stored.series) == stored.series[0])
        which = f" This is the series {stored.series[0]}, one of {len(set(stored.series))}."
    x = np.array(stored.time)[order] if in_time else np.arange(1, len(actual) + 1)
    lower, upper, actual = (
        np.array(stored.lower)[order],
        np.array(stored.upper)[order],
        actual[order],
    )
    outside = (actual < lower) | (actual > upper)
    yield Figure(
        "intervals",
        "Predictions with their 95% intervals",
        f"About one test row in twenty should fall outside.{which}",
        [
            band(x, lower, upper, BLUE, "95% interval"),
            line(x, predicted[order], "prediction", width=1.5),
            points(x[~outside], actual[~outside], "actual", color=INK, size=4),
            points(x[outside], actual[outside], "actual, outside", color=RED, symbol="x", size=7),
        ],
        axes(
            "time" if in_time else "test rows, in order of their prediction",
            target,
            x_axis={"autotypenumbers": "convert types"},
        ),
        wide=True,
    )
    yield Figure(
        "coverage",
        "Promised against actual coverage",
        "Below the diagonal the intervals are too narrow; above it, too wide.",
        [diagonal(0, 1), line(stored.promised, stored.covered) | {"mode": "lines+markers"}],
        axes("promised", "share of test rows inside", x_axis=_SHARE, y_axis=_SHARE),
    )
    yield from _level_figures(stored, target)


def _level_figures(stored: NumberPredictions, target: str) -> Iterator[Figure]:
    actual, predicted = np.array(stored.actual), np.array(stored.predicted)
    n_levels = min(len(actual) // _ROWS_PER_LEVEL, _MOST_LEVELS)
    if n_levels < 2 or not np.ptp(predicted):
        return
    parts = np.array_split(np.argsort(predicted), n_levels)
    is_inside = (stored.lower <= actual) & (actual <= stored.upper)
    level, half, held = (
        np.array([values[part].mean() for part in parts])
        for values in (
            predicted,
            np.subtract(stored.upper, stored.lower) / 2,
            is_inside,
        )
    )
    rmse = [math.hypot(*(actual - predicted)[part] / math.sqrt(len(part))) for part in parts]
    marked, each = (
        {"mode": "lines+markers"},
        f"Each mark stands for about {len(parts[0])} test rows.",
    )
    yield Figure(
        "error-by-level",
        "Error by the level of the prediction",
        f"{each} The interval should reach about twice as far as the RMSE.",
        [
            line(level, rmse, "RMSE") | marked,
            line(level, half, "half the 95% interval", color=GREY) | marked,
        ],
        axes(f"predicted {target}", "size of the error", y_axis={"rangemode": "tozero"}),
    )
    size = len(parts[-1])
    least = int(np.searchsorted(bdtr(np.arange(size + 1), size, 0.95), 0.025)) / size
    ends = level[[0, -1]]
    yield Figure(
        "coverage-by-level",
        "Coverage by the level of the prediction",
        f"{each} Below the band, the 95% intervals are too narrow for chance alone.",
        [
            band(ends, [least, least], np.ones(2), GREY),
            line(ends, [0.95, 0.95], color=GREY, width=1, dash="dash"),
            line(level, held) | marked,
        ],
        axes(
            f"predicted {target}",
            "share inside",
            y_axis=_SHARE | {"range": [min(held.min(), least) - 0.1, 1.02]},
        ),
    )


def _class_figures(stored: ClassPredictions) -> Iterator[Figure]:
    counts, n_classes = np.array(stored.confusion), len(stored.classes)
    is_many, longest = n_classes > _FEW_CLASSES, min(max(map(len, stored.classes)), 26)
    labels = labelled(stored.classes, 26 if is_many else 14)
    lines = 1 + max(tick.count("<br>") for tick in labels["ticktext"])
    side = max(240, n_classes * (10 + 14 * lines)) + 7 * longest * is_many + 100
    matrix = {
        "type": "heatmap",
        "z": (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).tolist(),
        "text": np.where(counts > 0, counts.astype(str), "").tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 11},
        "hovertemplate": "%{y} as %{x}: %{z:.0%}<extra></extra>",
        "colorscale": [[0, "#f4f8fb"], [1, BLUE]],
    }
    yield Figure(
        "confusion",
        "Confusion matrix",
        "Test rows. The diagonal holds those that were classified rightly. The colour is the share "
        "of the actual class.",
        [matrix | {"zmin": 0, "zmax": 1, "showscale": False, "xgap": 2, "ygap": 2}],
        axes(
            "predicted",
            "actual",
            x_axis=labels | ({"tickangle": -90} if is_many else {}),
            y_axis=labels | {"autorange": "reversed"},
            height=side,
        ),
        wide=is_many,
        least_width=side * is_many,
    )
    sizes = (6 + 14 * np.sqrt(np.array(stored.counts) / max(stored.counts))).tolist()
    yield Figure(
        "reliability",
        "Reliability",
        "Honest probabilities lie on the diagonal. Larger marks hold more test rows.",
        [
            diagonal(0, 1),
            line(stored.stated, stored.happened, width=1),
            points(stored.stated, stored.happened, size=sizes),
        ],
        axes("stated probability", "how often it happened", x_axis=_SHARE, y_axis=_SHARE),
    )
