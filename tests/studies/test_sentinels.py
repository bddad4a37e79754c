"""Each sentinel value is read as missing, and its real counterpart stays."""

import numpy as np
import pandas as pd
import pytest

from rvm.tabular import is_conventional_sentinel
from studies import tune
from studies.options import ReadOptions
from studies.table import read_table


@pytest.fixture(params=range(8))
def generator(request):
    return np.random.default_rng(request.param)


@pytest.fixture(params=[100, 400, 5000])
def frame(request, generator):
    row_count = request.param
    frame = pd.DataFrame(generator.uniform(1, 50, (row_count, 3)), columns=[*"abc"])
    frame["plan"] = generator.permutation(np.where(np.arange(row_count) % 8, "basic", "pro"))
    frame["region"] = generator.choice(["north", "south"], row_count)
    return frame.assign(y=2 * frame["a"] + generator.normal(size=row_count) + 5)


def read_frame(frame):
    return read_table(ReadOptions(data=frame))


def assert_kept_and_named(frame, value):
    table = read_frame(frame)
    assert table.reading.codes == {} and table.frame.notna().all(axis=None)
    assert f"--missing {value}." in table.notes[-1]


@pytest.mark.parametrize("value", [-999, 999, 9999, 65535, -200])
@pytest.mark.parametrize("column", ["a", "y"])
def test_a_sentinel_in_unrelated_rows_is_missing(frame, generator, column, value):
    frame.loc[generator.choice(len(frame), len(frame) // 20, replace=False), column] = value
    assert read_frame(frame).reading.codes == {column: (value,)}


@pytest.mark.parametrize("value", [999, -999])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_target_that_a_category_explains_stays(frame, value, is_sorted):
    frame.loc[frame["plan"] == "pro", "y"] = value
    assert_kept_and_named(frame.sort_values("plan") if is_sorted else frame, value)


def test_a_target_that_two_inputs_explain_together_stays(frame):
    frame.loc[(frame["b"] > 25) & (frame["region"] == "north"), "y"] = 999
    assert_kept_and_named(frame, 999)


@pytest.mark.parametrize("count", [3, 20])
def test_an_input_that_the_target_follows_stays(frame, generator, count):
    rows = generator.choice(len(frame), count, replace=False)
    frame.loc[rows, "a"], frame.loc[rows, "y"] = 999, 2003 + generator.normal(size=count)
    assert_kept_and_named(frame, 999)


def test_two_columns_that_a_category_explains_stay(frame):
    frame.loc[frame["plan"] == "pro", ["a", "y"]] = 999
    assert_kept_and_named(frame, 999)


@pytest.mark.parametrize("values", [(999, 999), (-200, -200), (9999.9, 999.9)])
def test_an_outage_of_two_columns_is_missing(frame, generator, values):
    for start in generator.choice(len(frame) - 5, 3):
        frame.loc[start : start + len(frame) // 30, ["a", "y"]] = values
    assert read_frame(frame).reading.codes == {"a": values[:1], "y": values[1:]}


def test_a_row_number_or_a_date_does_not_explain_an_outage(frame):
    frame["row"], frame["date"] = frame.index, pd.date_range("2000", periods=len(frame))
    frame.loc[40:60, "a"] = 9999
    assert read_frame(frame).reading.codes == {"a": (9999,)}


def test_a_negative_sentinel_may_be_more_frequent_in_some_rows(frame, generator):
    rate = np.where(frame["region"] == "north", 0.3, 0.05)
    frame.loc[generator.random(len(frame)) < rate, "a"] = -999
    assert read_frame(frame).reading.codes == {"a": (-999,)}


def test_a_value_is_missing_in_one_column_and_real_in_another(frame, generator):
    frame.loc[frame["plan"] == "pro", "y"] = 999
    frame.loc[generator.choice(len(frame), 10, replace=False), "b"] = 999
    assert read_frame(frame).reading.codes == {"b": (999,)}


def test_a_real_price_is_learned_beside_a_sentinel():
    generator = np.random.default_rng(0)
    plan, seats = (
        generator.choice(["basic", "pro"], 300, p=[0.9, 0.1]),
        generator.integers(1, 20, 300),
    )
    frame = pd.DataFrame({"plan": plan, "seats": seats})
    frame["fee"] = np.where(plan == "pro", 999, 5 * seats + generator.normal(size=300))
    frame.loc[generator.choice(300, 10, replace=False), "fee"] = -999
    result = tune(frame, "fee", trials=4)
    assert result.n_rows == 290
    rows = pd.DataFrame({"plan": ["pro", "basic"], "seats": 10})
    assert result.model.predict(rows) == pytest.approx([999, 50], rel=0.1)


def test_conventional_sentinels():
    assert all(map(is_conventional_sentinel, [-999, 99.9, np.float64(9999), 65535, -32768, -9998]))
    assert not any(map(is_conventional_sentinel, [0, 9, 9.99, 1000, -200, np.nan, np.inf]))
