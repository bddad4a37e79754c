"""Handing out a database's trials: each to one worker, and again if that worker dies."""

import functools
from datetime import UTC
from typing import Any

import optuna
import sqlalchemy as sa
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import optuna_private
from optuna_swarm.running.storage import addresses, database, rows
from optuna_swarm.running.storage.cache import TrialCache, copy_trial
from optuna_swarm.running.storage.claims import NoTrial
from optuna_swarm.running.storage.leases import LEASE_KEY, Lease, get_run_id
from optuna_swarm.running.storage.leasing import GIVEN_UP, MAX_DEATHS, LeasingQueue
from optuna_swarm.running.storage.rows import HEARTBEATS, SYSTEM_ATTRS, TRIALS
from optuna_swarm.running.storage.store import UPDATE_TRIAL, Claim, Store

_OF_TRIAL = HEARTBEATS.c.trial_id == sa.bindparam("id")
_BEAT = HEARTBEATS.update().where(_OF_TRIAL).values(heartbeat=sa.func.now())
_DELETE_BEAT = HEARTBEATS.delete().where(_OF_TRIAL)
_NEW_TRIAL, _FIRST_BEAT = TRIALS.insert(), HEARTBEATS.insert()
_ZONE = sa.func.current_setting("TimeZone")


class StoredQueue(LeasingQueue):
    """The queue of the quick path. Each claim is one transaction, which locks the study."""

    def __init__(self, study: optuna.Study, store: Store, grace: float) -> None:
        self._store = store
        self._held: Claim | None = None
        file = addresses.file_of(store.address)
        zone = None if file else store.transact(lambda c: c.scalar(sa.select(_ZONE)), reading=True)
        super().__init__(study, file, grace, store.get_heartbeat_interval())
        if zone:
            # In PostgreSQL, Optuna keeps a heartbeat in the time zone of the client that wrote it.
            self._lease["zone"] = zone

    def claim(self, n_trials: int) -> optuna.Trial | NoTrial:
        with self._store.locked():
            self._let_go()
            claimed = self._store.transact(lambda connection: self._claim(connection, n_trials))
            if isinstance(claimed, NoTrial):
                return claimed
            trial_id = optuna_private.trial_id(claimed.trial)
            claimed.cache.put(claimed.trial)
            self._held = self._store.claims[trial_id] = claimed
        optuna_private.forget_cached_trials(self._study)
        return optuna.Trial(self._study, trial_id)

    def _give_back(self) -> None:
        with self._store.locked():
            self._let_go()
            if not self._store.read_only:
                self._store.transact(self._recover)

    def _let_go(self) -> None:
        if self._held:
            trial_id = optuna_private.trial_id(self._held.trial)
            # Another thread may have claimed the trial since it was set back to WAITING.
            if self._store.claims.get(trial_id) is self._held:
                del self._store.claims[trial_id]
        self._held = None

    def _claim(self, connection: sa.Connection, n_trials: int) -> Claim | NoTrial:
        cache = self._recover(connection)
        open_trials = cache.unfinished.values()
        silence = functools.partial(self._silence, connection)
        if why := self._why_no_trial(n_trials - len(cache.counted), open_trials, silence):
            return why

        now = rows.utc_now()
        start = {"state": TrialState.RUNNING, "datetime_start": now}
        trial = next((t for t in open_trials if t.state == TrialState.WAITING), None)
        if trial is None:
            row = {**start, "study_id": self._study_id, "number": len(cache.trials)}
            trial_id: Any = connection.execute(_NEW_TRIAL, row).inserted_primary_key[0]  # type: ignore[index]
            trial = rows.blank_trial(trial_id, len(cache.trials), TrialState.RUNNING)
        elif not _change_state(connection, trial, start):
            return NoTrial.OTHERS_RUN_THE_REST  # plain Optuna takes one without locking the study
        else:
            trial = copy_trial(trial)  # callers of `get_trials(deepcopy=False)` hold the original
            # Optuna leaves the heartbeat of a trial that it sets back to WAITING.
            connection.execute(_DELETE_BEAT, {"id": optuna_private.trial_id(trial)})
        trial.state, trial.datetime_start = TrialState.RUNNING, rows.local_time(now)
        trial.system_attrs[LEASE_KEY] = lease = self._lease_on(trial) | {"run": get_run_id(now)}
        trial_id = optuna_private.trial_id(trial)
        rows.write_rows(connection, trial_id, [rows.attr_row(SYSTEM_ATTRS, LEASE_KEY, lease)])
        connection.execute(_FIRST_BEAT, {"trial_id": trial_id})
        return Claim(trial, self._study_id, cache)

    def _recover(self, connection: sa.Connection) -> TrialCache:
        """Lock the study, and put back every running trial that nobody is running."""
        self._store.lock_study(connection, self._study_id)
        cache = self._store.refresh(connection, self._study_id)
        changed = False
        for trial in cache.unfinished.values():
            if vacant := self._lapsed(trial, functools.partial(self._silence, connection)):
                _put_back(connection, trial, vacant)
                changed = True
        return self._store.refresh(connection, self._study_id) if changed else cache

    def _silence(self, connection: sa.Connection, trial: FrozenTrial) -> float:
        """Both times are the database's, so the machines' clocks need not agree."""
        beat: Any = HEARTBEATS.c.heartbeat
        if connection.dialect.name == "postgresql":
            beat = sa.func.timezone(trial.system_attrs[LEASE_KEY].get("zone", _ZONE), beat)
        query = sa.select(beat, sa.func.now()).where(_OF_TRIAL)
        times = connection.execute(query, {"id": optuna_private.trial_id(trial)}).first()
        if times is None:  # a copied study has the leases, but not the heartbeats
            return self._watched_silence(trial)
        # Python subtracts two times of one zone by their clock faces, which jump twice a year.
        then, now = (moment.astimezone(UTC) if moment.tzinfo else moment for moment in times)
        return float((now - then).total_seconds())

    def _beat(self) -> None:
        def beat(connection: sa.Connection, claim: Claim) -> None:
            self._store.save_claim(connection, claim)
            connection.execute(_BEAT, {"id": optuna_private.trial_id(claim.trial)})

        with self._store.locked():
            if (claim := self._held) and claim.trial.state == TrialState.RUNNING:
                self._store.transact(functools.partial(beat, claim=claim))
                claim.unsaved.clear()
            database.checkpoint(self._store.engine, self._store.address, last=False)


