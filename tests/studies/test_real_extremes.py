"""Extreme values that are real are learned, and each harmful twin of them does no harm."""

import numpy as np
import pandas as pd
import pytest

from studies import tune

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(params=range(3))
def generator(request):
    return np.random.default_rng(request.param)


def run_tune(table, **options):
    return tune(table, "y", trials=4, folds=3, **options)


def collect_warnings(result):
    return " ".join(result.record.warnings + result.warnings)


def make_line(generator, row_count=300):
    x, z = generator.uniform(1, 10, (2, row_count))
    y = 5 + 3 * x + np.sin(z) + generator.normal(0, 0.3, row_count)
    return pd.DataFrame({"x": x, "z": z, "y": y})


def compute_line_error(result):
    new = make_line(np.random.default_rng(99), 1000)
    return np.sqrt(np.mean((result.model.predict(new) - new["y"]) ** 2))


@pytest.mark.parametrize("count", [1, 6])
def test_extreme_inputs_that_the_target_follows_are_learned(generator, count):
    table = make_line(generator)
    rise = generator.uniform(150, 250, count)
    table.loc[: count - 1, ["x", "y"]] += np.outer(rise, [1, 3])
    result = run_tune(table, in_order=True)
    predicted = result.model.predict(table[:count])
    assert predicted == pytest.approx(table["y"][:count], rel=0.05)
    assert compute_line_error(result) < 0.4 and "outlier" not in collect_warnings(result)


@pytest.mark.parametrize("value", [120.0, 65535.0])
def test_an_extreme_input_that_the_target_ignores_does_no_harm(generator, value):
    table = make_line(generator)
    table.loc[5, "x"] = value
    result = run_tune(table, in_order=True)
    assert compute_line_error(result) < 0.4
    assert f"{value:g} in row 5 of 'x'" in collect_warnings(result)


def test_a_rare_category_explains_targets_ten_times_as_large(generator):
    table = make_line(generator, 400).assign(kind="car")
    table.loc[generator.choice(400, 10, replace=False), "kind"] = "truck"
    table["y"] *= np.where(table["kind"] == "truck", 10, 1)
    result = run_tune(table)
    trucks = table[table["kind"] == "truck"]
    assert result.model.predict(trucks) == pytest.approx(trucks["y"], rel=0.15)
    assert len(result.model.excluded_rows_) == 0


def test_the_same_targets_without_the_category_are_decimal_shifts(generator):
    table = make_line(generator, 400)
    shifted = np.sort(generator.choice(320, 6, replace=False))
    table.loc[shifted, "y"] *= 10
    result = run_tune(table, in_order=True)
    assert result.model.excluded_rows_.tolist() == shifted.tolist()
    assert compute_line_error(result) < 0.4


def test_an_extreme_input_that_marks_a_rare_class_is_learned(generator):
    has_failed = generator.permutation(500) < 12
    vibration = np.where(has_failed, generator.uniform(20, 45, 500), generator.normal(2, 0.3, 500))
    table = pd.DataFrame({"vibration": vibration, "load": generator.random(500), "y": has_failed})
    new = pd.DataFrame({"vibration": [2.0, 22, 33, 44], "load": 0.5})
    assert run_tune(table).model.predict(new).tolist() == [False, True, True, True]


def test_large_losses_that_nothing_explains_stay_and_are_scored(generator):
    table = make_line(generator, 500)
    table["y"] *= generator.lognormal(0, 0.15, 500)
    losses = generator.choice(500, 15, replace=False)
    table.loc[losses, "y"] *= generator.uniform(6, 35, 15)
    result = run_tune(table, in_order=True, refit=False)
    errors = (result.model.predict(table) - table["y"])[400:]
    assert result.test.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert len(result.model.excluded_rows_) == 0
    largest = table["y"][:400].idxmax()
    assert f"in row {largest} (predicted" in collect_warnings(result)


def make_series(generator):
    days = pd.date_range("2022-01-01", periods=400)
    return pd.DataFrame({"day": days, "y": 100 + generator.normal(0, 2, 400)})


@pytest.mark.parametrize("level", [500, 1000])
def test_a_level_shift_in_the_last_rows_is_followed(generator, level):
    table = make_series(generator)
    table.loc[395:, "y"] += level - 100
    result = run_tune(table, ahead=1)
    lower, upper = (bound[-1] for bound in result.model.predict_interval(table))
    assert lower <= level <= upper and result.model.predict(table)[-1] > 0.7 * level


def test_one_spike_in_a_series_does_no_harm(generator):
    table = make_series(generator)
    table.loc[[200, 397], "y"] = 65535, 1e6
    assert run_tune(table, ahead=1).model.predict(table)[-10:] == pytest.approx(100, abs=2)


@pytest.mark.parametrize("first_row", [500, 3700])
def test_a_rare_status_that_stops_the_output_is_learned(generator, first_row):
    """From row 3700 on it occurs only in the test rows, so only the refit can learn it."""
    table = make_line(generator, 4000).assign(status="on")
    table["y"] *= generator.gamma(25, 1 / 25, 4000)
    table.loc[first_row : first_row + 29, ["status", "y"]] = "off", 0.0
    predicted = run_tune(table, in_order=True).model.predict(table[table["status"] == "off"])
    assert np.abs(predicted).mean() < 0.1 * table["y"].mean()


@pytest.mark.parametrize(("date_count", "row_count"), [(60, 10), (80, 50)])
def test_a_column_that_is_constant_within_a_date_does_not_memorise_it(
    generator, date_count, row_count
):
    dates = pd.date_range("2015-01-31", periods=date_count, freq="ME")
    first, second, shock = generator.normal(size=(3, date_count)).repeat(row_count, axis=1)
    x, noise = generator.normal(size=(2, date_count * row_count))
    table = pd.DataFrame({"date": dates.repeat(row_count), "a": first, "b": second, "x": x})
    model = run_tune(table.assign(y=x + shock + noise), time="date").model
    new = pd.DataFrame(generator.normal(size=(1000, 3)), columns=["a", "b", "x"])
    # The shocks have a standard deviation of 1, and the mean of 60 of them 0.13.
    assert np.sqrt(np.mean((model.predict(new) - new["x"]) ** 2)) < 0.35
