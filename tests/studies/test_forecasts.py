"""History, drift, several series, plans and life: from a table to the next forecast."""

import ctypes
import functools
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rvm import export_c, load_model, save_model
from studies import tune
from studies.keywords import from_keywords
from studies.options import TuneOptions
from studies.problem import load_problem
from swarm_checks import InputError

WEEK = np.array([1.1, 1.15, 1.15, 1.1, 1.2, 0.7, 0.6])


def daily(n=500, seed=0, level=lambda t: 100 + 0 * t, by_factors=True):
    """A weekly pattern, and noise of which 0.6 carries over. At best the RMSE is 3%."""
    rng, t = np.random.default_rng(seed), np.arange(n)
    noise = pd.Series(rng.normal(0, 0.03 / 0.4, n)).ewm(alpha=0.4, adjust=False).mean().to_numpy()
    shape = WEEK[t % 7] + noise
    y = level(t) * shape if by_factors else level(t) + 100 * (shape - 1)
    days = pd.date_range("2024-01-01", periods=n)
    return pd.DataFrame({"day": days, "noise": rng.normal(size=n), "y": y})


def stores(n=200, staggered=False):
    parts = [
        daily(n, seed, lambda t, size=size: size + 0 * t).assign(store=f"s{seed}")[
            seed * 12 * staggered :
        ]
        for seed, size in enumerate([20, 900, 100, 50, 300, 150])
    ]
    return pd.concat(parts, ignore_index=True)


def problem_of(table, **keywords):
    options = from_keywords(TuneOptions, table, {"target": "y", **keywords})
    return load_problem(options, options, options, seed=0)


@functools.cache
def chain():
    return tune(stores(), "y", ahead=1, group="store", trials=5)


@pytest.mark.parametrize(
    ("level", "by_factors"),
    [
        (lambda t: 100 + 0 * t, True),
        (lambda t: 100 * np.exp(t / 150), True),
        (lambda t: 100 - t, False),
        (lambda t: np.random.default_rng(5).normal(0.1, 1.5, len(t)).cumsum(), False),
    ],
    ids=["steady", "growing", "falling through 0", "wandering"],
)
def test_a_series_that_drifts_is_forecast_as_well_as_a_steady_one(level, by_factors):
    table = daily(level=level, by_factors=by_factors)
    result = tune(table, "y", ahead=1, trials=8)
    rows = np.array(result.predictions.row)
    scale = level(np.arange(500))[rows + 1] / 100 if by_factors else 1
    errors = (np.array(result.predictions.predicted) - table["y"].to_numpy()[rows + 1]) / scale
    assert np.sqrt(np.mean(errors**2)) < 1.45 * 3
    assert result.test.coverage >= 0.88 and not result.warnings and not result.record.warnings


def test_series_of_very_different_sizes_share_one_model():
    result = chain()
    assert (result.split.kind, result.split.by, result.n_train) == ("time", ["day"], 6 * 151)
    stored = pd.DataFrame(vars(result.predictions) | {"promised": 0, "covered": 0, "worst": 0})
    errors = (stored["predicted"] / stored["actual"] - 1).groupby(stored["series"]).std()
    assert len(errors) == 6 and errors.max() < 0.05
    staggered = problem_of(stores(staggered=True), ahead=1, group="store")
    assert len(staggered.train) > 0.72 * len(staggered.y)


def test_small_counts_and_a_season_without_dates_keep_up_with_a_linear_model():
    sparse = stores().assign(y=lambda table: np.random.default_rng(0).poisson(table["y"] / 200))
    counts = tune(sparse, "y", ahead=1, group="store", task="counts", trials=12)
    assert counts.test.deviance < 1.1 * counts.baselines["linear"].test.deviance
    undated = tune(daily(200)[["y"]], "y", ahead=3, trials=4)
    assert undated.test.rmse < 1.1 * undated.baselines["linear"].test.rmse


def test_a_plan_is_taken_at_the_forecasts_time(shell):
    table, rng = daily(400), np.random.default_rng(1)
    table["load"], table["holiday"] = rng.uniform(0, 1, 400), rng.choice(["no", "no", "yes"], 400)
    table["y"] += 40 * table["load"] - 30 * (table["holiday"] == "yes")
    table.to_csv("t.csv", index=False)
    shell("tune t.csv --target y --ahead 1 --known load,holiday --out run --trials 6")
    assert shell.json("run/result.json")["test"]["rmse"] < 4.5
    table.loc[399, ["y", "noise"]] = np.nan
    table.to_csv("plan.csv", index=False)
    shell("predict run plan.csv --latest --output o.csv")
    (row,) = pd.read_csv("o.csv", keep_default_na=False).itertuples()
    expected = 100 * WEEK[399 % 7] + 40 * table["load"][399] - 30 * (table["holiday"][399] == "yes")
    assert (row.forecast_for, row.note) == ("2025-02-03", "")
    assert row.prediction == pytest.approx(expected, abs=10)
    assert "names the target" in shell.refusal("tune t.csv --target y --ahead 1 --known y --out a")
    assert "needs --ahead" in shell.refusal("tune t.csv --target y --known load --out a")


