"""The samplers on real models: the median and the worst seed's best CV error, over TPE's median."""

import itertools
from pathlib import Path

import numpy as np
import optuna
from common import arguments, geometric_mean, in_parallel, load, print_table, random_split, rmse
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import KFold
from sklearn.svm import SVR

from optuna_swarm import make_sampler
from rvm.objective import RVMObjective

MODELS, TABLES = ("rvm", "svr", "boosting"), ("yacht", "energy", "concrete")
SAMPLERS = ("tpe", "pso", "soa", "ao")


def suggest_model(kind: str, trial: optuna.Trial) -> SVR | GradientBoostingRegressor:
    if kind == "svr":
        return SVR(
            C=trial.suggest_float("C", 0.01, 1000, log=True),
            gamma=trial.suggest_float("gamma", 1e-3, 10, log=True),
            epsilon=trial.suggest_float("epsilon", 1e-3, 1, log=True),
            max_iter=20_000,
        )
    return GradientBoostingRegressor(
        n_estimators=20,
        learning_rate=trial.suggest_float("learning_rate", 0.01, 1, log=True),
        max_depth=trial.suggest_int("max_depth", 1, 8),
        min_samples_leaf=trial.suggest_int("min_samples_leaf", 1, 40, log=True),
        max_features=trial.suggest_float("max_features", 0.2, 1),
        random_state=0,
    )


def best_error(data: Path, kind: str, table: str, sampler: str, seed: int, trials: int) -> float:
    X, y, *_ = random_split(load(data, table), 270, seed=7)
    y, folds = (y - y.mean()) / y.std(), list(KFold(3).split(X))

    def objective(trial: optuna.Trial) -> float:
        model = suggest_model(kind, trial)
        return float(np.mean([rmse(model.fit(X[a], y[a]).predict(X[b]), y[b]) for a, b in folds]))

    study = optuna.create_study(
        sampler=make_sampler(sampler, seed=seed), pruner=optuna.pruners.NopPruner()
    )
    study.optimize(RVMObjective(X, y, cv=3, n_threads=1) if kind == "rvm" else objective, trials)
    return study.best_value


def main() -> None:
    options = arguments(__doc__, seeds=10, trials=50)
    seeds = range(options.seeds)
    jobs = itertools.product([options.data], MODELS, TABLES, SAMPLERS, seeds, [options.trials])
    errors = np.reshape(
        list(in_parallel(best_error, jobs).values()), (-1, len(SAMPLERS), len(seeds))
    )
    errors /= np.median(errors[:, 0], axis=1)[:, None, None]
    figures = np.stack([np.median(errors, axis=2), errors.max(axis=2)], axis=2)
    labels = [*map(", ".join, itertools.product(MODELS, TABLES)), "geometric mean"]
    print_table(
        ["Median / worst seed", *SAMPLERS],
        [
            [label, *(f"{median:.3f} / {worst:.3f}" for median, worst in row)]
            for label, row in zip(labels, [*figures, geometric_mean(figures, 0)], strict=True)
        ],
    )


if __name__ == "__main__":
    main()
