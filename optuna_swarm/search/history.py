"""Rebuilding the state of a swarm from a study's stored trials.

Nothing else holds state, so a new process that reads the same trials reaches the same swarm.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm.search.aim import Aim
from optuna_swarm.search.attempt import (
    FAILED,
    FEASIBLE,
    INFEASIBLE,
    KEPT,
    PRUNED,
    Attempt,
    Rank,
    Result,
)
from optuna_swarm.search.notes import Decision, read_decision, swarm_turn
from optuna_swarm.search.pruned import gap_when_pruned, projected_value
from optuna_swarm.search.space import Space, covering
from optuna_swarm.trial_reader import TrialReader

MIN_STEP, MAX_STEP = 0.4, 2.0
RECENT_RANGES = 8  # the space spans the ranges that a parameter had in its last so many trials
FORGET_PARAMETER_AFTER = 100  # trials that did not use it


class History:
    """What a study's trials say about the swarm.

    Each finished trial is read once, so a turn costs the same however long the study is.

    Parameters
    ----------
    sign : float
        The factor that turns a value into a loss: 1 when minimising and -1 when maximising.
    success_rate : float
        The share of trials that must beat the leader for the step size to hold steady.
    population : callable
        Gives the number of members for a number of parameters.
    """

    def __init__(self, sign: float, success_rate: float, population: Callable[[int], int]) -> None:
        self._sign = sign
        self._success_rate = success_rate
        self._population = population
        self._reader = TrialReader()
        self._ranks: dict[int, Rank] = {}
        self._ranges: dict[str, deque[BaseDistribution]] = {}
        self._last_used: dict[str, int] = {}
        self._best_loss = math.inf
        self._best_trial: FrozenTrial | None = None
        self._last_finished = (-1, Decision(start=0))  # a trial's number, and its decision
        self._space: Space | None = None
        self.attempt = Attempt(0)
        self.unfinished: list[dict[str, float]] = []  # the parameters of other unfinished trials
        self.hyperparameters: dict[str, Any] = {}  # the surrogate's, as the last turn stored them

    def update(self, trials: Sequence[FrozenTrial], asking: int) -> None:
        """Read what has changed since the last call.

        `asking` is the number of the trial that needs a point. That trial is ignored, because it
        may be a rerun that still carries the note of its first run.
        """
        for trial in self._reader.newly_finished(trials):
            self._add_finished(trial)
        self.unfinished, decisions = [], [self._last_finished]
        for trial in self._reader.unfinished:
            if trial.number != asking and trial.number > asking - KEPT:
                self.unfinished.append(internal_values(trial))
                if decision := read_decision(trial):
                    self.restart(decision.start)
                    decisions.append((trial.number, decision))
        _, latest = max(decisions, key=lambda pair: pair[0])
        self.hyperparameters = latest.hyperparameters or {}

    def restart(self, start: int) -> None:
        """Begin a new attempt at trial `start`, unless the present one began there or later."""
        if start > self.attempt.start:
            self.attempt = Attempt(start)

    def aim(self, space: Space, rng: np.random.Generator) -> Aim | None:
        """Rank the results for this turn. With one objective, they are always ranked alike."""
        return None

    @property
    def space(self) -> Space:
        """The space of every parameter in recent use, even if only some trials have it."""
        if self._space is None:
            covers = {name: covering(seen) for name, seen in sorted(self._ranges.items())}
            self._space = Space({name: d for name, d in covers.items() if not d.single()})
        return self._space

    def _add_finished(self, trial: FrozenTrial) -> None:
        self._update_ranges(trial)
        if decision := read_decision(trial):
            self.restart(decision.start)
            if trial.number > self._last_finished[0]:
                self._last_finished = (trial.number, decision)
        turn = swarm_turn(trial)
        member = turn.member if turn else trial.number % self._population(len(self._ranges))
        self._add_result(trial, member, decision)

    def _add_result(self, trial: FrozenTrial, member: int, decision: Decision | None) -> None:
        result = self._result(trial)
        self._ranks[trial.number] = result.rank
        if not result.values or (decision and decision.start < self.attempt.start):
            return
        self.attempt.add(result, member)
        # A success beats the leader as it was when the trial began, however late the trial ends.
        if decision and decision.leader is not None and decision.leader in self._ranks:
            self._adapt_step(success=result.rank < self._ranks[decision.leader])

    def _adapt_step(self, success: bool) -> None:
        """sigma' = sigma exp((success - success rate) / (1 + parameters / 2)), within limits."""
        surprise = success - self._success_rate
        step = self.attempt.step * math.exp(surprise / (1 + len(self._ranges) / 2))
        self.attempt.step = min(max(step, MIN_STEP), MAX_STEP)

    def _update_ranges(self, trial: FrozenTrial) -> None:
        for name, distribution in trial.distributions.items():
            seen = self._ranges.setdefault(name, deque(maxlen=RECENT_RANGES))
            if not seen or distribution != seen[0] or distribution != seen[-1]:
                self._space = None
            seen.append(distribution)
            self._last_used[name] = trial.number
        for name, number in list(self._last_used.items()):
            if trial.number - number > FORGET_PARAMETER_AFTER:
                del self._ranges[name], self._last_used[name]
                self._space = None

    def _result(self, trial: FrozenTrial) -> Result:
        violations = trial.constraints.values()
        excess = sum(max(violation, 0.0) for violation in violations)
        loss = math.nan if trial.value is None else self._sign * trial.value
        rank = (FAILED, 0.0, 0.0)
        if trial.state == TrialState.COMPLETE and loss < math.inf:
            rank = (INFEASIBLE if excess else FEASIBLE, excess, loss)
            if not excess and loss < self._best_loss:
                self._best_loss, self._best_trial = loss, trial
        elif trial.state == TrialState.PRUNED and math.isfinite(loss):
            rank = (PRUNED, -(trial.last_step or 0), loss)
            loss = self._projected_loss(trial)
        return Result(
            rank,
            trial.number,
            internal_values(trial),
            loss if rank[0] != FAILED and math.isfinite(loss) else math.nan,
            max(violations, default=math.nan),
        )

    def _projected_loss(self, pruned: FrozenTrial) -> float:
        """The loss that the surrogate fits for a pruned trial.

        One that was not behind the best trial gets NaN, or it would draw the swarm toward a point
        that never gave a result.
        """
        best = self._best_trial
        if best is not None and self._sign * gap_when_pruned(pruned, best) > 0:
            return self._sign * projected_value(pruned, best)
        return math.nan


def internal_values(trial: FrozenTrial) -> dict[str, float]:
    distributions = trial.distributions
    return {name: distributions[name].to_internal_repr(v) for name, v in trial.params.items()}
