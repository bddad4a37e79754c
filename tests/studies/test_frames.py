"""Typed columns give the same table and predictions from every data frame library and file."""

import datetime as dt
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rvm import RVR
from rvm.io import save_model
from rvm.tabular import Clock, History, Reading, as_frame, make_table_model
from studies import TunedRVR, tune
from studies.options import ReadOptions
from studies.output import OutputFolder
from studies.predicting.rows import predict_file
from studies.table import read_table
from swarm_checks import InputError

ROW_COUNT = 30
DAYS = pd.date_range("2023-02-01", periods=ROW_COUNT, name="day")
NOISE = np.random.default_rng(0).normal(size=ROW_COUNT)
GENERATORS = {
    "float": lambda rng: round(rng.normal(), 4),
    "integer": lambda rng: int(rng.integers(-50, 50)),
    "decimal": lambda rng: Decimal(int(rng.integers(1000, 9000))).scaleb(-3),
    "text": lambda rng: str(rng.choice(["oak", "ash", "elm"])),
    "percentage": lambda rng: f"{rng.integers(1, 99)}%",
    "duration": lambda rng: dt.timedelta(seconds=int(rng.integers(1, 200_000))),
    "date": lambda rng: dt.date(2020, 1, 1) + dt.timedelta(int(rng.integers(900))),
    "datetime": lambda rng: dt.datetime(2020, 1, 1) + dt.timedelta(hours=int(rng.integers(9000))),
}


def make_frames(table):
    return {
        "NumPy-backed pandas": table.to_pandas(),
        "Arrow-backed pandas": table.to_pandas(types_mapper=pd.ArrowDtype),
        "polars": pl.from_arrow(table),
        "pyarrow": table,
    }


def write_parquet(table, directory):
    pq.write_table(table, path := directory / "t.parquet")
    return path


def write_files(table, directory):
    workbook = openpyxl.Workbook()
    for row in [table.column_names, *(list(row.values()) for row in table.to_pylist())]:
        workbook.active.append(row)
    workbook.save(directory / "t.xlsx")
    frame = table.to_pandas()
    seconds = {name: c.dt.total_seconds() for name, c in frame.items() if c.dtype.kind == "m"}
    frame.assign(**seconds).to_csv(directory / "t.csv", index=False)
    paths = [write_parquet(table, directory), directory / "t.xlsx", directory / "t.csv"]
    return {path.suffix: path for path in paths}


def read_frame(data, **options):
    return read_table(ReadOptions(data=data, **options)).frame.reset_index(drop=True)


def predict_from_file(model, path):
    save_model(model, model_path := path.with_name("model.json"))
    output = path.with_name("predictions.csv")
    predict_file(OutputFolder(model_path), ReadOptions(data=path), output, 0.95, latest=False)
    return pd.read_csv(output)


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(
    kinds=st.sets(st.sampled_from(list(GENERATORS)), min_size=3),
    missing_share=st.sampled_from([0, 0.2]),
    seed=st.integers(0, 2**16),
)
def test_every_source_gives_the_same_columns_and_predictions(
    tmp_path_factory, kinds, missing_share, seed
):
    rng = np.random.default_rng(seed)
    columns = {
        kind: [None if rng.random() < missing_share else generate(rng) for _ in range(ROW_COUNT)]
        for kind, generate in GENERATORS.items()
        if kind in kinds
    }
    table = pa.table(columns | {"y": NOISE.round(4)})
    frames, files = make_frames(table), write_files(table, tmp_path_factory.mktemp("sources"))
    expected = read_frame(files[".csv"])
    for name, source in (frames | files).items():
        actual = read_frame(source)
        assert [t.kind for t in actual.dtypes] == [t.kind for t in expected.dtypes], name
        pd.testing.assert_frame_equal(actual, expected, check_dtype=False, obj=name)

    X = expected.drop(columns=["y", "date", "datetime"], errors="ignore")
    reading = Reading(columns=tuple(expected), target="y")
    model = make_table_model(RVR(), reading=reading).fit(X, expected["y"])
    predictions = model.predict(X)
    for name, frame in frames.items():
        np.testing.assert_allclose(model.predict(frame), predictions, err_msg=name)
    for name, path in files.items():
        actual = predict_from_file(model, path)["prediction"]
        np.testing.assert_allclose(actual, predictions, err_msg=name)


def test_numpy_backed_frame_is_not_copied():
    frame = pd.DataFrame({"a": NOISE.astype("float32"), "b": "oak", "c": DAYS, "d": True})
    frame["e"] = frame["b"].astype(object)
    assert as_frame(frame) is frame


def test_conversion_leaves_the_callers_frame_unchanged():
    frame = pd.DataFrame({"wait": pd.to_timedelta([1, None], unit="min")})
    np.testing.assert_equal(as_frame(frame)["wait"].tolist(), [60, np.nan])
    assert frame["wait"].dtype.kind == "m"


