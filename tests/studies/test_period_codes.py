"""Period codes are times with calendar steps, and no series is read backwards."""

import numpy as np
import pandas as pd
import pytest

from rvm import load_model
from rvm.tabular import parse_periods
from studies.keywords import from_keywords
from studies.options import TuneOptions
from studies.problem import load_problem
from swarm_checks import InputError

MONTHS = pd.date_range(end="2023-12-01", periods=60, freq="MS")
QUARTERS = pd.date_range(end="2023-10-01", periods=60, freq="QS")
DAYS = pd.bdate_range(end="2023-12-29", periods=60)
# The column's name, its cells, and the time that follows the last cell.
CODES = {
    "year": ("year", range(1964, 2024), "2024"),
    "fiscal year": ("年度", range(1964, 2024), "2024"),
    "cycle": ("cycle", range(1, 61), "61"),
    "202312": ("a", MONTHS.strftime("%Y%m"), "2024-01-01"),
    "2023.01": ("a", MONTHS.strftime("%Y.%m"), "2024-01-01"),
    "2023.1": ("a", [f"{day.year}.{day.month}" for day in MONTHS], "2024-01-01"),
    "2023年12月": ("a", [f"{day.year}年{day.month}月" for day in MONTHS], "2024-01-01"),
    "2023Q4": ("a", QUARTERS.to_period("Q").astype(str), "2024-01-01"),
    "20231229": ("a", DAYS.strftime("%Y%m%d"), "2024-01-01"),
}


def build_problem(frame, **options):
    options = from_keywords(TuneOptions, frame, {"target": "y", **options})
    return load_problem(options, options, options, seed=0)


def make_series(seed, **columns):
    """Return 60 rows whose target rises from 100 by 1 per step."""
    y = 100 + np.arange(60) + np.random.default_rng(seed).normal(0, 0.5, 60)
    return pd.DataFrame({name: list(cells) for name, cells in columns.items()} | {"y": y})


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(CODES)))
def test_newest_first_file_is_forecast_forwards(shell, seed, kind):
    name, cells, expected_time = CODES[kind]
    make_series(seed, **{name: cells})[::-1].to_csv("t.csv", index=False)
    shell("tune t.csv --target y --ahead 1 --trials 2 --out run")
    shell("predict run t.csv --latest --output o.csv")
    (row,) = pd.read_csv("o.csv", dtype={"forecast_for": str}).itertuples()
    assert row.forecast_for == expected_time and row.prediction == pytest.approx(160, abs=3)
    model, frame = load_model("run/model.rvm"), pd.read_csv("t.csv")
    assert model.predict(frame)[0] == pytest.approx(row.prediction)
    assert model.predict(frame[::-1])[-1] == pytest.approx(row.prediction)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", CODES)
def test_data_frame_has_calendar_steps_in_both_directions(seed, kind):
    name, cells, _ = CODES[kind]
    frame = make_series(seed, **{name: cells})
    for ordered in (frame, frame[::-1]):
        problem = build_problem(ordered, ahead=1)
        assert np.array_equal(problem.y, frame["y"][problem.X.index + 1]) and len(problem.y) == 59
        assert problem.X.index[problem.train].max() < problem.X.index[problem.test].min()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([2023.1], ["2023-10"]),
        ([2023.09, 2023.1, 2023.11], ["2023-09", "2023-10", "2023-11"]),
        ([2022.12, 2023.1], ["2022-12", "2023-01"]),
        (["Q4 2023", "2024-q1", "2Q2024"], ["2023-10", "2024-01", "2024-04"]),
        (["2023年第四季度", "2023M12", None], ["2023-10", "2023-12", None]),
    ],
)
def test_parse_periods_returns_first_days(cells, expected):
    assert parse_periods(pd.Series(cells)).tolist() == pd.to_datetime(expected).tolist()


