"""The rows' weights as users give them, checked and made into an array."""

from typing import Any

import numpy as np

from rvm.arrays import Array
from swarm_checks import InputError


def checked_weights(sample_weight: Any, n_rows: int) -> Array:
    """Return one finite weight of 0 or more for each row, or refuse them."""
    try:
        weights = np.array(np.asarray(sample_weight), dtype=float)
    except TypeError, ValueError:
        raise InputError("The rows' weights must be numbers.") from None
    weights = np.full(n_rows, weights) if weights.ndim == 0 else weights
    if weights.shape != (n_rows,):
        raise InputError(f"X has {n_rows} rows, but the weights have the shape {weights.shape}.")
    if len(wrong := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        row = sample_weight.index[wrong[0]] if hasattr(sample_weight, "iloc") else wrong[0]
        raise InputError(f"A weight must be 0 or more, but row {row} has {weights[wrong[0]]:g}.")
    if not weights.any():
        raise InputError("Every row's weight is zero, so there is nothing to fit.")
    return weights


def relative_weights(sample_weight: Any, n_rows: int) -> Array:
    """Checked weights, or ones for None, with a mean of 1 over the rows that have any."""
    weights = checked_weights(1 if sample_weight is None else sample_weight, n_rows)
    return weights / weights[weights > 0].mean()
