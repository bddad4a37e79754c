"""Which storage an address means: journals, odd folders, read-only ones, and the dashboard."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import optuna
import pytest
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna_dashboard._storage_url import get_storage

import optuna_swarm
from optuna_swarm import StorageError, open_study, optimize_until, read_trials
from optuna_swarm.testing import bowl
from swarm_checks import InputError


def in_the_dashboard(storage, name="s"):
    opened = get_storage(optuna_swarm.dashboard_argument(storage))
    return optuna.load_study(study_name=name, storage=opened).trials


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
@pytest.mark.parametrize("folder", ["why?", "50%41 #1", "{a} é?b=%3F", "redis"])
@pytest.mark.parametrize("file", ["s.db", "s.journal"])
def test_an_odd_path_reaches_its_file_here_and_in_the_dashboard(
    tmp_path, monkeypatch, folder, file
):
    monkeypatch.chdir(tmp_path)
    study = open_study(f"{folder}/{file}", "s")
    optimize_until(study, bowl, 2)
    assert in_the_dashboard(f"{folder}/{file}") == in_the_dashboard(tmp_path / folder / file)
    assert in_the_dashboard(f"{folder}/{file}") == study.trials
    assert os.listdir() == [folder] and Path(folder, file).stat().st_size


@pytest.mark.xdist_group("postgres")
@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgres+psycopg"])
def test_the_dashboard_opens_every_spelling_of_a_server(new_database, scheme):
    url = new_database("postgres").replace("postgresql+psycopg", scheme)
    optimize_until(study := open_study(url, "s"), bowl, 1)
    assert in_the_dashboard(url) == study.trials


def test_a_files_content_counts_for_more_than_its_name(tmp_path):
    optimize_until(open_study(f"sqlite:///{tmp_path / 'database.log'}", "s"), bowl, 1)
    optuna.create_study(
        storage=JournalStorage(JournalFileBackend(str(tmp_path / "j"))), study_name="s"
    )
    for name in ("database.log", "j"):
        optimize_until(open_study(tmp_path / name, "s"), bowl, 2)
        assert len(read_trials(tmp_path / name, ["s", "absent"])["s"]) == 2
    (tmp_path / "notes.log").write_text("These are my notes. " * 50)
    with pytest.raises(StorageError, match="not a database"):
        open_study(tmp_path / "notes.log", "s")
    assert (tmp_path / "notes.log").read_text() == "These are my notes. " * 50


@pytest.mark.parametrize("file", ["s.db", "s.log"])
def test_reading_creates_no_storage(tmp_path, file):
    assert read_trials(tmp_path / file, ["s"]) == {}
    assert list(tmp_path.iterdir()) == []


def test_workers_share_a_journal_object(tmp_path):
    storage, parent = JournalStorage(JournalFileBackend(str(tmp_path / "j"))), os.getpid()

    def objective(trial):
        trial.set_user_attr("helper", os.getpid() != parent)
        while trial.number == 0 and not any(t.user_attrs.get("helper") for t in trial.study.trials):
            time.sleep(0.05)
        return bowl(trial)

    optimize_until(open_study(storage, "s", fingerprint={"data": 1}), objective, 20, workers=2)
    trials = read_trials(storage, ["s"])["s"]
    assert [t.state.name for t in trials] == ["COMPLETE"] * 20
    assert {t.user_attrs["helper"] for t in trials} == {True, False}
    assert in_the_dashboard(storage) == trials
    with pytest.raises(InputError, match="data was 1"):
        open_study(storage, "s", fingerprint={"data": 2})
    with pytest.raises(InputError, match="not InMemoryStorage"):
        open_study(optuna.storages.InMemoryStorage(), "s")


@pytest.mark.skipif(os.name == "nt", reason="uses POSIX permissions")
def test_a_finished_study_opens_from_a_read_only_folder(tmp_path):
    if os.getuid() == 0 and not all(p.stat().st_mode & 1 for p in Path(optuna.__file__).parents):
        pytest.skip("root can write anywhere, and no other user can reach this environment")

    def python(script, folder):
        start = (
            "import os, optuna\nfrom optuna_swarm import *\nfrom optuna_swarm.testing import *\n"
        )
        done = subprocess.run(
            [sys.executable, "-c", start + script], cwd=folder, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()

    read = f"""
def read():
    assert len(optuna.load_study(study_name="s", storage="sqlite:///s.db").trials) == 3
    for file in ("s.db", "early.db", "s.log"):
        assert len(read_trials(file, ["s"])["s"]) == 3
        assert len(open_study(file, "s").trials) == 3
        optimize_until(open_study(file, "s"), bowl, 3)
    optuna.load_study(study_name="s", storage=dashboard_argument("early.db"))
archive = os.getcwd()
os.chdir({str(tmp_path)!r})
read()  # another user may not be allowed to import what this needs
os.chdir(archive)
if os.getuid() == 0:
    os.setuid(65534)
read()
for file in ("s.db", "s.log"):
    try:
        optimize_until(open_study(file, "s"), bowl, 4)
    except StorageError:
        continue
    raise AssertionError("the folder was writable")
"""
    # A copy made before the process ends is still in write-ahead mode, as older studies are.
    python(
        "for file in ('s.db', 's.log'): optimize_until(open_study(file, 's'), bowl, 3)\n"
        "import shutil; shutil.copy('s.db', 'early.db')",
        tmp_path,
    )
    with tempfile.TemporaryDirectory() as archive:  # pytest's folders are closed to other users
        for name in ("s.db", "early.db", "s.log"):
            Path(shutil.copy(tmp_path / name, archive)).chmod(0o444)
        os.chmod(archive, 0o555)
        python(read, archive)
