"""Milliseconds per trial in memory, on five floats. Random search shows Optuna's own share.

With `--busy N`, it instead runs N searches at once, on ten floats, and compares their time per
trial with the time that they take when variables limit BLAS to one thread.
"""

import multiprocessing
import os
import statistics
from typing import Any

import ioh
import optuna
from common import arguments, print_table, quiet, seconds

from optuna_swarm import make_sampler

MARKS = (200, 2000, 20_000)
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
PROBLEM = ioh.get_problem(17, 11, 5)


def objective(trial: optuna.Trial) -> float:
    return float(PROBLEM([trial.suggest_float(f"x{j}", -5, 5) for j in range(5)]))


def costs(name: str) -> list[float]:
    study, found = optuna.create_study(sampler=make_sampler(name, seed=0)), []
    for mark in MARKS:
        # TPE's cost depends on the number of trials alone, so random ones can fill its study.
        sampler, n_timed = study.sampler, 10 if name == "tpe" else 100
        study.sampler = make_sampler("random", seed=mark) if name == "tpe" else sampler
        study.optimize(objective, mark - len(study.get_trials(deepcopy=False)))
        study.sampler = sampler
        study.optimize(objective, 1)
        found.append(1000 * seconds(study.optimize, objective, n_timed) / n_timed)
    return found


def busy_search(barrier: Any, results: Any) -> None:
    def sphere(trial: optuna.Trial) -> float:
        return sum(trial.suggest_float(f"x{j}", -5, 5) ** 2 for j in range(10))

    quiet()
    study = optuna.create_study(sampler=make_sampler("soa", seed=0))
    study.optimize(sphere, 120)  # From here on the surrogate has its full size.
    barrier.wait()
    results.put(1000 * seconds(study.optimize, sphere, 300) / 300)


def busy_cost(n_searches: int, variables: dict[str, str]) -> float:
    """The mean cost of a trial in fresh processes, as BLAS reads the variables when it loads."""
    for name in THREAD_VARIABLES:
        os.environ.pop(name, None)
    os.environ.update(variables)
    context = multiprocessing.get_context("spawn")
    shared = (context.Barrier(n_searches), results := context.Queue())
    searches = [context.Process(target=busy_search, args=shared) for _ in range(n_searches)]
    for search in searches:
        search.start()
    found = [results.get(timeout=600) for _ in searches]
    for search in searches:
        search.join()
    return statistics.mean(found)


def print_busy(n_searches: int) -> None:
    # The two settings alternate, so that a drift in the machine's speed affects both.
    settings = ({}, dict.fromkeys(THREAD_VARIABLES, "1"))
    rounds = [[busy_cost(n_searches, variables) for variables in settings] for _ in range(3)]
    free, single = map(statistics.median, zip(*rounds, strict=True))
    print_table(
        ["Searches at once", "no variable set", "one BLAS thread", "ratio"],
        [[n_searches, free, single, free / single]],
    )


def print_alone() -> None:
    times = {name: costs(name) for name in ("random", "tpe", "pso", "soa", "ao")}
    print_table(
        ["Sampler", *(f"trial {mark:,}" for mark in MARKS), "over TPE's at 2,000"],
        [[name, *row, row[1] / times["tpe"][1]] for name, row in times.items()],
    )


if __name__ == "__main__":
    if busy := arguments(__doc__, data=False, busy=0).busy:
        print_busy(busy)
    else:
        print_alone()
