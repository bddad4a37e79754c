"""The values that a target can take. Predictions and intervals stay between them."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rvm.arrays import Array
from rvm.target_range.inference import Limit, TrainingFit, infer_limits
from swarm_checks import InputError

_MOST_OUTSIDE = 0.25  # the share of the targets that may lie outside a range that is given


class TargetRange(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def checked(cls, given: Any) -> TargetRange:
        ends = (None, None) if given is None else given
        if isinstance(ends, tuple | list | np.ndarray) and len(ends) == 2:
            low, high = (far if end is None else end for end, far in zip(ends, cls(), strict=True))
            if isinstance(low, Real) and isinstance(high, Real) and float(low) < float(high):
                return cls(float(low), float(high))
        raise InputError(
            "target_range must be 'auto', None, or (low, high) with None for an open end, "
            f"not {given!r}."
        )

    def clip(self, values: Array) -> Array:
        return np.minimum(np.maximum(values, self.low), self.high)

    @property
    def ends(self) -> tuple[float | None, float | None]:
        """As JSON can hold it, which has no infinity."""
        low, high = (end if math.isfinite(end) else None for end in self)
        return low, high


@dataclass(frozen=True)
class TargetLimits:
    """A fitted model's limits. As `target_range`, they keep an earlier inference in a refit.

    Attributes
    ----------
    range : the lower and the upper limit
    evidence : the reason for each, as a clause
    usual_range : a prediction outside it before clipping gets a note. It is `range`, extended to
        the training rows' predictions at a limit that their targets reach.
    keeps_width : whether `clip_interval` keeps a width. False in model files before version 3.
    """

    range: TargetRange = TargetRange()  # noqa: RUF009
    evidence: tuple[str, str] = ("", "")
    usual_range: TargetRange = TargetRange()  # noqa: RUF009
    keeps_width: bool = True

    @classmethod
    def from_fit(cls, given: GivenRange, fit: TrainingFit) -> TargetLimits:
        """Return the limits that `given` states, or infer them from `fit`."""
        minimum, maximum = fit.y.min(), fit.y.max()
        if isinstance(given, TargetLimits):
            low, high = map(Limit, given.range, given.evidence, strict=True)
            if minimum < low.value or maximum > high.value:  # these rows refute the earlier limit
                new_low, new_high = infer_limits(fit)
                low = new_low if minimum < low.value else low
                high = new_high if maximum > high.value else high
        elif (stated := check_target_range(given, fit.y)) is None:
            low, high = infer_limits(fit)
        else:
            low, high = (Limit(end, "it was given" * math.isfinite(end)) for end in stated)
        usual_range = TargetRange(
            float(fit.predicted.min(initial=low.value)) if minimum <= low.value else low.value,
            float(fit.predicted.max(initial=high.value)) if maximum >= high.value else high.value,
        )
        return cls(TargetRange(low.value, high.value), (low.evidence, high.evidence), usual_range)

    def clip_interval(self, lower: Array, upper: Array, is_counts: bool) -> tuple[Array, Array]:
        """Clip the bounds. An interval whose centre lies beyond a limit keeps its half width."""
        low, high = self.range
        if self.keeps_width:
            margin = (upper - lower) / 2
            if is_counts:  # only at 0 may an interval hold a single count
                margin = np.maximum(np.ceil(margin), low > 0)
            lower, upper = np.minimum(lower, high - margin), np.maximum(upper, low + margin)
        return self.range.clip(lower), self.range.clip(upper)

    def describe_limits(self) -> list[str]:
        """Return a sentence for each finite limit, with its evidence."""
        return [
            f"The target's {side} limit is {value:g}: {evidence}."
            for side, value, evidence in zip(
                ("lower", "upper"), self.range, self.evidence, strict=True
            )
            if math.isfinite(value)
        ]


GivenRange = str | tuple[float | None, float | None] | TargetLimits | None


def check_target_range(given: GivenRange, y: Array | None = None) -> TargetRange | None:
    """Return the range that `given` states, or None if it is inferred. Raise if `y` refutes it."""
    if isinstance(given, TargetLimits) or (isinstance(given, str) and given == "auto"):
        return None
    stated = TargetRange.checked(given)
    if y is not None and (outside := np.mean(stated.clip(y) != y)) > _MOST_OUTSIDE:
        raise InputError(
            f"The target's range is given as {stated.low:g} to {stated.high:g}, but "
            f"{outside:.0%} of its values lie outside: they run from {y.min():g} to {y.max():g}."
        )
    return stated
