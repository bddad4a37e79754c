"""Who runs a trial or holds a lock, and whether that process is still at it."""

import contextlib
import enum
import functools
import os
import secrets
import socket
import uuid
from datetime import datetime
from pathlib import Path
from typing import Any

import psutil
from optuna.trial import FrozenTrial, TrialState

LEASE_KEY = "optuna_swarm:lease"
LEASE_VERSION = 2

Lease = dict[str, Any]

_tokens_in_use: set[str] = set()


class Liveness(enum.Enum):
    """What the operating system can tell about the process that a lease names."""

    ALIVE = enum.auto()
    DEAD = enum.auto()
    ELSEWHERE = enum.auto()  # it lives, but its run has ended or the lease is a copy
    UNKNOWN = enum.auto()  # only the heartbeat can tell


def new_lease(place: str, thread: int | None = None) -> Lease:
    """A lease that names this process, with a token that no other lease has.

    `place` tells what is leased from a copy of it. `thread` is the system's id of a thread that
    lasts as long as the lease, so that others can see its end even if the disk is too full to say.
    """
    token = secrets.token_hex(8)
    _tokens_in_use.add(token)
    # On macOS, psutil does not list threads by the system's ids.
    is_listed = thread is not None and thread in _threads(psutil.Process())
    return {
        "version": LEASE_VERSION,
        "token": token,
        "machine": machine_name(),
        "pid": os.getpid(),
        "started": _start_of(os.getpid()),
        "thread": thread if is_listed else None,
        "place": place,
    }


def end_lease(lease: Lease) -> None:
    _tokens_in_use.discard(lease["token"])


def get_run_id(start: datetime | None) -> str:
    """Return what distinguishes the run of a trial that began at `start` from its other runs.

    Optuna sets a new start time whenever a trial becomes RUNNING. Only the seconds and microseconds
    are used, because it reports that time in the reader's time zone.
    """
    return f"{start:%S.%f}" if start else ""


def get_active_lease(trial: FrozenTrial) -> Lease | None:
    """Return the lease on the current run of `trial`, or None if that run has no owner.

    A lease outlives its run when the trial is set back to WAITING, and Optuna's retry callback
    copies it to a new trial. One without a `run`, as in the middle of a claim, applies to any run.
    """
    lease: Lease = trial.system_attrs.get(LEASE_KEY, {})
    if trial.state != TrialState.RUNNING or "token" not in lease:
        return None
    run_id = get_run_id(trial.datetime_start)
    return lease if lease.get("run", run_id) == run_id else None


def place_of(path: Path) -> str:
    """A name for a file or folder that is the same by every path to it, and not for a copy."""
    status = path.stat()
    return f"{status.st_dev}:{status.st_ino}"


def machine_name() -> str:
    """A name that two processes share only if they see the same process ids.

    The host name alone would not do, because containers and cloned machines can share it.
    """
    namespace = Path("/proc/self/ns/pid")
    number = namespace.stat().st_ino if namespace.exists() else 0
    return f"{socket.gethostname()}:{number}:{_system_id()}"


def owner_liveness(lease: Lease, place: str) -> Liveness:
    """Whether the process that wrote this lease, which was found at `place`, still holds it."""
    if lease.get("version") != LEASE_VERSION or lease.get("machine") != machine_name():
        return Liveness.UNKNOWN
    try:
        process = psutil.Process(lease["pid"])
        if process.status() == psutil.STATUS_ZOMBIE:
            return Liveness.DEAD
        if lease["place"] != place:
            return Liveness.ELSEWHERE
        if process.pid == os.getpid():
            return Liveness.ALIVE if lease["token"] in _tokens_in_use else Liveness.ELSEWHERE
        # Another start time may mean that the id was reused, or only that the clock was set.
        if abs(process.create_time() - lease["started"]) >= 2:
            return Liveness.UNKNOWN
        if lease["thread"] and (threads := _threads(process)) and lease["thread"] not in threads:
            return Liveness.ELSEWHERE
        return Liveness.ALIVE
    except psutil.NoSuchProcess:
        return Liveness.DEAD
    except psutil.AccessDenied:
        return Liveness.UNKNOWN


def _threads(process: psutil.Process) -> set[int]:
    with contextlib.suppress(psutil.AccessDenied):
        return {thread.id for thread in process.threads()}
    return set()


@functools.cache
def _start_of(pid: int) -> float:
    return float(psutil.Process(pid).create_time())


@functools.cache
def _system_id() -> str:
    """Linux draws an id at each boot, so clones differ in it. Elsewhere the network card serves."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()[:13]
    except OSError:
        return f"{uuid.getnode():x}"
