"""The workflow from Python: `tune`, and the estimators that tune themselves."""

import dataclasses
import shlex
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from rvm import export_c, load_model, save_model
from studies import TunedRVC, TunedRVR, tune


def test_a_frame_gives_what_the_command_gives_and_writes_nothing(shell, table, capfd):
    optuna.logging.set_verbosity(optuna.logging.INFO)
    try:
        result = tune(table, target="yield", trials=12, drop="stirring", gamma=(0.01, 1))
        assert optuna.logging.get_verbosity() == optuna.logging.INFO
    finally:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
    assert capfd.readouterr() == ("", "") and [p.name for p in Path().iterdir()] == ["t.csv"]

    shell("tune t.csv --target yield --out run --trials 12 --drop stirring --gamma 0.01:1")
    stored = shell.json("run/result.json")
    assert (result.cv_score, result.test) == (stored["cv_score"], stored["test"])
    assert result.test.rmse == result.test["rmse"] and len(result.study.trials) == 12
    assert np.array_equal(result.model.predict(table), load_model("run/model.rvm").predict(table))
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.cv_score = 0


def test_with_a_folder_it_resumes_and_records_a_command_that_repeats_it(shell, capsys):
    tune("t.csv", "yield", out="run", trials=4, missing=[-200, "n.a."], one_width=True)
    again = tune("t.csv", "yield", out="run", trials=6, one_width=True, seed=0, verbose=True)
    assert "Resuming: 4 of 6" in capsys.readouterr().err
    words = shlex.split(shell.json("run/run.json")["command"].replace("--out run", "--out twin"))
    shell(*words[1:])
    assert shell.json("twin/result.json")["cv_score"] == again.cv_score
    assert Path("run/report.html").exists()


def test_a_frame_with_dates_for_an_index_is_split_in_time(table):
    before = (dated := table.set_axis(pd.date_range("2024", periods=150, name="day"))).copy()
    result = tune(dated, "yield", trials=3, categorical="catalyst")
    assert result.predictions.time[0] == "2024-04-30"  # day 121
    assert dated.equals(before)


def test_workers_need_no_folder(table):
    assert len(tune(table, "yield", trials=5, workers=2).study.trials) == 5


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"trails": 5}, TypeError, "no option 'trails'"),
        ({"trials": 0}, ValueError, "trials must be a whole number, 1 or more"),
        ({"folds": 101}, ValueError, "folds must be a number from 1 to 100"),
        ({"shuffle": "no"}, ValueError, "shuffle must be True or False"),
        ({"drop": ["colour"]}, ValueError, "no column 'colour'"),
    ],
)
def test_mistakes_are_named(table, keywords, error, message):
    with pytest.raises(error, match=message):
        tune(table, "yield", **keywords)


@parametrize_with_checks(
    [TunedRVR(4, cv=2, n_threads=1), TunedRVC(2, cv=2, n_threads=1)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "Weights are relative, and no counts."
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_scale_of_the_weights_means_nothing(table):
    X, y, weights = table.drop(columns="yield"), table["yield"], 1 + np.arange(150) % 3
    plain, light, heavy = (
        TunedRVR(3, cv=2).fit(X, y, sample_weight=w).predict(X)
        for w in (None, weights, 64 * weights)
    )
    assert np.array_equal(light, heavy) and not np.allclose(light, plain)


def test_raw_frames_in_a_pipeline_and_in_cross_validation(table):
    X, y = table.drop(columns="yield"), table["yield"]
    X.loc[::17, "stirring"] = np.nan
    pipeline = make_pipeline(FunctionTransformer(), TunedRVR(n_trials=8))
    assert cross_val_score(pipeline, X, y, cv=3).min() > 0.9
    assert cross_val_score(TunedRVC(5), X, np.where(y > 50, "good", "bad"), cv=3).mean() > 0.85


@pytest.mark.parametrize("estimator", [TunedRVR(4), TunedRVR(4, task="counts"), TunedRVC(4)])
def test_a_tuned_estimator_saves_and_exports(estimator, table, tmp_path):
    X = table.drop(columns="yield")
    estimator.fit(X, table["yield"].abs() // 40)
    save_model(estimator, tmp_path / "m.rvm")
    loaded = load_model(tmp_path / "m.rvm")
    assert np.array_equal(loaded.predict(X), estimator.predict(X))
    assert export_c(estimator).text == export_c(loaded).text


def test_the_third_argument_of_fit_is_the_sample_weight():
    generator = np.random.default_rng(0)
    X, weights = generator.uniform(0, 5, (80, 2)), generator.integers(1, 7, 80).astype(float)
    y = 3 * X[:, 0] + generator.normal(size=80)
    expected = TunedRVR(2, cv=2).fit(X, y, sample_weight=weights).predict(X)
    assert TunedRVR(2, cv=2).fit(X, y, weights).predict(X) == pytest.approx(expected)
    assert TunedRVR(2, cv=2).fit(X, y).predict(X) != pytest.approx(expected)


@pytest.mark.parametrize("estimator_class", [TunedRVR, TunedRVC])
@pytest.mark.parametrize("make_table", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize(
    ("shape", "message"), [((30, 1001), "1,001 columns"), ((200_001, 2), "200,000 rows")]
)
def test_estimators_refuse_tables_past_the_size_limits(estimator_class, make_table, shape, message):
    with pytest.raises(ValueError, match=message):
        estimator_class().fit(make_table(np.ones(shape)), np.arange(shape[0]) % 2)
