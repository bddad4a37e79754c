"""Optuna's database storage, with a quick path for the trials that this process runs."""

import contextlib
import copy
import functools
import json
import threading
import time
import weakref
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from optuna.distributions import BaseDistribution, check_distribution_compatibility
from optuna.storages import RDBStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import optuna_private
from optuna_swarm.errors import TrialLostError, study_gone
from optuna_swarm.running.storage import addresses, database, rows
from optuna_swarm.running.storage.cache import TrialCache, copy_trial
from optuna_swarm.running.storage.interrupts import uninterrupted
from optuna_swarm.running.storage.leases import LEASE_KEY, get_run_id
from optuna_swarm.running.storage.rows import STUDIES, SYSTEM_ATTRS, TRIALS

FRESH_SECONDS = 0.2  # while a trial runs, cached trials this recent are not read again

_THIS_TRIAL = TRIALS.c.trial_id == sa.bindparam("id")
_LOCK_TRIAL = sa.select(TRIALS.c.state).where(_THIS_TRIAL).with_for_update()
_LEASE = (
    sa.select(SYSTEM_ATTRS.c.value_json, TRIALS.c.datetime_start)
    .join_from(TRIALS, SYSTEM_ATTRS)
    .where(_THIS_TRIAL, TRIALS.c.state == TrialState.RUNNING, SYSTEM_ATTRS.c.key == LEASE_KEY)
)
UPDATE_TRIAL = TRIALS.update().where(_THIS_TRIAL)

_THIS_STUDY = STUDIES.c.study_id == sa.bindparam("study")
_LOCK_STUDY = sa.select(STUDIES.c.study_id).where(_THIS_STUDY).with_for_update()
_END = sa.select(TRIALS.c.datetime_complete).where(_THIS_TRIAL).scalar_subquery()
_IDENTITY = sa.select(STUDIES.c.study_name, _END).where(_THIS_STUDY)


@dataclass(frozen=True)
class Claim:
    """A trial that this process runs, with the changes to it that are not yet stored."""

    trial: FrozenTrial
    study_id: int
    cache: TrialCache
    unsaved: list[rows.Row] = field(default_factory=list)


