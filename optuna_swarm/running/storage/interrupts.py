"""Holding back Ctrl-C and SIGTERM until a call to the storage has ended.

Their handlers raise at whatever line is running. Inside SQLAlchemy that leaves a transaction or a
cursor open, and around a lock file it leaves the file. The process would then wait for its own
lock when it gives its trial back.
"""

import contextlib
import functools
import os
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType

_SIGNALS = (signal.SIGINT, signal.SIGTERM)

_held: list[Callable[[], object]] = []  # a call of its handler for each signal that came
_holder: int | None = None  # a process id, so that a fork does not go on holding


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Handle a signal when the block ends. A second is handled at once, as the block may hang."""
    global _holder
    if _holder == os.getpid() or not in_main_thread():
        yield
        return
    handlers = {number: found for number in _SIGNALS if callable(found := signal.getsignal(number))}

    def hold(number: int, frame: FrameType | None) -> None:
        _held.append(functools.partial(handlers[signal.Signals(number)], number, frame))
        if len(_held) > 1 or _holder != os.getpid():
            allow_interrupt()

    try:
        _holder = os.getpid()
        for number in handlers:
            signal.signal(number, hold)
        yield
    finally:
        _holder = None
        try:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        finally:
            allow_interrupt()


def allow_interrupt() -> None:
    """Handle the signals that were held back. Call it only where an exception does no harm."""
    if _held and in_main_thread():
        due = _held.copy()
        _held.clear()
        for handle in due:
            handle()


def in_main_thread() -> bool:
    """Python runs every signal handler there."""
    return threading.current_thread() is threading.main_thread()
