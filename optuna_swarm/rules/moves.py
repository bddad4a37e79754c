"""What a move rule sees and what it returns."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from numbers import Real
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from swarm_checks import InputError

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Swarm:
    """The swarm as one member finds it when its turn comes.

    Points lie in the unit cube. A parameter on a log scale is placed by its logarithm.
    """

    positions: Array
    """Where the members stand, one row each; `MoveRule.memory` says what that means."""
    position: Array
    """Where the member whose turn it is stands (x)."""
    leader: Array
    """The best point so far (b)."""
    elite: Array
    """The best points so far, best first, as many as there are members."""
    own_best: Array
    """The best point that this member has tried."""
    velocity: Array
    """This member's last displacement."""
    is_leader: bool
    """Whether this member found the best point."""
    step: float
    """A step size (sigma) that grows after a success and shrinks after a failure."""
    generation: int
    """Generations since the swarm's random start, which is generation 0."""
    n_generations: int | None
    """The planned length of a classic run; None for an adaptive one."""
    lower: Array
    """The lower bounds in the parameters' own units, or their log10 for a log scale."""
    upper: Array
    """The upper bounds, in the same units."""

    @property
    def spread(self) -> Array:
        """The members' standard deviation along each coordinate (s)."""
        return self.positions.std(axis=0)

    @property
    def radius(self) -> float:
        """The root mean square of `spread` (R)."""
        return math.sqrt(self.positions.var(axis=0).mean())

    @property
    def progress(self) -> float:
        """The share of a classic run that is done (t / T)."""
        return self.generation / self.n_generations if self.n_generations else 0.0

    def others(self, rng: np.random.Generator, count: int) -> Array:
        """The positions of `count` members drawn at random (xr)."""
        return self.positions[rng.integers(len(self.positions), size=count)]

    def to_box(self, points: Array) -> Array:
        """Convert points from the unit cube to the parameters' own units."""
        return self.lower + points * (self.upper - self.lower)

    def to_cube(self, points: Array) -> Array:
        """Convert points from the parameters' own units to the unit cube."""
        return (points - self.lower) / (self.upper - self.lower)


@dataclass(frozen=True)
class MoveRule(ABC):
    """How a member proposes its next point. A subclass's fields are the algorithm's constants."""

    memory: ClassVar[Literal["elite", "own best", "latest"]] = "elite"
    """Where the members stand between turns.

    With "elite" they stand on the best points that anyone has found. With "own best" each stands on
    the best point that it has tried itself, and with "latest" on the last point that it tried.
    """
    synchronous: ClassVar[bool] = False
    """Whether the leader changes only between generations."""
    success_rate: ClassVar[float] = 0.2
    """The share of trials that must beat the leader for `Swarm.step` to hold steady."""

    def __post_init__(self) -> None:
        for constant in fields(self):
            value = getattr(self, constant.name)
            if isinstance(constant.default, float) and not (
                isinstance(value, Real) and 0 <= float(value) < math.inf
            ):
                raise InputError(f"{constant.name} must be a number, 0 or more, not {value!r}.")

    @abstractmethod
    def propose(self, swarm: Swarm, rng: np.random.Generator, count: int) -> Array:
        """Return `count` independent draws of the member's next point, one in each row.

        They may leave the cube. All randomness must come from `rng`.
        """
