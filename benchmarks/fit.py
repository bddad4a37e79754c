"""RVR beside fastrvm and sklearn-rvm: one thread, the same standardised data and gamma."""

import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fastrvm
import numpy as np
import pandas as pd
import psutil
import sklearn_rvm
from common import (
    arguments,
    geometric_mean,
    load,
    print_table,
    random_split,
    rmse,
    seconds,
    small_tables,
)
from threadpoolctl import threadpool_limits

from rvm import RVR

TRAINING_ROWS = {
    "yacht": 250,
    "energy": 614,
    "concrete": 824,
    "kin8nm": 700,
    "protein": 1200,
    "power-plant": 2000,
}


def contenders(gamma: float) -> list[Any]:
    peers = [fastrvm.RVR(gamma=gamma, fit_intercept=True), sklearn_rvm.EMRVR(gamma=gamma)]
    return [RVR(gamma=gamma), *peers]


def groups_of_tables(data: Path) -> Iterator[list[tuple[str, np.ndarray, int]]]:
    """Each table with its name and the number of rows to train on."""
    yield [(name, load(data, name), n_train) for name, n_train in TRAINING_ROWS.items()]
    yield [(name, table, int(0.8 * len(table))) for name, table in small_tables(data).items()]


def fit_rows(tables: list[tuple[str, np.ndarray, int]], seed: int) -> Iterator[list[Any]]:
    everything = []
    for name, table, n_train in tables:
        X, y, X_test, y_test = random_split(table, n_train, seed)
        y, y_test = (y - y.mean()) / y.std(), (y_test - y.mean()) / y.std()
        ratios = []
        for scale in (0.3, 1, 3):
            models = contenders(scale / X.shape[1])
            times = [seconds(model.fit, X, y) for model in models]
            for _ in range(4):  # a short fit is timed again, and its best time counts
                again = zip(models, times, strict=True)
                times = [min(t, seconds(model.fit, X, y)) if t < 1 else t for model, t in again]
            errors = [rmse(model.predict(X_test), y_test) for model in models]
            speeds = [times[1] / times[0], times[2] / times[0]]
            size = len(models[0].relevance_) / len(models[2].relevance_)
            ratios.append([1000 * times[0], *speeds, errors[0] / min(errors[1:]), size])
        everything += ratios
        yield [f"{name}, {n_train}", *geometric_mean(ratios, 0)]
    yield ["geometric mean", *geometric_mean(everything, 0)]


def on_two_cores(data: Path) -> list[Any]:
    """All of protein, on one core and on two, five times in turns."""
    X, y, *_ = random_split(load(data, "protein"), 45_730, 0)
    process, times, weights = psutil.Process(), [], set()
    cores = process.cpu_affinity()
    for count in (1, 2) * 5:
        process.cpu_affinity(cores[:count])
        times.append(seconds((model := RVR()).fit, X, y))
        weights.add(model.dual_coef_.tobytes())
    process.cpu_affinity(cores)
    one, two = np.reshape(times, (-1, 2)).T
    return [np.median(one), np.median(two), np.median(one / two), len(weights) == 1]


def everyday_errors(data: Path) -> np.ndarray:
    """For small samples of many tables, RVR's error over each peer's and over the better one's."""
    ratios = []
    for path in [*sorted(data.glob("tables/*.csv")), *sorted(data.glob("benchmark/*.csv"))]:
        table = pd.read_csv(path)
        target = table.pop(table.columns[-1])
        table = pd.get_dummies(table).astype(float)
        numbers = np.column_stack([table.fillna(table.median()), target])
        n_train = min(250, int(0.7 * len(numbers)))
        for seed, scale in enumerate((0.3, 1, 3)):
            X, y, X_test, y_test = random_split(numbers, n_train, seed, 1500)
            varies = X.std(axis=0) > 0
            y, y_test = (y - y.mean()) / y.std(), (y_test - y.mean()) / y.std()
            errors = []
            for model in contenders(scale / varies.sum()):
                model.fit(X[:, varies], y)
                errors.append(rmse(model.predict(X_test[:, varies]), y_test))
            ratios.append(errors[0] / np.array([*errors[1:], min(errors[1:])]))
    return geometric_mean(ratios, 0)


def predict_rows(data: Path, seed: int) -> Iterator[list[Any]]:
    X, y, *_ = random_split(load(data, "concrete"), 824, seed)
    many = np.random.default_rng(seed).normal(size=(1_000_000, X.shape[1]))
    for name, model in zip(("RVR", "fastrvm", "sklearn-rvm"), contenders(1 / 8), strict=True):
        model.fit(X, (y - y.mean()) / y.std())
        one, million = seconds(model.predict, X[:1], repeats=300), seconds(model.predict, many)
        tracemalloc.start()
        model.predict(many)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        yield [name, len(model.relevance_), 1e6 * one, million, peak]


if __name__ == "__main__":
    options = arguments(__doc__, seed=1)
    RVR().fit(np.eye(20), np.arange(20))  # loads the compiled code
    print_table(["One core, s", "two", "times quicker", "same model"], [on_two_cores(options.data)])
    with threadpool_limits(1):
        print_table(
            [
                "Table, rows",
                "ms",
                "times quicker than fastrvm",
                "than sklearn-rvm",
                "RMSE over the better peer's",
                "vectors over sklearn-rvm's",
            ],
            (
                row
                for group in groups_of_tables(options.data)
                for row in fit_rows(group, options.seed)
            ),
        )
        print_table(
            ["Everyday tables, RMSE over", "fastrvm's", "sklearn-rvm's", "the better one's"],
            [["geometric mean", *everyday_errors(options.data)]],
        )
        print_table(
            ["Predict", "vectors", "one row, µs", "a million rows, s", "peak MB"],
            predict_rows(options.data, options.seed),
        )
