"""BBOB problems as Optuna searches, in the settings that the samplers are judged on."""

from collections import deque
from dataclasses import dataclass

import ioh
import numpy as np
import optuna

# The sphere (f1) and the slope (f5) are solved exactly, which would swamp a mean of ratios.
FUNCTIONS = [f for f in range(1, 25) if f not in (1, 5)]
REGRET_FLOOR = 1e-8
LEVELS = {"integer": 11, "categorical": 5}


@dataclass(frozen=True)
class Case:
    dimension: int
    trials: int
    in_flight: int = 1
    noise: float = 0.0
    discrete: str = ""  # the kind of the first two parameters, when they are not floats


SETTINGS = {
    "3-10 parameters": [Case(3, 100), Case(5, 200), Case(10, 400)],
    "3 parameters": [Case(3, 100)],
    "30 trials": [Case(3, 30), Case(6, 30)],
    "50 trials": [Case(3, 50), Case(6, 50)],
    "20 parameters": [Case(20, 300)],
    "8 in flight": [Case(5, 200, in_flight=8)],
    "noise, integers": [Case(5, 150, noise=0.3, discrete="integer")],
    "categoricals": [Case(5, 150, discrete="categorical")],
}


def final_regret(
    sampler: optuna.samplers.BaseSampler, case: Case, function: int, instance: int
) -> float:
    """The true regret of the trial that the study reports as its best."""
    problem = ioh.get_problem(function, instance, case.dimension)
    rng = np.random.default_rng([function, instance])
    grids = [_grid(problem.optimum.x[j], case.discrete, rng) for j in range(2) if case.discrete]

    def suggest(trial: optuna.Trial, j: int) -> float:
        if j >= len(grids):
            return trial.suggest_float(f"x{j}", -5, 5)
        if case.discrete == "integer":
            return grids[j][trial.suggest_int(f"x{j}", 0, len(grids[j]) - 1)]
        return grids[j][trial.suggest_categorical(f"x{j}", range(len(grids[j])))]

    study = optuna.create_study(sampler=sampler)
    regrets: list[float] = []
    running: deque[int] = deque()
    for number in range(case.trials):
        trial = study.ask()
        point = [suggest(trial, j) for j in range(case.dimension)]
        regrets.append(problem(point) - problem.optimum.y)
        running.append(number)
        while running and (len(running) == case.in_flight or number == case.trials - 1):
            told = running.popleft()
            study.tell(told, regrets[told] * np.exp(case.noise * rng.normal()))
    return max(regrets[study.best_trial.number], REGRET_FLOOR)


def _grid(optimum: float, kind: str, rng: np.random.Generator) -> np.ndarray:
    """Evenly spaced levels in [-5, 5] that include the optimum; shuffled for a categorical."""
    step = 10 / LEVELS[kind]
    levels = -5 + (optimum + 5) % step + step * np.arange(LEVELS[kind])
    return rng.permutation(levels) if kind == "categorical" else levels
