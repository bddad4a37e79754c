"""`tune` from the shell, and a script that tunes fastrvm with TPE: equal rows, folds and trials."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
from common import arguments, geometric_mean, load, print_table, problem_of, small_tables

from studies import search
from studies.options import ModelOptions


def tables(data: Path) -> dict[str, np.ndarray]:
    """Up to 1,286 rows and 7 features of each."""
    wine = pd.read_csv(data / "as-saved" / "winequality-red.csv", sep=";").to_numpy(float)
    found = {name: load(data, name) for name in ("concrete", "kin8nm", "power-plant", "protein")}
    rng = np.random.default_rng(3)
    return {name: rng.permutation(t)[:1286, -8:] for name, t in (found | {"wine": wine}).items()}


def timed(command: list[Any], limit: float | None = None) -> tuple[float, str | None]:
    """The seconds and the output; no output if it was stopped at the limit."""
    started = time.perf_counter()
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with psutil.Popen([sys.executable, *map(str, command)], **pipes) as process:
        try:
            output = process.communicate(timeout=limit)[0]
        except subprocess.TimeoutExpired:
            for each in [*process.children(recursive=True), process]:
                each.kill()
            return time.perf_counter() - started, None
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - started, output


def tune(table: Path, out: Path, *options: Any) -> tuple[float, dict[str, Any]]:
    took = timed(["-m", "studies", "tune", table, "--target", "last", "--out", out, *options])[0]
    return took, json.loads((out / "result.json").read_text())


def save_problem(table: Path, path: Path) -> None:
    """The command's own test rows and folds, for the peer."""
    problem = problem_of(table)
    fold = np.zeros(len(problem.train), int)
    for k, (_, scored) in enumerate(
        search.make_objective(problem, ModelOptions(), 0, 1).data.divisions
    ):
        fold[scored] = k
    X, y, train, test = problem.X.to_numpy(), problem.y, problem.train, problem.test
    np.savez(path, X=X[train], y=y[train], X_test=X[test], y_test=y[test], fold=fold)


def seconds_to_reach(rmse: float, table: Path, out: Path, most_trials: int) -> float | None:
    """The time of the first whole `tune`, of ever more trials, whose test error is as low."""
    for n_trials in (n for n in (1, 3, 10, 30, 200) if n <= most_trials):
        took, result = tune(table, out / f"reach{n_trials}", "--trials", n_trials)
        if result["test"]["rmse"] <= rmse:
            return took
    return None


def rows(
    chosen: dict[str, np.ndarray], scratch: Path, n_trials: int, patience: float
) -> Iterator[list[Any]]:
    speeds, errors = [], []
    for name, values in chosen.items():
        table, problem, out = (
            scratch / f"{name}.csv",
            scratch / "p.npz",
            scratch / f"{name}{n_trials}",
        )
        pd.DataFrame(values).add_prefix("x").to_csv(table, index=False)
        save_problem(table, problem)
        ours, result = tune(table, out, "--trials", n_trials)
        script = Path(__file__).with_name("fastrvm_script.py")
        theirs, output = timed([script, problem, n_trials], patience * ours)
        speeds.append(theirs / ours)
        if output is None:
            yield [name, n_trials, ours, f"over {theirs:.0f}", f"over {patience:g}", "", ""]
            continue
        peer = json.loads(output)
        errors.append(result["test"]["rmse"] / peer["rmse"])
        reach = seconds_to_reach(peer["rmse"], table, out, n_trials)
        share = "not reached" if reach is None else reach / theirs
        yield [name, n_trials, ours, theirs, theirs / ours, errors[-1], share]
    yield ["geometric mean", n_trials, "", "", geometric_mean(speeds), geometric_mean(errors), ""]


if __name__ == "__main__":
    options = arguments(__doc__, trials="200", patience=120.0)
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            [
                "Table",
                "trials",
                "s",
                "peer, s",
                "times quicker",
                "test RMSE over peer's",
                "share of its time to reach its test error",
            ],
            (
                row
                for n in options.trials.split(",")
                for chosen in (tables(options.data), small_tables(options.data))
                for row in rows(chosen, Path(scratch), int(n), options.patience)
            ),
        )
