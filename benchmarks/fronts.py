"""The hypervolume that a search misses, over the better of TPE's and NSGA-II's, at equal trials.

The best known front joins a long search and every run; the last column leaves that search out, and
is for the first sampler. The front is scaled to the unit cube, with the
reference point at 1.1. Instances below 100 and half of the tables set the constants; `--first 0`
runs those. `--cache` is a file that keeps the peers' results.
"""

import itertools
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
import moocore
import numpy as np
import optuna
from common import arguments, geometric_mean, in_parallel, print_table, seconds
from front_problems import Case, long_search, problem_of
from tabulated import TASKS, TUNED_ON

from optuna_swarm import make_sampler

PEERS = ("tpe", "nsga2")
LEAST_MISSING = 1e-3  # a table's whole front can be found, and 0 would swamp a mean of ratios
SHAPES = ["zdt1", "zdt2", "zdt3", "zdt6", "dtlz2", "dtlz7", "wfg2", "wfg4", "wfg6", "wfg9"]


def settings(first: int) -> dict[str, list[Case]]:
    def pairs(count: int, sizes: list[tuple[int, int]], **more: Any) -> list[Case]:
        kinds = itertools.cycle(itertools.product(sizes, ["bbob", "log bbob"]))
        return [
            Case(family, first + i + 1, dimension, trials=trials, **more)
            for i, ((dimension, trials), family) in zip(range(count), kinds, strict=False)
        ]

    tables = [task for task in TASKS if (task in TUNED_ON) == (first < 100)]
    return {
        "two objectives, BBOB": pairs(24, [(3, 100), (5, 200), (10, 300)]),
        "two objectives, real tables": [Case(task, first) for task in tables],
        "three objectives": pairs(8, [(5, 150)], objectives=3),
        "four objectives": pairs(6, [(5, 150)], objectives=4),
        "a constraint": pairs(8, [(5, 150)], twist="constraint"),
        "categoricals": pairs(8, [(5, 150)], twist="categoricals"),
        "8 in flight": pairs(8, [(5, 200)], twist="8 in flight"),
        "ZDT, DTLZ, WFG": [Case(name, first, 8, trials=200) for name in SHAPES],
        "1,000 trials": pairs(4, [(5, 1000)]),
        "three parameters": pairs(6, [(3, 100)]),
    }


def sampler_of(name: str, seed: int) -> optuna.samplers.BaseSampler:
    return (
        optuna.samplers.NSGAIISampler(seed=seed)
        if name == "nsga2"
        else make_sampler(name, seed=seed)
    )


def search(name: str, case: Case, seed: int) -> np.ndarray:
    """The feasible front that a sampler finds."""
    if name == "long":
        return long_search(case)
    problem, running, found = problem_of(case), deque(), []
    study = optuna.create_study(
        sampler=sampler_of(name, seed), directions=["minimize"] * case.objectives
    )
    for _ in range(case.trials):
        trial = study.ask()
        *losses, constraint = problem.evaluate(problem.suggest(trial)[None])[0].tolist()
        if case.twist == "constraint":
            trial.set_constraint("ball", constraint)
        found += [losses] * (constraint <= 0)
        running.append((trial, losses))
        if len(running) == (8 if case.twist == "8 in flight" else 1):
            study.tell(*running.popleft())
    return (
        np.asarray(moocore.filter_dominated(np.array(found)))
        if found
        else np.empty((0, case.objectives))
    )


def missing(fronts: dict[Any, np.ndarray]) -> dict[Any, float]:
    best = moocore.filter_dominated(np.vstack(list(fronts.values())))
    low, extent = best.min(axis=0), np.ptp(best, axis=0) + 1e-12

    def volume(front: np.ndarray) -> float:
        return moocore.hypervolume((front - low) / extent, ref=1.1) if len(front) else 0.0

    whole = volume(best)
    return {key: max(1 - volume(front) / whole, LEAST_MISSING) for key, front in fronts.items()}


def ratios(cases: list[Case], names: list[str], seeds: range, known: dict[Any, Any]) -> np.ndarray:
    """For each case, what the better peer misses, and each sampler's over that."""
    kept = [(name, case, seed) for name in PEERS for case in cases for seed in seeds]
    kept += [("long", case, 0) for case in cases]
    known |= in_parallel(search, [job for job in kept if job not in known])
    own = [(name, case, seed) for name in names for case in cases for seed in seeds]
    found = {job: known[job] for job in kept} | in_parallel(search, own)
    rows = []
    for case in cases:
        shares = missing({job: front for job, front in found.items() if job[1] == case})
        mean = {n: geometric_mean([shares[n, case, s] for s in seeds]) for n in (*PEERS, *names)}
        peer = min(mean[name] for name in PEERS)
        among_runs = missing(
            {job: f for job, f in found.items() if job[1] == case and job[0] != "long"}
        )
        *peers, first = (
            geometric_mean([among_runs[n, case, s] for s in seeds]) for n in (*PEERS, names[0])
        )
        rows.append([peer, *(mean[name] / peer for name in names), first / min(peers)])
    return np.array(rows)


def cost_rows() -> Iterator[list[Any]]:
    """Milliseconds a trial, on five floats, just before trial 1,000."""
    for objectives in (2, 3):
        problem, times = problem_of(Case("log bbob", 101, 5, objectives)), {}

        def objective(trial: optuna.Trial, problem: Any = problem) -> list[float]:
            return list(problem.evaluate(problem.suggest(trial)[None])[0, :-1])

        study = optuna.create_study(
            sampler=sampler_of("soa", 0), directions=["minimize"] * objectives
        )
        study.optimize(objective, 900)
        for name in ("soa", "tpe"):
            study.sampler = sampler_of(name, 0)
            study.optimize(objective, 5)
            times[name] = 25 * seconds(study.optimize, objective, 40)
        yield [objectives, times["soa"], times["tpe"], times["soa"] / times["tpe"]]


def main() -> None:
    options = arguments(
        __doc__, data=False, first=100, seeds=2, samplers="pso,soa,ao", only="", cache=""
    )
    cache, names = Path(options.cache), options.samplers.split(",")
    known = joblib.load(cache) if cache.is_file() else {}

    def rows() -> Iterator[list[Any]]:
        for title, cases in settings(options.first).items():
            if options.only in title and (title != "three parameters" or options.only):
                found = ratios(cases, names, range(options.seeds), known)
                if options.cache:
                    joblib.dump(known, cache)
                yield [title, len(cases), *geometric_mean(found, 0)]

    if options.only == "cost":
        print_table(["Objectives", "SOA, ms", "TPE, ms", "ratio"], cost_rows())
    else:
        print_table(
            ["Setting", "problems", "the peer misses", *names, "among the runs alone"], rows()
        )


if __name__ == "__main__":
    main()
