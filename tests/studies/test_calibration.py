"""The intervals of `tune`, against the known noise of simulated data."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rvm import load_model
from rvm.tabular import RECENT_ERRORS, Steps
from rvm.tabular.history import compute_error_ratios
from studies import tune

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "interval_families.py"))
measure_intervals = BENCHMARK["measure_intervals"]


@pytest.mark.parametrize("family", BENCHMARK["FAMILIES"])
def test_every_family_is_covered_at_about_the_oracles_width(family):
    coverage, width, *_ = measure_intervals(family, seed=1, row_count=500, trials=6)
    assert 0.82 <= coverage <= 0.96 and width <= 1.5


@pytest.mark.parametrize("family", ["Gaussian noise", "no signal", "multiplicative noise"])
@pytest.mark.parametrize("row_count", [12, 20, 40])
def test_a_small_table_is_at_most_three_times_as_wide_as_needed(family, row_count):
    assert measure_intervals(family, seed=1, row_count=row_count, trials=6)[-1] <= 3


@pytest.mark.parametrize("seed", range(3))
def test_a_prediction_is_the_mean_of_a_target_with_many_zeros(seed):
    table = BENCHMARK["simulate_zero_inflation"](np.random.default_rng(seed), 500).table
    model = tune(table, "y", trials=4, refit=True).model
    assert model.predict(table).mean() == pytest.approx(table["y"].mean(), rel=0.1)


TRENDS = {
    "linear": lambda t: 5 - 2 * t,
    "accelerating": lambda t: 5 - t - 0.6 * t**2,
    "slowing": lambda t: 3 * np.sqrt(t + 0.3),
}


@pytest.mark.parametrize("shape", TRENDS)
@pytest.mark.parametrize("seed", range(2))
def test_the_interval_grows_beyond_the_range_and_covers_a_steady_trend(shape, seed):
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, 100)
    table = pd.DataFrame({"dose": t, "y": TRENDS[shape](t) + rng.normal(0, 0.03, 100)})
    model = tune(table, "y", trials=6, shuffle=True).model
    doses = np.array([0.5, 2, 3, 6, 20])
    lower, upper = model.predict_interval(pd.DataFrame({"dose": doses}))
    truth = TRENDS[shape](doses)
    assert ((lower <= truth) & (truth <= upper))[:3].all()
    assert (np.diff(upper - lower) > 0).all() and upper[0] - lower[0] < 0.2


def test_the_linear_kernel_predicts_what_its_coefficients_say():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((100, 2)), columns=["a", "b"])
    table["y"] = np.exp(2 * table["a"]) - 9 * table["b"] + rng.normal(0, 0.1, 100)
    model = tune(table, "y", kernel="linear", trials=4).model
    far = pd.DataFrame({"a": [3.0, -20, 500], "b": [0.5, 8, -40]})
    assert model.predict(far) == pytest.approx(model.intercept_ + far @ model.coef_)


def test_the_error_ratio_is_an_exponential_mean_of_the_errors_known_so_far():
    rng = np.random.default_rng(0)
    series, ticks, sizes = np.repeat([0, 1], 30), np.tile(np.arange(30), 2), rng.exponential(1, 60)
    sizes[7] = np.nan
    expected, decay = np.empty(60), 0.5 ** (1 / 5)
    for row, tick in enumerate(ticks):
        mean = 1.0
        for size in sizes[row - tick : max(row - 2, row - tick)]:  # known three steps later
            mean = decay * mean + (1 - decay) * (1 if np.isnan(size) else size)
        expected[row] = 0.1 + 0.9 * mean
    order = rng.permutation(60)
    found = compute_error_ratios(sizes[order], 5, Steps(series[order], ticks[order]), ahead=3)
    assert found == pytest.approx(expected[order])


def test_a_forecast_widens_with_its_own_series_recent_errors_in_every_interface(shell):
    rng = np.random.default_rng(0)
    days = np.tile(pd.date_range("2022-01-01", periods=500), 2)
    table = pd.DataFrame({"day": days, "site": np.repeat(["calm", "rough"], 500)})
    table["y"] = np.cumsum(rng.normal(size=1000) * np.where(table.index >= 850, 4, 1))
    table[table["day"] < days[300]].to_csv("train.csv", index=False)
    table.to_csv("all.csv", index=False)
    shell("tune train.csv --target y --ahead 1 --group site --trials 4 --out run")
    shell("predict run all.csv --latest --output latest.csv")
    latest, model = pd.read_csv("latest.csv"), load_model("run/model.rvm")
    assert list(latest["upper"] - latest["lower"]) == pytest.approx([3.92, 4 * 3.92], rel=0.35)
    lower, upper = model.predict_interval(table)
    assert list(latest["upper"]) == pytest.approx(upper[[499, 999]])
    # A row's interval uses no later row.
    assert np.array_equal(model.predict_interval(table[:900])[0], lower[:900])
    assert model.needed_columns[-1] == RECENT_ERRORS in model.with_history(table)
