"""Running a study up to a total of trials, through interruptions and beside other workers."""

import contextlib
import copy
import functools
import math
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol

import optuna
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import optuna_private
from optuna_swarm.errors import StorageError, TrialLostError
from optuna_swarm.running import loans
from optuna_swarm.running.local import LocalQueue, new_tally
from optuna_swarm.running.repeatable import made_repeatable
from optuna_swarm.running.storage import NoTrial, opening
from optuna_swarm.running.storage.interrupts import in_main_thread
from optuna_swarm.running.study import settle_sampler
from optuna_swarm.running.succession import leave_outdated
from optuna_swarm.trial_reader import TrialReader
from swarm_checks import InputError, whole_number

Objective = Callable[[optuna.Trial], float | Sequence[float]]
Callback = Callable[[optuna.Study, FrozenTrial], None]

MAX_FAILURES_IN_A_ROW = 200
_COUNTED = (TrialState.COMPLETE, TrialState.PRUNED)
_logger = optuna.logging.get_logger("optuna.swarm")


def count_finished(study: optuna.Study) -> int:
    """The number of complete and pruned trials. Failed and interrupted ones do not count."""
    return len(study.get_trials(deepcopy=False, states=_COUNTED))


def first_finished(trials: Iterable[FrozenTrial], n_trials: int) -> list[FrozenTrial]:
    """The first `n_trials` complete or pruned trials: those that such a budget would have run."""
    return [trial for trial in trials if trial.state in _COUNTED][:n_trials]


def optimize_until(
    study: optuna.Study,
    objective: Objective,
    n_trials: int,
    *,
    timeout: float | None = None,
    workers: int = 1,
    callbacks: Iterable[Callback] = (),
    catch: Iterable[type[Exception]] | type[Exception] = (),
    grace: float = 60.0,
) -> None:
    """Run until the study has `n_trials` complete or pruned trials in all.

    In a database or a journal, a trial whose process was interrupted or killed is run again with
    the same parameters, and any number of threads, processes and machines may run this at once.

    Parameters
    ----------
    objective : callable
        If it has a method `check_study(study)`, that is called first and may refuse the study.
        If it also has `is_outdated(study)`, and that is true, `study` moves on to a new study in
        the same storage, NAME-continued, which its method `hand_over(old, new)` may prepare.
    timeout : float, optional
        Start no trial after so many seconds.
    workers : int, default 1
        Processes to run, this one included. More than one needs a database or a journal.
    callbacks : iterable of callable
        Called in this process with a copy of each trial that finishes, whoever ran it.
    catch : exception class, or iterable of them
        These fail the trial and let the search go on. Any other fails it and is raised.
    grace : float, default 60
        Seconds without a heartbeat after which another machine's trial counts as dead.
    """
    n_trials, workers = whole_number("n_trials", n_trials, 0), whole_number("workers", workers, 1)
    if not grace > 0:
        raise InputError(f"grace must be a positive number of seconds, not {grace!r}.")
    deadline = math.inf if timeout is None else time.time() + timeout
    caught = _exception_classes(catch)
    leave_outdated(study, objective)
    with loans.shared(_prepared, study) as is_shared:
        if workers > 1 and not is_shared:
            raise InputError("More than one worker needs a stored study: use open_study.")
        if hasattr(objective, "check_study"):
            objective.check_study(study)
        _search(study, objective, n_trials, deadline, workers, list(callbacks), caught, grace)


def _exception_classes(catch: Any) -> tuple[type[Exception], ...]:
    classes = tuple(catch) if isinstance(catch, Iterable) else (catch,)
    if not all(isinstance(one, type) and issubclass(one, BaseException) for one in classes):
        raise InputError(f"catch must be an exception class or several of them, not {catch!r}.")
    return classes


@contextlib.contextmanager
def _prepared(study: optuna.Study) -> Iterator[bool]:
    """Settle the study's storage and sampler for a run, and yield whether workers can share it."""
    with loans.shared(opening.equipped, study) as is_shared:
        if is_shared:
            settle_sampler(study)
        optuna_private.clear_stop(study)
        yield is_shared


