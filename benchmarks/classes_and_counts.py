"""RVC beside fastrvm's, Ripley's two classes, and PoissonRVR on bike counts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fastrvm
import numpy as np
import optuna
import pandas as pd
from common import arguments, geometric_mean, load, print_table, random_split, seconds
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import log_loss, mean_poisson_deviance
from threadpoolctl import threadpool_limits

from optuna_swarm import SOASampler
from rvm import RVC, PoissonRVR
from rvm.objective import RVMObjective


def class_rows(data: Path) -> Iterator[list[Any]]:
    tables = {"breast cancer": np.column_stack(load_breast_cancer(return_X_y=True))}
    for name in ("concrete", "kin8nm", "power-plant", "protein"):
        tables[f"{name}, above the median"] = table = load(data, name)
        table[:, -1] = table[:, -1] > np.median(table[:, -1])
    everything = []
    for name, table in tables.items():
        X, y, X_test, y_test = random_split(table, 400, seed=1)
        ratios = []
        for gamma in np.array([0.3, 1, 3]) / X.shape[1]:
            ours, peer = RVC(gamma=gamma), fastrvm.RVC(gamma=gamma, fit_intercept=True)
            speed = seconds(peer.fit, X, y) / seconds(ours.fit, X, y)
            losses = [log_loss(y_test, model.predict_proba(X_test)) for model in (ours, peer)]
            ratios.append([speed, losses[0] / losses[1]])
        everything += ratios
        yield [name, *geometric_mean(ratios, 0)]
    yield ["geometric mean", *geometric_mean(everything, 0)]


def ripley_row(data: Path) -> list[Any]:
    train, test = (pd.read_csv(data / "as-saved" / f"synth.{part}.csv") for part in ("tr", "te"))
    model = RVC(gamma=4).fit(train[["xs", "ys"]], train["yc"])
    return [
        "gamma 4",
        100 * (1 - model.score(test[["xs", "ys"]], test["yc"])),
        model.n_basis_functions_,
    ]


def bike_rows(data: Path) -> Iterator[list[Any]]:
    table = pd.read_csv(data / "as-saved" / "day.csv")
    table = table.drop(columns=["instant", "dteday", "casual", "registered"]).to_numpy(float)
    found: dict[str, list[list[float]]] = {}
    for seed in range(5):
        X, y, X_test, y_test = random_split(table, 585, seed)
        objective = RVMObjective(X, y, task="counts")
        study = optuna.create_study(sampler=SOASampler(seed=seed))
        study.optimize(objective, 30)
        models = {
            "PoissonRegressor": PoissonRegressor(alpha=1e-4, max_iter=1000).fit(X, y),
            "PoissonRVR()": PoissonRVR().fit(X, y),
            "tuned": objective.fit_best(study),
        }
        for name, model in models.items():
            row = [mean_poisson_deviance(y_test, model.predict(X_test))]
            if hasattr(model, "predict_interval"):
                lower, upper = model.predict_interval(X_test)
                row.append(100 * np.mean((lower <= y_test) & (y_test <= upper)))
            found.setdefault(name, []).append(row)
    return ([name, *np.mean(rows, axis=0), ""][:3] for name, rows in found.items())


if __name__ == "__main__":
    data = arguments(__doc__).data
    with threadpool_limits(1):
        print_table(["Ripley", "test error, %", "vectors"], [ripley_row(data)])
        print_table(
            ["400 rows", "times quicker than fastrvm", "log loss over its"], class_rows(data)
        )
        print_table(["Bike counts", "deviance", "95% coverage"], bike_rows(data))
