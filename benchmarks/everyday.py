"""The default search on everyday tables, beside CatBoost, ridge and an earlier release.

Each table is cut to 1,250 rows and scored on outer folds: all five if it has under 600 rows, and
otherwise two. Every other table was used to set the model's constants; the rest are held out.
`--release` is a folder with the source of the release to compare with. `--cache` is a file that
keeps the peers' results between runs.
"""

import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
from sklearn import metrics
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV, KFold

MOST_ROWS = 1250
SPECTRA = {"NIRplums_brix_firmness": "Brix", "Incombustible_Material_NIR": "TIC Value"}
LOSSES = {
    "regression": metrics.mean_squared_error,
    "classification": metrics.log_loss,
    "counts": metrics.mean_poisson_deviance,
}


def outer_folds(path: Path, task: str, most_rows: int) -> Iterator[tuple[Any, ...]]:
    table = pd.read_csv(path)
    if path.stem in SPECTRA:
        table = table.iloc[:, 1:].drop(columns="Firmness", errors="ignore")
    table = table.iloc[np.random.default_rng(0).permutation(len(table))[: most_rows or None]]
    y = table.pop(SPECTRA.get(path.stem, table.columns[-1])).to_numpy(float)
    y = y > np.median(y) if task == "classification" else y
    n_folds = 5 if len(y) < 600 else 2 if most_rows else 1
    for train, test in list(KFold(5).split(table))[:n_folds]:
        yield table.iloc[train], y[train], table.iloc[test], y[test]


def fit_rvm(
    X: pd.DataFrame, y: np.ndarray, task: str, **limits: int
) -> tuple[Any, dict[str, float]]:
    """The default search's model, and each feature's relevance."""
    from optuna_swarm import SOASampler
    from rvm.objective import HopelessPruner, RVMObjective

    objective = RVMObjective(X, y, task=task, n_threads=1, **limits)
    study = optuna.create_study(sampler=SOASampler(seed=0), pruner=HopelessPruner())
    study.optimize(objective, 60)
    return objective.fit_best(study), objective.feature_relevance


def fit_catboost(X: pd.DataFrame, y: np.ndarray, task: str) -> Any:
    from catboost import CatBoostClassifier, CatBoostRegressor

    text = [name for name in X if X[name].dtype.kind not in "fi"]
    quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False, "cat_features": text}
    if task == "classification":
        return CatBoostClassifier(**quiet).fit(X, y)
    return CatBoostRegressor(loss_function="Poisson" if task == "counts" else "RMSE", **quiet).fit(
        X, y
    )


def score(method: str, path: Path, task: str, most_rows: int) -> tuple[float, float]:
    """The loss over the outer folds, and the mean number of basis functions."""
    losses, sizes = [], []
    for X, y, X_test, y_test in outer_folds(path, task, most_rows):
        if method in ("ridge", "pls"):
            both = pd.get_dummies(pd.concat([X, X_test])).astype(float)
            both = both.fillna(both[: len(y)].median()) - both[: len(y)].mean()
            both = (both / both[: len(y)].std().replace(0, 1)).to_numpy()
            grid = {"n_components": range(1, 13)}
            pls = GridSearchCV(PLSRegression(), grid, scoring="neg_mean_squared_error")
            model = pls if method == "pls" else RidgeCV(np.logspace(-3, 4, 22))
            model, X_test = model.fit(both[: len(y)], y), both[len(y) :]
        elif method == "catboost":
            blanks = {name: "" for name in X if X[name].dtype.kind not in "fi"}
            model, X_test = fit_catboost(X.fillna(blanks), y, task), X_test.fillna(blanks)
        else:
            model = fit_rvm(X, y, task)[0]
            sizes.append(model.dual_coef_.shape[-1])
        predict = model.predict_proba if task == "classification" else model.predict
        losses.append(LOSSES[task](y_test, predict(X_test)))
    return float(np.mean(losses) ** (0.5 if task == "regression" else 1)), float(
        np.mean(sizes or 0)
    )


