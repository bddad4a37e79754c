"""A lock between processes that works on network drives, and that a kill does not leave held."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path

from optuna_swarm.running.storage import leases
from optuna_swarm.running.storage.leases import Liveness
from optuna_swarm.running.storage.waiting import Wait

ABANDONED_SECONDS = 30.0  # as in Optuna, whose workers break our lock after the same time
SHARING_VIOLATION_TIMEOUT = 5.0  # seconds


class LockFile:
    """A file that exists while the lock is held, and names its holder.

    Creating a file is atomic on network drives too, where the system's locks may not work.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    def acquire(self) -> bool:
        place, wait = leases.place_of(self._path.parent), Wait()
        lease = leases.new_lease(place)
        seen, since = None, 0.0
        try:
            while not self._create(json.dumps(lease).encode()):
                if (holder := self._holder()) != seen:
                    seen, since = holder, time.monotonic()
                if holder and _is_abandoned(holder[0], place, since):
                    self._remove_if_held_by(holder)
                else:
                    wait.for_lock(self._path)
        except BaseException:
            self._drop(lease)
            raise
        self._lease = lease
        return True

    def release(self) -> None:
        self._drop(self._lease)

    def _drop(self, lease: leases.Lease) -> None:
        try:
            holder = self._holder()
            if holder and lease["token"].encode() in holder[0]:
                self._remove_if_held_by(holder)
        finally:
            leases.end_lease(lease)

    def _create(self, content: bytes) -> bool:
        flags = os.O_CREAT | os.O_EXCL | os.O_WRONLY
        try:
            descriptor = self._retry(lambda: os.open(self._path, flags, 0o666))
        except FileExistsError:
            return False
        try:
            try:
                os.write(descriptor, content)
            finally:
                os.close(descriptor)
        except BaseException:  # a lock that names nobody would hold up the next run
            self._retry(lambda: self._path.unlink(missing_ok=True))
            raise
        return True

    def _remove_if_held_by(self, holder: tuple[bytes, int]) -> None:
        def remove() -> None:
            if self._holder() == holder:  # it may have changed since the previous attempt
                self._path.unlink(missing_ok=True)

        self._retry(remove)

    def _holder(self) -> tuple[bytes, int] | None:
        """The lock's content and time. Optuna's own lock is a link, and names nobody."""
        try:
            return self._retry(self._read_holder)
        except FileNotFoundError, PermissionError:
            return None

    def _read_holder(self) -> tuple[bytes, int]:
        modified = self._path.lstat().st_mtime_ns
        if self._path.is_symlink():
            return b"", modified
        with self._path.open("rb") as file:
            return file.read(1024), modified

    def _retry[Result](self, operation: Callable[[], Result]) -> Result:
        """Repeat `operation` after a `PermissionError`, unless the directory is read-only.

        Windows raises it on deleting a file that another process is reading, and on opening one
        whose deletion is pending.
        """
        deadline = time.monotonic() + SHARING_VIOLATION_TIMEOUT
        while True:
            try:
                return operation()
            except PermissionError:
                if time.monotonic() >= deadline or not os.access(self._path.parent, os.W_OK):
                    raise
            time.sleep(0.005)


def _is_abandoned(content: bytes, place: str, since: float) -> bool:
    try:
        liveness = leases.owner_liveness(json.loads(content), place)
    except ValueError:
        liveness = Liveness.UNKNOWN
    if liveness is Liveness.UNKNOWN:
        return time.monotonic() - since > ABANDONED_SECONDS
    return liveness is not Liveness.ALIVE