def _change_state(connection: sa.Connection, trial: FrozenTrial, change: dict[str, Any]) -> bool:
    """Make the change unless the trial's state has changed since it was read, and say if so."""
    update = UPDATE_TRIAL.where(TRIALS.c.state == trial.state)
    return bool(
        connection.execute(update, {"id": optuna_private.trial_id(trial), **change}).rowcount
    )


def _put_back(connection: sa.Connection, trial: FrozenTrial, vacant: Lease) -> None:
    """Return a running trial to WAITING, or fail it if its process has died too often."""
    trial_id = optuna_private.trial_id(trial)
    changes = [rows.attr_row(SYSTEM_ATTRS, LEASE_KEY, vacant)]
    ending: dict[str, Any] = {"state": TrialState.WAITING}
    if vacant["deaths"] >= MAX_DEATHS:
        changes.append(rows.attr_row(rows.USER_ATTRS, "failure", GIVEN_UP))
        ending = {"state": TrialState.FAIL, "datetime_complete": rows.utc_now()}
    if not _change_state(connection, trial, ending):  # its owner woke and finished it
        return
    for table in (rows.REPORTS, HEARTBEATS):
        connection.execute(table.delete().where(table.c.trial_id == trial_id))
    stale = sa.or_(*map(SYSTEM_ATTRS.c.key.startswith, optuna_private.NOTES_OF_ONE_RUN))
    connection.execute(SYSTEM_ATTRS.delete().where(SYSTEM_ATTRS.c.trial_id == trial_id, stale))
    rows.write_rows(connection, trial_id, changes)
