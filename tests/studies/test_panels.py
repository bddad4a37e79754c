"""Rows that share a date stay on one side, and tables that are no panel keep their split."""

import numpy as np
import pandas as pd
import pytest

from studies import tune
from studies.keywords import from_keywords
from studies.options import TuneOptions
from studies.problem import load_problem

SEEDS = range(3)
ROW_ORDERS = {
    "date": lambda frame: frame.sort_values("date", ascending=False),
    "ticker": lambda frame: frame,
    "factor": lambda frame: frame.sort_values("factor"),
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
}


def build_problem(frame, **options):
    options = from_keywords(TuneOptions, frame, {"target": "y", **options})
    return load_problem(options, options, options, seed=0)


def make_panel(seed, dates=None, ticker_count=6, date_effect=1.0):
    """Return noise in which the date-level input `rate` identifies the date effect."""
    rng = np.random.default_rng(seed)
    dates = pd.bdate_range("2021-01-04", periods=60) if dates is None else dates
    ticker, index = np.divmod(np.arange(ticker_count * len(dates)), len(dates))
    rate, effect = rng.normal(size=(2, len(dates)))
    columns = {"date": np.asarray(dates)[index], "ticker": [f"T{number}" for number in ticker]}
    return pd.DataFrame(columns).assign(
        rate=rate[index],
        factor=rng.normal(size=len(index)),
        y=date_effect * effect[index] + rng.normal(0, 0.3, len(index)),
    )


def list_divisions(problem, column):
    """Return the training and held-out values of `column`, for the test split and each fold."""
    values, train = column[problem.X.index].to_numpy(), problem.train
    folds = problem.split.take(train).folds(5, problem.y[train], 0)
    divisions = [(train, problem.test), *((train[a], train[b]) for a, b in folds)]
    return [(values[a], values[b]) for a, b in divisions]


def assert_split_in_time(problem, dates):
    assert problem.split.kind == "time"
    assert np.array_equal(problem.split.groups, problem.split.times)
    assert all(train.max() < held_out.min() for train, held_out in list_divisions(problem, dates))


def assert_disjoint(problem, column):
    assert not any(set(a) & set(b) for a, b in list_divisions(problem, column))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("order", ROW_ORDERS)
@pytest.mark.parametrize(
    "options", [{}, {"group": "ticker"}, {"group": "ticker", "time": "date"}], ids=str
)
def test_panel_is_split_in_time_in_any_row_order(seed, order, options):
    frame = make_panel(seed, date_effect=seed).sample(frac=0.85, random_state=seed).sort_index()
    problem = build_problem(ROW_ORDERS[order](frame), **options)
    assert_split_in_time(problem, frame["date"])
    assert "'date'" in problem.notes[0] and "on one side" in problem.notes[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_panel_without_entity_column_is_detected_by_date_effect(seed):
    frame = make_panel(seed).drop(columns="ticker").sample(frac=0.6, random_state=seed)
    assert_split_in_time(build_problem(frame), frame["date"])


@pytest.mark.parametrize("group", [None, "ticker"])
@pytest.mark.parametrize(
    "dates",
    [
        np.arange(1990, 2020),
        pd.period_range("2015Q1", periods=20, freq="Q").astype(str),
        pd.date_range("2020", periods=30, freq="MS").strftime("%Y%m").astype(int),
    ],
    ids=["years", "quarters", "months"],
)
def test_panel_of_period_codes_is_split_in_time(dates, group):
    frame = make_panel(0, dates).sort_values("factor")
    assert_split_in_time(build_problem(frame, group=group), frame["date"])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["shuffle", "uneven dates", "missing dates"])
def test_whole_dates_are_drawn_at_random_without_usable_order(seed, kind):
    days = np.random.default_rng(seed).choice(9000, 60, replace=False)
    uneven = pd.Timestamp("1990") + pd.to_timedelta(days, "D")
    frame = make_panel(seed, uneven if kind == "uneven dates" else None).sort_values("factor")
    if kind == "missing dates":
        frame.loc[[3, 90], "date"] = pd.NaT
    frame.loc[7, "y"] = np.nan
    problem = build_problem(frame, shuffle=kind == "shuffle")
    assert (problem.split.kind, problem.split.by) == ("group", ("date",))
    assert_disjoint(problem, frame["date"].fillna(pd.Timestamp(0)))


def test_in_order_uses_dates_of_panel():
    frame = make_panel(0)
    assert_split_in_time(build_problem(frame, in_order=True), frame["date"])


def test_group_with_shuffle_holds_out_groups_and_reports_shared_dates():
    frame = make_panel(0, ticker_count=10)
    problem = build_problem(frame, group="ticker", shuffle=True)
    assert_disjoint(problem, frame["ticker"])
    assert "not for future dates" in problem.notes[0]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("time", [None, "date"])
@pytest.mark.parametrize("offset", [9, 10])
def test_consecutive_groups_stay_on_one_side(seed, time, offset):
    frame = make_panel(seed, pd.date_range("2021", periods=10), ticker_count=20)
    frame["date"] += pd.to_timedelta(frame.index // 10 * offset, "D")
    problem = build_problem(frame.sample(frac=1, random_state=seed), group="ticker", time=time)
    assert problem.split.kind == ("time" if time else "group")
    assert_disjoint(problem, frame["ticker"])


@pytest.mark.parametrize("time", [None, "date"])
def test_remaining_life_holds_out_whole_machines(time):
    frame = make_panel(0, ticker_count=10).assign(y=np.arange(600) % 60 + 1)
    problem = build_problem(frame, group="ticker", remaining=True, history="none", time=time)
    assert_disjoint(problem, frame["ticker"])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("group", [None, "site"])
@pytest.mark.parametrize(("date_count", "effect"), [(20_000, 0), (900, 0), (150, 0), (6, 1)])
def test_birth_dates_and_few_batch_dates_do_not_change_split(seed, group, date_count, effect):
    rng = np.random.default_rng(seed)
    day = rng.integers(0, date_count, 600)
    frame = pd.DataFrame(
        {
            "site": rng.choice(list("abcdefghij"), 600),
            "sex": rng.choice(["f", "m"], 600),
            "dose": rng.normal(size=600),
            "y": 3 * day / date_count + effect * np.sin(9 * day) + rng.normal(0, 0.3, 600),
        }
    )
    expected = build_problem(frame, group=group)
    dates = pd.Timestamp("1970") + pd.to_timedelta(day, "D")
    problem = build_problem(frame.assign(date=dates), group=group)
    assert problem.split.kind == expected.split.kind
    assert np.array_equal(problem.test, expected.test)


def test_hourly_series_with_date_and_hour_columns_is_no_panel():
    frame = make_panel(0, ticker_count=24).drop(columns="ticker").assign(hour=np.arange(1440) // 60)
    assert build_problem(frame, shuffle=True).split.kind == "random"


@pytest.mark.parametrize("seed", SEEDS)
def test_panel_of_noise_has_no_test_skill(seed):
    frame = make_panel(seed).sort_values("factor")
    assert tune(frame, "y", group="ticker", trials=2, seed=seed).test.r2 < 0.2


def test_panel_sorted_by_listing_date_is_split_by_observation_date():
    frame = make_panel(0, ticker_count=20)
    days = np.sort(np.random.default_rng(0).choice(9000, 20, replace=False)).repeat(60)
    frame.insert(0, "listed", pd.Timestamp("1990") + pd.to_timedelta(days, "D"))
    assert_split_in_time(build_problem(frame), frame["date"])
