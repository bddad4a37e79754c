import dataclasses
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import optuna
import optuna_dashboard
import pandas as pd
import pytest

from optuna_swarm import make_sampler, sampler_names
from rvm import load_model
from rvm.objective import HopelessPruner, RVMObjective
from studies.options import TuneOptions
from studies.problem import load_problem

TUNE = "tune t.csv --target yield --out run"


def trials(folder="run"):
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{folder}/study.db")
    return [(t.state, t.params, t.value) for t in study.trials]


def problem():
    options = TuneOptions(data=Path("t.csv"), target="yield", out=None)
    return load_problem(options, options, options, seed=0)


def test_the_result_describes_the_saved_model(shell):
    ran = shell(f"{TUNE} --trials 20")
    result, model, made = shell.json("run/result.json"), load_model("run/model.rvm"), problem()
    errors = model.predict(made.X.iloc[made.test]) - made.y[made.test]
    assert result["test"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert result["test"]["r2"] == pytest.approx(
        model.score(made.X.iloc[made.test], made.y[made.test])
    )
    assert result["test"]["rmse"] < result["untuned"]["test"]["rmse"]
    assert (result["format_version"], result["n_rows"]) == (3, 150)
    assert result["n_vectors"] == model.dual_coef_.size > len(model.relevance_)
    assert result["params"]["gamma"] == model.rvm_.gamma
    assert (
        result["lowest_error_trial"]["cv_score"]
        <= result["cv_score"]
        == trials()[result["trial"]][2]
    )
    assert "optuna-dashboard sqlite:///run/study.db" in ran.stdout
    assert "best CV RMSE" in ran.stderr and "catalyst: 3 categories" in ran.stderr


def test_python_gets_the_same_model_as_the_command(shell):
    shell(f"{TUNE} --trials 15")
    made = problem()
    objective = RVMObjective(made.X.iloc[made.train], made.y[made.train])
    study = optuna.create_study(sampler=make_sampler("soa", seed=0), pruner=HopelessPruner())
    study.optimize(objective, 15)
    assert np.array_equal(
        objective.fit_best(study).predict(made.X), load_model("run/model.rvm").predict(made.X)
    )


def test_the_test_rows_change_nothing_but_the_test_scores(shell, monkeypatch):
    shell(f"{TUNE} --trials 12")
    made = problem()
    X, y = made.X.copy(), made.y.copy()
    X.iloc[made.test] = [-1e3, np.nan, 5.0, "Au", 1e9]
    y[made.test] = np.arange(len(made.test)) * 1e3
    monkeypatch.setattr(
        "studies.tuning.load_problem", lambda *_: dataclasses.replace(made, X=X, y=y)
    )
    shell("tune t.csv --target yield --out other --trials 12")
    assert trials("other") == trials()
    a, b = (
        load_model(f"{run}/model.rvm").predict(made.X, return_std=True) for run in ("run", "other")
    )
    assert np.array_equal(a, b)
    assert shell.json("other/result.json")["test"]["rmse"] > 1e3


def test_the_dashboard_reads_our_note_and_the_users_edit_stays(shell, table):
    table.rename(columns={"minutes": (name := "m" * 3000)}).to_csv("t.csv", index=False)
    shell(tune := "tune t.csv --target yield --out run --folds 2 --trials 1")
    study = optuna.load_study(study_name="tune", storage="sqlite:///run/study.db")
    note = optuna_dashboard.get_note(study)
    assert f"    {name}: number" in note and note.endswith("in its settings.\n")
    optuna_dashboard.save_note(study, "Mine")
    shell(tune)
    assert optuna_dashboard.get_note(study) == "Mine"


def test_a_rerun_resumes_with_the_recorded_sampler_and_seed(shell):
    shell("tune t.csv --target yield --out whole --trials 14 --sampler tpe --seed 3")
    shell(f"{TUNE} --trials 11 --sampler tpe --seed 3")
    for _ in range(2):
        shell(f"{TUNE} --trials 14")
    assert trials() == trials("whole")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("--seed 1", "the seed"),
        ("--folds 3", "the folds"),
        ("--gamma 1:2", "the gamma"),
        ("--drop minutes", "data"),
    ],
)
def test_a_rerun_with_other_settings_is_refused(shell, change, named):
    shell(f"{TUNE} --trials 3")
    before = trials(), shell.json("run/run.json")
    assert named in shell.refusal(f"{TUNE} --trials 5 {change}")
    assert (trials(), shell.json("run/run.json")) == before


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(("how", "workers"), [("SIGINT", 1), ("SIGINT", 2), ("SIGKILL", 2)])
def test_an_interrupted_command_finishes_when_run_again(shell, how, workers):
    command = [
        sys.executable,
        "-m",
        "studies",
        *TUNE.split(),
        "--trials=99999",
        f"--workers={workers}",
    ]
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed)
    next(line for line in process.stderr if line.startswith("Trial"))
    shell("report run")
    assert "There is no model yet" in Path("run/report.html").read_text()
    time.sleep(2 * (workers - 1))
    process.send_signal(getattr(signal, how))
    said = process.communicate(timeout=60)[1]  # it ends only when the helpers have gone too
    assert "Traceback" not in said
    if how == "SIGINT":
        assert process.returncode == 130 and "again to resume" in said
    total = len(trials()) + 3
    shell(f"{TUNE} --trials {total}")
    assert [state.name in ("COMPLETE", "PRUNED") for state, *_ in trials()] == [True] * total


