"""With several objectives, the part of the front that one turn tries to improve.

Losses are measured from a reference point beyond the front, in units of the front's extent:

    u = (reference - losses) / extent                  larger is better
    reach(u, w) = min_j u_j / w_j                      how far u gets along the direction w

The hypervolume is proportional to the mean, over all directions, of the front's best reach to the
power of the number of objectives. So a few directions estimate what a new point would add.
"""

from dataclasses import dataclass

import moocore
import numpy as np

from optuna_swarm.rules import Array

MARGIN = 0.6  # how far the reference lies beyond the front, in extents
WIDE_TURNS, FIRST_TRIALS = 0.4, 20  # this share of turns looks as far as the first trials lay
END_TURNS = 0.4  # the share that aims at an end of the front, while the ends still move
RECENT, BRISK = 40, 0.05  # an end moves briskly if so many trials took it so many extents further
DIRECTIONS = 96
NUDGED, CROSSED = 0.3, 0.2  # shares of the candidates


@dataclass(frozen=True)
class Aim:
    reference: Array
    extent: Array
    front: Array  # as u
    points: Array  # of the front, in the unit cube
    direction: Array
    most: Array  # the largest u that a candidate is believed to reach

    @classmethod
    def draw(cls, losses: Array, points: Array, rng: np.random.Generator) -> Aim:
        """The rows are those of the trials that count, as they finished. The losses are finite."""
        is_front = moocore.is_nondominated(losses)
        best, size = losses.min(axis=0), losses.shape[1]
        extent = losses[is_front].max(axis=0) - best
        if not extent.all():  # a front of one point has none, so the next best trials give it one
            next_best = np.quantile(losses, min(2 * size / len(losses), 1), axis=0) - best
            for fallback in (next_best, np.ptp(losses, axis=0), 1.0):
                extent = np.where(extent > 0, extent, fallback)
        if rng.random() < WIDE_TURNS:  # or a front that starts short would stay short
            first = np.median(losses[:FIRST_TRIALS], axis=0) - best
            share = min(1.5 * rng.random(), 1)
            extent = extent ** (1 - share) * np.maximum(first, extent) ** share
        reference = best + (1 + MARGIN) * extent

        # An objective that has stopped falling is likely at its floor, whatever a surrogate hopes.
        progress = np.ones(size)
        if len(losses) > RECENT:
            progress = (losses[:-RECENT].min(axis=0) - best).clip(max=1e6 * extent) / extent
        direction, end = np.abs(rng.normal(size=size)) + 1e-9, rng.integers(size)
        if rng.random() < END_TURNS * np.clip(progress[end] / BRISK, 0.15, 1):
            direction = np.where(np.arange(size) == end, 1, 1e-3)
        front, most = (reference - losses[is_front]) / extent, 1.002 + MARGIN + 2 * progress
        direction /= np.linalg.norm(direction)
        return cls(reference, extent, front, points[is_front], direction, most)

    def losses(self, losses: Array) -> Array:
        """One loss for each row, by its reach. The sum breaks ties in favour of the front."""
        u = self._as_u(losses)
        return np.asarray(-(u / self.direction).min(axis=1) - 0.01 * u.sum(axis=1))

    def along_the_front(self, moves: Array, leader: Array, rng: np.random.Generator) -> Array:
        """A rule's moves close in on one point. So some give way to moves that spread out.

        Those take coordinates from other points of the front, or change one by any amount.
        """
        count, size = shape = moves.shape
        mates = self.points[rng.integers(len(self.points), size=count)]
        is_crossed = (rng.random(shape) < 0.4) & (rng.random((count, 1)) < CROSSED)
        moves = np.where(is_crossed & ~np.isnan(mates), mates, moves)
        lengths = rng.normal(size=(count, 1)) * 0.5 * 0.03 ** rng.random((count, 1))
        nudged = leader + lengths * (rng.integers(size, size=(count, 1)) == np.arange(size))
        return np.where(rng.random((count, 1)) < NUDGED, nudged, moves)

    def gains(self, draws: Array, rng: np.random.Generator) -> Array:
        """What each candidate may add to the hypervolume. `draws` is draw, candidate, objective."""
        size, n_near = len(self.direction), DIRECTIONS // 2
        directions = np.abs(rng.normal(size=(DIRECTIONS, size))) + 1e-9
        # Half of them pass near the leader, where the candidates are and the gaps are small.
        own = self.front[np.argmax((self.front / self.direction).min(axis=1))]
        widths = np.geomspace(0.03, 0.7, n_near)[:, None]
        directions[:n_near] = own * np.exp(rng.normal(size=(n_near, size)) * widths)
        inverse = np.linalg.norm(directions, axis=1) / directions.T

        def reach(u: Array) -> Array:
            found = u[..., :1] * inverse[0]
            for j in range(1, size):
                np.minimum(found, u[..., j : j + 1] * inverse[j], out=found)
            return found

        best = reach(self.front).max(axis=0)
        beyond = reach(np.minimum(self._as_u(draws), self.most)) - best
        # If no draw gains, the candidate that comes closest goes first.
        closest = 1e-9 * (1 + np.tanh(beyond.max(axis=(0, 2))))
        # d(r^m) = m r^(m-1) dr
        gained = np.einsum("ijk,k->j", np.maximum(beyond, 0, out=beyond), best ** (size - 1))
        return np.asarray(gained + closest)

    def _as_u(self, losses: Array) -> Array:
        far = 1e12 * self.extent  # beyond it the order no longer matters, and u could overflow
        return np.asarray((self.reference - losses).clip(-far, far) / self.extent)
