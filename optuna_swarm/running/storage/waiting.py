"""Waits that say what they are for, and that end."""

import time

import optuna

from optuna_swarm.errors import StorageError, hide_password
from optuna_swarm.running.storage.interrupts import allow_interrupt

QUIET_SECONDS = 5.0  # shorter waits are routine among several workers
REMINDER_SECONDS = 60.0
LOCK_SECONDS = 120.0

_logger = optuna.logging.get_logger("optuna.swarm")


class Wait:
    """One wait, from the moment that this is made."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._next_notice = QUIET_SECONDS

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def mention(self, what: str) -> None:
        """Log what is awaited, once the wait is long and then at intervals."""
        if self.seconds >= self._next_notice:
            self._next_notice = self.seconds + REMINDER_SECONDS
            _logger.warning(hide_password(f"Waiting for {what}."))

    def for_lock(self, where: object) -> None:
        """Pause before the next try at a lock, or raise if it has been held for too long."""
        if self.seconds > LOCK_SECONDS:
            message = (
                f"Another program has kept {where} locked for {self.seconds:.0f} s. "
                "Close that program or let it go on, then run again: finished trials are kept."
            )
            raise StorageError(hide_password(message))
        self.mention(f"another program to unlock {where}")
        self.pause(min(0.001 + self.seconds / 10, 0.05))

    def pause(self, seconds: float) -> None:
        """Between two tries nothing is half done, so Ctrl-C may end the wait."""
        allow_interrupt()
        time.sleep(seconds)
