"""Values that are clearly errors are named and do not harm the model. Every test row is scored."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from rvm import load_model
from rvm.objective import RVMObjective, scored_at
from rvm.tabular import data_warnings, model_warnings
from studies import TunedRVR, tune

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(1, 10, (2, 150))
    return pd.DataFrame({"a": a, "b": b, "y": 3 * a + np.sin(b) + rng.normal(0, 0.2, 150)})


def quick(table, **keywords):
    """The last fifth of the rows are the test rows."""
    return tune(table, "y", trials=4, folds=3, in_order=True, **keywords)


@pytest.mark.parametrize("value", [1.79e308, 65535])
@pytest.mark.parametrize("column", ["a", "y"])
@pytest.mark.parametrize(("row", "done"), [(0, "of the training"), (149, "every model's test")])
def test_an_outlier_is_named_once_by_the_files_row(shell, table, column, value, row, done):
    table.loc[row, column] = value
    table.to_csv("t.csv", index=False)
    ran = shell("tune t.csv --target y --out run --trials 4 --folds 3 --in-order")
    [line] = [line for line in ran.output.splitlines() if f"in row {row + 2}" in line]
    assert f"{value:.10g} in row {row + 2} of {column!r}" in line and done in line
    result = shell.json("run/result.json")
    assert (result["without_suspects"] if row == 149 else result)["test"]["rmse"] < 0.5
    assert (result["test"]["rmse"] > 1) == (row == 149)
    assert len(shell.json("run/predictions.json")["row"]) == result["n_test"] == 30
    others = table.drop(row)
    assert np.abs(load_model("run/model.rvm").predict(others) - others["y"]).mean() < 0.3


def test_mistyped_targets_are_named_and_the_test_rows_change_no_training(table):
    middling = table.index[table["y"].between(10.5, 14)]
    trained, tested = middling[0], middling[-1]
    table.loc[trained, "y"] *= 10
    before = quick(table, refit=False)
    table.loc[tested, "y"] *= 10
    after = quick(table, refit=False)
    assert np.array_equal(before.model.predict(table), after.model.predict(table))
    said = after.record.warnings + after.warnings
    [in_training] = [line for line in said if f"row {trained} " in line]
    [in_test] = [line for line in said if f"row {tested} " in line]
    assert "look mistyped" in in_training and "extreme outlier" not in " ".join(said)
    errors = (after.model.predict(table) - table["y"])[120:]
    assert "count in every model's test scores" in in_test
    assert after.test.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    expected = np.sqrt(np.mean(errors.drop(tested) ** 2))
    assert after.without_suspects.test.rmse == pytest.approx(expected)


def test_keep_outliers_sets_nothing_aside(shell, table):
    table.loc[3, "y"], table.loc[4, "a"], table.loc[[7, 30, 90], "b"] = 65535, 65535, -999
    table.loc[9, "y"] *= 10
    table.to_csv("t.csv", index=False)
    for out, option, count in [("default", "", 3), ("kept", "--keep-outliers", 0)]:
        ran = shell(f"tune t.csv --target y --out {out} --trials 3 --folds 3 --in-order {option}")
        model = load_model(f"{out}/model.rvm")
        assert len(model.excluded_rows_) == count
        assert ("Took -999" in ran.output) == bool(model.reading.codes) == (not option)
    assert model.predict(table).mean() > table["y"].drop([3, 9]).max()
    assert len(clone(model).fit(table[["a", "b"]], table["y"]).excluded_rows_) == 0
    tuned = TunedRVR(3, cv=3, keep_outliers=True).fit(table[["a", "b"]], table["y"])
    assert len(tuned.best_estimator_.excluded_rows_) == 0
    table.loc[3, "y"] = 1e300
    with pytest.raises(ValueError, match=r"1e\+300 is too large to fit"):
        quick(table, keep_outliers=True)


def test_test_rows_that_have_all_moved_are_scored(table):
    table.loc[130:, "b"] += 1000
    assert len(quick(table).predictions.row) == 30


def test_a_comparison_scores_every_model_on_all_test_rows(shell, table):
    middling = table.index[table["y"].between(10.5, 14)]
    table.loc[[middling[middling < 120][-1], middling[-1]], "y"] *= 10
    table.to_csv("t.csv", index=False)
    options = "--trials 4 --folds 3 --in-order --samplers soa --seeds 1 --workers 1"
    shell(f"compare t.csv --target y --out run {options}")
    for method in shell.json("run/result.json")["methods"].values():
        assert method["test_rmse"][0] > 15 and method["cv_score"][0] < 4


def test_the_warnings_from_python_name_rows_by_their_labels(table):
    table = table.set_axis([f"r{i}" for i in range(150)])
    mistyped = table.index[table["y"].between(10.5, 14)][-1]
    table.loc[mistyped, "y"] *= 10
    table.loc["r7", "b"] = -9999
    objective = RVMObjective(table[["a", "b"]], table["y"], cv=3)
    assert "-9999 in row r7 of 'b'" in data_warnings(objective.data)[0]
    trial = scored_at(objective, {"gamma": 0.1, "alpha": 1e-3, "noise": 1e-3}, 0)
    [warning] = model_warnings(objective.fit_trial(trial), objective.data)
    assert "mistyped" in warning and f"row {mistyped} " in warning


@pytest.mark.parametrize("is_telling", [True, False])
def test_a_rare_class_alone_does_not_make_a_model_nearly_constant(is_telling):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 2))
    y = rng.random(len(X)) < 1 / (1 + np.exp(8 - 2 * X[:, 0]))
    objective = RVMObjective(X, y if is_telling else rng.permutation(y), cv=2, max_vectors=10)
    model = objective.fit_trial(scored_at(objective, {"gamma": 0.05, "alpha": 0.1}, 0))
    assert model.predict_proba(X).std(axis=0).max() < 0.02
    assert ("nearly constant" in " ".join(model_warnings(model, objective.data))) != is_telling
