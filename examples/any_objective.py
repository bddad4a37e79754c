"""A swarm on an objective of your own, beside TPE."""

import optuna

from optuna_swarm import SOASampler


def rosenbrock(trial):
    x, y, z = (trial.suggest_float(name, -3, 4) for name in "xyz")
    return 100 * (y - x**2) ** 2 + (1 - x) ** 2 + 100 * (z - y**2) ** 2 + (1 - y) ** 2


optuna.logging.set_verbosity(optuna.logging.WARNING)
for sampler in (SOASampler(seed=0), optuna.samplers.TPESampler(seed=0)):
    study = optuna.create_study(sampler=sampler)
    study.optimize(rosenbrock, n_trials=150)
    print(f"{type(sampler).__name__}: {study.best_value:.4g}")
