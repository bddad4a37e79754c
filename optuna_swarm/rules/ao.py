"""The Aquila optimiser (Abualigah et al. 2021).

An eagle has four moves. It explores by soaring or gliding, and exploits by descending or grabbing.
Here L is a Lévy step, and theta is an angle on the glide's spiral.
"""

import math
from dataclasses import dataclass

import numpy as np

from optuna_swarm.rules.moves import Array, MoveRule, Swarm

_BETA = 1.5  # the Lévy exponent: the smaller it is, the more often a step is long
_MANTEGNA_SCALE = (
    math.gamma(1 + _BETA)
    * math.sin(math.pi * _BETA / 2)
    / (math.gamma((1 + _BETA) / 2) * _BETA * 2 ** ((_BETA - 1) / 2))
) ** (1 / _BETA)


def _levy(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    """Draw heavy-tailed steps by Mantegna's method, from two standard normal numbers each."""
    u, v = rng.normal(size=(2, *shape))
    return _MANTEGNA_SCALE * u / np.abs(v) ** (1 / _BETA)


@dataclass(frozen=True)
class ClassicAquila(MoveRule):
    """The published moves, in the parameters' own units. `ProgramAquila` is another reading.

    The eagle explores for the first two thirds of the run, and then exploits. In each phase it
    takes the expanded move or the narrowed one with equal chance.
    """

    alpha: float = 0.1
    delta: float = 0.1
    spiral_growth: float = 0.00565  # called U by the authors
    levy_scale: float = 0.01

    memory = "own best"  # a move is kept only if it is better

    def propose(self, swarm: Swarm, rng: np.random.Generator, count: int) -> Array:
        x, leader = swarm.to_box(swarm.position), swarm.to_box(swarm.leader)
        mean, progress = swarm.to_box(swarm.positions.mean(axis=0)), swarm.progress
        levy = self.levy_scale * _levy(rng, (count, len(x)))
        choice, r1, r2, r3, r4 = rng.random((5, count, 1))
        if progress <= 2 / 3:
            j = np.arange(1, len(x) + 1)
            radius, angle = 10 + self.spiral_growth * j, 1.5 * np.pi - 0.005 * j
            other = swarm.to_box(swarm.others(rng, count))
            # Soar: x' = b (1 - t/T) + r1 (m - b)
            expanded = leader * (1 - progress) + r1 * (self._soars_toward(x, mean) - leader)
            # Glide: x' = b L + xr + r1 rho (cos theta - sin theta), with rho the spiral's radius
            narrowed = leader * levy + other + r1 * radius * (np.cos(angle) - np.sin(angle))
        else:
            g1, g2 = 2 * r3 - 1, 2 * (1 - progress)
            quality = swarm.generation ** ((2 * r4 - 1) / (1 - (swarm.n_generations or 0)) ** 2)
            # Descend: x' = alpha (b - m) - r1 + delta (lower + r2 (upper - lower))
            expanded = self.alpha * (leader - mean) - r1 + self.delta * swarm.to_box(r2)
            # Grab: x' = QF b - G1 x r1 - G2 L + r2 G1, with QF the authors' quality function
            narrowed = quality * leader - g1 * x * r1 - g2 * levy + r2 * g1
        return swarm.to_cube(np.where(choice < 0.5, expanded, narrowed))

    def _soars_toward(self, x: Array, mean: Array) -> Array:
        """The point m of the first move."""
        return mean


@dataclass(frozen=True)
class ProgramAquila(ClassicAquila):
    """The moves as the authors' MATLAB program makes them.

    Its spiral grows faster, its Lévy step is not scaled down, and its leader changes only between
    generations. In the first move, m is the mean of the member's own coordinates, so the member is
    drawn toward the diagonal on which all parameters are equal.
    """

    spiral_growth: float = 0.0265
    levy_scale: float = 1.0

    synchronous = True

    def _soars_toward(self, x: Array, mean: Array) -> Array:
        return np.full_like(x, x.mean())


@dataclass(frozen=True)
class AdaptiveAquila(MoveRule):
    """The four published moves, rebuilt from differences between points.

    A run has no set length, so each candidate takes any of the four with equal chance, and a draw
    q from U(0, 1) stands in for the share of the run that is left, 1 - t/T. The scale S = s + 0.3 R
    stays above zero along a coordinate on which the members agree.
    """

    alpha: float = 0.1

    success_rate = 0.1

    def propose(self, swarm: Swarm, rng: np.random.Generator, count: int) -> Array:
        x, leader, shape = swarm.position, swarm.leader, (count, len(swarm.position))
        mean, other, reach = swarm.positions.mean(axis=0), swarm.others(rng, count), 2 * swarm.step
        spread = swarm.spread + 0.3 * swarm.radius
        levy, angle = _levy(rng, shape), rng.uniform(0, 2 * np.pi, shape)
        left, r1, r2 = rng.random((3, count, 1))  # q, r1, r2
        # x' = b + q [2 r1 (m - b) + 2 sigma r2 (x - xr)]
        soar = leader + left * (2 * r1 * (mean - leader) + reach * r2 * (x - other))
        # x' = xr + 0.6 sigma [(b - x) L + r1 S (cos theta - sin theta)]
        glide = other + 0.3 * reach * (
            (leader - x) * levy + r1 * spread * (np.cos(angle) - np.sin(angle))
        )
        # x' = b + alpha (b - m) + 2 sigma r1 S u
        descend = (
            leader + self.alpha * (leader - mean) + reach * r1 * spread * rng.uniform(-1, 1, shape)
        )
        # x' = b - (2 r1 - 1) r2 (x - b) - 1.2 sigma q L S
        grab = leader - (2 * r1 - 1) * r2 * (x - leader) - 0.6 * reach * left * levy * spread
        return np.choose(rng.integers(4, size=(count, 1)), [soar, glide, descend, grab])