@pytest.mark.parametrize(
    ("values", "arrow_type", "expected"),
    [
        ([2**60 + 1], pa.int64(), 2**60 + 1),
        ([Decimal(2**70 + 1)], pa.decimal128(38, 0), 2**70 + 1),
        ([True], pa.bool_(), True),
        (["oak"], pa.string_view(), "oak"),
        ([90], pa.duration("s"), 90),
        ([1500], pa.duration("ms"), 1.5),
        ([0], pa.timestamp("ms", "Asia/Tokyo"), pd.Timestamp("1970-01-01 09:00+09:00")),
    ],
)
def test_arrow_values_and_nulls_are_preserved(values, arrow_type, expected):
    frames = make_frames(pa.table({"c": pa.array([*values, None], arrow_type)}))
    del frames["NumPy-backed pandas"]  # pyarrow has already rounded its integers
    for name, frame in frames.items():
        value, null = as_frame(frame)["c"].tolist()
        assert (value, pd.isna(null)) == (expected, True), name


@pytest.mark.parametrize("name", ["Arrow-backed pandas", "polars", "pyarrow"])
def test_tuned_estimator_ignores_nested_columns_and_uses_durations(name):
    seconds = np.arange(ROW_COUNT) * 7 % 31 * 60
    columns = {
        "wait": pa.array(seconds, pa.duration("s")),
        "wood": ["oak", "ash"] * (ROW_COUNT // 2),
        "list": [[1, 2]] * ROW_COUNT,
        "record": [{"a": 1}] * ROW_COUNT,
    }
    X, y = make_frames(pa.table(columns))[name], seconds + NOISE / 10
    assert list(read_frame(X)) == ["wait", "wood"]
    assert TunedRVR(1, cv=2).fit(X, y).score(X, y) > 0.99


@pytest.mark.filterwarnings("ignore:Determining the column names of a LazyFrame")
def test_unreadable_frames_are_refused():
    with pytest.raises(InputError, match="Cannot read the LazyFrame"):
        as_frame(pl.LazyFrame({"a": [1]}))
    with pytest.raises(InputError, match="'a'"):
        as_frame(pa.table([[1], [2]], names=["a", "a"]))


def test_categories_spelled_in_digits_are_labels(tmp_path):
    labels = ["010", "20", "30"] * 10
    table = pa.table({"site": pa.array(labels).dictionary_encode(), "y": NOISE})
    for source in [*make_frames(table).values(), write_parquet(table, tmp_path)]:
        assert read_frame(source)["site"].tolist() == labels
    pd.DataFrame({"site": pd.Categorical([10, 20, 30] * 10)}).to_parquet(tmp_path / "t.parquet")
    assert read_frame(tmp_path / "t.parquet")["site"].dtype == "category"


@pytest.mark.parametrize("reading", [None, Reading()])
def test_model_of_numbers_accepts_categories_spelled_in_digits(reading):
    X = pd.DataFrame({"site": [10, 20, 30] * 10})
    model = make_table_model(RVR(), reading=reading).fit(X, X["site"] + NOISE)
    categorical = pl.DataFrame(X).cast(pl.String).cast(pl.Categorical)
    np.testing.assert_array_equal(model.predict(categorical), model.predict(X))


def test_model_with_durations_as_labels_matches_a_duration_column(tmp_path):
    X = pd.DataFrame({"wait": pd.to_timedelta([5, 90, 2000] * 10, unit="min")})
    labels = X.map(str)
    model = make_table_model(RVR(), reading=Reading()).fit(labels, [1, 9, 4] * 10 + NOISE)
    expected = model.predict(labels)
    np.testing.assert_array_equal(model.predict(X), expected)
    written = predict_from_file(model, write_parquet(pa.table(X), tmp_path))
    np.testing.assert_allclose(written["prediction"], expected)


def test_duration_objects_are_seconds():
    cells = [dt.timedelta(minutes=1), np.timedelta64(2, "m"), np.timedelta64("NaT", "s"), pd.NaT]
    frame = as_frame(pd.DataFrame({"wait": pd.Series(cells, dtype=object)}))
    np.testing.assert_equal(frame["wait"].tolist(), [60, 120, np.nan, np.nan])


def test_decimal_comma_does_not_apply_to_decimals():
    cells = pd.DataFrame({"typed": [Decimal("2.125"), None], "mixed": [Decimal("2.125"), "2,5"]})
    frame = read_frame(cells, decimal=",")
    np.testing.assert_equal(frame.to_numpy(), [[2.125, 2.125], [np.nan, 2.5]])


@pytest.mark.parametrize("missing", [None, ["-999.9"]])
def test_float32_sentinel_is_missing_in_training(tmp_path, missing):
    is_sentinel = np.arange(ROW_COUNT) % 7 == 0
    table = pa.table({"x": np.where(is_sentinel, -999.9, NOISE).astype("float32")})
    for source in [*make_frames(table).values(), write_parquet(table, tmp_path)]:
        np.testing.assert_array_equal(read_frame(source, missing=missing)["x"].isna(), is_sentinel)


@pytest.mark.parametrize("sentinel", [-999.9, float(np.float32(-999.9)), 2**31 - 1])
def test_float32_sentinel_is_missing_in_new_rows(tmp_path, sentinel):
    reading = Reading(columns=("x",), codes={"x": (sentinel,)})
    model = make_table_model(RVR(), reading=reading).fit(pd.DataFrame({"x": NOISE}), NOISE)
    table = pa.table({"x": np.array([sentinel], "float32")})
    expected = model.predict(pd.DataFrame({"x": [np.nan]}))
    np.testing.assert_allclose(model.predict(table), expected)
    written = predict_from_file(model, write_parquet(table, tmp_path))
    np.testing.assert_allclose(written["prediction"], expected)


INDEXES = {
    "dates": pd.Index(DAYS.date, name="day"),
    "Arrow dates": DAYS.astype("timestamp[s][pyarrow]").astype("date32[pyarrow]"),
    "zoned": DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo"),
    "unnamed periods": DAYS.to_period("D").rename(None),
    "two levels": pd.MultiIndex.from_arrays([["north"] * ROW_COUNT, DAYS], names=["site", "day"]),
}


@pytest.mark.parametrize("kind", INDEXES)
def test_index_of_dates_is_a_column(tmp_path, kind):
    frame = pd.DataFrame({"y": NOISE}, INDEXES[kind])
    frame.to_parquet(tmp_path / "t.parquet")
    names = [name or "index" for name in frame.index.names]
    for source in (frame, tmp_path / "t.parquet"):
        actual = read_frame(source)
        assert list(actual) == [*names, "y"]
        assert actual[names[-1]].tolist() == DAYS.tolist()
    history = History(clock=Clock("seconds", 86_400), time=(names[-1],))
    assert history.moments_in(as_frame(frame)).tolist() == DAYS.tolist()


def test_index_with_a_columns_name_must_equal_that_column():
    frame = pd.DataFrame({"day": DAYS, "y": NOISE}).set_index("day", drop=False)
    assert list(read_frame(frame)) == ["day", "y"]
    with pytest.raises(InputError, match="Two columns are named 'day'"):
        read_frame(frame.assign(day=1))


def test_forecast_finds_its_series_and_time_in_the_index():
    index = pd.MultiIndex.from_product([["north", "south"], DAYS], names=["site", "day"])
    frame = pd.DataFrame({"y": np.concatenate([NOISE, NOISE[::-1]]).cumsum()}, index)
    model = tune(frame, target="y", group="site", ahead=1, trials=1).model
    expected = model.predict(frame.reset_index())
    np.testing.assert_allclose(model.predict(frame), expected)
    np.testing.assert_allclose(model.predict(pa.table(frame.reset_index())), expected)


def test_clock_of_durations_reads_a_duration_column():
    frame = pd.DataFrame({"elapsed": pd.to_timedelta([1, 2], unit="min")})
    history = History(clock=Clock("durations", 60), time=("elapsed",))
    assert history.moments_in(as_frame(frame)).tolist() == frame["elapsed"].tolist()


def test_named_range_index_in_parquet_spans_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr("studies.table.reader._CHUNK_CELLS", 1)
    frame = pd.DataFrame({"y": 1.5}, pd.RangeIndex(9000, 0, -4, name="depth"))
    frame.to_parquet(tmp_path / "t.parquet")
    assert read_frame(tmp_path / "t.parquet")["depth"].tolist() == frame.index.tolist()
    filtered = pq.read_table(tmp_path / "t.parquet").slice(5)
    assert list(read_frame(write_parquet(filtered, tmp_path))) == ["y"]


def test_unusual_column_names_in_parquet(tmp_path):
    def read_names(*names):
        return list(read_frame(write_parquet(pa.table([NOISE] * len(names), names), tmp_path)))

    assert read_names("a", "", "a.b") == ["a", "column 2", "a.b"]
    assert read_names("#", "y") == ["#", "y"]
    with pytest.raises(InputError, match="Two columns are named 'a'"):
        read_names("a", "a")


def test_predict_echoes_parquet_dates_without_a_time(tmp_path):
    model = make_table_model(RVR()).fit(pd.DataFrame({"x": NOISE}), NOISE)
    path = write_parquet(pa.table({"day": [dt.date(2023, 2, 1)], "x": [0.5]}), tmp_path)
    assert predict_from_file(model, path)["day"].tolist() == ["2023-02-01"]


def test_model_tuned_on_a_boolean_frame_column_predicts_from_every_file(tmp_path):
    generator = np.random.default_rng(0)
    table = pa.table({"x": generator.normal(size=60), "heated": generator.random(60) < 0.5})
    frame = table.to_pandas()
    y = frame["x"] + 3 * frame["heated"]
    model = tune(frame.assign(y=y), "y", trials=2, folds=2).model
    for path in write_files(table, tmp_path).values():
        assert predict_from_file(model, path)["prediction"].tolist() == pytest.approx(y, abs=0.05)
