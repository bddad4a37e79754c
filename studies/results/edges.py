"""Whether a wider range of a parameter would have given a better model."""

import math
from collections.abc import Iterator

from optuna.trial import FrozenTrial

from rvm.objective import RVMObjective, error_of, scored_at

_NEAR_EDGE = 0.1  # of a range, on its log scale
_STEP = 4.0  # the factor by which a probe lies beyond the edge, or inside it
_LEAST_GAIN, _LEAST_FALL = 0.01, 0.005  # shares of the error


def range_warnings(best: FrozenTrial, objective: RVMObjective) -> Iterator[str]:
    """Try a value beyond each edge that the best trial lies at, and tell of those that gain."""

    def error_with(name: str, value: float) -> float:
        return error_of(scored_at(objective, best.params | {name: value}, best.number))

    for name, (low, high) in objective.ranges.items():
        if name not in best.params:
            continue
        place = math.log(best.params[name] / low) / math.log(high / low)
        if _NEAR_EDGE < place < 1 - _NEAR_EDGE:
            continue
        edge, step = (low, 1 / _STEP) if place < 0.5 else (high, _STEP)
        beyond = error_with(name, edge * step)
        if not beyond < (1 - _LEAST_GAIN) * error_of(best):
            continue
        at_edge = error_with(name, edge)
        if not beyond < (1 - _LEAST_GAIN) * at_edge:  # then more trials would do as well
            continue
        # Our own ranges are wide, so one lucky probe must not condemn them.
        is_given = name in objective.space.given
        if is_given or error_with(name, edge / step) > (1 + _LEAST_FALL) * at_edge:
            wider = sorted([high if place < 0.5 else low, edge * step**2])
            yield (
                f"The best {name}, {best.params[name]:.3g}, is at the edge of its range "
                f"{low:g}:{high:g}. At {edge * step:.3g} the CV {objective.task.metric} is "
                f"{1 - beyond / error_of(best):.1%} lower, so try --{name} "
                f"{wider[0]:g}:{wider[1]:g} in a new run."
            )
