"""Cases in which our storage must follow the rules of Optuna, PostgreSQL's drivers and Windows."""

import contextlib
import errno
import os
import pickle
import socket
import sqlite3
from pathlib import Path, PureWindowsPath

import optuna
import pytest
import sqlalchemy as sa
from optuna.exceptions import StorageInternalError, UpdateFinishedTrialError
from optuna.samplers import GridSampler, TPESampler
from optuna.storages import JournalStorage, RDBStorage, RetryHeartbeatStaleTrialCallback
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState

from optuna_swarm import (
    StorageError,
    count_finished,
    open_study,
    optimize_until,
    optuna_private,
    read_record,
    read_trials,
    use_sampler,
)
from optuna_swarm.running.storage import leases, lock_file
from optuna_swarm.running.storage.file_uri import build_file_uri
from optuna_swarm.testing import bowl

ON_POSTGRES = pytest.mark.xdist_group("postgres")
pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")


@pytest.fixture(params=["sqlite", "journal", pytest.param("postgres", marks=ON_POSTGRES)])
def address(request, new_database, tmp_path):
    return tmp_path / "s.log" if request.param == "journal" else new_database(request.param)


@pytest.fixture(params=["psycopg", "pg8000"])
def driver_url(request, postgres):
    """The URL of the shared database. pg8000 cannot select a schema through its URL."""
    url = sa.make_url(postgres).set(drivername=f"postgresql+{request.param}")
    return url.render_as_string(hide_password=False)


def load_plain_study(address):
    is_journal = isinstance(address, Path)
    storage = JournalStorage(JournalFileBackend(str(address))) if is_journal else address
    return optuna.load_study(study_name="s", storage=storage)


def set_state(study, number, state):
    trial_id = optuna_private.trial_id(study.trials[number])
    optuna_private.storage_of(study).set_trial_state_values(trial_id, state)


def run_interrupted(address, action):
    def objective(trial):
        action(trial)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        optimize_until(open_study(address, "s"), objective, 1)


def write_first_run(trial):
    trial.report(1.0, 0)
    trial.report(1.0, 5)
    trial.set_constraint("rewritten", 5.0)
    trial.set_constraint("stale", 5.0)
    bowl(trial)  # a parameter flushes the buffered rows


def write_second_run(trial):
    trial.report(2.0, 0)
    trial.set_constraint("rewritten", -1.0)
    return 2.0


@pytest.mark.parametrize("recovery", ["retry", "requeue"])
def test_plain_worker_keeps_trial_with_inherited_lease(address, recovery):
    state = TrialState.FAIL if recovery == "retry" else TrialState.WAITING
    run_interrupted(address, lambda _: set_state(load_plain_study(address), 0, state))
    plain = load_plain_study(address)
    if recovery == "retry":
        RetryHeartbeatStaleTrialCallback()(plain, plain.trials[0])
    trial = plain.ask()
    assert "token" in plain.trials[trial.number].system_attrs[leases.LEASE_KEY]
    optimize_until(open_study(address, "s"), bowl, 1)
    assert plain.tell(trial, 7.0).value == 7.0


def test_requeued_trial_is_claimed_again(address):
    run_interrupted(address, lambda _: set_state(load_plain_study(address), 0, TrialState.WAITING))
    optimize_until(study := open_study(address, "s"), bowl, 1)
    assert [trial.state for trial in study.trials] == [TrialState.COMPLETE]


def test_result_is_discarded_after_plain_worker_takes_requeued_trial(address):
    def objective(trial):
        if trial.number == 0:
            set_state(plain := load_plain_study(address), 0, TrialState.WAITING)
            plain.ask()
        return 1.0

    optimize_until(study := open_study(address, "s"), objective, 1)
    assert [trial.state for trial in study.trials] == [TrialState.RUNNING, TrialState.COMPLETE]


