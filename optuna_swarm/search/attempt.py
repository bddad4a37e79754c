"""The results that a swarm has gathered since it last started from random points."""

import bisect
from dataclasses import dataclass, field

import numpy as np

from optuna_swarm.rules import Array
from optuna_swarm.search.space import Space

FEASIBLE, INFEASIBLE, PRUNED, FAILED = range(4)  # the outcomes of a trial, from best to worst
FIRST_STEP = 0.5
KEPT = 150  # keeping only so many best results, and so many latest, bounds the cost of a turn

# A trial's outcome, then two numbers that order the trials with that outcome. Lower is better.
Rank = tuple[int, float, float]


@dataclass(order=True)
class Result:
    """A finished trial. Results sort from best to worst."""

    rank: Rank
    number: int
    values: dict[str, float] = field(compare=False)  # the parameters, in Optuna's internal form
    loss: float = field(compare=False)  # what the surrogate fits; NaN when there is none
    violation: float = field(compare=False)  # the largest constraint value; NaN for no constraint
    _encoded: tuple[Space, Array] | None = field(default=None, compare=False)

    def point(self, space: Space) -> Array:
        """Its place in the unit cube, which is cached until the space changes."""
        if self._encoded is None or self._encoded[0] is not space:
            self._encoded = (space, space.encode(self.values))
        return self._encoded[1]

    def row(self, space: Space) -> list[float]:
        """Its row in `Attempt.table`."""
        return [*self.point(space).tolist(), self.loss, self.violation, self.rank[0]]


@dataclass(frozen=True)
class MemberResults:
    """The best result of one member, and its last two, whose difference is its velocity."""

    best: Result
    latest: Result
    previous: Result


class Attempt:
    """The swarm from one random start until the next. `start` is the number of its first trial."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.results: list[Result] = []  # best first
        self.members: dict[int, MemberResults] = {}
        self.step = FIRST_STEP
        self.turns_without_gain = 0
        self._space: Space | None = None
        self._table = np.empty((0, 0))
        self.objectives = np.empty((0, 0))  # if there are several, each result's losses

    @classmethod
    def ranked(
        cls,
        results: list[Result],
        members: dict[int, MemberResults],
        space: Space,
        table: Array,
        objectives: Array,
    ) -> Attempt:
        """An attempt for one turn, whose results and `table` are already in their order."""
        attempt = cls(0)
        attempt.results, attempt.members, attempt.objectives = results, members, objectives
        attempt.adopt(space, table)
        return attempt

    def adopt(self, space: Space, table: Array) -> None:
        """Keep `table`, which holds the results as points of `space`."""
        self._space, self._table = space, table

    def add(self, result: Result, member: int) -> None:
        gained = not self.results or result < self.results[0]
        self.turns_without_gain = 0 if gained else self.turns_without_gain + 1
        place = bisect.bisect(self.results, result)
        self.results.insert(place, result)
        if self._space is not None:
            row = [result.row(self._space)]
            self._table = np.concatenate([self._table[:place], row, self._table[place:]])
        own = self.members.get(member, MemberResults(result, result, result))
        self.members[member] = MemberResults(min(own.best, result), result, own.latest)
        kept = max(KEPT, len(self.members))
        # Results are dropped in batches, because the table must be rebuilt each time.
        if len(self.results) > 2.5 * kept:
            recent = result.number - kept
            self.results[kept:] = [r for r in self.results[kept:] if r.number > recent]
            self._space = None

    def table(self, space: Space) -> Array:
        """A row per result, best first: its point, then its loss, its violation and its outcome."""
        if space is not self._space:
            rows = np.array([result.row(space) for result in self.results], dtype=float)
            self.adopt(space, rows.reshape(-1, len(space.names) + 3))
        return self._table
