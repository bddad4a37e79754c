from dataclasses import dataclass

import numpy as np

from optuna_swarm import MoveRule, Swarm, SwarmSampler


@dataclass(frozen=True)
class Spiral(MoveRule):
    """Circle the leader at about the distance to another member, as a hunting whale does."""

    tightness: float = 1.0  # becomes the keyword WhaleSampler(tightness=...)

    def propose(self, swarm: Swarm, rng: np.random.Generator, count: int) -> np.ndarray:
        distance = np.abs(swarm.others(rng, count) - swarm.position) + 0.1 * swarm.radius
        turn = rng.uniform(-1, 1, distance.shape)
        spiral = np.exp(self.tightness * turn) * np.cos(2 * np.pi * turn)
        return swarm.leader + swarm.step * distance * spiral


class WhaleSampler(SwarmSampler):
    variants = {"adaptive": Spiral}
