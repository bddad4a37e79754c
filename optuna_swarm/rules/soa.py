"""The seagull optimisation algorithm (Dhiman and Kumar 2019).

A gull first migrates, which sets the direction and length of its move, and then attacks along a
spiral around the leader. The reach A sets how much of the spiral it may use.
"""

from dataclasses import dataclass

import numpy as np

from optuna_swarm.rules.moves import Array, MoveRule, Swarm


def _spiral(reach: float, r: Array) -> Array:
    """The attack's factor e^l cos(2 pi l), where l = 1 + (A - 1) r is the place on the spiral."""
    turn = 1 + (reach - 1) * r
    return np.exp(turn) * np.cos(2 * np.pi * turn)


@dataclass(frozen=True)
class ClassicSeagull(MoveRule):
    """The move as the authors' program makes it, in the parameters' own units.

    x' = b + [A x + A (2 r1 - 1)(b - x)] e^l cos(2 pi l)
    """

    fc: float = 2.0

    memory = "latest"
    synchronous = True

    def propose(self, swarm: Swarm, rng: np.random.Generator, count: int) -> Array:
        reach = self.fc * (1 - swarm.progress)  # A = fc (1 - t/T)
        x, leader = swarm.to_box(swarm.position), swarm.to_box(swarm.leader)
        r1, r2 = rng.random((2, count, len(x)))
        migration = reach * x + reach * (2 * r1 - 1) * (leader - x)
        return swarm.to_cube(leader + migration * _spiral(reach, r2))


@dataclass(frozen=True)
class AdaptiveSeagull(MoveRule):
    """The published move with x - xr in place of x, because x alone pulls toward the origin.

    x' = b + sigma [(x - xr) + u (b - x) + jitter R r n] e^l cos(2 pi l)

    Here n is a standard normal draw for each coordinate, and the reach A is sigma.
    """

    jitter: float = 0.7

    def propose(self, swarm: Swarm, rng: np.random.Generator, count: int) -> Array:
        x, shape = swarm.position, (count, len(swarm.position))
        migration = (
            (x - swarm.others(rng, count))
            + rng.uniform(-1, 1, (count, 1)) * (swarm.leader - x)
            + self.jitter * swarm.radius * rng.random((count, 1)) * rng.normal(size=shape)
        )
        # All coordinates share one place on the spiral, so the move keeps its direction and can
        # follow a narrow valley.
        return swarm.leader + swarm.step * migration * _spiral(swarm.step, rng.random((count, 1)))