@pytest.mark.parametrize("name", [n for n in sampler_names() if n not in ("gp", "random")])
def test_every_sampler_steers_the_search(shell, name):
    """TPE draws its first ten trials at random, so a shorter search would not show that it ran."""
    budget = "--population 4 --generations 4 --folds 2"
    shell(f"{TUNE} --sampler {name} {budget}")
    shell(f"tune t.csv --target yield --out random --sampler random {budget}")
    assert len(trials()) == 16 and shell.json("run/result.json")["sampler"] == name
    assert trials()[-1][1] != trials("random")[-1][1]


def test_fixed_parameters_ranges_and_one_validation_set(shell):
    ran = shell(f"{TUNE} --trials 5 --gamma 0.1 --alpha 1e-3:1e-2 --folds 1 --max-vectors 7")
    result = shell.json("run/result.json")
    assert result["params"]["gamma"] == 0.1 and result["n_vectors"] <= 7
    assert all(1e-3 <= params["alpha"] <= 1e-2 for _, params, _ in trials())
    assert "127 to train on, with one validation set, and 23 locked away" in ran.stderr  # 15%


@pytest.mark.parametrize("option", ["--stop-at 50", "--timeout 0.5", "--patience 1 --tolerance 9"])
def test_stopping_early(shell, option):
    assert "Stopped after" in shell(f"{TUNE} --trials 9999 {option}").stderr
    assert shell.json("run/result.json")["n_trials"] == len(trials()) < 999


def test_a_time_limit_that_is_over_at_once_still_gives_a_model(shell):
    for _ in range(2):
        assert "Stopped after 1 of 9" in shell(f"{TUNE} --trials 9 --timeout 0.001").stderr
    assert Path("run/model.rvm").exists()


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("tune no.csv --target yield --out run", "no file no.csv"),
        ("tune t.csv --target yeld --out run", "no column 'yeld'. The columns are 'temperature'"),
        ("tune few.csv --target yield --out run", "Too few rows: 9"),
        ("tune t.csv --target yield --out t.csv", "is a file"),
        ("tune t.csv --target yield --out t.csv/run", "Cannot write"),
        (f"{TUNE} --sampler bees", "pso, pso-classic"),
        (f"{TUNE} --gamma wide", "--gamma takes"),
        (f"{TUNE} --noise 2:1", "noise must"),
        (f"{TUNE} --test-size 20", "--test-size"),
        (f"{TUNE} --features yield,minutes", "names the target"),
        (f"{TUNE} --group catalyst", "5 distinct groups"),
        (f"{TUNE} --task classification", "2 to 30 classes"),
        (f"{TUNE} --encoding klingon", "--encoding"),
        ("predict run t.csv --output p.csv", "holds no model"),
        ("report run", "holds no run"),
        ("example t.csv", "holds something else"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(shell, table, line, named):
    table[:9].to_csv("few.csv", index=False)
    message = shell.refusal(line)
    assert named in message and message.count("\n") == 1
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("place", "bug"),
    [("studies.search.RVMObjective", ValueError), ("studies.table.reader.find_layout", KeyError)],
)
def test_a_bug_is_not_blamed_on_the_user(shell, monkeypatch, place, bug):
    def broken(*arguments, **keywords):
        raise bug("ours")

    monkeypatch.setattr(place, broken)
    with pytest.raises(bug, match="ours"):
        shell(TUNE)


def test_a_users_own_files_are_not_replaced(shell):
    Path("report.html").write_text("mine")
    assert "would replace report.html" in shell.refusal("tune t.csv --target yield --out .")
    assert Path("report.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("labels", "option", "columns", "figure"),
    [
        (["fail", "pass"], "", ["probability_fail", "probability_pass"], "confusion"),
        ([0, 1], "", ["probability_0", "probability_1"], "reliability"),
        ([2, 30], "--task counts", ["std", "lower", "upper"], "intervals"),
    ],
)
def test_classes_and_counts_from_table_to_c(shell, table, labels, option, columns, figure):
    truth = np.array(labels)[1 * (table["yield"] > 50)]
    table.assign(**{"yield": truth}).to_csv("t.csv", index=False)
    shell(f"{TUNE} --trials 8 {option}")
    shell("predict run t.csv --output p.csv")
    predicted = pd.read_csv("p.csv")
    assert list(predicted)[6:] == ["prediction", *columns, "note"]
    right = (
        (predicted["prediction"] > 10) == (truth > 10)
        if option
        else predicted["prediction"] == truth
    )
    assert right.mean() > 0.85
    assert "bytes of constants" in shell("export run --output m.c").stdout
    assert f'id="{figure}"' in Path("run/report.html").read_text()


def test_help_loads_no_heavy_library():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "studies", "tune", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "--target" in ran.stdout
    assert not {"numpy", "optuna", "pandas"} & {
        line.split("|")[-1].strip() for line in ran.stderr.splitlines()
    }
