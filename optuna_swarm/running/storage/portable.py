"""Handing out trials through the methods that every Optuna storage has."""

import contextlib
import time

import optuna
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import optuna_private
from optuna_swarm.running.storage.claims import NoTrial
from optuna_swarm.running.storage.guarded import Guarded, Held
from optuna_swarm.running.storage.leases import LEASE_KEY, LEASE_VERSION, get_run_id
from optuna_swarm.running.storage.leasing import GIVEN_UP, HEARTBEAT_KEY, MAX_DEATHS, LeasingQueue
from optuna_swarm.trial_reader import TrialReader


class PortableQueue(LeasingQueue):
    """The queue for a journal, or for tables that the quick path does not know.

    It has no transactions, so its writes are in an order that a kill may cut at any point.
    """

    def __init__(self, study: optuna.Study, storage: Guarded, grace: float) -> None:
        self._storage, self._reader, self._n_counted = storage, TrialReader(), 0
        self._trial_id: int | None = None
        super().__init__(study, storage.file, grace, None)

    def claim(self, n_trials: int) -> optuna.Trial | NoTrial:
        self._let_go()
        with self._storage.exclusive():
            unfinished = self._recover()
            n_missing = n_trials - self._n_counted
            if why := self._why_no_trial(n_missing, unfinished, self._watched_silence):
                return why
            waiting = (trial for trial in unfinished if trial.state == TrialState.WAITING)
            trial_id, held = next(filter(None, map(self._take, waiting)), None) or self._create()
            self._storage.held[trial_id], self._trial_id = held, trial_id
        optuna_private.forget_cached_trials(self._study)
        return optuna.Trial(self._study, trial_id)

    def _create(self) -> tuple[int, Held]:
        trial = optuna.trial.create_trial(state=TrialState.RUNNING)
        lease = {**self._lease, "deaths": 0, "run": get_run_id(trial.datetime_start)}
        trial.system_attrs[LEASE_KEY] = lease
        return self._storage.create_new_trial(self._study_id, trial), Held(lease)

    def _take(self, trial: FrozenTrial) -> tuple[int, Held] | None:
        """Claim a waiting trial, unless a plain Optuna worker, which takes no lock, is quicker."""
        trial_id, lease = optuna_private.trial_id(trial), self._lease_on(trial)
        with contextlib.suppress(UpdateFinishedTrialError):
            self._storage.add_missing_tombstone(trial_id)
            # The lease comes first, because a running trial without one is never recovered.
            self._storage.set_trial_system_attr(trial_id, LEASE_KEY, lease)
            if self._storage.set_trial_state_values(trial_id, TrialState.RUNNING):
                start = self._storage.get_trial(trial_id).datetime_start
                lease = lease | {"run": get_run_id(start)}
                self._storage.set_trial_system_attr(trial_id, LEASE_KEY, lease)
                return trial_id, Held(lease)
            self._storage.set_trial_system_attr(trial_id, LEASE_KEY, {"version": LEASE_VERSION})
        return None

    def _recover(self) -> list[FrozenTrial]:
        """Put back every running trial that nobody is running, and return the unfinished ones."""
        changed = False
        for trial in self._read():
            if not (vacant := self._lapsed(trial, self._watched_silence)):
                continue
            trial_id, changed = optuna_private.trial_id(trial), True
            with contextlib.suppress(UpdateFinishedTrialError):  # its owner woke and finished it
                if vacant["deaths"] >= MAX_DEATHS:
                    self._storage.set_trial_user_attr(trial_id, "failure", GIVEN_UP)
                    self._storage.set_trial_state_values(trial_id, TrialState.FAIL)
                else:
                    self._storage.discard_run_data(trial_id)
                    self._storage.set_trial_state_values(trial_id, TrialState.WAITING)
                    vacant["has_tombstone"] = True  # unlike the vacant lease of an earlier release
                    self._storage.set_trial_system_attr(trial_id, LEASE_KEY, vacant)
        return self._read() if changed else self._reader.unfinished

    def _read(self) -> list[FrozenTrial]:
        finished = self._reader.newly_finished(self._study.get_trials(deepcopy=False))
        self._n_counted += sum(trial.state != TrialState.FAIL for trial in finished)
        return self._reader.unfinished

    def _give_back(self) -> None:
        self._let_go()
        # A finished study needs no lock, and so stays usable in a read-only folder.
        if any(trial.state == TrialState.RUNNING for trial in self._read()):
            with self._storage.exclusive():
                self._recover()

    def _let_go(self) -> None:
        trial_id, self._trial_id = self._trial_id, None
        if trial_id is None:
            return
        # Another thread may have claimed the trial since it was set back to WAITING.
        held = self._storage.held.get(trial_id)
        if held and held.lease["token"] == self._lease["token"]:
            del self._storage.held[trial_id]

    def _beat(self) -> None:
        if (trial_id := self._trial_id) is not None:
            with contextlib.suppress(UpdateFinishedTrialError):
                self._storage.set_trial_system_attr(trial_id, HEARTBEAT_KEY, time.time())
