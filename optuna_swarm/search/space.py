"""Converting parameters between Optuna's distributions and the unit cube."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from optuna_swarm.rules import Array
from swarm_checks import InputError


class Space:
    """A box with one coordinate per parameter, each scaled to [0, 1].

    A log-scaled parameter is linear in its logarithm. A parameter with steps or choices owns one
    cell per level and sits at the cell's centre, so the end levels are as likely as the others.
    """

    def __init__(self, distributions: Mapping[str, BaseDistribution]) -> None:
        self.distributions = dict(distributions)
        self.names = list(distributions)
        grids = np.array([_grid(d) for d in distributions.values()], dtype=float).reshape(-1, 4)
        self._low, self._high, self._step = grids.T[:3]
        self._log = grids[:, 3] > 0
        self._stepped = self._step > 0
        self.is_grid = bool(self._stepped.all())  # no parameter is continuous
        # The number of choices of each categorical parameter, and 0 for each numeric one.
        self.n_choices = np.array(
            [len(getattr(d, "choices", ())) for d in distributions.values()], dtype=int
        )
        self.lower = self._to_scale(self._low - self._step / 2)
        self.upper = self._to_scale(self._high + self._step / 2)

    def encode(self, values: Mapping[str, float]) -> Array:
        """The point for these values in Optuna's internal form. An absent parameter gives NaN."""
        return self._to_cube(np.array([values.get(name, math.nan) for name in self.names], float))

    def decode(self, point: Array) -> dict[str, Any]:
        """The parameters at a point, as the objective receives them."""
        return {
            name: distribution.to_external_repr(value)
            for (name, distribution), value in zip(
                self.distributions.items(), self._from_cube(point).tolist(), strict=True
            )
        }

    def snap(self, points: Array) -> Array:
        """Move each stepped or categorical coordinate to the level that it decodes to."""
        return self._to_cube(self._from_cube(points)) if self._stepped.any() else points

    def _to_scale(self, values: Array) -> Array:
        return np.log10(values, out=values.copy(), where=self._log)

    def _to_cube(self, values: Array) -> Array:
        return (self._to_scale(values) - self.lower) / (self.upper - self.lower)

    def _from_cube(self, points: Array) -> Array:
        values = self.lower + points * (self.upper - self.lower)
        np.power(10.0, values, out=values, where=self._log)
        if self._stepped.any():
            levels = np.round((values - self._low) / np.where(self._stepped, self._step, 1))
            values = np.where(self._stepped, self._low + levels * self._step, values)
        # Rounding can land just outside, and Optuna would then discard the proposal.
        return np.clip(values, self._low, self._high)


def covering(distributions: Sequence[BaseDistribution]) -> BaseDistribution:
    """The last distribution, widened to hold the others: a range may depend on other parameters."""
    last = distributions[-1]
    if not isinstance(last, FloatDistribution | IntDistribution):
        return last
    alike: Iterable[Any] = [d for d in distributions if getattr(d, "step", None) == last.step]
    low, high = min(d.low for d in alike), max(d.high for d in alike)
    if (low, high) == (last.low, last.high):
        return last
    if last.step is not None:
        low = last.low - (last.low - low) // last.step * last.step
        high = last.high + (high - last.high) // last.step * last.step
    return type(last)(low, high, log=last.log, step=last.step)  # type: ignore[arg-type]


def reflect(points: Array) -> Array:
    """Fold points back into the cube, as a ball bounces between two walls."""
    return 1 - np.abs(1 - np.abs(points) % 2)


def _grid(distribution: BaseDistribution) -> tuple[float, float, float, bool]:
    """Low, high, step (0 for none) and whether the scale is logarithmic."""
    if isinstance(distribution, CategoricalDistribution):
        return 0, len(distribution.choices) - 1, 1, False
    if isinstance(distribution, FloatDistribution | IntDistribution):
        return distribution.low, distribution.high, distribution.step or 0, distribution.log
    raise InputError(f"The swarm samplers do not know the distribution {distribution!r}.")
