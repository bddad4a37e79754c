"""Hiding an interrupted run's reports, constraints and rungs where they cannot be deleted.

A journal only appends. A *tombstone*, which is a system attribute of the trial, therefore lists the
steps and keys that readers must skip until the rerun writes them again.
"""

from typing import TypedDict

from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import optuna_private
from optuna_swarm.running.storage.cache import copy_trial
from optuna_swarm.running.storage.leases import get_run_id

TOMBSTONE_KEY = "optuna_swarm:tombstone"


class Tombstone(TypedDict):
    steps: list[int]
    keys: list[str]
    run: str | None  # the id of the rerun, or None before it starts


def create_tombstone(trial: FrozenTrial) -> Tombstone:
    """Return a tombstone for everything on `trial` that belongs to a single run."""
    keys = [key for key in trial.system_attrs if key.startswith(optuna_private.NOTES_OF_ONE_RUN)]
    return {"steps": list(trial.intermediate_values), "keys": keys, "run": None}


def get_tombstone(trial: FrozenTrial) -> Tombstone | None:
    """Return the tombstone of `trial`, unless a worker that does not maintain it ran the trial."""
    tombstone: Tombstone | None = trial.system_attrs.get(TOMBSTONE_KEY)
    if tombstone and trial.state != TrialState.WAITING:
        return tombstone if tombstone["run"] == get_run_id(trial.datetime_start) else None
    return tombstone


def hide_stale_data(trial: FrozenTrial) -> FrozenTrial:
    """Return `trial` without its tombstone and what that lists. The argument is not modified."""
    if TOMBSTONE_KEY not in trial.system_attrs:
        return trial
    visible = copy_trial(trial)
    del visible.system_attrs[TOMBSTONE_KEY]
    if tombstone := get_tombstone(trial):
        for step in tombstone["steps"]:
            visible.intermediate_values.pop(step, None)
        for key in tombstone["keys"]:
            visible.system_attrs.pop(key, None)
    return visible