def test_objective_reads_its_own_writes(address):
    def objective(trial):
        for _ in range(2):
            trial.study.enqueue_trial({"x": 0.5}, skip_if_exists=True)
        trial.study.tell(trial.study.ask(), 4.0)
        assert [other.value for other in trial.study.trials] == [None, 4.0]
        return 1.0

    optimize_until(open_study(address, "s"), objective, 1)


def test_finished_trial_rejects_writes(address):
    def objective(trial):
        trial.study.tell(trial, 1.0)
        with pytest.raises(UpdateFinishedTrialError):
            trial.set_user_attr("a", 1)
        with pytest.raises(UpdateFinishedTrialError):
            set_state(trial.study, 0, TrialState.WAITING)

    with pytest.raises(ValueError, match="Cannot tell a COMPLETE trial"):
        optimize_until(open_study(address, "s"), objective, 1)


def test_finished_trial_is_checked_before_attribute_is_serialized(tmp_path):
    study = open_study(tmp_path / "s.db", "s")
    study.tell(trial := study.ask(), 1.0)
    with pytest.raises(UpdateFinishedTrialError):
        trial.set_user_attr("a", {1, 2})


@pytest.mark.parametrize("run", [optimize_until, optuna.Study.optimize])
def test_rerun_has_no_data_of_interrupted_run(address, run):
    run_interrupted(address, write_first_run)
    run(study := open_study(address, "s"), write_second_run, 1)
    for trial in (study.best_trial, *read_trials(address, ["s"])["s"]):
        assert (trial.intermediate_values, trial.constraints) == ({0: 2.0}, {"rewritten": -1.0})


def test_retry_of_rerun_inherits_constraints(address):
    run_interrupted(address, write_first_run)
    (study := open_study(address, "s")).optimize(write_second_run, 1)
    RetryHeartbeatStaleTrialCallback()(study, study.trials[0])
    optimize_until(study, bowl, 2)
    assert study.trials[1].constraints == {"rewritten": -1.0}


@pytest.mark.filterwarnings("ignore:The .* value is ignored")
def test_journal_shows_constraints_of_rerun_by_plain_optuna(tmp_path):
    run_interrupted(path := tmp_path / "s.log", write_first_run)
    load_plain_study(path).optimize(lambda trial: write_first_run(trial) or 1.0, 1)
    assert open_study(path, "s").trials[0].constraints == {"rewritten": 5.0, "stale": 5.0}


@pytest.mark.parametrize("run", [optimize_until, optuna.Study.optimize])
def test_journal_of_earlier_release_hides_interrupted_run(tmp_path, run):
    study = open_study(tmp_path / "s.log", "s")
    attrs = {leases.LEASE_KEY: {"version": 2, "deaths": 0}}
    study.add_trial(
        optuna.create_trial(
            state=TrialState.WAITING, system_attrs=attrs, intermediate_values={0: 1.0, 5: 1.0}
        )
    )
    run(study, write_second_run, 1)
    assert [trial.intermediate_values for trial in study.trials] == [{0: 2.0}]


@ON_POSTGRES
def test_rejected_row_fails_only_its_trial(driver_url, tmp_path):
    writes = [
        lambda trial: trial.set_user_attr("k" * 513, 1),
        lambda trial: trial.set_user_attr("a\0", 1),
        lambda trial: trial.report(1.0, 2**31),
        lambda trial: trial.suggest_float("k" * 513, 0, 1),
        lambda trial: trial.study.set_user_attr("k" * 513, 1),
        lambda trial: trial.set_user_attr("温" * 512, 1),
    ]
    study = open_study(driver_url, f"{tmp_path} {os.getpid()}")
    optimize_until(study, lambda t: writes[t.number](t) or 0.0, 1, catch=StorageInternalError)
    assert [trial.state.name for trial in study.trials] == ["FAIL"] * 5 + ["COMPLETE"]
    with pytest.raises(StorageError, match="too long"):
        open_study(driver_url, "k" * 513)


