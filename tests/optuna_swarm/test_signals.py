"""Ctrl-C at a chosen call, which a real key press hits only now and then."""

import contextlib
import itertools
import signal
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import optuna
import pytest
from optuna.trial import TrialState

from optuna_swarm import PSOSampler, count_finished, open_study, optimize_until
from optuna_swarm.running.storage import waiting
from optuna_swarm.running.storage.interrupts import uninterrupted
from optuna_swarm.search.history import History


@pytest.fixture(autouse=True)
def heed_ctrl_c(monkeypatch):
    """A test runner in the background may have been told to ignore it."""
    monkeypatch.setattr(waiting, "LOCK_SECONDS", 2)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    sys.setprofile(None)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def line(trial):
    return trial.suggest_float("x", 0, 1)


def outcomes(study):
    return [(trial.state, trial.params, trial.value) for trial in study.trials]


def ctrl_c_at_call(number, of_module):
    """A profiler that counts the calls into modules whose name has `of_module` in it."""
    calls = itertools.count()

    def profiler(frame, event, _):
        is_counted = event == "call" and of_module in frame.f_globals.get("__name__", "")
        if is_counted and next(calls) == number:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    return profiler


@pytest.mark.parametrize(
    ("file", "module", "moments"),
    [("s.db", "sqlalchemy", range(0, 1100, 13)), ("s.log", "storage.journal", range(60))],
)
def test_ctrl_c_inside_the_storage_gives_the_trial_back(tmp_path, file, module, moments):
    study = open_study(tmp_path / file, "s", sampler=PSOSampler(seed=0, surrogate=False))
    for moment in moments:
        profiler = ctrl_c_at_call(moment, module)
        start_counting = lambda *_, profiler=profiler: sys.setprofile(profiler)  # noqa: E731
        with pytest.raises(KeyboardInterrupt):
            optimize_until(study, line, count_finished(study) + 9, callbacks=[start_counting])
        assert not study.get_trials(deepcopy=False, states=[TrialState.RUNNING])
    total = len(study.trials)
    optimize_until(study, line, total)
    unbroken = optuna.create_study(sampler=PSOSampler(seed=0, surrogate=False))
    unbroken.optimize(line, n_trials=total)
    assert outcomes(study) == outcomes(unbroken)


def test_ctrl_c_just_after_a_lock_is_taken_does_not_stop_the_next_run(tmp_path):
    """Python 3.14 looks for signals between `__enter__` and the block, and then never exits it."""
    study = open_study(tmp_path / "s.db", "s", sampler=PSOSampler(seed=0))
    taken = []

    def profiler(frame, event, function):
        is_entered = event == "c_return" and function.__name__ == "__enter__"
        if is_entered and frame.f_globals["__name__"].endswith(("store", "queue", "sampler")):
            taken.append((frame.f_globals["__name__"], function.__self__))
            if len(taken) > moment:
                sys.setprofile(None)
                signal.raise_signal(signal.SIGINT)

    for moment in range(12):  # noqa: B007
        taken.clear()
        with pytest.raises(KeyboardInterrupt):
            optimize_until(study, line, 99, callbacks=[lambda *_: sys.setprofile(profiler)])
        module, lock = taken[-1]
        # The heartbeat's thread needs the storage's lock. The sampler's only has to let us in.
        assert lock.acquire(timeout=1) if module.endswith("sampler") else not lock.locked()


def test_ctrl_c_in_a_trial_of_plain_optuna_leaves_the_file_unlocked(tmp_path):
    study = open_study(tmp_path / "s.db", "s")
    for moment in range(0, 240, 5):
        trial = study.ask()
        sys.setprofile(ctrl_c_at_call(moment, "sqlalchemy.engine"))
        with pytest.raises(KeyboardInterrupt) as interrupt:
            for number in range(99):
                trial.set_user_attr("number", number)
        # The traceback is still held, as in a notebook, and with it any cursor that was left open.
        with contextlib.closing(sqlite3.connect(tmp_path / "s.db", timeout=0)) as other:
            assert other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)
        del interrupt


def test_ctrl_c_while_a_swarm_reads_the_study_loses_no_result(tmp_path, monkeypatch):
    cut, unbroken = (open_study(tmp_path / "s.db", n, sampler=PSOSampler(seed=0)) for n in "ab")
    optimize_until(unbroken, line, 30)
    optimize_until(cut, line, 2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(History, "_add_finished", lambda *_: signal.raise_signal(signal.SIGINT))
        optimize_until(cut, line, 30)
    optimize_until(cut, line, 30)
    assert outcomes(cut) == outcomes(unbroken)


@pytest.mark.parametrize(("presses", "expected"), [(1, ["pressed", "ended"]), (2, ["pressed"])])
def test_only_the_first_ctrl_c_waits_for_the_end_of_a_block(presses, expected):
    steps = []
    with pytest.raises(KeyboardInterrupt), uninterrupted():
        for _ in range(presses):
            with uninterrupted():
                signal.raise_signal(signal.SIGINT)
            steps.append("pressed")
        steps.append("ended")
    assert steps == expected


def test_ctrl_c_ends_the_wait_for_a_lock(tmp_path, monkeypatch):
    study = open_study(tmp_path / "s.db", "s")
    monkeypatch.setattr(waiting.Wait, "mention", lambda *_: signal.raise_signal(signal.SIGINT))
    with contextlib.closing(sqlite3.connect(tmp_path / "s.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        clock = SimpleNamespace(
            monotonic=time.monotonic, sleep=lambda _: pytest.fail("It waits on.")
        )
        monkeypatch.setattr(waiting, "time", clock)
        with pytest.raises(KeyboardInterrupt):
            study.set_user_attr("name", 1)


def test_a_held_signal_is_not_raised_in_another_thread():
    with pytest.raises(KeyboardInterrupt), uninterrupted(), ThreadPoolExecutor() as pool:
        signal.raise_signal(signal.SIGINT)
        in_thread = pool.submit(waiting.Wait().pause, 0).exception()
    assert in_thread is None
