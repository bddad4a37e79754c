"""What the benchmarks share: arguments, tables of data, timing and printing."""

import argparse
import json
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import optuna
import pandas as pd

from studies.options import ColumnOptions, ReadOptions, SplitOptions
from studies.problem import Problem, load_problem


def quiet() -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")


def arguments(description: str | None, *, data: bool = True, **defaults: Any) -> argparse.Namespace:
    quiet()
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=Path, help="the folder with benchmark/ and as-saved/")
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    return parser.parse_args()


def load(data: Path, name: str) -> np.ndarray:
    """The last column is the target."""
    return pd.read_csv(data / "benchmark" / f"{name}.csv").to_numpy(float)


def small_tables(data: Path) -> dict[str, np.ndarray]:
    """The last eight numeric columns of five tables that everyday.py holds out."""
    found = {}
    for name in ("bodies", "earthquakes", "fuel", "schools", "wages"):
        numbers = pd.read_csv(data / "tables" / f"{name}.csv").select_dtypes("number").dropna()
        found[name] = np.random.default_rng(3).permutation(numbers.to_numpy(float))[:, -8:]
    return found


def problem_of(table: Path) -> Problem:
    """The rows and the split that `tune --target last` uses."""
    return load_problem(
        ReadOptions(data=table), ColumnOptions(target="last"), SplitOptions(), seed=0
    )


def random_split(
    table: np.ndarray, n_train: int, seed: int, n_test: int = 2000
) -> tuple[np.ndarray, ...]:
    rows = np.random.default_rng(seed).permutation(len(table))
    return _parts(table, rows[:n_train], rows[n_train : n_train + n_test])


def standard_split(
    data: Path, name: str, split: int, most_rows: int | None = None
) -> tuple[np.ndarray, ...]:
    """One of the 20 published splits; protein has none, so it gets random ones like them."""
    table, rng = load(data, name), np.random.default_rng(split)
    known = json.loads((data / "benchmark" / "test-rows.json").read_text())
    test = np.array(known[name][split]) if name in known else rng.permutation(len(table))[::10]
    train = np.delete(np.arange(len(table)), test)
    if most_rows and len(train) > most_rows:
        train = rng.permutation(train)[:most_rows]
    return _parts(table, train, test)


def _parts(table: np.ndarray, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, ...]:
    """X, y, X_test, y_test, with the features standardised by the training rows."""
    X, y = table[:, :-1], table[:, -1]
    X = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
    return X[train], y[train], X[test], y[test]


def rmse(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def geometric_mean(values: Any, axis: int | None = None) -> Any:
    return np.exp(np.mean(np.log(values), axis=axis))


def seconds(function: Callable[..., Any], *args: Any, repeats: int = 1) -> float:
    """The quickest of some calls."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function(*args)
        times.append(time.perf_counter() - started)
    return min(times)


def in_parallel(function: Callable[..., Any], jobs: Iterable[Sequence[Any]]) -> dict[Any, Any]:
    """Each job's result, by job. Only for work that is not timed."""

    def run(job: Sequence[Any]) -> Any:
        quiet()
        return function(*job)

    jobs = list(dict.fromkeys(jobs))
    results = joblib.Parallel(n_jobs=-1)(joblib.delayed(run)(job) for job in jobs)
    return dict(zip(jobs, results, strict=True))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """In Markdown, each row as soon as it is ready."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = [f"{float(f'{cell:.3g}'):g}" if isinstance(cell, float) else cell for cell in row]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
