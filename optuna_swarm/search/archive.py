"""An attempt's results as arrays in the present space, and the swarm that a move rule sees."""

from collections.abc import Sequence

import numpy as np

from optuna_swarm.rules import MoveRule, Swarm
from optuna_swarm.search.attempt import FAILED, Attempt, Result
from optuna_swarm.search.space import Space


class Archive:
    """The results of an attempt that lie inside the present ranges, best first.

    `points`, `losses` and `violations` have a row for each of `results`. The first `n_usable` rows
    are the trials that did not fail.
    """

    def __init__(self, attempt: Attempt, space: Space) -> None:
        self.attempt, self.space = attempt, space
        self.results: Sequence[Result] = attempt.results
        table = attempt.table(space)
        outside = (np.abs(table[:, :-3] - 0.5) > 0.5 + 1e-9).any(axis=1)
        if outside.any():
            self.results = [self.results[row] for row in np.flatnonzero(~outside)]
            table = table[~outside]
        self.points, self.losses, self.violations = table[:, :-3], table[:, -3], table[:, -2]
        self.n_usable = int(np.count_nonzero(table[:, -1] != FAILED))
        absent = np.isnan(self.points)
        if absent.any():
            # A parameter that a trial did not use takes the value of the best trial that did.
            known = self.points[absent.argmin(axis=0), np.arange(len(space.names))]
            self.points = np.where(absent, np.nan_to_num(known, nan=0.5), self.points)

    def swarm(
        self, rule: MoveRule, number: int, population: int, n_generations: int | None, n_elite: int
    ) -> Swarm:
        """The swarm as trial `number` finds it."""
        member, first = number % population, 0
        if rule.synchronous:  # the leader is the best result from before this generation
            first = next((i for i, r in enumerate(self.results) if r.number < number - member), 0)
        leader, own = self.points[first], self.attempt.members.get(member)
        positions = elite = self.points[: min(n_elite, self.n_usable)]
        if rule.memory == "elite" or own is None:
            position = own_best = positions[member % len(positions)]
            velocity, is_leader = np.zeros_like(leader), member == 0
        else:
            on_latest = rule.memory == "latest"
            stands = [m.latest if on_latest else m.best for m in self.attempt.members.values()]
            wanted = (own.best, own.latest, own.previous, *stands)
            points = np.array([result.point(self.space) for result in wanted])
            points = np.where(np.isnan(points), leader, points.clip(0, 1))
            (own_best, latest, previous), positions = points[:3], points[3:]
            position, velocity = latest if on_latest else own_best, latest - previous
            is_leader = own.best is self.results[first]
        return Swarm(
            positions=positions,
            position=position,
            leader=leader,
            elite=elite,
            own_best=own_best,
            velocity=velocity,
            is_leader=is_leader,
            step=self.attempt.step,
            generation=(number - self.attempt.start) // population,
            n_generations=n_generations,
            lower=self.space.lower,
            upper=self.space.upper,
        )
