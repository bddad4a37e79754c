"""Helper processes that share a study with this one, and end when it does."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.reduction import ForkingPickler
from types import FunctionType
from typing import Any

import cloudpickle
import joblib
import optuna
import psutil
from joblib.externals.loky.backend import get_context
from threadpoolctl import threadpool_limits

# A worker's loop. Its argument is a function to call between trials.
Work = Callable[[Callable[[], object]], None]
STOP_SECONDS = 20.0  # a helper that has not ended so long after it was told to is killed
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass
class _Helper:
    """The parent's end. A helper sends an empty message as it begins, and later any exception."""

    process: Any
    pipe: Any
    has_begun: bool = False

    def check(self) -> None:
        while True:
            try:
                if not self.pipe.poll():
                    return
                message = self.pipe.recv_bytes()
            except EOFError, ConnectionError:
                return
            self.has_begun = True
            if message:
                raise cloudpickle.loads(message)

    def tell_to_stop(self) -> None:
        """Use the pipe, because on Windows `terminate` leaves no time to give a trial back."""
        with contextlib.suppress(ConnectionError):
            self.pipe.send_bytes(b"")
            # One that has not begun by now will never take a trial, so its imports need not finish.
            if not (self.has_begun or self.pipe.poll()):
                _kill_with_descendants(self.process.pid)


@contextlib.contextmanager
def helpers(work: Work, count: int) -> Iterator[Callable[[], None]]:
    """Run `work` in `count` more processes, and yield a function that raises their exceptions.

    Helpers are started afresh, never forked, and a script needs no `if __name__ == "__main__"`.
    A helper that is killed is not replaced: the others recover its trial.
    """
    context = get_context("loky")
    n_threads = max(joblib.cpu_count() // (count + 1), 1)
    environment = dict.fromkeys(_THREAD_VARIABLES, str(n_threads))
    job, start_method = cloudpickle.dumps(work), multiprocessing.get_start_method(allow_none=True)
    started: list[_Helper] = []

    def check() -> None:
        for helper in started:
            helper.check()

    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            arguments = (job, theirs, os.getpid(), optuna.logging.get_verbosity(), start_method)
            process = context.Process(target=_help, args=arguments, env=environment, daemon=True)
            process.start()
            theirs.close()
            started.append(_Helper(process, ours))
        with threadpool_limits(n_threads):
            yield check
        check()
    finally:
        _stop(started)


def _stop(started: list[_Helper]) -> None:
    """Let each helper give its trial back. A second Ctrl-C ends the wait for them."""
    try:
        for helper in started:
            helper.tell_to_stop()
        deadline = time.monotonic() + STOP_SECONDS
        # A timed `join` would also wait for whatever inherited the helper's sentinel.
        while any(helper.process.is_alive() for helper in started) and time.monotonic() < deadline:
            time.sleep(0.01)
    finally:
        for helper in started:
            if helper.process.is_alive():
                _kill_with_descendants(helper.process.pid)
            helper.process.join()
            helper.pipe.close()


def _help(job: bytes, pipe: Any, parent: int, verbosity: int, start_method: str | None) -> None:
    optuna.logging.set_verbosity(verbosity)
    _allow_processes(start_method)
    stopper = _Stopper(pipe, parent)
    try:
        try:
            pipe.send_bytes(b"")
            stopper.watch()
            cloudpickle.loads(job)(stopper.leave_if_told)
        finally:
            stopper.is_leaving = True
    except Exception as error:
        error.add_note(f"In worker process {os.getpid()}:\n{traceback.format_exc()}")
        with contextlib.suppress(ConnectionError):  # the parent may be gone
            pipe.send_bytes(cloudpickle.dumps(error))
    finally:
        _kill_pools()


class _Stopper:
    """Raises `SystemExit` in a helper's main thread when its parent says so, or is gone."""

    def __init__(self, pipe: Any, parent: int) -> None:
        self._pipe, self._parent = pipe, parent
        self._is_told = self.is_leaving = False
        signal.signal(signal.SIGTERM, self._leave)
        sys.unraisablehook = self._report_unraisable
        # Ctrl-C is the parent's to handle.
        if hasattr(signal, "pthread_kill"):
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            os.register_at_fork(
                after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL)
            )
        else:
            signal.signal(signal.SIGINT, lambda *_: self._leave() if self._is_told else None)

    def watch(self) -> None:
        if self._hears_stop(0):
            self._leave()
        threading.Thread(target=self._wait_and_interrupt, daemon=True).start()

    def leave_if_told(self) -> None:
        """Call this between trials, as an objective may have swallowed the first exception."""
        if self._is_told:
            raise SystemExit

    def _leave(self, *_: object) -> None:
        # A second exception would break off the giving back of the trial.
        if not self.is_leaving:
            self._is_told = self.is_leaving = True
            raise SystemExit

    def _report_unraisable(self, event: Any) -> None:
        """A finalizer that the signal lands in drops the exit. `leave_if_told` then repeats it."""
        if not (self._is_told and event.exc_type is SystemExit):
            sys.__unraisablehook__(event)

    def _hears_stop(self, seconds: float) -> bool:
        try:
            if self._pipe.poll(seconds):
                return True
        except OSError:  # this is how Windows reports that the other end was closed
            return True
        # A fork of the parent keeps the pipe open after the parent's death.
        return os.name != "nt" and os.getppid() != self._parent

    def _wait_and_interrupt(self) -> None:
        while not self._hears_stop(0.5):
            pass
        self._is_told = True
        if hasattr(signal, "pthread_kill"):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
        else:  # on Windows no other signal wakes a sleeping thread
            signal.raise_signal(signal.SIGINT)
        time.sleep(1)
        _kill_pools()  # on its way out, an executor waits for its tasks
        time.sleep(STOP_SECONDS)
        _kill_with_descendants(os.getpid())  # the parent would have done so, were it alive


def _allow_processes(start_method: str | None) -> None:
    """Let an objective start processes here as it can in the parent."""
    # The parent still counts this process as a daemon, so it does not wait for it at exit.
    multiprocessing.current_process().daemon = False
    multiprocessing.set_start_method(start_method, force=True)

    def by_value(_: object, thing: object) -> Any:
        """The user's script is not this process's `__main__`, so its names cannot be looked up."""
        if isinstance(thing, FunctionType | type) and thing.__module__ == "__main__":
            return cloudpickle.loads, (cloudpickle.dumps(thing),)
        return NotImplemented

    ForkingPickler.reducer_override = by_value  # type: ignore[method-assign]


def _kill_pools() -> None:
    """End the children for which Python would wait at exit, such as joblib's idle workers."""
    for child in multiprocessing.active_children():
        if child.pid and not child.daemon:
            _kill_with_descendants(child.pid)


def _kill_with_descendants(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        family = root.children(recursive=True)
        # A process that outlived its children would blame their deaths on its trial.
        for process in [*family, root] if pid == os.getpid() else [root, *family]:
            with contextlib.suppress(psutil.Error):
                process.kill()
