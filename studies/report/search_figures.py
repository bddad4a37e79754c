"""Figures of the search, from its stored trials."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import projected_value, swarm_turn
from rvm.objective import FAILURE, N_VECTORS, error_of, scored
from studies.report.cells import listed
from studies.report.charts import (
    GREY,
    INK,
    RED,
    Figure,
    Trace,
    axes,
    band,
    colour_of,
    line,
    log_axis,
    points,
)

MOST_POINTS = 1500  # in one series of a figure; more would only slow the page
_COLUMNS = ("trial", "generation", "outcome", "error", "estimate", "vectors")
_ALIKE = 0.02  # of a figure's height: two curves as close as this look like one
_CHOSEN = {
    "color": RED,
    "symbol": "star",
    "size": 16,
    "opacity": 1,
    "line": {"color": "white", "width": 1},
}


def trial_frame(trials: Sequence[FrozenTrial], population: int) -> pd.DataFrame:
    """A row per finished trial. Only one that ran all its folds has an error.

    A pruned one has an estimate: the best error, plus how far behind it was on its own folds.
    """
    best, rows = min(scored(trials), key=error_of, default=None), []
    for trial in trials:
        failed = FAILURE in trial.user_attrs or trial.state == TrialState.FAIL
        value = math.nan if failed or trial.values is None else error_of(trial)
        is_estimated = trial.state == TrialState.PRUNED and not math.isnan(value)
        estimate = projected_value(trial, best) if is_estimated and best else value
        known = (
            trial.number,
            (swarm_turn(trial) or divmod(trial.number, population))[0],
            "failed" if failed else trial.state.name.lower(),
            value if trial.state == TrialState.COMPLETE else math.nan,
            estimate,
            trial.user_attrs.get(N_VECTORS, math.nan),
        )
        rows.append(dict(zip(_COLUMNS, known, strict=True)) | trial.params)
    return pd.DataFrame(rows, columns=None if rows else _COLUMNS)


def convergence_figures(runs: Mapping[str, list[pd.DataFrame]], metric: str) -> Iterator[Figure]:
    bests: dict[str, list[pd.Series]] = {}
    means: dict[str, list[pd.Series]] = {}
    for frame in itertools.chain.from_iterable(runs.values()):
        best = frame["error"].cummin().ffill().set_axis(range(1, len(frame) + 1))
        for name, own in frame.groupby("sampler", sort=False):  # a resume may change the sampler
            bests.setdefault(str(name), []).append(best.iloc[own.index])
            means.setdefault(str(name), []).append(own.groupby("generation")["estimate"].mean())
    over_seeds = " Lines are medians over the seeds, and bands the middle half."
    several = any(len(frames) > 1 for frames in runs.values())
    # The first random trials can be so poor that they would flatten the rest.
    settled = pd.concat(
        [curve.iloc[min(4, len(curve) // 2) :] for curves in bests.values() for curve in curves]
    )
    view = {}
    if settled.count() and (span := settled.max() - settled.min()) > 0:
        view = {"range": [settled.min() - 0.08 * span, settled.max() + 0.3 * span]}
    if max(len(frame) for frames in runs.values() for frame in frames) > 1:
        yield Figure(
            "best-so-far",
            "Best error so far",
            "Once it is flat, more trials will gain little."
            + over_seeds * several
            + _coinciding(bests, settled),
            _curves(bests, "hv"),
            axes("trials", f"CV {metric}", y_axis=view),
        )
    n_generations = max(curve.count() for curves in means.values() for curve in curves)
    if n_generations < 2:
        return
    yield Figure(
        "population-mean",
        "The population's mean by generation",
        "A pruned trial's error is estimated from the folds that it ran."
        + over_seeds * several
        + _coinciding(means, pd.concat(itertools.chain(*means.values()))),
        _curves(means, "linear"),
        axes(
            "generation",
            f"mean CV {metric}",
            x_axis={
                "tickformat": "d",
                "dtick": 1 + int(n_generations) // 7,
            },
        ),
    )


def _coinciding(runs: Mapping[str, list[pd.Series]], shown: pd.Series) -> str:
    """Name the curves that hide each other, over their whole length or their second half."""
    medians = {name: pd.concat(curves, axis=1).median(axis=1) for name, curves in runs.items()}
    groups: list[list[str]] = []
    for name, curve in medians.items():
        for group in groups:
            apart = (curve - medians[group[0]]).abs().iloc[len(curve) // 2 :]
            if (apart <= _ALIKE * (shown.max() - shown.min())).all():
                group.append(name)
                break
        else:
            groups.append([name])
    return "".join(
        f" In the second half the curves of {listed(group)} coincide, so one hides another."
        for group in groups
        if len(group) > 1
    )


def trial_figures(frame: pd.DataFrame, chosen: int | None, metric: str) -> Iterator[Figure]:
    if len(frame) < 2:
        return
    sampler = listed(frame["sampler"].unique().tolist())
    finished, star = frame[frame["error"].notna()], frame[frame["trial"] == chosen]
    shown, worst = _thinned(finished), finished["error"].quantile(0.9)
    on_front = finished.sort_values(["vectors", "error"]).dropna(subset="vectors")
    on_front = on_front[on_front["error"] < on_front["error"].cummin().shift(fill_value=math.inf)]
    is_searched = "max_vectors" in frame  # then the small and poor end of the front is wanted too
    highest = on_front["error"].max() if is_searched else 1.25 * finished["error"].min()
    near = shown[shown["error"] <= max(worst, highest)]
    on_front = on_front[on_front["error"] <= max(worst, highest)]
    yield Figure(
        "error-against-vectors",
        "Error against size",
        "The line is the front: the lowest error that was found up to each size.",
        [
            *(
                points(own["vectors"], own["error"], f"{name} trials", color=colour_of(str(name)))
                | _hover(own)
                for name, own in near.groupby("sampler", sort=False)
            ),
            line(on_front["vectors"], on_front["error"], "front", color=INK, width=1, shape="hv"),
            points(star["vectors"], star["error"], "chosen", **_CHOSEN) | _hover(star),
        ],
        axes(
            "basis functions, mean over the folds",
            f"CV {metric}",
            x_axis=log_axis(near["vectors"].clip(lower=1)) if is_searched else None,
        ),
    )
    searched = [name for name in ("gamma", "alpha", "noise") if name in frame]
    pruned, failed = (_thinned(frame[frame["outcome"] == kind]) for kind in ("pruned", "failed"))
    shading = {
        "color": shown["error"].tolist(),
        "colorscale": "Viridis",
        "cmin": finished["error"].min(),
        "cmax": worst,
        "colorbar": {
            "thickness": 10,
            "outlinewidth": 0,
            "exponentformat": "power",
            "minexponent": 7,
            "title": {"text": f"CV {metric}", "side": "right"},
        },
        "opacity": 0.9,
        "size": 7,
    }
    pairs = [("trial", *searched)] if len(searched) == 1 else itertools.combinations(searched, 2)
    for x, y in pairs:
        groups = (
            (pruned, "pruned", {"color": GREY, "symbol": "circle-open"}),
            (shown, "finished", shading),
            (failed, "failed", {"color": RED, "symbol": "x"}),
            (star, "chosen", _CHOSEN),
        )
        yield Figure(
            f"{x}-{y}",
            f"Where {sampler} searched: {x} and {y}",
            "Darker is better.",
            [
                points(rows[x], rows[y], name, **look) | _hover(rows)
                for rows, name, look in groups
                if len(rows)
            ],
            axes(
                x, y, x_axis={} if x == "trial" else log_axis(frame[x]), y_axis=log_axis(frame[y])
            ),
        )


def _curves(runs: Mapping[str, list[pd.Series]], line_shape: str) -> list[Trace]:
    bands, lines = [], []
    for name, curves in runs.items():
        table = pd.concat(curves, axis=1).dropna(how="all").sort_index()
        table = (
            table.iloc[np.unique(np.geomspace(1, len(table), 600).round().astype(int)) - 1]
            if len(table) > 600
            else table
        )
        low, middle, high = table.quantile([0.25, 0.5, 0.75], axis=1).to_numpy()
        x, dash = table.index.to_numpy(), "dash" if name.endswith("-classic") else "solid"
        if len(curves) > 1:
            bands.append(band(x, low, high, colour_of(name)) | {"legendgroup": name})
        trace = line(x, middle, name, color=colour_of(name), dash=dash, shape=line_shape)
        lines.append(
            trace | {"legendgroup": name, "mode": "lines+markers" if len(x) < 12 else "lines"}
        )
    return bands + lines


def _thinned(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[:: len(frame) // MOST_POINTS + 1]


def _hover(frame: pd.DataFrame) -> Trace:
    return {"text": [f"trial {number}" for number in frame["trial"]]}
