"""Estimating the value that a pruned trial would have reached."""

import math

from optuna.trial import FrozenTrial


def gap_when_pruned(pruned: FrozenTrial, best: FrozenTrial) -> float:
    """The pruned trial's last report minus the best trial's at that step; NaN if one is missing."""
    if pruned.value is None:
        return math.nan
    return pruned.value - best.intermediate_values.get(pruned.last_step or 0, math.nan)


def projected_value(pruned: FrozenTrial, best: FrozenTrial) -> float:
    """The value that `pruned` would have ended with, had its gap to `best` stayed the same.

    A pruned trial's own value is only its last report, which may flatter it. The result is NaN if
    `best` has no value, or if the two have no report at the step where `pruned` stopped.
    """
    return math.nan if best.value is None else best.value + gap_when_pruned(pruned, best)
