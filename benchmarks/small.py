"""Small models: their error under a limit on vectors, and against bytes beside two peers.

The tables, folds, `--release` and `--cache` are those of everyday.py.
"""

import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from everyday import MOST_ROWS, fit_rvm, in_processes, outer_folds, serve
from sklearn.base import clone

BUDGETS = (1024, 4096)
BYTE_TABLES = ("concrete", "energy", "yacht")


def score(method: str, path: Path) -> list[float]:
    """The RMSE, and the share that the 90% intervals hold."""
    limits, squares, held = {"max_vectors": int(method)} if method.isdigit() else {}, [], []
    for X, y, X_test, y_test in outer_folds(path, "regression", MOST_ROWS):
        model = fit_rvm(X, y, "regression", **limits)[0]
        lower, upper = model.predict_interval(X_test, 0.9)
        squares.append(np.mean((model.predict(X_test) - y_test) ** 2))
        held.append(np.mean((lower <= y_test) & (y_test <= upper)))
    return [float(np.sqrt(np.mean(squares))), float(np.mean(held))]


def forests(X: np.ndarray, y: np.ndarray) -> Iterator[tuple[Any, int]]:
    """emlearn stores 8 bytes for a decision, 4 for a leaf's value and 4 for a root."""
    import emlearn
    from sklearn.ensemble import RandomForestRegressor

    for trees, leaves in itertools.product((1, 2, 4, 8), (10, 21, 42, 85, 170, 340)):
        forest = RandomForestRegressor(
            trees, max_leaf_nodes=leaves, bootstrap=trees > 1, random_state=0
        )
        code = emlearn.convert(forest.fit(X, y), method="inline", dtype="float").save(name="m")
        n_decisions = len(re.findall(r"if \(features\[", code))
        yield forest, 8 * n_decisions + 4 * (n_decisions + trees) + 4 * trees


def networks(X: np.ndarray, y: np.ndarray) -> Iterator[tuple[Any, int]]:
    """One hidden layer, with 4 bytes for each weight and each constant of the scaling."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    fixed, each = 2 * X.shape[1] + 3, X.shape[1] + 2
    for units, alpha in itertools.product(
        [8, *((b // 4 - fixed) // each for b in BUDGETS)], (1e-3, 0.1, 1)
    ):
        network = MLPRegressor(
            hidden_layer_sizes=units,
            activation="tanh",
            solver="lbfgs",
            alpha=alpha,
            max_iter=1000,
            random_state=0,
        )
        model = TransformedTargetRegressor(
            make_pipeline(StandardScaler(), network), transformer=StandardScaler()
        )
        yield model.fit(X, y), 4 * (fixed + each * units)


def byte_rows(data: Path) -> Iterator[list[Any]]:
    """A peer's settings are chosen on a fifth of the training rows, and it is then refitted."""
    from common import problem_of, rmse
    from sklearn.model_selection import train_test_split

    from studies import tune

    for name in BYTE_TABLES:
        problem = problem_of(path := data / "benchmark" / f"{name}.csv")
        X, y = problem.X.to_numpy(), problem.y
        fit, check = train_test_split(problem.train, test_size=0.2, random_state=0)
        peers = [list(kind(X[fit], y[fit])) for kind in (forests, networks)]
        for budget in BUDGETS:
            result, errors = tune(path, "last", max_bytes=budget), []
            for models in peers:
                fitting = (model for model, size in models if size <= budget)
                best = min(fitting, key=lambda model: rmse(model.predict(X[check]), y[check]))
                fitted = clone(best).fit(X[problem.train], y[problem.train])
                errors.append(rmse(fitted.predict(X[problem.test]), y[problem.test]))
            yield [name, budget, result.n_vectors, result.test.rmse, *errors]


def main() -> None:
    from common import arguments, geometric_mean, print_table

    options = arguments(__doc__, release="", cache="", parts="vectors,bytes")
    if "vectors" in options.parts:
        jobs = [(path,) for path in sorted((options.data / "tables").glob("*.csv"))]
        found = in_processes(__file__, ["ours", "release", "24", "8"], jobs, options)
        rows = []
        for name, title in {"8": "8", "24": "24", "ours": "none"}.items():
            ratios = [found[name][0] / found[other][0] for other in ("release", "ours")]
            held = 100 * found[name][1].mean()
            rows.append([title, *geometric_mean(ratios, 1), ratios[1].max(), held])
        header = [
            "RMSE over 0.1.0's unlimited",
            "over our unlimited",
            "on the worst table",
            "90% hold",
        ]
        print_table(["Limit", *header], rows)
    if "bytes" in options.parts:
        header = ["Table", "bytes", "basis functions", "RMSE", "emlearn's forest", "network"]
        print_table(header, byte_rows(options.data))


if __name__ == "__main__":
    serve(score) if sys.argv[1:2] == ["--score"] else main()
