"""Finding a cycle in a series that no calendar tells of."""

import numpy as np

from rvm.arrays import Array
from rvm.tabular.history.steps import Steps

_LONGEST, _MOST_ROWS, _FEWEST_CYCLES = 400, 8000, 4
_ALIKE = 0.7


def find_season(values: Array, steps: Steps) -> int | None:
    """The number of steps after which values are clearly more alike than after fewer steps."""
    rows = steps.order[-_MOST_ROWS:]
    values, steps = values[rows], steps.take(rows)
    if np.isnan(values).all():
        return None
    low, high = np.nanquantile(values, [0.01, 0.99])
    values = values.clip(low, high)
    length = len(rows) // len(np.unique(steps.series))
    spreads = []
    for lag in range(1, min(length // _FEWEST_CYCLES, _LONGEST) + 1):
        changes = values - steps.shifted(values, -lag)
        changes = changes[~np.isnan(changes)]
        if len(changes) < 10:
            break
        spreads.append(changes.var())  # and not the mean square, which a trend would raise
    if len(spreads) < 2 or not all(np.cumsum(spreads)):
        return None
    over_shorter = spreads[1:] / (np.cumsum(spreads)[:-1] / np.arange(1, len(spreads)))
    if over_shorter.min() > _ALIKE - 2 / np.sqrt(len(rows)):
        return None
    # Twice a season is a season too, so the first one that is nearly the best is taken.
    first = int(np.argmax(over_shorter < over_shorter.min() + 0.25 * (1 - over_shorter.min())))
    while first + 1 < len(over_shorter) and spreads[first + 2] < spreads[first + 1]:
        first += 1
    return first + 2
