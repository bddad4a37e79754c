"""One member's turn: drawing candidates by the move rule, and picking the one to try."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from optuna_swarm.rules import Array, MoveRule, Swarm
from optuna_swarm.search.aim import Aim
from optuna_swarm.search.archive import Archive
from optuna_swarm.search.history import History
from optuna_swarm.search.notes import Decision
from optuna_swarm.search.ordering import Stored, best_first, most_gaining_first
from optuna_swarm.search.schedules import Schedule
from optuna_swarm.search.space import Space

CANDIDATES, MOST_FITTED = 100, 110  # candidates drawn in a turn, and trials that the surrogate fits
# A study this long has a cheap objective, so the sampler's own time starts to matter.
LONG_STUDY, CANDIDATES_LATE, MOST_FITTED_LATE = 1000, 40, 50
# A candidate should lie this many times as far from the nearest failure as from the nearest result.
FAILURE_DISTANCE_RATIO = 2.0
AIMED_ELITE = 10  # few trials lie near any one part of a front, so the swarm there is small


@dataclass(frozen=True)
class Planner:
    """Chooses the points of one study."""

    rule: MoveRule
    schedule: Schedule
    history: History
    use_surrogate: bool

    def plan(
        self, space: Space, number: int, population: int, rng: np.random.Generator
    ) -> tuple[Array, Decision]:
        """The point for trial `number`, and what later turns need to know about this one."""
        aim = self.history.aim(space, rng)
        archive = self.schedule.archive(self.history, space, number, population)
        most = CANDIDATES if number < LONG_STUDY else CANDIDATES_LATE
        count = self.schedule.n_candidates(most, self.use_surrogate)
        leader, hyperparameters = None, None
        if self.schedule.is_starting(archive, number, population) or archive.n_usable < 2:
            candidates = space.snap(rng.random((count, len(space.names))))
        else:
            size = min(population, AIMED_ELITE) if aim else population
            swarm = archive.swarm(self.rule, number, population, self.schedule.n_generations, size)
            moves = self._moves(swarm, rng, count)
            if aim:
                moves = aim.along_the_front(moves, swarm.leader, rng)
            candidates = space.snap(self.schedule.candidates(moves, swarm, space, rng))
            leader = archive.results[0].number
            if self.use_surrogate:
                candidates, hyperparameters = self._in_order(candidates, archive, number, aim, rng)
        point = self._first_worth_trying(candidates, archive)
        return point, Decision(archive.attempt.start, leader, hyperparameters)

    def _moves(self, swarm: Swarm, rng: np.random.Generator, count: int) -> Array:
        moves = np.asarray(self.rule.propose(swarm, rng, count))
        shape = (count, len(swarm.leader))
        if moves.shape != shape or not np.isfinite(moves).all():
            raise ValueError(
                f"{type(self.rule).__name__}.propose must give {shape} finite numbers."
            )
        return moves

    def _in_order(
        self,
        candidates: Array,
        archive: Archive,
        number: int,
        aim: Aim | None,
        rng: np.random.Generator,
    ) -> tuple[Array, Stored]:
        most = MOST_FITTED if number < LONG_STUDY else MOST_FITTED_LATE
        known = archive, self.history.hyperparameters, min(30 + 14 * len(archive.space.names), most)
        if aim:
            return most_gaining_first(candidates, *known, aim, rng)
        return best_first(candidates, *known, self.schedule.ranks_plateaus)

    def _first_worth_trying(self, candidates: Array, archive: Archive) -> Array:
        """The first candidate that is neither a repeat nor near a trial that gave no result.

        If there is none, it is the first that is no repeat, or else the very first.
        """
        if len(candidates) == 1 or not archive.results:
            return candidates[0]
        running = [archive.space.encode(values) for values in self.history.unfinished]
        failed = np.isnan(archive.losses)
        # The first candidate nearly always passes, so checking it alone saves time.
        for batch in (candidates[:1], candidates):
            distances = cdist(batch, archive.points, "sqeuclidean")
            is_new = distances.min(axis=1) > 1e-24
            if running:
                is_new &= ~(cdist(batch, np.array(running), "sqeuclidean") <= 1e-24).any(axis=1)
            to_failure = distances.min(axis=1, where=failed, initial=np.inf)
            to_result = distances.min(axis=1, where=~failed, initial=np.inf)
            passes = is_new & (to_failure > FAILURE_DISTANCE_RATIO**2 * to_result)
            if passes.any():
                return batch[passes.argmax()]
        return candidates[is_new.argmax()]