@ON_POSTGRES
def test_rejected_row_fails_only_its_trial_in_storage_subclass(new_database):
    class CustomStorage(RDBStorage):
        pass

    def objective(trial):
        trial.set_user_attr("k" * (513 - trial.number), 1)
        return 0.0

    study = optuna.create_study(storage=CustomStorage(new_database("postgres")))
    optimize_until(study, objective, 1, catch=StorageInternalError)
    assert [trial.state.name for trial in study.trials] == ["FAIL", "COMPLETE"]


@pytest.mark.parametrize(
    ("query", "message"), [("", "Check the server"), ("?sslmode=disable", "sslmode")]
)
def test_pg8000_connection_failure_raises_storage_error(monkeypatch, query, message):
    monkeypatch.setattr("optuna_swarm.running.storage.database.OPENING_SECONDS", 0)
    with socket.socket() as closed_port, pytest.raises(StorageError, match=message):
        closed_port.bind(("127.0.0.1", 0))
        open_study(f"postgresql+pg8000://me@127.0.0.1:{closed_port.getsockname()[1]}/a{query}", "s")


def test_callback_reaches_wrapped_sampler():
    sampler, exhausted = GridSampler({"a": [0, 1]}), []

    def callback(study, trial):
        assert isinstance(study.sampler, GridSampler)
        study.sampler.last_number = trial.number
        exhausted.append(pickle.loads(pickle.dumps(study.sampler)).is_exhausted(study))

    study = optuna.create_study(sampler=sampler)
    optimize_until(study, lambda trial: trial.suggest_int("a", 0, 1), 2, callbacks=[callback])
    assert exhausted == [False, True] and sampler.last_number == 1


def test_wrapped_sampler_is_recorded_under_its_own_name(tmp_path):
    study = open_study(tmp_path / "s.db", "s", sampler=TPESampler(seed=0))
    optimize_until(study, bowl, 1, callbacks=[lambda study, _: use_sampler(study, study.sampler)])
    assert read_record(study)["sampler"]["name"] == "tpe"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"\\server\share\a b.log", "file:////server/share/a%20b.log"),
        (r"C:\runs\50%#.db", "file:///C:/runs/50%25%23.db"),
    ],
)
def test_windows_path_gives_uri_without_authority(path, expected):
    assert build_file_uri(PureWindowsPath(path)) == expected


@pytest.mark.skipif(os.name == "nt", reason="POSIX reads two leading slashes as one")
def test_sqlite_opens_uri_in_unc_form(tmp_path):
    uri = build_file_uri(Path(f"/{tmp_path}/s.db"))
    with contextlib.closing(sqlite3.connect(uri, uri=True)) as connection:
        connection.execute("CREATE TABLE a (b)")
    assert uri.startswith("file:////") and (tmp_path / "s.db").exists()


def deny_lock_access(monkeypatch, owner, name, denial_count):
    """Make `owner.name` raise a sharing violation for lock files. Return the denied paths."""
    original, denied = getattr(owner, name), []

    def call(path, *args, **kwargs):
        if str(path).endswith((".lock", ".claim")) and len(denied) < denial_count:
            denied.append(path)
            raise PermissionError(errno.EACCES, "Sharing violation")
        return original(path, *args, **kwargs)

    monkeypatch.setattr(owner, name, call)
    return denied


@pytest.mark.parametrize(("owner", "name"), [(os, "open"), (Path, "unlink"), (Path, "open")])
def test_journal_retries_after_sharing_violation(tmp_path, monkeypatch, owner, name):
    study = open_study(tmp_path / "s.log", "s")
    denied = deny_lock_access(monkeypatch, owner, name, 3)
    optimize_until(study, bowl, 2)
    assert len(denied) == 3 and count_finished(study) == 2
    assert os.listdir(tmp_path) == ["s.log"]


def test_journal_reports_lasting_permission_error(tmp_path, monkeypatch):
    monkeypatch.setattr(lock_file, "SHARING_VIOLATION_TIMEOUT", 0.01)
    deny_lock_access(monkeypatch, os, "open", 10**6)
    with pytest.raises(StorageError, match="Sharing violation"):
        open_study(tmp_path / "s.log", "s")
