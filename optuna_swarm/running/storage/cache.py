"""A study's trials in memory."""

import copy
from dataclasses import dataclass, field
from datetime import datetime

from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import optuna_private


@dataclass
class TrialCache:
    """One study's trials as last read. A finished trial never changes, so it is read once."""

    trials: list[FrozenTrial] = field(default_factory=list)
    unfinished: dict[int, FrozenTrial] = field(default_factory=dict)
    counted: set[int] = field(default_factory=set)  # the ids of complete and pruned trials
    distributions: dict[str, BaseDistribution] = field(default_factory=dict)
    last_id: int = -1
    read_at: float = 0.0
    is_invalidated: bool = False  # this process has written to a trial that it has not claimed
    # SQLite gives a deleted study's id to the next one. The name and the time at which one trial
    # ended tell the two apart.
    name: str | None = None
    witness: tuple[int, datetime | None] = (-1, None)

    def put(self, trial: FrozenTrial) -> None:
        trial_id = optuna_private.trial_id(trial)
        self.trials[trial.number : trial.number + 1] = [trial]
        self.distributions.update(trial.distributions)
        if trial.state in (TrialState.COMPLETE, TrialState.PRUNED):
            self.counted.add(trial_id)
        if trial.state.is_finished():
            self.unfinished.pop(trial_id, None)
        else:
            self.unfinished[trial_id] = trial
        self.last_id = max(self.last_id, trial_id)


def copy_trial(trial: FrozenTrial) -> FrozenTrial:
    """Return a shallow copy with its own dictionaries, because `optuna.Trial` modifies them."""
    duplicate = copy.copy(trial)
    for name in ("params", "distributions", "user_attrs", "system_attrs", "intermediate_values"):
        setattr(duplicate, name, dict(getattr(trial, name)))
    return duplicate
