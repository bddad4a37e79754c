"""What every queue of a stored study does: keep a heartbeat, judge leases, and count to a total."""

import abc
import contextlib
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import optuna
from optuna.trial import FrozenTrial

from optuna_swarm import optuna_private
from optuna_swarm.errors import StorageError, TrialLostError
from optuna_swarm.running.storage import leases
from optuna_swarm.running.storage.claims import NoTrial
from optuna_swarm.running.storage.leases import LEASE_KEY, LEASE_VERSION, Lease, Liveness
from optuna_swarm.running.storage.waiting import Wait

HEARTBEAT_KEY = "optuna_swarm:heartbeat"
MAX_DEATHS = 4  # a trial whose process has died so often is marked failed
GIVEN_UP = f"given up: its process died {MAX_DEATHS} times"
BEATS_PER_GRACE = 12
STUCK_SECONDS = 3600.0  # how long to wait for a process that lives but gives no heartbeat

# The seconds since a trial's last heartbeat.
Silence = Callable[[FrozenTrial], float]


class LeasingQueue(abc.ABC):
    """One worker's access to the trials of a stored study. A thread keeps its heartbeat going.

    An interrupted trial goes back to WAITING under its own number, with its parameters. A seeded
    search therefore goes on as if nothing had happened, and leaves no failed trial behind.
    """

    def __init__(
        self, study: optuna.Study, file: Path | None, grace: float, interval: float | None
    ) -> None:
        """`interval` is that of Optuna's own heartbeat, by which plain workers judge ours."""
        self._study, self._grace = study, grace
        self._study_id = optuna_private.study_id(study)
        try:
            self._place = f"{leases.place_of(file) if file else ''}/{self._study_id}"
        except OSError as error:
            raise StorageError(f"Cannot use {file}: {error.strerror}.") from error
        self._wait: Wait | None = None
        self._last_beats: dict[int, tuple[object, float]] = {}
        self._closing = threading.Event()
        pause = min(grace / BEATS_PER_GRACE, interval or grace, threading.TIMEOUT_MAX)
        self._heartbeat = threading.Thread(target=self._keep_beating, args=(pause,), daemon=True)
        self._heartbeat.start()
        self._lease = leases.new_lease(self._place, self._heartbeat.native_id)

    @abc.abstractmethod
    def claim(self, n_trials: int) -> optuna.Trial | NoTrial:
        """Take a waiting trial or create a new one, unless the study has enough for `n_trials`."""

    def close(self) -> None:
        """Give back an unfinished trial. Should that fail, the next run recovers it."""
        try:
            self._give_back()
        finally:
            leases.end_lease(self._lease)
            self._closing.set()
            self._heartbeat.join()

    @abc.abstractmethod
    def _give_back(self) -> None: ...

    @abc.abstractmethod
    def _beat(self) -> None: ...

    def _keep_beating(self, pause: float) -> None:
        while not self._closing.wait(pause):
            # The worker meets the same fault at its own next write, and reports it.
            with contextlib.suppress(StorageError, TrialLostError):
                self._beat()

    def _lease_on(self, trial: FrozenTrial) -> Lease:
        return {**self._lease, "deaths": _lease_of(trial).get("deaths", 0)}

    def _lapsed(self, trial: FrozenTrial, silence: Silence) -> Lease | None:
        """The vacant lease to leave on this trial if its owner no longer runs it.

        A trial without an owner belongs to plain Optuna, which may tell it at any time.
        """
        if not leases.get_active_lease(trial):
            return None
        lease, died = _lease_of(trial), False
        if lease["token"] != self._lease["token"]:
            liveness = leases.owner_liveness(lease, self._place)
            if liveness is Liveness.ALIVE:
                return None
            if liveness is Liveness.UNKNOWN and silence(trial) <= self._grace:
                return None
            died = liveness is not Liveness.ELSEWHERE
        return {"version": LEASE_VERSION, "deaths": lease.get("deaths", 0) + died}

    def _why_no_trial(
        self, n_missing: int, unfinished: Iterable[FrozenTrial], silence: Silence
    ) -> NoTrial | None:
        """Why no trial may start while the total lacks `n_missing`, or None if one may."""
        running = [trial for trial in unfinished if leases.get_active_lease(trial)]
        if n_missing <= 0 or n_missing > len(running):
            self._wait = None
            return NoTrial.TOTAL_REACHED if n_missing <= 0 else None
        self._wait = self._wait or Wait()
        lease = _lease_of(running[0])
        what = (
            f"trial {running[0].number}, which process {lease['pid']} "
            f"on {lease['machine'].partition(':')[0]} has claimed"
        )
        self._wait.mention(what)
        limit = max(STUCK_SECONDS, 2 * self._grace)
        if min(self._wait.seconds, *map(silence, running)) > limit:
            raise StorageError(
                f"Gave up on {what}, after {limit:.0f} s without a heartbeat. "
                "End that process or let it go on, then run again: finished trials are kept."
            )
        return NoTrial.OTHERS_RUN_THE_REST

    def _watched_silence(self, trial: FrozenTrial) -> float:
        """How long this worker has seen the same heartbeat, so that clocks need not agree."""
        beat = (_lease_of(trial), trial.system_attrs.get(HEARTBEAT_KEY))
        if self._last_beats.get(trial.number, (None,))[0] != beat:
            self._last_beats[trial.number] = (beat, time.monotonic())
        return time.monotonic() - self._last_beats[trial.number][1]


def _lease_of(trial: FrozenTrial) -> Lease:
    return dict(trial.system_attrs.get(LEASE_KEY, {}))
