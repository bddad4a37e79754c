"""The forecasts that need no model: "same as now" and "same as a season ago"."""

import math

import numpy as np

from rvm.arrays import Array, Indices
from rvm.tabular import Steps


def naive_forecasts(
    now: Array, steps: Steps, ahead: int, seasons: list[int], train: Indices
) -> dict[str, Array]:
    """Each row's two forecasts. Of several seasons, the best on the training rows is taken.

    A value that is missing gives way to the last one before it.
    """
    persistence = steps.last_known(now)
    # The season before the forecast's time may itself lie ahead, and then the one before counts.
    earlier = [steps.shifted(now, ahead - math.ceil(ahead / n) * n) for n in seasons]
    choices = [np.where(np.isnan(values), persistence, values) for values in earlier]
    truth = steps.shifted(now, ahead)[train]
    seasonal = min(
        choices, key=lambda values: np.nansum((values[train] - truth) ** 2), default=persistence
    )
    return {"persistence": persistence, "seasonal": seasonal}
