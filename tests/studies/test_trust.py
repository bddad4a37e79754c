"""A run says when not to trust it, and a sound run says nothing."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from rvm.tabular import TableRegressor
from studies import tune
from studies.example import reactor_table
from studies.results.trust import has_gain


def plain(seed, n=300):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 3)), columns=[*"abc"])
    return table.assign(y=2 * table["a"] - table["b"] + rng.normal(size=n)), rng


@pytest.mark.parametrize("seed", range(6))
def test_a_sound_run_has_no_warning_though_a_linear_model_ties(seed):
    result = tune(plain(seed, 60 + 60 * seed)[0], "y", trials=8, seed=seed)
    assert result.warnings == []
    assert result.baselines["linear"].test.rmse == pytest.approx(result.test.rmse, rel=0.2)


def test_the_baselines_are_scored_on_the_same_rows(shell, table):
    said = shell("tune t.csv --target yield --out run --trials 6").stdout
    result, stored = shell.json("run/result.json"), shell.json("run/predictions.json")
    actual = np.array(stored["actual"])
    constant = (table["yield"].sum() - actual.sum()) / (len(table) - len(actual))
    assert set(result["baselines"]) == {"constant", "linear"}
    expected = np.sqrt(np.mean((actual - constant) ** 2))
    assert result["baselines"]["constant"]["test"]["rmse"] == pytest.approx(expected)
    assert "Linear model" in said and "With only 30 test rows" in said
    errors = np.abs(actual - stored["predicted"])
    textbook = errors.std(ddof=1) / np.sqrt(len(errors))
    assert result["test_standard_errors"]["mae"] == pytest.approx(textbook, rel=0.4)


def test_the_naive_forecasts_are_today_and_a_week_before_tomorrow():
    rng = np.random.default_rng(0)
    y = 5 * (np.arange(200) % 7 > 4) + rng.normal(size=200)
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=200), "y": y})
    for given in (table, table[["y"]]):
        result = tune(given, "y", ahead=1, trials=3)
        rows = np.array(result.predictions.row)
        for name, back in {"persistence": 0, "seasonal": 6}.items():
            expected = np.sqrt(np.mean((y[rows + 1] - y[rows - back]) ** 2))
            assert result.baselines[name].test.rmse == pytest.approx(expected)


def test_a_drift_is_the_first_thing_that_the_run_and_the_report_say(shell):
    table, _ = plain(0)
    table.loc[240:, "y"] = -table["y"]
    table.to_csv("drift.csv", index=False)
    said = shell("tune drift.csv --target y --in-order --out run --trials 6").stdout
    first, second, third = shell.json("run/result.json")["warnings"]
    assert "does not beat a constant" in first and said.startswith(f"Warning: {first}")
    assert "coverage is far below" in second and "far above the CV RMSE" in third
    page = (shell.folder / "run/report.html").read_text()
    assert page.index(first) < page.index('class="answer"') and page.count(first) == 1


def test_a_linear_model_that_clearly_wins_is_named():
    result = tune(plain(0, 600)[0], "y", trials=3, max_features=1)
    assert "does not beat a linear model" in result.warnings[0]


def test_a_class_that_is_never_predicted_is_named():
    table, rng = plain(1, 600)
    labels = np.where(rng.random(600) < 0.08, "odd", np.where(table["y"] > 0, "up", "down"))
    result = tune(table.assign(y=labels), "y", trials=4)
    assert len(result.warnings) == 1 and "never predicts the class 'odd'" in result.warnings[0]
    shares = pd.Series(labels).value_counts(normalize=True).sort_index()
    expected = log_loss(labels, [shares] * 600)
    assert result.baselines["constant"].test.log_loss == pytest.approx(expected, rel=0.05)


def test_predict_notes_doubtful_rows_and_counts_them(shell):
    shell("tune t.csv --target yield --out run --trials 4 --target-range 0:100")
    rows = reactor_table(6).dropna()[:3].reset_index(drop=True)
    rows.loc[0, "minutes"], rows.loc[1, "catalyst"] = np.nan, "Au"
    rows.to_csv("new.csv", index=False)
    assert "Doubtful: 2 of 3 rows" in shell("predict run new.csv --output o.csv").stderr
    written = pd.read_csv("o.csv", keep_default_na=False)
    assert written.columns[-1] == "note"
    assert written["note"].tolist() == ["blank: minutes", "new category: catalyst", ""]


def test_the_range_can_be_changed_without_a_new_search(shell):
    from rvm import load_model

    line = "tune t.csv --target yield --out run --trials 3 --target-range"
    for text, expected in {"none": (-np.inf, np.inf), "0:": (0, np.inf), "0:99": (0, 99)}.items():
        shell(line, text)
        assert load_model("run/model.rvm").target_range_ == expected
    assert "takes LOW:HIGH" in shell.refusal(line, "9:1")
    assert "lie outside" in shell.refusal(line, "0:1")


@pytest.mark.parametrize("seed", range(4))
def test_a_forecast_of_white_noise_is_not_trusted(seed):
    noise = np.random.default_rng(seed).normal(50, 5, 250)
    result = tune(pd.DataFrame({"y": noise}), "y", ahead=3, trials=3)
    assert "does not beat" in result.distrust[0]


def compute_jackknife_rmse(errors):
    parts = [errors, *(np.delete(errors, index) for index in range(len(errors)))]
    return np.array([np.sqrt(np.mean(part**2)) for part in parts])


@pytest.mark.parametrize("row_count", [5, 10, 20])
def test_a_gain_is_significant_for_an_accurate_model_and_rarely_by_chance(row_count):
    signal, noise = np.random.default_rng(row_count).normal(size=(2, 200, row_count))

    def compute_gain_rate(errors, baseline_errors):
        losses = (map(compute_jackknife_rmse, rows) for rows in (errors, baseline_errors))
        return np.mean(list(map(has_gain, *losses, strict=True)))

    assert compute_gain_rate(0.2 * noise, signal + 0.2 * noise) > 0.93
    assert compute_gain_rate(noise + 0.2 * signal, noise) < 0.08


@pytest.mark.parametrize("seed", range(4))
def test_an_accurate_model_with_few_test_rows_is_trusted(seed):
    table, rng = plain(seed, 30 + 5 * seed)
    result = tune(table.assign(y=5 * table["a"] + rng.normal(size=len(table))), "y", trials=3)
    assert result.n_test <= 10
    assert not any("beats a constant" in r or "beat a constant" in r for r in result.distrust)


def test_an_insignificant_gain_on_few_test_rows_is_reported_as_undecided():
    reasons = []
    for seed in range(4):
        table, rng = plain(seed, 40)
        result = tune(table.assign(y=table["a"] + rng.normal(size=40)), "y", trials=3)
        reasons += result.distrust
    assert any(reason.startswith("There are too few test rows (8)") for reason in reasons)


def test_widened_intervals_are_a_reason_for_distrust(monkeypatch):
    predict_all = TableRegressor.predict_all

    def predict_widened(model, X, coverage=0.95):
        mean, std, *bounds = predict_all(model, X, coverage)
        return mean, std, *((mean + 4 * (bound.T - mean)).T for bound in bounds)

    monkeypatch.setattr(TableRegressor, "predict_all", predict_widened)
    (reason,) = tune(plain(0)[0], "y", trials=3).distrust
    assert "far too wide" in reason