@settings(max_examples=12, deadline=None)
@given(st.integers(170, 199), st.integers(0, 2**16), st.integers(1, 3))
def test_a_later_row_changes_no_earlier_rows_features_fold_or_prediction(day, seed, ahead):
    table, rng = stores(), np.random.default_rng(seed)
    now = table["day"][day]
    changed, is_later = table.copy(), table["day"] >= now
    for name in ("y", "noise"):
        changed.loc[is_later, name] = rng.standard_cauchy(is_later.sum()) * 1e3
    before, after = (problem_of(t, ahead=ahead, group="store") for t in (table, changed))
    earlier = table.index[~is_later].intersection(before.X.index)
    pd.testing.assert_frame_equal(before.X.loc[earlier], after.X.loc[earlier], check_exact=True)
    assert np.array_equal(before.y[before.train], after.y[after.train])
    folds = [p.split.take(p.train).folds(5, p.y[p.train], 0) for p in (before, after)]
    for (train, held_out), (same_train, same_held_out) in zip(*folds, strict=True):
        assert np.array_equal(train, same_train) and np.array_equal(held_out, same_held_out)
        ticks = before.split.times[before.train]
        assert ticks[train].max() + ahead < ticks[held_out].min()
    # Any row may go, or lose its values, from any day on.
    cut = table["day"] >= table["day"][seed % 200]
    changed = table.assign(y=table["y"].mask(cut, rng.choice([np.nan, 7.0], len(table))))
    changed = changed[~cut | (rng.random(len(table)) < 0.7)]
    found = np.array(chain().model.predict_all(changed))[:, ~cut[changed.index]]
    assert found == pytest.approx(np.array(chain().model.predict_all(table))[:, ~cut], rel=1e-9)


def made_of(table, **keywords):
    made = problem_of(table, ahead=1, **keywords)
    return made.X.assign(target=made.y, at=made.time_labels)


def test_gaps_and_the_order_of_the_rows_shift_no_lag():
    hours = pd.date_range("2024-05-01", periods=300, freq="h")
    values = np.random.default_rng(0).normal(size=300)
    table = pd.DataFrame({"time": hours, "y": values}).drop(index=[100, 101, 102, 200])
    made = made_of(table.sample(frac=1, random_state=0), time="time").sort_index()
    assert not {99, 199, 299} & set(made.index)
    assert np.array_equal(made["target"], values[made.index + 1])
    assert made.loc[[104, 201], "y, 2 hours ago"].tolist() == [values[104], values[199]]
    assert made.loc[105, "y, mean of the last 12 hours"] == pytest.approx(
        np.mean([*values[94:100], *values[103:106]])
    )
    assert made.loc[50, "y, slope over the last 4 hours"] == pytest.approx(
        np.polyfit(range(4), values[47:51], 1)[0]
    )
    assert made.loc[50, ["at", "hour of the forecast"]].tolist() == ["2024-05-03 03:00:00", 3]


