"""Forecasts beside naive ones, ridge and CatBoost on lags, and AutoETS; and the engines' life.

Every method trains on the rows before `tune`'s test rows, and is scored on those.
`--only` takes part of a job's name, and `--cache` a file that keeps the peers' results.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from common import arguments, geometric_mean, print_table, rmse
from sklearn.linear_model import RidgeCV

from studies import tune
from studies.keywords import from_keywords
from studies.options import TuneOptions
from studies.problem import load_problem
from studies.table import read_table

ETS_ROWS, ETS_ORIGINS = 3000, 300


class Job(NamedTuple):
    file: str
    target: str
    ahead: int
    season: int
    options: dict[str, Any] = {}


BIKES = {"drop": ["casual", "registered"]}
JOBS = {
    "wind, 1 day *": Job("seattle-weather.csv", "wind", 1, 7),
    "bikes, 1 day *": Job("day.csv", "cnt", 1, 7, BIKES),
    "bikes as counts, 1 day *": Job("day.csv", "cnt", 1, 7, BIKES | {"task": "counts"}),
    "benzene, 1 hour *": Job("AirQualityUCI.csv", "C6H6(GT)", 1, 24),
    "debutanizer, 5 steps *": Job("debutanizer_data.txt", "column 8", 5, 1),
    "turbine, 10 minutes *": Job("T1.csv", "ActivePower", 1, 144),
    "temperature, 1 day": Job("seattle-weather.csv", "temp_max", 1, 7),
    "temperature, 7 days": Job("seattle-weather.csv", "temp_max", 7, 7),
    "benzene, 24 hours": Job("AirQualityUCI.csv", "C6H6(GT)", 24, 24),
    "Beijing's AQI, 1 day": Job("beijing-air-quality.xlsx", "AQI", 1, 7),
    "turbine, 1 hour": Job("T1.csv", "ActivePower", 6, 144),
    "debutanizer, 1 step": Job("debutanizer_data.txt", "column 8", 1, 1),
}


def boosted(X: Any, y: Any, X_test: Any) -> np.ndarray:
    from catboost import CatBoostRegressor

    return CatBoostRegressor(verbose=0, allow_writing_files=False).fit(X, y).predict(X_test)


def peers(path: Path, job: Job) -> dict[str, Any]:
    """The RMSE of ridge and CatBoost, and AutoETS's forecasts from some of the test rows."""
    options = {"target": job.target, "ahead": job.ahead, "history": "none", **job.options}
    given = from_keywords(TuneOptions, path, options)
    problem, frame = load_problem(given, given, given, seed=0), read_table(given).frame
    ticks = pd.Index(problem.split.times.astype(int))
    # The rows that have no target are history too, and they stand between the others.
    places = pd.Series(ticks, problem.X.index).reindex(frame.index)
    places = places.ffill() + places.isna().groupby(places.notna().cumsum()).cumsum()
    series = frame[job.target].groupby(places).last().reindex(range(ticks.max() + 1))
    lags = {*range(1, 15), *(k * job.season - job.ahead % job.season for k in (1, 2, 7))} - {0}
    X = pd.get_dummies(problem.X).astype(float).reset_index(drop=True)
    for lag in sorted(lag for lag in lags if lag < len(problem.train) / 4):
        X[f"lag {lag}"] = series.ffill().shift(lag)[ticks].to_numpy()
    for window in (7, 28):
        X[f"mean {window}"] = series.ffill().rolling(window, 1).mean()[ticks].to_numpy()
    if job.season > 1:
        dates = pd.to_datetime(pd.Series(problem.time_labels))
        calendar = pd.DataFrame({"on": dates.dt.day_of_week, "at": dates.dt.hour})
        X = X.join(calendar).join(pd.get_dummies(calendar.astype(str)).astype(float))
    train, test, y = problem.train, problem.test, problem.y
    scaled = ((X - X.iloc[train].mean()) / X.iloc[train].std().replace(0, 1)).fillna(0).to_numpy()
    ridge = RidgeCV(np.logspace(-4, 4, 17)).fit(scaled[train], y[train]).predict(scaled[test])
    origins = test[:: len(test) // ETS_ORIGINS + 1]
    return {
        "ridge": rmse(ridge, y[test]),
        "boosting": rmse(boosted(X.iloc[train], y[train], X.iloc[test]), y[test]),
        "rows": problem.X.index[origins].tolist(),
        "actual": y[origins].tolist(),
        "ets": ets(series.ffill().bfill().to_numpy(), ticks[train].max(), ticks[origins], job),
    }


def ets(values: np.ndarray, last: int, origins: Any, job: Job) -> list[float]:
    """Fitted once, on the end of the training rows, and then run forward to each origin."""
    from statsforecast.models import AutoETS

    first = max(last - ETS_ROWS, 0)
    model = AutoETS(job.season if job.season <= 24 else 1).fit(values[first : last + 1])
    return [float(model.forward(values[first : t + 1], job.ahead)["mean"][-1]) for t in origins]


def forecast_rows(data: Path, only: str, cache: Path | None) -> Iterator[list[Any]]:
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    ratios: dict[str, list[float]] = {}
    for name, job in JOBS.items():
        if only not in name:
            continue
        path = data / "as-saved" / job.file
        peer = known[name] = known.get(name) or peers(path, job)
        if cache:
            cache.write_text(json.dumps(known))
        result = tune(path, job.target, ahead=job.ahead, refit=False, **job.options)
        errors = {key: result.baselines[key].test.rmse for key in ("persistence", "seasonal")}
        errors |= {key: peer[key] for key in ("ridge", "boosting")}
        best = min(errors, key=errors.__getitem__)
        given = from_keywords(
            TuneOptions, path, {"target": job.target, "ahead": job.ahead, **job.options}
        )
        ours = result.model.predict(load_problem(given, given, given, 0).X.loc[peer["rows"]])
        over_ets = rmse(ours, peer["actual"]) / rmse(np.array(peer["ets"]), peer["actual"])
        ratios[name] = [result.test.rmse / errors[best], over_ets]
        size = result.n_vectors
        yield [name, result.test.rmse, best, *ratios[name], size]
    for title, mark in {"Used for tuning (*)": "*", "Held out": "", "All": None}.items():
        if own := [r for name, r in ratios.items() if mark is None or ("*" in name) == bool(mark)]:
            yield [title, "", "", *geometric_mean(own, 0), ""]


def predict_official_engines(data: Path) -> tuple[Any, ...]:
    """Return C-MAPSS FD001's truth, prediction and bounds for each test engine, and the size."""
    folder = data / "as-saved"
    result = tune(folder / "train_FD001.txt", 2, group=1, remaining=True, cap=125)
    test = pd.read_csv(folder / "test_FD001.txt", sep=r"\s+", header=None)
    test.columns = [f"column {number + 1}" for number in test]
    is_last = ~test["column 1"].duplicated(keep="last").to_numpy()
    mean, _, lower, upper = (part[is_last] for part in result.model.predict_all(test))
    truth = np.minimum(np.loadtxt(folder / "RUL_FD001.txt"), 125)
    return truth, mean, lower, upper, result.n_vectors


def life_rows(data: Path) -> Iterator[list[Any]]:
    truth, mean, lower, upper, size = predict_official_engines(data)
    yield [rmse(mean, truth), (upper - lower)[truth <= 25].mean(), size]


def soft_sensor_rows(data: Path) -> Iterator[list[Any]]:
    for history in ("none", "auto"):
        test = tune(data / "as-saved" / "debutanizer_data.txt", "last", history=history).test
        yield [history, test.rmse, test.r2]


if __name__ == "__main__":
    options = arguments(__doc__, only="", cache="", parts="forecasts,life,sensor")
    if "forecasts" in options.parts:
        header = ["Series", "RMSE", "best plain peer", "RMSE over that", "over AutoETS's"]
        rows = forecast_rows(
            options.data, options.only, Path(options.cache) if options.cache else None
        )
        print_table([*header, "basis functions"], rows)
    if "life" in options.parts:
        header = ["RMSE", "width in the last 25 cycles", "basis functions"]
        print_table(header, life_rows(options.data))
    if "sensor" in options.parts:
        print_table(["--history", "RMSE", "R²"], soft_sensor_rows(options.data))
