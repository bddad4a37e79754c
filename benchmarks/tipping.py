"""The regression benchmarks of Tipping (2001): one width by 5-fold CV, scored without noise."""

import itertools

import numpy as np
import optuna
from common import arguments, in_parallel, print_table
from sklearn import datasets
from sklearn.model_selection import GridSearchCV, KFold

from optuna_swarm import SOASampler
from rvm import RVR
from rvm.objective import RVMObjective

PUBLISHED = {
    "sinc, Gaussian noise (RMSE)": (0.0326, 6.7),
    "sinc, uniform noise (RMSE)": (0.0187, 7.0),
    "Friedman 1 (MSE)": (2.80, 59.4),
    "Friedman 1, a width per input (MSE)": (0.27, 11.5),
    "Friedman 2 (MSE)": (3505.0, 6.9),
    "Friedman 3 (MSE)": (0.0164, 11.5),
}


def make(name: str, seed: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(seed)
    if name.startswith("sinc"):
        X, X_test = np.linspace(-10, 10, 100), np.linspace(-10, 10, 1000)
        noise = rng.normal(0, 0.1, 100) if "Gaussian" in name else rng.uniform(-0.1, 0.1, 100)
        return X[:, None], np.sinc(X / np.pi) + noise, X_test[:, None], np.sinc(X_test / np.pi)
    X, y = getattr(datasets, f"make_friedman{name[9]}")(1240, random_state=seed)
    noise = rng.normal(0, 1 if name[9] == "1" else y.std() / 3, 240)
    return X[:240], y[:240] + noise, X[240:], y[240:]


def repetition(name: str, seed: int) -> tuple[float, int]:
    X, y, X_test, y_test = make(name, seed)
    X, X_test = (X - X.mean(0)) / X.std(0), (X_test - X.mean(0)) / X.std(0)
    if "per input" in name:
        objective, study = (
            RVMObjective(X, y, n_threads=1),
            optuna.create_study(sampler=SOASampler(seed=seed)),
        )
        study.optimize(objective, 30)
        model = objective.fit_best(study)
    else:
        grid = {
            "gamma": (np.geomspace(1, 16, 7) if "sinc" in name else np.geomspace(0.003, 0.3, 7))
        }
        folds = KFold(5, shuffle=True, random_state=seed)
        search = GridSearchCV(RVR(), grid, cv=folds, scoring="neg_mean_squared_error")
        model = search.fit(X, y).best_estimator_
    error = float(np.mean((model.predict(X_test) - y_test) ** 2))
    return error**0.5 if "RMSE" in name else error, model.n_basis_functions_


if __name__ == "__main__":
    seeds = range(100, 100 + arguments(__doc__, data=False, repetitions=40).repetitions)
    results = list(in_parallel(repetition, itertools.product(PUBLISHED, seeds)).values())
    means = np.reshape(results, (len(PUBLISHED), -1, 2)).mean(axis=1)
    print_table(
        ["Set", "error", "published", "vectors", "published"],
        [
            [name, ours[0], theirs[0], ours[1], theirs[1]]
            for (name, theirs), ours in zip(PUBLISHED.items(), means, strict=True)
        ],
    )