@pytest.mark.parametrize("start", ["2024-03-25", "2024-10-21"])
@pytest.mark.parametrize("step", ["h", "15min"])
@pytest.mark.parametrize("pattern", ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M%z"])
def test_a_change_of_the_clocks_shifts_no_lag(start, step, pattern):
    stamps = pd.date_range(start, periods=900, freq=step, tz="Europe/Berlin")
    values = np.random.default_rng(0).normal(size=900)
    made = made_of(pd.DataFrame({"time": stamps.strftime(pattern), "y": values}))
    lag = made["y, 2 hours ago" if step == "h" else "y, 30 minutes ago"]
    assert np.array_equal(made["target"], values[1:]) and np.array_equal(lag[2:], values[:-3])


@pytest.mark.parametrize(
    ("freq", "last", "lag"),
    [
        ("B", "2024-05-17", "1 working day"),
        ("MS", "2032-04-01", "1 month"),
        ("QE", "2048-12-31", "3 months"),
    ],
)
def test_working_days_and_months_are_even_steps(freq, last, lag):
    days = pd.date_range("2024-01-01", periods=100, freq=freq)
    made = made_of(pd.DataFrame({"date": days, "y": np.random.default_rng(0).normal(size=100)}))
    assert made["at"].tolist() == days[1:].strftime("%Y-%m-%d").tolist()
    assert made["at"].iloc[-1] == last and f"y, {lag} ago" in made


def test_a_season_without_dates_is_found_and_history_can_be_set():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": np.tile(rng.normal(size=19), 20) + rng.normal(0, 0.3, 380)})
    assert "y, 18 steps ago" in made_of(table)
    assert problem_of(table, ahead=1, history=3).extended.history.reach == 3
    assert list(problem_of(table, ahead=1, history="none").X) == ["y"]
    with pytest.raises(InputError, match="--history takes"):
        problem_of(table, ahead=1, history="long")
    with pytest.raises(InputError, match="one row per time"):
        problem_of(stores(), ahead=1, time="day")


def test_predict_builds_the_history_from_the_file(shell):
    save_model(chain().model, "m.rvm")
    table = stores().sample(frac=1, random_state=0)
    table.to_csv("new.csv", index=False)
    shell("predict m.rvm new.csv --output all.csv")
    written = pd.read_csv("all.csv", keep_default_na=False).set_axis(table.index)
    expected = np.array(chain().model.predict_all(table)).T
    assert written[["prediction", "std", "lower", "upper"]].to_numpy() == pytest.approx(expected)
    assert (pd.to_datetime(written["forecast_for"]) - table["day"]).eq(pd.Timedelta("1D")).all()
    is_first, is_late = table["day"] == "2024-01-01", table["day"] > "2024-04-15"
    assert written["note"][is_first].str.startswith("too little history").all()
    assert set(written["note"][is_late]) == {""}

    shell("predict m.rvm new.csv --latest --output last.csv")
    latest = pd.read_csv("last.csv")
    assert latest["store"].tolist() == table["store"].unique().tolist()
    assert set(latest["forecast_for"]) == {"2024-07-19"}
    assert set(latest["prediction"]) <= set(written["prediction"])


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_a_frame_may_have_its_times_in_the_index_and_in_a_zone(zone):
    table = stores().assign(day=lambda rows: rows["day"].dt.tz_localize(zone))
    result = tune(table.set_index("day"), "y", ahead=1, group="store", trials=3)
    assert result.test.r2 > 0.99 and result.model.history_.clock.unit == "days"
    assert np.array_equal(result.model.predict(table.set_index("day")), result.model.predict(table))


def test_a_row_without_history_is_still_covered():
    table = stores()
    held = []
    for day in table["day"][100:190]:
        lower, upper = chain().model.predict_interval(table[table["day"] == day])
        actual = table["y"][table["day"] == day + pd.Timedelta("1D")].to_numpy()
        held.append((lower <= actual) & (actual <= upper))
    assert np.mean(held) > 0.88


def test_the_order_of_day_and_month_is_remembered(shell):
    table = daily(200)
    table.assign(day=table["day"].dt.strftime("%d/%m/%Y")).to_csv("t.csv", index=False)
    shell("tune t.csv --target y --ahead 1 --out run --trials 3")
    (shell.folder / "one.csv").write_text("day,noise,y\n03/04/2025,0,100\n")
    shell("predict run one.csv --output o.csv")
    assert pd.read_csv("o.csv")["forecast_for"].tolist() == ["2025-04-04"]
    with pytest.raises(InputError, match="DatetimeIndex"):
        load_model("run/model.rvm").predict(pd.read_csv("one.csv"))


def test_a_model_split_in_time_is_refitted_on_all_rows(shell):
    daily(200).to_csv("t.csv", index=False)
    line = "tune t.csv --target y --ahead 1 --out run --trials 3"
    assert "refitted on all 192 rows" in shell(line).stdout
    refitted, result = load_model("run/model.rvm"), shell.json("run/result.json")
    assert result["n_vectors"] == refitted.n_basis_functions_
    assert shell.json("run/predictions.json")["time"][-1] == "2024-07-18"
    assert "refitted" not in shell(line, "--no-refit").stdout
    assert shell.json("run/result.json")["test"] == result["test"]
    table, stored = pd.read_csv("t.csv"), shell.json("run/predictions.json")
    assert load_model("run/model.rvm").predict(table)[-2] == pytest.approx(stored["predicted"][-1])
    assert refitted.predict(table)[-2] != pytest.approx(stored["predicted"][-1])
    assert tune(daily(100), "y", shuffle=True, refit=True, trials=2).n_refit == 100


def engines(count, seed):
    rng, parts = np.random.default_rng(seed), []
    for engine, life in enumerate(rng.integers(70, 130, count)):
        cycle = np.arange(1, life + 1)
        wear = np.exp((cycle - life) / 25) + rng.normal(0, 0.1, life) + rng.normal(0, 0.1)
        parts.append(pd.DataFrame({"engine": engine, "cycle": cycle, "wear": wear}))
    return pd.concat(parts, ignore_index=True)


def test_life_is_capped_and_gains_from_history():
    options = {"group": "engine", "remaining": True, "cap": 50, "trials": 6}
    with_it, without = (tune(engines(30, 0), "cycle", history=h, **options) for h in (None, 0))
    assert with_it.split.kind == "group" and with_it.test.rmse < 0.9 * without.test.rmse
    values = np.array(with_it.model.predict_interval(engines(5, 1)))
    assert (values.min(), values.max()) == (0, 50)
    with pytest.raises(InputError, match="--cap needs --remaining"):
        tune(engines(9, 0), "cycle", cap=50)


def test_a_soft_sensor_sees_its_inputs_past_but_not_its_targets():
    feed = pd.Series(np.random.default_rng(0).normal(size=600))
    table = pd.DataFrame({"feed": feed, "y": feed.shift(2) + feed.shift(3)}).dropna()
    result = tune(table, "y", history=8, trials=5)
    assert result.split.kind == "time" and result.test.r2 > 0.9
    assert result.model.source_columns == ["feed"]


@pytest.mark.parametrize(
    "keywords", [{"task": "counts"}, {"level": lambda t: 100 - t, "by_factors": False}, {}]
)
def test_a_forecaster_saves_and_exports(keywords, gcc, tmp_path):
    task = keywords.get("task")
    table = daily(
        200, **{"level": lambda t: 50 + t} | {k: v for k, v in keywords.items() if k != "task"}
    )
    table["y"] = table["y"].round()
    model = tune(table, "y", ahead=2, trials=3, task=task).model
    save_model(model, tmp_path / "m.rvm")
    expected = np.array(model.predict_all(table)).T
    assert model.anchor and np.array_equal(
        load_model(tmp_path / "m.rvm").predict_all(table), expected.T
    )
    (tmp_path / "m.c").write_text(export_c(model).text)
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run([gcc, *flags, "m.c", "-o", "m.so", "-lm"], cwd=tmp_path, check=True)
    library = ctypes.CDLL(str(tmp_path / "m.so"))
    library.rvm_predict.restype = ctypes.c_double
    rows = model.with_history(table)[model.needed_columns][100:]
    for row, wanted in zip(rows.itertuples(index=False), expected[100:], strict=True):
        cells = [
            library.rvm_level(i, cell.encode()) if isinstance(cell, str) else cell
            for i, cell in enumerate(row)
        ]
        given, found = (ctypes.c_double * len(cells))(*cells), [ctypes.c_double() for _ in range(3)]
        mean = library.rvm_predict(given, ctypes.byref(found[0]))
        library.rvm_interval(given, *map(ctypes.byref, found[1:]))
        assert [mean, *(number.value for number in found)] == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize(
    ("seed", "ahead", "future_count", "options"),
    [(0, 1, 1, ""), (1, 1, 5, "--features promo,store"), (2, 3, 4, "--features promo,store")],
)
def test_latest_skips_future_rows_of_known_inputs(shell, seed, ahead, future_count, options):
    rng = np.random.default_rng(seed)
    days = pd.date_range("2024-01-01", periods=100 + future_count)
    table = pd.DataFrame({"day": np.tile(days, 2), "store": np.repeat(["a", "b"], len(days))})
    table["region"], table["promo"] = table["store"].str.upper(), rng.integers(0, 2, len(table))
    last_day = table["store"].map({"a": days[99], "b": days[97]})
    table["y"] = 10 + 20 * table["promo"] + rng.normal(0, 0.5, len(table))
    table["y"] = table["y"].where(table["day"] <= last_day)
    table.dropna().to_csv("t.csv", index=False)
    shell(
        f"tune t.csv --target y --ahead {ahead} --group store --known promo --trials 2 --out run "
        + options
    )
    expected = table[table["day"] == last_day + pd.Timedelta(days=ahead)]
    for rows in (table, table[table["day"] >= last_day].sample(frac=1, random_state=seed)):
        rows.to_csv("next.csv", index=False)
        shell("predict run next.csv --latest --output o.csv")
        written = pd.read_csv("o.csv").sort_values("store")
        assert written["forecast_for"].tolist() == expected["day"].astype(str).tolist()
        assert written["prediction"].tolist() == pytest.approx(
            (10 + 20 * expected["promo"]).tolist(), abs=2
        )