@pytest.mark.parametrize(
    "cells", [[202312, 202313], [20230230], [2023.25], [2023.4, 2024.1], [2023], ["2023Q5"]]
)
def test_parse_periods_rejects_other_values(cells):
    assert parse_periods(pd.Series(cells)) is None


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("serial", range(200001, 200061)),
        ("order id", MONTHS.strftime("%Y%m").astype(int)),
        ("subject", [200101 + 100 * (n // 6) + n % 6 for n in range(60)]),
        ("student", [20230101 + 100 * (n // 20) + n % 20 for n in range(60)]),
        ("length", [round(2000.01 + n // 5 / 100, 2) for n in range(60)]),
        ("mass", range(1950, 2010)),
    ],
)
def test_identifiers_and_measurements_are_no_time(name, cells):
    frame = make_series(0, **{name: cells})
    assert build_problem(frame, ahead=1).extended.history.time == ()
    noise = np.random.default_rng(0).normal(size=(2, 60))
    assert build_problem(frame.assign(x=noise[0], y=noise[1])[::-1]).split.kind == "random"


def test_decreasing_measurement_keeps_row_order():
    capacity = 2100 - np.random.default_rng(0).uniform(1, 9, 60).cumsum()
    assert build_problem(make_series(0, capacity=capacity), ahead=1).extended.history.time == ()


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("a", range(1964, 2024)),
        ("a", [f"{2022 + n // 52}-W{n % 52 + 1}" for n in range(60)]),
        ("year", MONTHS.year),
        ("elapsed time (s)", np.arange(60) / 4),
    ],
)
def test_decreasing_column_that_may_be_time_is_refused(name, cells):
    with pytest.raises(InputError, match=r"decreases from row to row.*--time"):
        build_problem(make_series(0, **{name: cells})[::-1], ahead=1)


def test_in_order_accepts_countdown_and_refuses_decreasing_dates():
    countdown = make_series(0, days_to_expiry=range(60, 0, -1))
    assert build_problem(countdown, ahead=1, in_order=True).test.max() == 58
    with pytest.raises(InputError, match="--in-order takes the first row"):
        build_problem(make_series(0, date=DAYS)[::-1], in_order=True)


@pytest.mark.parametrize("seed", range(3))
def test_forecast_uses_evenly_spaced_dates_in_any_row_order(seed):
    frame = make_series(seed, date=DAYS)
    problem = build_problem(frame.sample(frac=1, random_state=seed), ahead=1)
    assert np.array_equal(problem.y, frame["y"][problem.X.index + 1])


def test_short_series_of_years_are_forecast_forwards():
    frame = make_series(0, year=np.tile(range(2014, 2024), 6), land=np.repeat(list("abcdef"), 10))
    problem = build_problem(frame[::-1], ahead=1, group="land")
    assert np.array_equal(problem.y, frame["y"][problem.X.index + 1])


@pytest.mark.parametrize("seed", range(3))
def test_newest_first_log_with_repeated_years_tests_on_latest_rows(seed):
    walks = np.random.default_rng(seed).normal(size=(300, 4)).cumsum(axis=0)
    frame = pd.DataFrame(walks, columns=list("uvwy")).assign(year=2015 + np.arange(300) // 50)
    problem = build_problem(frame[::-1])
    assert sorted(problem.X.index[problem.test]) == list(range(240, 300))


def test_date_is_preferred_to_coarser_period_code():
    dates = pd.date_range("2020", periods=60, freq="10D")
    frame = make_series(0, month=dates.strftime("%Y%m"), date=dates)
    assert build_problem(frame, ahead=1).split.by == ("date",)


def test_predict_reports_decreasing_time_to_model_without_time_column(shell):
    frame = make_series(0, year=range(1964, 2024))
    frame.to_csv("t.csv", index=False)
    frame[::-1].to_csv("reversed.csv", index=False)
    shell("tune t.csv --target y --ahead 1 --in-order --trials 1 --out run")
    assert "decreases" not in shell("predict run t.csv --output o.csv").output
    assert "'year' decreases" in shell("predict run reversed.csv --output o.csv").output
