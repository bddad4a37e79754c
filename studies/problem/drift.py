"""Whether a series keeps to one level, and if not, what to measure it against."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rvm.arrays import Array
from rvm.tabular import Look, Steps, Task

_STRETCHES = 8
_DRIFTS = 0.3  # the share of the variance that lies between a drifting series' stretches
_BESIDE_NAIVE = 0.25  # or that variance as a share of a naive forecast's squared error
_TRENDS = 0.5  # a rank correlation with time
_FEWEST_EVENTS = 30
_BY_FACTORS = 0.4  # the changes grow with at least this power of the level


@dataclass(frozen=True)
class Drift:
    window: int  # the level is the mean of so many steps
    level: float  # these two are `Anchor`'s
    least: float | None
    returns: bool = False  # the level moves slowly, but comes back, so it may be a feature too


def find_drift(
    now: Array, y: Array, steps: Steps, usual: int, naive_error: float, task: Task
) -> Drift | None:
    """Series of different sizes in one table count as a drift too.

    `naive_error` is the mean squared error of the better naive forecast.
    """
    frame = pd.DataFrame({"series": steps.series, "tick": steps.ticks, "y": y})
    stretch = np.ceil(frame.groupby("series")["tick"].rank(pct=True) * _STRETCHES)
    stretches = [frame["series"], stretch]
    ranks = frame["y"].rank()
    by_chance = ranks.groupby(stretches).ngroups / len(y)
    between = ranks.groupby(stretches).transform("mean").var() / (ranks.var() or 1)
    share = (between - by_chance) / max(1 - by_chance, 1e-9)
    # Beside a forecast's small errors, a level that moves a little is a drift too.
    returns = bool(share <= _DRIFTS)
    if returns and not share * frame["y"].var() > _BESIDE_NAIVE * naive_error:
        return None

    levels = {n: Look("", count=n).at(now, steps)[0] for n in sorted({1, min(3, usual), usual})}
    window = min(levels, key=lambda n: np.nanmean(np.abs(y - levels[n])))
    sizes = pd.DataFrame({"level": y, "change": np.abs(y - levels[window])})
    typical = np.log(sizes.groupby(stretches).median().where(lambda part: part > 0).dropna())
    spread = typical["level"].var()
    power = typical["level"].cov(typical["change"]) / spread if spread > 0 else 0
    if not (task.grows_by_factors or (np.nanmin(now) > 0 and power > _BY_FACTORS)):
        return Drift(window, float(np.median(y)), None, returns)
    # One low value would be a wild thing to divide by, unless the series is very smooth.
    if np.nanquantile(np.abs(y - levels[1]) / np.maximum(y, 1e-100), 0.99) > 0.2:
        window = usual
    positive = levels[window][levels[window] > 0]
    # The mean of a few small counts is too rough to divide by, and their own model copes.
    if task.grows_by_factors and np.nanquantile(levels[window], 0.1) * window < _FEWEST_EVENTS:
        return None
    least = max(float(np.quantile(positive, 0.02)) / 4, 0.5 * task.grows_by_factors)
    return Drift(window, float(np.quantile(positive, 0.9)), least, returns)


def has_trend(values: Array, steps: Steps) -> bool:
    """Whether a column rises or falls through the series, so that its future values are new."""
    frame = (
        pd.DataFrame({"value": values, "tick": steps.ticks}).groupby(steps.series).rank(pct=True)
    )
    frame = frame.dropna()
    return bool((frame.std() > 0).all() and abs(frame["value"].corr(frame["tick"])) > _TRENDS)
