"""A results table that is open in Excel, which on Windows denies access to other programs."""

import builtins
import io
import os
from pathlib import Path

import pytest

from studies.output import OutputFolder

TUNE = "tune t.csv --target yield --out run --folds 3 --trials"
LOCKED = Path("run/tables/trials.csv")


@pytest.fixture
def lock_table(monkeypatch):
    def guard_function(function):
        def call_unless_locked(*arguments, **keywords):
            paths = [path for path in arguments[:2] if isinstance(path, str | os.PathLike)]
            if os.path.abspath(LOCKED) in map(os.path.abspath, paths):
                raise PermissionError(13, "Access is denied", os.fspath(paths[0]))
            return function(*arguments, **keywords)

        return call_unless_locked

    def lock_table():
        for module, name in [(os, "replace"), (io, "open"), (builtins, "open")]:
            monkeypatch.setattr(module, name, guard_function(getattr(module, name)))

    return lock_table


def test_run_finishes_and_names_the_locked_table(shell, lock_table):
    shell(f"{TUNE} 2")
    for name in ("model.rvm", "report.html", "tables/results.csv"):
        Path("run", name).unlink()
    lock_table()
    for command in (f"{TUNE} 3", "report run"):
        stderr = shell(command).stderr
        assert f"{LOCKED} was not written" in stderr and stderr.count("was not written") == 1
    assert shell.json("run/result.json")["n_trials"] == 3
    assert all(Path("run", n).exists() for n in ("model.rvm", "report.html", "tables/results.csv"))
    assert not list(Path("run").rglob("*.part"))


def test_restart_keeps_the_other_results(shell, lock_table, capsys):
    LOCKED.parent.mkdir(parents=True)
    for path in (LOCKED, LOCKED.with_name("results.csv")):
        path.write_text("name\nvalue\n")
    lock_table()
    output_directory = OutputFolder(Path("run"))
    assert not output_directory.shows_trials("tables/trials.csv", 0)
    kept = output_directory.keep_results("earlier-1")
    assert [path.name for path in (kept / "tables").iterdir()] == ["results.csv"]
    assert f"{LOCKED} was not copied" in capsys.readouterr().err
