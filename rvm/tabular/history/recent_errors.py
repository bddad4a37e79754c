"""The size of a forecast's recent errors, by which its interval is scaled."""

import numpy as np
import pandas as pd

from rvm.arrays import Array
from rvm.tabular.history.steps import Steps

RECENT_ERRORS = "recent error ratio"  # the name of the column that holds the factor
_WEIGHT = 0.9  # of the recent errors, so that a run of exact forecasts leaves some width


def compute_error_ratios(sizes: Array, half_life: float, steps: Steps, ahead: int) -> Array:
    """Return for each row an exponential mean of the errors that are known at its time.

    `sizes` holds the absolute error of each row's forecast, as a multiple of the usual one, or NaN.
    It becomes known `ahead` steps later. An unknown error counts as a usual one.
    """
    excess = pd.Series(np.nan_to_num(steps.shifted(sizes, -ahead) - 1)[steps.order])
    means = excess.groupby(steps.series[steps.order]).ewm(halflife=half_life, adjust=False).mean()
    ratios = np.empty(len(sizes))
    ratios[steps.order] = 1 + _WEIGHT * means.to_numpy()
    return ratios
