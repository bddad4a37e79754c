"""Any of Optuna's storages, with the checks that let workers share it and recover its trials."""

import contextlib
import copy
import functools
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optuna.exceptions import UpdateFinishedTrialError
from optuna.storages import BaseStorage, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm.errors import TrialLostError, study_gone
from optuna_swarm.running.storage.cache import copy_trial
from optuna_swarm.running.storage.interrupts import uninterrupted
from optuna_swarm.running.storage.leases import LEASE_KEY, Lease, get_active_lease, get_run_id
from optuna_swarm.running.storage.stale_data import (
    TOMBSTONE_KEY,
    Tombstone,
    create_tombstone,
    get_tombstone,
    hide_stale_data,
)

Context = Callable[[], contextlib.AbstractContextManager[Any]]


@dataclass
class Held:
    """A trial that this process runs."""

    lease: Lease
    is_told: bool = False


class Guarded:
    """Stands in for the storage of one study, and passes every call on to it.

    A write to a claimed trial first checks that the lease is still ours. `exclusive` is the lock
    that workers claim under, and `explained` turns the storage's faults into a `StorageError`.
    """

    def __init__(
        self,
        inner: BaseStorage,
        name: str,
        study_id: int,
        file: Path | None,
        exclusive: Context,
        explained: Context,
    ) -> None:
        self.inner, self.file, self.exclusive = inner, file, exclusive
        self._name, self._id, self._explained = name, study_id, explained
        self.held: dict[int, Held] = {}
        self._tombstones: dict[int, Tombstone] = {}  # of the reruns that this process started

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.inner, self._name, self._id, self.file, self.exclusive, self._explained
        return Guarded, parts

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # the storage's insides would be a way round the checks
            raise AttributeError(name)
        found = getattr(self.inner, name)
        if name.startswith("set_trial_"):
            return functools.partial(self._write_trial, found)
        if name.startswith("set_study_") or name == "create_new_trial":
            return functools.partial(self._write_study, found)
        return functools.partial(self._call, found) if callable(found) else found

    def _check_study(self) -> None:
        """SQLite gives a deleted study's id to the next one, so the name must still lead to it."""
        with self._calling(), contextlib.suppress(KeyError):
            if self.inner.get_study_id_from_name(self._name) == self._id:
                return
        raise study_gone(self._name) from None

    def get_trial(self, trial_id: int) -> FrozenTrial:
        trial = self._read_raw_trial(trial_id)
        held = self.held.get(trial_id)
        if held and not held.is_told and get_active_lease(trial) != held.lease:
            raise TrialLostError(trial.number)
        return copy_trial(hide_stale_data(trial))

    def get_best_trial(self, study_id: int) -> FrozenTrial:
        return hide_stale_data(self._call(self.inner.get_best_trial, study_id))

    def get_trial_system_attrs(self, trial_id: int) -> dict[str, Any]:
        return self.get_trial(trial_id).system_attrs

    def get_all_trials(
        self, study_id: int, deepcopy: bool = True, states: Container[TrialState] | None = None
    ) -> list[FrozenTrial]:
        self._check_study()
        trials: list[FrozenTrial] = self._call(
            self.inner.get_all_trials, study_id, deepcopy, states
        )
        return [hide_stale_data(trial) for trial in trials]

    def set_trial_intermediate_value(
        self, trial_id: int, step: int, intermediate_value: float
    ) -> None:
        method = self.inner.set_trial_intermediate_value
        self._write_trial(method, trial_id, step, intermediate_value)
        if (tombstone := self._tombstones.get(trial_id)) and step in tombstone["steps"]:
            steps = [stale for stale in tombstone["steps"] if stale != step]
            self._write_tombstone(trial_id, {**tombstone, "steps": steps})

    def set_trial_system_attr(self, trial_id: int, key: str, value: Any) -> None:
        self._write_trial(self.inner.set_trial_system_attr, trial_id, key, value)
        if (tombstone := self._tombstones.get(trial_id)) and key in tombstone["keys"]:
            keys = [stale for stale in tombstone["keys"] if stale != key]
            self._write_tombstone(trial_id, {**tombstone, "keys": keys})

    def set_trial_state_values(
        self, trial_id: int, state: TrialState, values: Sequence[float] | None = None
    ) -> bool:
        tombstone = None
        if state == TrialState.RUNNING:
            self.add_missing_tombstone(trial_id)
            tombstone = get_tombstone(self._read_raw_trial(trial_id))
        if not self._write_trial(self.inner.set_trial_state_values, trial_id, state, values):
            return False
        if held := self.held.get(trial_id):
            held.is_told = True
        self._tombstones.pop(trial_id, None)
        if tombstone:
            run_id = get_run_id(self._read_raw_trial(trial_id).datetime_start)
            self._write_tombstone(trial_id, {**tombstone, "run": run_id})
        return True

    def discard_run_data(self, trial_id: int) -> None:
        """Hide the trial's reports, constraints and rungs from the moment that it is WAITING."""
        self._write_tombstone(trial_id, create_tombstone(self._read_raw_trial(trial_id)))

    def add_missing_tombstone(self, trial_id: int) -> None:
        """Migrate a trial that an earlier release put back, which has only a vacant lease."""
        trial = self._read_raw_trial(trial_id)
        lease = trial.system_attrs.get(LEASE_KEY, {})
        was_put_back = trial.state == TrialState.WAITING and lease.keys() == {"version", "deaths"}
        if was_put_back and TOMBSTONE_KEY not in trial.system_attrs:
            self.discard_run_data(trial_id)

    def _read_raw_trial(self, trial_id: int) -> FrozenTrial:
        trial: FrozenTrial = self._call(self.inner.get_trial, trial_id)
        return trial

    def _write_tombstone(self, trial_id: int, tombstone: Tombstone) -> None:
        self._write_trial(self.inner.set_trial_system_attr, trial_id, TOMBSTONE_KEY, tombstone)
        self._tombstones[trial_id] = tombstone

    def _write_study(self, method: Callable[..., Any], *args: Any, **kw: Any) -> Any:
        self._check_study()
        return self._call(method, *args, **kw)

    def _write_trial(self, method: Callable[..., Any], trial_id: int, *args: Any, **kw: Any) -> Any:
        if (held := self.held.get(trial_id)) is None or held.is_told:
            return self._call(method, trial_id, *args, **kw)
        number = self.get_trial(trial_id).number  # this raises if the trial was taken over
        try:
            return self._call(method, trial_id, *args, **kw)
        except UpdateFinishedTrialError:
            raise TrialLostError(number) from None

    def _call(self, method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        try:
            with self._calling():
                return method(*args, **kwargs)
        except KeyError:
            self._check_study()
            raise

    @contextlib.contextmanager
    def _calling(self) -> Iterator[None]:
        try:
            with uninterrupted(), self._explained():
                yield
        except KeyboardInterrupt, SystemExit:
            # After a second Ctrl-C in mid-line, a journal skips that line for good. A copy of it
            # starts reading afresh.
            if isinstance(self.inner, JournalStorage):
                self.inner = copy.copy(self.inner)
            raise
