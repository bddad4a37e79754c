"""What each released format version stored must open whole. Never regenerate a released sample."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from optuna_swarm import SOASampler, open_study, read_trials, swarm_turn
from rvm import load_model
from studies.cli import app
from studies.problem.ordering import RowOrder

TUNE = "tune table.csv --target yield --out run --folds 3 --max-vectors 8"


every_version = pytest.mark.parametrize("sample", ["v1", "v2", "v3"], indirect=True)


@pytest.fixture
def sample(request, tmp_path, monkeypatch):
    shutil.copytree(
        Path(__file__).parent / getattr(request, "param", "v1"), tmp_path, dirs_exist_ok=True
    )
    monkeypatch.chdir(tmp_path)
    for folder, dump in (("run", "study.sql"), ("versus", "versus.sql")):
        with contextlib.closing(sqlite3.connect(f"{folder}/study.db")) as database:
            database.executescript(Path(dump).read_text())


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def best_of(trials):
    return sorted((t for t in trials if t.state.name == "COMPLETE"), key=lambda t: t.value)[:3]


@every_version
def test_models_predict_what_they_did(sample):
    X = pd.read_csv("table.csv")[:3]
    for name, expected in json.loads(Path("expected.json").read_text()).items():
        model = load_model(name)
        if hasattr(model, "classes_"):
            found = model.predict_proba(X)
        else:
            found = np.column_stack([*model.predict(X, True), *model.predict_interval(X)])
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("sample", ["v2", "v3"], indirect=True)
def test_reports_and_forecasts_are_rebuilt_from_stored_files(sample):
    assert run("report run").exit_code == run("report versus").exit_code == 0
    assert "Effect of temperature" in Path("run/report.html").read_text("utf-8")
    assert run("predict forecast.rvm series.csv --latest --output found.csv").exit_code == 0
    pd.testing.assert_frame_equal(pd.read_csv("found.csv"), pd.read_csv("forecast.csv"), rtol=1e-5)


@pytest.mark.parametrize("sample", ["v3"], indirect=True)
def test_version_3_resumes_its_study(sample):
    before = open_study("run/study.db", "tune").trials
    assert run(f"{TUNE} --trials 14").exit_code == 0
    after = open_study("run/study.db", "tune").trials
    assert (len(before), len(after)) == (12, 14)
    assert after[:12] == before


@pytest.mark.parametrize("sample", ["v2"], indirect=True)
def test_version_2_continues_in_a_new_study(sample):
    before = open_study("run/study.db", "tune").trials
    assert "was begun with other" in run(f"{TUNE} --keep-outliers").stderr
    assert "a new study starts beside the old" in run(f"{TUNE} --trials 4").stderr
    assert open_study("run/study.db", "tune").trials == before
    options = "--samplers pso,tpe --seeds 1 --folds 2 --max-vectors 8 --workers 1"
    before = json.loads(Path("versus/result.json").read_text())["methods"]
    assert run(f"compare table.csv --target yield --out versus {options}").exit_code == 0
    assert json.loads(Path("versus/earlier-1/result.json").read_text())["methods"] == before


def test_a_run_reports_and_goes_on_beside_its_old_study(sample):
    assert run("report run").exit_code == 0
    study = open_study("run/study.db", "tune")
    before = study.trials
    assert isinstance(study.sampler, SOASampler) and swarm_turn(before[11]) == (0, 11)
    again = run(f"{TUNE} --trials 14")
    assert "a new study starts beside the old" in again.stderr, again.output
    new = open_study("run/study.db", "tune-2")
    assert study.trials == before and len(new.trials) == 14
    assert isinstance(new.sampler, SOASampler)
    ranges = json.loads(Path("run/result.json").read_text())["ranges"]
    for old, seeded in zip(best_of(before), new.trials, strict=False):
        assert seeded.params == {key: np.clip(v, *ranges[key]) for key, v in old.params.items()}
    assert "Resuming: 14 of 15" in run(f"{TUNE} --trials 15").stderr


@pytest.mark.parametrize(
    "change", ["--kernel poly", "--scoring mae", "--weights minutes", "--gamma 1:2", "--one-width"]
)
def test_an_upgrade_does_not_excuse_the_users_own_change(sample, change):
    assert "was begun with other" in run(f"{TUNE} {change}").stderr
    assert not Path("run/earlier-1").exists()


def test_an_old_run_without_its_record_starts_a_new_study_too(sample):
    before = open_study("run/study.db", "tune").trials
    Path("run/run.json").unlink()
    assert "a new study starts beside the old" in run(f"{TUNE} --trials 4").stderr
    assert open_study("run/study.db", "tune").trials == before
    assert len(open_study("run/study.db", "tune-2").trials) == 4


@pytest.mark.parametrize("kernel", ["", "--kernel rbf"])
def test_a_comparison_reports_starts_anew_and_grows(sample, kernel):
    """With the old default kernel named, only the objective's version tells the studies apart."""
    old = read_trials("versus/study.db", ["pso-seed0", "tpe-seed0"])
    assert run("report versus").exit_code == 0
    options = f"--samplers pso,tpe --folds 2 --max-vectors 8 --workers 1 {kernel}"
    compare = f"compare table.csv --target yield --out versus {options}"
    assert "a new study starts beside the old" in run(f"{compare} --seeds 1").stderr
    assert read_trials("versus/study.db", old) == old and len(old) == 2
    for name, trials in old.items():
        first = open_study("versus/study.db", f"{name}-2").trials[0]
        assert first.params["alpha"] == best_of(trials)[0].params["alpha"]
    before = json.loads(Path("versus/result.json").read_text())["methods"]
    assert run(f"{compare} --seeds 2").exit_code == 0
    after = json.loads(Path("versus/result.json").read_text())["methods"]
    assert all(after[name]["seconds"][:1] == before[name]["seconds"] for name in before)


def test_after_a_change_of_defaults_a_new_study_starts_beside_the_old(sample, monkeypatch):
    """The sample's rows are in no order, so the test makes the command take them for a log."""
    monkeypatch.setattr("studies.problem.splitting.judge_row_order", lambda *_: RowOrder.SERIES)
    trials, model = open_study("run/study.db", "tune").trials, Path("run/model.rvm").read_bytes()
    for change in ("--drop minutes", "--seed 4", "--test-size 0.3"):
        assert "was begun with other" in run(f"{TUNE} {change}").stderr

    assert "a new study starts beside the old" in run(TUNE).stderr
    assert "Resuming: 12 of 13" in run(f"{TUNE} --trials 13").stderr
    assert open_study("run/study.db", "tune").trials == trials
    assert len(open_study("run/study.db", "tune-2").trials) == 13
    assert Path("run/earlier-1/model.rvm").read_bytes() == model
    assert json.loads(Path("run/result.json").read_text())["split"] == {"kind": "time", "by": []}
    assert "was begun with other" in run(f"{TUNE} --shuffle").stderr

    options = "--samplers pso,tpe --seeds 1 --folds 2 --max-vectors 8 --workers 1"
    assert run(f"compare table.csv --target yield --out versus {options}").exit_code == 0
    old, new = (json.loads(Path(f"versus/{f}result.json").read_text()) for f in ("earlier-1/", ""))
    assert all(
        old["methods"][name]["cv_score"] != m["cv_score"] for name, m in new["methods"].items()
    )


def test_a_newer_run_is_refused(sample):
    Path("run/run.json").write_text('{"format_version": 999}')
    assert "Upgrade" in run("report run").stderr