def in_processes(
    script: str, methods: list[str], jobs: list[tuple[Any, ...]], options: Any
) -> dict[str, np.ndarray]:
    """Each method runs in a process of its own, so that the release can be imported."""
    if not options.release:
        sys.exit("Give --release, a folder with the source of the release to compare with.")
    cache = Path(options.cache) if options.cache else None
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}

    def run(method: str) -> np.ndarray:
        key = json.dumps([method, [(str(path), *rest) for path, *rest in jobs]])
        if method == "ours" or method.isdigit() or key not in known:
            release = {"PYTHONPATH": options.release} if method == "release" else {}
            environment = os.environ | release | {"OPENBLAS_NUM_THREADS": "1"}
            command = [sys.executable, script, "--score", key]
            known[key] = json.loads(subprocess.check_output(command, env=environment))
        return np.array(known[key]).T

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = dict(zip(methods, pool.map(run, methods), strict=True))
    if cache:
        cache.write_text(json.dumps(known))
    return found


def serve(scorer: Any) -> None:
    """The other end of `in_processes`."""
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    method, jobs = json.loads(sys.argv[2])
    print(json.dumps([scorer(method, Path(path), *rest) for path, *rest in jobs]))


def main() -> None:
    from common import arguments, geometric_mean, print_table

    options = arguments(__doc__, release="", cache="", parts="tables,large,spectra,tasks")
    data = options.data

    def measure(methods: list[str], jobs: list[tuple[Path, str, int]]) -> dict[str, np.ndarray]:
        return in_processes(__file__, methods, jobs, options)

    tables = [*sorted((data / "tables").glob("*.csv")), *sorted((data / "benchmark").glob("*.csv"))]
    by_name = {path.stem: path for path in tables}
    if "tables" in options.parts:
        jobs = [(path, "regression", MOST_ROWS) for path in tables]
        found = measure(["ours", "release", "catboost", "ridge"], jobs)
        (ours, size), (release, old_size) = found["ours"], found["release"]
        catboost, ridge = found["catboost"][0], found["ridge"][0]
        ratios = [ours / release, ours / catboost, ours / ridge, ours / np.minimum(catboost, ridge)]
        columns = np.array([*ratios, size, size / old_size]).T
        rows = [[path.stem + " *" * (i % 2 == 0), *columns[i]] for i, path in enumerate(tables)]
        halves = {"Used for tuning (*)": columns[::2], "Held out": columns[1::2], "All": columns}
        rows += [[name, *geometric_mean(part, 0)] for name, part in halves.items()]
        peers = ["release's", "CatBoost's", "ridge's", "the better of those two"]
        print_table(["RMSE over", *peers, "basis functions", "over release's"], rows)
    if "large" in options.parts:
        names = ["power-plant", "protein"]
        found = measure(
            ["ours", "release", "catboost"], [(by_name[n], "regression", 0) for n in names]
        )
        (ours, size), (release, old_size) = found["ours"], found["release"]
        rows = zip(
            names, ours, ours / found["catboost"][0], ours / release, size, old_size, strict=True
        )
        print_table(
            [
                "All rows",
                "RMSE",
                "over CatBoost's",
                "over release's",
                "basis functions",
                "release's",
            ],
            rows,
        )
    if "spectra" in options.parts:
        jobs = [(data / "as-saved" / f"{name}.csv", "regression", MOST_ROWS) for name in SPECTRA]
        found = {name: both[0] for name, both in measure(["ours", "release", "pls"], jobs).items()}
        rows = zip(
            SPECTRA, found["ours"] / found["pls"], found["ours"] / found["release"], strict=True
        )
        print_table(["Spectra", "RMSE over PLS's", "over release's"], rows)
    if "tasks" in options.parts:
        cases = [(name, "classification") for name in ("concrete", "radar", "computers")]
        cases += [(name, "counts") for name in ("journals", "fuel", "soil")]
        jobs = [(by_name[name], task, MOST_ROWS) for name, task in cases]
        found = {
            name: both[0] for name, both in measure(["ours", "release", "catboost"], jobs).items()
        }
        ratios = found["ours"] / found["catboost"], found["ours"] / found["release"]
        rows = zip(map(", ".join, cases), found["ours"], *ratios, strict=True)
        print_table(
            ["Table, task", "log loss or deviance", "over CatBoost's", "over release's"], rows
        )


if __name__ == "__main__":
    serve(score) if sys.argv[1:2] == ["--score"] else main()
