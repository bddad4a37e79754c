"""What the command line does with its words before a command runs."""

import subprocess
import sys
from pathlib import Path

import pytest

TUNE = "tune t.csv --out run"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{TUNE} --target yield --target minutes", "--target yield and --target minutes"),
        (f"{TUNE} --target=yield --trials 3 --target minutes", "Tune once for each target"),
        (f"{TUNE} --target yield --group=a --group=b", "--group a and --group b"),
        ("compare t.csv --out run --target yield --samplers pso --samplers ao", "with commas"),
        ("predict run t.csv --output a.csv --output b.csv", "--output a.csv and --output b.csv"),
        ("export run --output m.c --std --no-std", "--std and --no-std"),
        ("report run --storage postgresql://u:secret@a/d --storage b.db", "--storage twice"),
    ],
)
def test_an_option_with_two_values_is_refused(shell, line, message):
    refusal = shell.refusal(line)
    assert message in refusal and "secret" not in refusal
    assert not Path("run").exists()


def test_repeats_that_lose_nothing_reach_the_command(shell, monkeypatch):
    received = []
    monkeypatch.setattr("studies.commands.tune.run", received.append)
    shell(
        f"{TUNE} --target yield --target=yield --shuffle --shuffle --drop a --drop b "
        "--missing --out --missing=x=y"
    )
    (options,) = received
    assert (options.target, options.shuffle, options.drop) == ("yield", True, ["a", "b"])
    assert options.missing == ["--out", "x=y"]


AS_ON_WINDOWS = """
import os, sys, types
import typer.core
from studies import cli

windows = types.SimpleNamespace(**vars(os) | {"name": "nt"})
typer.core.os = windows
command = types.SimpleNamespace(run=lambda options: print(options.missing, options.data))
sys.modules["studies.commands.predict"] = command
sys.argv[1:] = ["predict", "run", "~/t.csv", "--output", "p.csv", "--missing", "*"]
"""


def test_windows_does_not_expand_a_star_but_still_finds_the_home_folder(shell):
    def printed(call):
        return subprocess.check_output([sys.executable, "-c", AS_ON_WINDOWS + call], text=True)

    assert printed("cli.app()").startswith("['t.csv']")  # so the disguise works
    assert printed("cli.main()").strip() == f"['*'] {Path.home() / 't.csv'}"


def test_a_command_loads_only_what_it_needs(shell):
    def imported(line):
        command = [sys.executable, "-X", "importtime", "-m", "studies", *line.split()]
        ran = subprocess.run(command, capture_output=True, text=True, check=True)
        return {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}

    slow = {"scipy.stats._stats_py", "optuna_dashboard", "sklearn.metrics._ranking"}
    tuning = imported("tune t.csv --target yield --out run --trials 3 --folds 2")
    assert "numba" in tuning and not tuning & slow
    slow |= {"numba", "optuna", "sqlalchemy"}
    assert not imported("predict run t.csv --output p.csv") & slow
    assert not imported("export run --output m.c") & (slow | {"pandas.core", "chardet"})
    # This one needs the statistics, in a thread and in scikit-learn.
    assert "scipy.stats._stats_py" in imported(
        "tune t.csv --target yield --out n --task counts --trials 1"
    )
