"""The front of error against size, searched for, beside the one that a plain search passes through.

The plain search runs its 60 trials, and the search for the front gets as much processor time.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
from common import arguments, geometric_mean, print_table

from optuna_swarm import SOASampler
from rvm.objective import N_VECTORS, HopelessPruner, RVMObjective, error_of, front_of

TABLES = ["tables/fuel", "tables/soil", "tables/saratoga", "tables/electricity"]
TABLES += ["benchmark/yacht", "benchmark/concrete"]
SIZES = (4, 8, 16, 32, 1000)


def searched(path: Path, front: bool, seconds: float) -> tuple[list[Any], float, int]:
    table = pd.read_csv(path)
    objective = RVMObjective(table.iloc[:, :-1], table.iloc[:, -1], front=front, n_threads=1)
    objective.ranges  # noqa: B018 - both learn the same teachers first
    directions = ["minimize"] * (1 + front)
    study = optuna.create_study(
        sampler=SOASampler(seed=0), pruner=HopelessPruner(), directions=directions
    )
    started, n_trials = time.process_time(), 0
    while time.process_time() - started < seconds if front else n_trials < 60:
        study.optimize(objective, 1)
        n_trials += 1
    # A pruned trial's size and error rest on fewer folds, so only the finished ones count.
    return front_of(study.trials), time.process_time() - started, n_trials


def lowest(front: list[Any], size: int) -> float:
    return min((error_of(t) for t in front if t.user_attrs[N_VECTORS] <= size), default=np.inf)


if __name__ == "__main__":
    data, rows = arguments(__doc__).data, []
    for name in TABLES:
        plain, seconds, _ = searched(data / f"{name}.csv", False, 0)
        front, _, n_trials = searched(data / f"{name}.csv", True, seconds)
        ratios = [lowest(front, size) / lowest(plain, size) or "only here" for size in SIZES]
        rows.append([Path(name).name, n_trials, len(front), len(plain), *ratios])
    rows.append(
        ["geometric mean", "", "", "", "", "", "", "", geometric_mean([r[-1] for r in rows])]
    )
    header = ["Table", "trials", "points", "the plain search's"]
    print_table([*header, *(f"error up to {size}" for size in SIZES[:-1]), "lowest error"], rows)