class Store(RDBStorage):
    """A storage in Optuna's own tables, which the dashboard and any Optuna program can use too.

    A claimed trial's parameters are stored at once, so that a rerun finds them. Its reports and
    attributes wait for the next heartbeat or its end. Each write checks that the lease is still
    ours. A row that the database may reject is stored at once too, so that the call that wrote it
    raises, as in Optuna.
    """

    def __init__(self, url: sa.URL, engine_kwargs: dict[str, Any], **options: Any) -> None:
        super().__init__(addresses.for_optuna(url), engine_kwargs=engine_kwargs, **options)
        self.address, self.read_only = url, addresses.is_read_only(url)
        self.revision = self.get_current_version()
        self._start()

    @classmethod
    def beside(cls, storage: RDBStorage, url: sa.URL) -> Store:
        """A second way into a caller's database, with the caller's settings."""
        store = cls(url, _merged(url, storage.engine_kwargs), skip_compatibility_check=True)
        store.heartbeat_interval = storage.get_heartbeat_interval()
        store.grace_period = storage.grace_period
        return store

    def __getstate__(self) -> dict[Any, Any]:
        state = super().__getstate__()
        del state["_lock"], state["claims"]
        caches = list(self._caches.items())
        state["_caches"] = {key: TrialCache(name=c.name, witness=c.witness) for key, c in caches}
        return state

    def __setstate__(self, state: dict[Any, Any]) -> None:
        database.patiently(state["address"], functools.partial(super().__setstate__, state))
        self._start()

    def _start(self) -> None:
        database.lock_on_begin(self.engine, self.address)
        weakref.finalize(self, self.engine.dispose)  # SQLite then removes its log
        self._lock = threading.RLock()
        self._accepted_keys: set[str | int] = set()
        self.claims: dict[int, Claim] = {}
        self._caches: dict[int, TrialCache] = getattr(self, "_caches", {})

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep out the heartbeat and other threads, and Ctrl-C, which could leave the lock held."""
        with uninterrupted(), self._lock:
            yield

    def transact[Outcome](
        self, work: Callable[[sa.Connection], Outcome], reading: bool = False
    ) -> Outcome:
        return database.transact(self.engine, self.address, work, reading)

    def watch(self, study_id: int, name: str) -> None:
        """From now on, refuse to use this id if it no longer belongs to this study."""
        self._caches.setdefault(study_id, TrialCache()).name = name

    def lock_study(self, connection: sa.Connection, study_id: int) -> None:
        if self.engine.name != "sqlite":  # there, the transaction has locked the whole file
            connection.execute(_LOCK_STUDY, {"study": study_id})

    def refresh(self, connection: sa.Connection, study_id: int) -> TrialCache:
        """Bring the cache up to date by reading the new and the unfinished trials."""
        self._check_study(connection, study_id)
        cache = self._caches.setdefault(study_id, TrialCache())
        others = [trial_id for trial_id in cache.unfinished if trial_id not in self.claims]
        for trial in rows.read_trials(connection, study_id, cache.last_id, others):
            cache.put(trial)
        if cache.witness[0] < 0 and cache.counted:
            first = min(cache.counted)
            cache.witness = first, connection.scalar(sa.select(_END), {"id": first})
        cache.read_at, cache.is_invalidated = time.monotonic(), False
        return cache

    def save_claim(self, connection: sa.Connection, claim: Claim, *extra: rows.Row) -> None:
        """Write the trial's changes and `extra`, or raise `TrialLostError` if it was taken over."""
        key = {"id": optuna_private.trial_id(claim.trial)}
        if self.engine.name != "sqlite":
            connection.execute(_LOCK_TRIAL, key)
        stored, start = connection.execute(_LEASE, key).first() or ("{}", None)
        lease = claim.trial.system_attrs[LEASE_KEY]
        if json.loads(stored) != lease or get_run_id(start) != lease["run"]:
            raise TrialLostError(claim.trial.number)
        rows.write_rows(connection, key["id"], [*claim.unsaved, *extra])

    @uninterrupted()
    def close(self) -> None:
        """Leave an SQLite study whole in its one file. The store reconnects if it is used again."""
        self.remove_session()
        try:
            database.checkpoint(self.engine, self.address, last=True)
        finally:
            self.engine.dispose()

    def _check_study(self, connection: sa.Connection, study_id: int) -> None:
        if (cache := self._caches.get(study_id)) and cache.name is not None:
            trial_id, ended = cache.witness
            found = connection.execute(_IDENTITY, {"study": study_id, "id": trial_id}).first()
            if found is None or tuple(found) != (cache.name, ended):
                raise study_gone(cache.name)

    def _on_study[Outcome](
        self, method: Callable[..., Outcome], study_id: int, *args: Any
    ) -> Outcome:
        """Call one of Optuna's own methods, if the study is still the one that was opened."""
        check = functools.partial(self._check_study, study_id=study_id)
        self.transact(check, reading=True)
        try:
            return database.patiently(self.address, lambda: method(study_id, *args))
        except KeyError:
            self.transact(check, reading=True)
            raise

    def get_all_trials(
        self, study_id: int, deepcopy: bool = True, states: Container[TrialState] | None = None
    ) -> list[FrozenTrial]:
        with self.locked():
            cache = self._caches.get(study_id)
            # A pruner asks after every step. What others finished a moment ago can wait.
            in_trial = any(c.trial.state == TrialState.RUNNING for c in self.claims.values())
            is_recent = cache and time.monotonic() - cache.read_at < FRESH_SECONDS
            if not (cache and in_trial and is_recent) or cache.is_invalidated:
                cache = self.transact(lambda c: self.refresh(c, study_id), reading=True)
            trials = list(cache.trials)
            if states is not None:
                trials = [trial for trial in trials if trial.state in states]
            return copy.deepcopy(trials) if deepcopy else trials

    def get_trial(self, trial_id: int) -> FrozenTrial:
        if claim := self.claims.get(trial_id):
            return copy_trial(claim.trial)
        return _optunas(super().get_trial, trial_id)

    def get_trial_system_attrs(self, trial_id: int) -> dict[str, Any]:
        if claim := self.claims.get(trial_id):
            return dict(claim.trial.system_attrs)
        return _optunas(super().get_trial_system_attrs, trial_id)

    def get_trial_user_attrs(self, trial_id: int) -> dict[str, Any]:
        if claim := self.claims.get(trial_id):
            return dict(claim.trial.user_attrs)
        return _optunas(super().get_trial_user_attrs, trial_id)

    def get_study_user_attrs(self, study_id: int) -> dict[str, Any]:
        # Objectives read these in mid-trial, so this too has to outlast a server's restart.
        table = rows.STUDY_ATTRS
        query = sa.select(table.c.key, table.c.value_json).where(table.c.study_id == study_id)

        def read(connection: sa.Connection) -> dict[str, Any]:
            self._check_study(connection, study_id)
            return {key: json.loads(value) for key, value in connection.execute(query)}

        return self.transact(read, reading=True)

    def get_study_system_attrs(self, study_id: int) -> dict[str, Any]:
        return self._on_study(super().get_study_system_attrs, study_id)

    def get_study_directions(self, study_id: int) -> list[StudyDirection]:
        return self._on_study(super().get_study_directions, study_id)

    def get_best_trial(self, study_id: int) -> FrozenTrial:
        return self._on_study(super().get_best_trial, study_id)

    def set_study_user_attr(self, study_id: int, key: str, value: Any) -> None:
        self._on_study(super().set_study_user_attr, study_id, key, value)

    def set_study_system_attr(self, study_id: int, key: str, value: Any) -> None:
        self._on_study(super().set_study_system_attr, study_id, key, value)

    def create_new_trial(self, study_id: int, template_trial: FrozenTrial | None = None) -> int:
        create = functools.partial(self._on_study, super().create_new_trial)
        return self._write_unclaimed(create, study_id, template_trial)

    def delete_study(self, study_id: int) -> None:
        _optunas(super().delete_study, study_id)
        self._caches.pop(study_id, None)

    def set_trial_param(
        self,
        trial_id: int,
        param_name: str,
        param_value_internal: float,
        distribution: BaseDistribution,
    ) -> None:
        if not (claim := self.claims.get(trial_id)):
            return self._write_unclaimed(
                super().set_trial_param, trial_id, param_name, param_value_internal, distribution
            )
        with self.locked():
            self.check_trial_is_updatable(trial_id, claim.trial.state)
            if claim.cache.is_invalidated:
                self.transact(lambda c: self.refresh(c, claim.study_id), reading=True)
            earlier = claim.cache.distributions.get(param_name, distribution)
            check_distribution_compatibility(earlier, distribution)
            self._write_row(claim, rows.param_row(param_name, param_value_internal, distribution))
            claim.cache.distributions[param_name] = distribution

    def set_trial_intermediate_value(
        self, trial_id: int, step: int, intermediate_value: float
    ) -> None:
        if not self._buffer(trial_id, rows.report_row, step, intermediate_value):
            self._write_unclaimed(
                super().set_trial_intermediate_value, trial_id, step, intermediate_value
            )

    def set_trial_user_attr(self, trial_id: int, key: str, value: Any) -> None:
        if not self._buffer(trial_id, rows.attr_row, rows.USER_ATTRS, key, value):
            self._write_unclaimed(super().set_trial_user_attr, trial_id, key, value)

    def set_trial_system_attr(self, trial_id: int, key: str, value: Any) -> None:
        if not self._buffer(trial_id, rows.attr_row, SYSTEM_ATTRS, key, value):
            self._write_unclaimed(super().set_trial_system_attr, trial_id, key, value)

    def set_trial_state_values(
        self, trial_id: int, state: TrialState, values: Sequence[float] | None = None
    ) -> bool:
        if not (claim := self.claims.get(trial_id)):
            return self._write_unclaimed(super().set_trial_state_values, trial_id, state, values)
        self.check_trial_is_updatable(trial_id, claim.trial.state)
        if state == TrialState.RUNNING:
            return False
        end = rows.utc_now() if state.is_finished() else None
        # The values stay out of `unsaved`, or a heartbeat would store them after a failed end.
        value_rows = [rows.value_row(*pair) for pair in enumerate(values or ())]

        def finish(connection: sa.Connection) -> None:
            self.save_claim(connection, claim, *value_rows)
            connection.execute(
                UPDATE_TRIAL, {"id": trial_id, "state": state, "datetime_complete": end}
            )

        with self.locked():
            self.transact(finish)
            claim.trial.state, claim.trial.values = state, values
            claim.trial.datetime_complete = rows.local_time(end)
            claim.cache.put(claim.trial)
            if state == TrialState.WAITING:  # any worker may claim it now
                del self.claims[trial_id]
        return True

    def _buffer(self, trial_id: int, create_row: Callable[..., rows.Row], *args: Any) -> bool:
        """Keep a change for the next write if it is to a claimed trial, and say if it was."""
        with self.locked():
            if not (claim := self.claims.get(trial_id)):
                return False
            self.check_trial_is_updatable(trial_id, claim.trial.state)
            row = create_row(*args)
            key = rows.get_key(row)
            if rows.is_always_accepted(key) or key in self._accepted_keys:
                rows.apply_row(claim.trial, row[0], *row[1].values())
                claim.unsaved.append(row)
            else:
                self._write_row(claim, row)
                self._accepted_keys.add(key)
            return True

    def _write_row(self, claim: Claim, row: rows.Row) -> None:
        """Store `row` now. If the database rejects it, the claim is unchanged."""
        self.transact(lambda connection: self.save_claim(connection, claim, row))
        claim.unsaved.clear()
        rows.apply_row(claim.trial, row[0], *row[1].values())

    def _write_unclaimed[Outcome](self, method: Callable[..., Outcome], *args: Any) -> Outcome:
        """Write a trial with Optuna's own `method`, and make the next read see the change."""
        try:
            return _optunas(method, *args)
        finally:
            with self.locked():
                for cache in self._caches.values():
                    cache.is_invalidated = True


@uninterrupted()
def _optunas[Outcome](method: Callable[..., Outcome], *args: Any) -> Outcome:
    """Call Optuna's own method, as for a trial that plain `study.optimize` runs."""
    return method(*args)


def _merged(url: sa.URL, theirs: dict[str, Any]) -> dict[str, Any]:
    """Our engine's options, overruled by a caller's."""
    ours = database.engine_options(url)
    return ours | theirs | {"connect_args": ours["connect_args"] | theirs.get("connect_args", {})}
