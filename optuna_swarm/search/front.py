"""The history of a study with several objectives.

Each turn draws an `Aim` and ranks the trials by it. To the planner and the move rule, the turn then
looks like one of a study with a single objective.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm.search.aim import Aim
from optuna_swarm.search.attempt import (
    FAILED,
    FEASIBLE,
    INFEASIBLE,
    KEPT,
    Attempt,
    MemberResults,
    Result,
)
from optuna_swarm.search.history import History, internal_values
from optuna_swarm.search.notes import Decision
from optuna_swarm.search.space import Space

STEP = 0.7  # many trials join a front, so their successes say nothing about the step size
_LARGEST = 1e150  # so that differences and their squares stay finite


class FrontHistory(History):
    """`signs` has `History`'s sign for each objective."""

    def __init__(self, signs: Sequence[float], population: Callable[[int], int]) -> None:
        super().__init__(1.0, 0.0, population)
        self._signs = np.array(signs)
        self._results: list[Result] = []  # as they finished
        self._losses: list[np.ndarray] = []
        self._members: dict[int, list[int]] = {}  # each one's places in `_results`
        self._tabled: Space | None = None
        self._table = np.empty((0, 0))

    def restart(self, start: int) -> None:
        """The aims change from turn to turn, so the swarm never collapses onto one point."""

    def aim(self, space: Space, rng: np.random.Generator) -> Aim | None:
        self.attempt = Attempt(0)
        table, losses = self._arrays(space)
        points, excess, outcome = table[:, :-3], table[:, -3], table[:, -1]
        is_inside = ~(np.abs(points - 0.5) > 0.5 + 1e-9).any(axis=1)
        if not is_inside.any():
            return None
        aim, scalar = None, np.full(len(table), math.nan)
        if (is_usable := is_inside & (outcome != FAILED)).any():
            losses = _made_finite(losses, is_usable)
            counts = is_usable & (outcome == outcome[is_usable].min())
            aim = Aim.draw(losses[counts], points[counts], rng)
            scalar[is_usable] = aim.losses(losses[is_usable])
        order = np.lexsort([scalar, excess, outcome, ~is_inside])
        rows = order[: np.count_nonzero(is_inside)]
        if len(rows) > 2 * KEPT:
            # The surrogate needs the leader's neighbours, the bad ones too.
            distances = np.nansum((points[rows[KEPT:]] - points[rows[0]]) ** 2, axis=1)
            rows = np.append(
                rows[:KEPT], rows[KEPT:][np.sort(np.argpartition(distances, KEPT)[:KEPT])]
            )
        ranked = table[rows]
        ranked[:, -3] = scalar[rows]
        results, place = [self._results[row] for row in rows.tolist()], np.argsort(order)
        members = {
            member: MemberResults(
                *(self._results[row] for row in (own[place[own].argmin()], own[-1], own[-2:][0]))
            )
            for member, own in self._members.items()
        }
        self.attempt = Attempt.ranked(results, members, space, ranked, losses[rows])
        self.attempt.step = STEP
        return aim

    def _arrays(self, space: Space) -> tuple[np.ndarray, np.ndarray]:
        """A row for each result: `Attempt.table`'s with the excess for a loss, and its losses."""
        width = len(space.names) + 3
        if space is not self._tabled:
            self._tabled, self._table = space, np.empty((0, width + len(self._signs)))
        if (known := len(self._table)) < len(self._results):
            new = zip(self._results[known:], self._losses[known:], strict=True)
            rows = [[*r.point(space), r.rank[1], r.violation, r.rank[0], *own] for r, own in new]
            self._table = np.concatenate([self._table, rows])
        return self._table[:, :width], self._table[:, width:]

    def _add_result(self, trial: FrozenTrial, member: int, decision: Decision | None) -> None:
        if not trial.params:
            return
        violations = trial.constraints.values()
        excess = sum(max(violation, 0.0) for violation in violations)
        is_complete = trial.state == TrialState.COMPLETE
        losses = self._signs * (trial.values if is_complete else math.inf)
        rank = (INFEASIBLE if excess else FEASIBLE, excess, 0.0)
        if not (is_complete and (losses < math.inf).all()):
            rank = (FAILED, 0.0, 0.0)
        violation = max(violations, default=math.nan)
        self._members.setdefault(member, []).append(len(self._results))
        del self._members[member][:-KEPT]
        self._results.append(
            Result(rank, trial.number, internal_values(trial), math.nan, violation)
        )
        self._losses.append(losses)


def _made_finite(losses: np.ndarray, is_usable: np.ndarray) -> np.ndarray:
    """A loss of minus infinity counts as a little better than the best finite one."""
    if (np.abs(losses[is_usable]) < _LARGEST).all():
        return losses
    losses, is_finite = losses.clip(-_LARGEST, _LARGEST), np.isfinite(losses) & is_usable[:, None]
    low = losses.min(axis=0, where=is_finite, initial=_LARGEST)
    high = losses.max(axis=0, where=is_finite, initial=-_LARGEST)
    return np.where(
        is_finite, losses, np.where(high >= low, low - 0.1 * (high - low + abs(low)), 0)
    )
