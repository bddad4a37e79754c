"""Seconds and peak memory of a whole process, and made-up tables to run one on."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: int
    output: str
    code: int


def run(*words: Any, cap_gb: float = 8, cap_seconds: float = 600, **environment: str) -> Cost:
    """Run Python with these arguments. It is killed if it passes either cap."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        command, variables = [sys.executable, *map(str, words)], os.environ | environment
        process = subprocess.Popen(command, stdout=output, stderr=output, env=variables)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, psutil.Process(process.pid).memory_info().rss)
            if peak > cap_gb * 1e9 or time.perf_counter() - started > cap_seconds:
                process.kill()
            time.sleep(0.02)
        output.seek(0)
        return Cost(time.perf_counter() - started, peak // 10**6, output.read(), process.returncode)


def command(line: str, **environment: Any) -> Cost:
    return run("-m", "studies", *line.split(), **environment)


def make_table(n_rows: int, n_features: int) -> str:
    rng, name = np.random.default_rng(n_rows), f"{n_rows}x{n_features}.csv"
    X = rng.normal(size=(n_rows, n_features))
    y = 10 + 3 * np.sin(X[:, 0]) * X[:, 1] + X[:, -1] ** 2 + rng.normal(0, 0.5, n_rows)
    pd.DataFrame(np.column_stack([X, y]).round(3)).add_prefix("x").to_csv(name, index=False)
    return name


def make_classes(n_rows: int, n_classes: int) -> str:
    table, name = pd.read_csv(make_table(n_rows, 10)), f"{n_classes}classes.csv"
    table["x10"] = pd.qcut(table["x10"], n_classes, [f"grade {k}" for k in range(n_classes)])
    table.to_csv(name, index=False)
    return name


def make_series(n_series: int, n_steps: int, step: str) -> str:
    """Each has its own size, a season of a week or a day, an input, and noise that carries over."""
    rng, name = np.random.default_rng(n_series), f"{n_series}series.csv"
    season = np.sin(2 * np.pi * np.arange(n_steps) / (24 if step == "h" else 7))[:, None]
    load, shocks = rng.normal(size=(2, n_steps, n_series))
    noise = pd.DataFrame(shocks + np.roll(load, 1, axis=0)).ewm(alpha=0.3).mean().to_numpy()
    y = rng.uniform(20, 500, n_series) * (1 + 0.2 * season + 0.1 * noise)
    times = pd.date_range("2001-01-01", periods=n_steps, freq=step).repeat(n_series)
    columns = {"time": times, "site": np.tile([f"s{n}" for n in range(n_series)], n_steps)}
    table = pd.DataFrame(columns | {"load": load.ravel(), "y": y.ravel()})
    table.to_csv(name, index=False, float_format="%.3f")
    return name


def make_levels(n_rows: int, n_levels: int) -> str:
    rng, name = np.random.default_rng(n_levels), f"{n_levels}levels.csv"
    codes, (a, b, noise) = rng.integers(n_levels, size=n_rows), rng.normal(size=(3, n_rows))
    y = rng.normal(size=n_levels)[codes] + np.sin(a) * b + 0.3 * noise
    table = pd.DataFrame({"shop": [f"shop {code}" for code in codes], "a": a, "b": b, "y": y})
    table.to_csv(name, index=False, float_format="%.3f")
    return name