def _search(
    study: optuna.Study,
    objective: Objective,
    n_trials: int,
    deadline: float,
    workers: int,
    callbacks: list[Callback],
    catch: tuple[type[Exception], ...],
    grace: float,
) -> None:
    if any(getattr(callback, "should_stop", lambda _: False)(study) for callback in callbacks):
        n_trials = 0

    reader = TrialReader()
    reader.newly_finished(study.get_trials(deepcopy=False))

    def call_back() -> None:
        for trial in reader.newly_finished(study.get_trials(deepcopy=False)) if callbacks else ():
            for callback in callbacks:
                callback(study, copy.deepcopy(trial))

    work = functools.partial(_work, study, objective, n_trials, deadline, catch, grace)
    if workers == 1 or count_finished(study) >= n_trials:
        work(call_back)
        return
    from optuna_swarm.running.workers import helpers

    try:
        with helpers(work, workers - 1) as check_helpers:

            def check_and_call_back() -> None:
                check_helpers()
                call_back()

            work(check_and_call_back)
    finally:  # recover what the helpers left, and call back for their last trials
        _work(study, objective, 0, deadline, catch, grace, call_back)


class _Queue(Protocol):
    """Where a worker gets its trials. Closing it deals with a trial that was left unfinished."""

    def claim(self, n_trials: int) -> optuna.Trial | NoTrial: ...

    def close(self) -> None: ...


def _work(
    study: optuna.Study,
    objective: Objective,
    n_trials: int,
    deadline: float,
    catch: tuple[type[Exception], ...],
    grace: float,
    between_trials: Callable[[], object],
) -> None:
    """One worker's loop: claim and run trials until the total, the deadline or a stop."""
    failures = 0
    with _working_on(study, grace) as queue:
        while time.time() < deadline and not optuna_private.stop_requested(study):
            claimed = queue.claim(n_trials)
            if claimed is NoTrial.TOTAL_REACHED:
                break
            if claimed is NoTrial.OTHERS_RUN_THE_REST:
                time.sleep(0.05)
            else:
                # If another worker has taken the trial over, that worker's result counts.
                with contextlib.suppress(TrialLostError):
                    state = _run_trial(study, claimed, objective, catch)
                    failures = 0 if state in _COUNTED else failures + 1
            if failures >= MAX_FAILURES_IN_A_ROW:
                raise RuntimeError(
                    f"{failures} trials in a row failed: the objective returned NaN or raised."
                )
            between_trials()
        between_trials()


@contextlib.contextmanager
def _working_on(study: optuna.Study, grace: float) -> Iterator[_Queue]:
    """Prepare this process and the study for running trials, and undo that afterwards."""
    with contextlib.ExitStack() as stack:
        if in_main_thread() and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            # Exit by an exception, so that the trial is given back and not blamed for a crash.
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, signal.SIG_DFL)
        stack.enter_context(optuna_private.optimizing(study))
        stack.enter_context(loans.shared(opening.equipped, study))
        stack.enter_context(loans.shared(made_repeatable, study))
        queue: _Queue | None = opening.open_queue(study, grace)
        queue = queue or LocalQueue(study, stack.enter_context(loans.shared(new_tally, study)))
        yield stack.enter_context(contextlib.closing(queue))


def _run_trial(
    study: optuna.Study,
    trial: optuna.Trial,
    objective: Objective,
    catch: tuple[type[Exception], ...],
) -> TrialState:
    """Run the objective, store the outcome, and return the state in which the trial ended."""
    try:
        value = objective(trial)
    except optuna.TrialPruned as pruned:
        study.tell(trial, state=TrialState.PRUNED)
        _logger.info(f"Trial {trial.number} pruned. {pruned}")
        return TrialState.PRUNED
    except StorageError, TrialLostError:
        raise  # the trial is not at fault, so it will be run again
    except Exception as error:
        study.tell(trial, state=TrialState.FAIL)
        if not isinstance(error, catch):
            raise
        _logger.warning(f"Trial {trial.number} failed: {error!r}")
        return TrialState.FAIL
    told = study.tell(trial, value)
    _logger.info(f"Trial {told.number} finished with value {value} and parameters {told.params}.")
    return told.state
