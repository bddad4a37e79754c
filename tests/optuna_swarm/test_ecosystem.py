import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import optuna_swarm
import optunahub
from optuna_swarm.testing import SwarmContract
from studies.example import reactor_table

ROOT = Path(__file__).parents[2]
WHALE = ROOT / "examples" / "whale"


class TestAFourthSwarm(SwarmContract):
    @pytest.fixture
    def sampler(self, monkeypatch):
        monkeypatch.syspath_prepend(WHALE)
        return __import__("whale").WhaleSampler


def test_an_installed_swarm_appears_in_the_command(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", tmp_path / "site", WHALE], check=True)
    reactor_table(60).to_csv(tmp_path / "t.csv", index=False)
    command = "-m studies tune t.csv --target yield --out run --sampler whale --trials 10"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, *command.split()], cwd=tmp_path, env=environment, check=True)
    assert json.loads((tmp_path / "run" / "result.json").read_text())["sampler"] == "whale"


@pytest.mark.parametrize("name", ["pso", "soa", "ao"])
def test_optunahub_packages(name, monkeypatch):
    registry = ROOT / "optunahub" / "package"
    monkeypatch.setattr(
        optunahub,
        "load_module",
        lambda package: optunahub.load_local_module(package, registry_root=str(registry)),
    )
    ran = runpy.run_path(registry / "samplers" / f"swarm_{name}" / "example.py")
    assert type(ran["sampler"]) is getattr(optuna_swarm, f"{name.upper()}Sampler")
    assert ran["study"].best_value < 0.01
