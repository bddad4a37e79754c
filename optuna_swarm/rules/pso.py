"""Particle swarm optimisation (Kennedy and Eberhart 1995).

Here v is a particle's velocity, w its inertia, and p the best point that it has tried.
"""

from dataclasses import dataclass

import numpy as np

from optuna_swarm.rules.moves import Array, MoveRule, Swarm

SEARCH_SHARE = 0.5  # the share of adaptive moves that search around the leader


@dataclass(frozen=True)
class _Particle(MoveRule):
    """The velocity update that both forms share."""

    c1: float = 1.5
    c2: float = 1.5

    memory = "latest"

    def velocities(
        self, swarm: Swarm, inertia: float, rng: np.random.Generator, count: int
    ) -> Array:
        """v' = w v + c1 r1 (p - x) + c2 r2 (b - x), with r1 and r2 drawn for each coordinate."""
        r1, r2 = rng.random((2, count, len(swarm.position)))
        return (
            inertia * swarm.velocity
            + self.c1 * r1 * (swarm.own_best - swarm.position)
            + self.c2 * r2 * (swarm.leader - swarm.position)
        )


@dataclass(frozen=True)
class ClassicParticle(_Particle):
    """x' = x + v', with a limit on v' and an inertia that falls linearly over the run."""

    inertia: float = 0.9
    final_inertia: float = 0.4
    max_velocity: float = 0.2

    synchronous = True

    def propose(self, swarm: Swarm, rng: np.random.Generator, count: int) -> Array:
        inertia = self.inertia + (self.final_inertia - self.inertia) * swarm.progress
        velocities = self.velocities(swarm, inertia, rng, count)
        return swarm.position + np.clip(velocities, -self.max_velocity, self.max_velocity)


@dataclass(frozen=True)
class AdaptiveParticle(_Particle):
    """Either x' = x + v', or a search around the leader.

    Both pulls in v' vanish at the best point, so the particle that found it always searches, and
    the others do so half the time. The search reaches about as far as the best points lie apart.
    """

    inertia: float = 0.5

    def propose(self, swarm: Swarm, rng: np.random.Generator, count: int) -> Array:
        shape = (count, len(swarm.position))
        moved = swarm.position + self.velocities(swarm, self.inertia, rng, count)
        # x' = b + 2 sigma [r1 (e1 - e2) + r2 (d + 0.3 mean(d)) u], where e1 and e2 are two of the
        # best points, and d is the best points' standard deviation per coordinate.
        first, second = swarm.elite[rng.integers(len(swarm.elite), size=(2, count))]
        spread = swarm.elite.std(axis=0)
        jitter = (spread + 0.3 * spread.mean()) * rng.uniform(-1, 1, shape)
        r1, r2 = rng.random((2, count, 1))
        searched = swarm.leader + 2 * swarm.step * (r1 * (first - second) + r2 * jitter)
        searches = swarm.is_leader | (rng.random((count, 1)) < SEARCH_SHARE)
        return np.where(searches, searched, moved)
