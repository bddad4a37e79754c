"""A drifting target, measured against the recent level of its own series."""

from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array


@dataclass(frozen=True)
class Anchor:
    """Moves each row's target to where it would be if its series stood at `level`.

    The future of a series that grows lies outside all that a model has seen. Moved in this way,
    it looks like the past. The column that holds the recent level is never a feature.
    """

    column: int  # its place in X
    level: float
    least: float | None = None  # given if the series grows by factors: the least level to divide by

    def apply(self, y: Array, recent: Array) -> Array:
        offset, factor = self.line(recent)
        return (y - offset) / factor

    def line(self, recent: Array) -> tuple[Array, Array]:
        """The offset and the factor that take a moved value back."""
        recent = np.where(np.isnan(recent), self.level, recent)
        if self.least is None:
            return recent - self.level, np.ones(len(recent))
        return np.zeros(len(recent)), np.maximum(recent, self.least) / self.level
