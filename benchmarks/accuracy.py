"""The tuned model beside tuned peers, and the intervals, on the standard splits.

fastrvm cannot search the large tables in hours, so every method gets the same sample of their
training rows. `--rows 0` gives all rows to our model, CatBoost and the Gaussian process alone.
"""

from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
import peers
from common import arguments, geometric_mean, in_parallel, print_table, rmse, standard_split
from everyday import fit_catboost
from scipy.stats import norm

from optuna_swarm import SOASampler
from rvm import RVR
from rvm.objective import HopelessPruner, RVMObjective

# Small tables have few test rows, and are cheap, so they get more splits.
SPLITS = {"yacht": 8, "energy": 3, "concrete": 3, "kin8nm": 1, "power-plant": 1, "protein": 1}
PUBLISHED = {"yacht": 0.67, "energy": 0.54, "concrete": 4.82, "kin8nm": 0.08, "power-plant": 4.01}
COVERAGES = (0.5, 0.8, 0.95)
TRIALS = 15  # for our search and fastrvm's alike; fastrvm is too slow for more


def fit(method: str, X: np.ndarray, y: np.ndarray, seed: int) -> Any:
    if method == "tuned":
        objective = RVMObjective(X, y, seed=seed, n_threads=1)
        study = optuna.create_study(sampler=SOASampler(seed=seed), pruner=HopelessPruner())
        study.optimize(objective, TRIALS)
        return objective.fit_best(study)
    if method == "fastrvm":
        return peers.tuned_by_tpe(peers.suggest_fastrvm, X, y, TRIALS)[0]
    if method == "CatBoost":
        return fit_catboost(pd.DataFrame(X), y, "regression")
    if method == "svr":
        return peers.tuned_by_tpe(peers.suggest_svr, X, y, 30)[0]
    return RVR().fit(X, y) if method == "RVR()" else peers.gaussian_process(X, y)


def measure(data: Path, table: str, split: int, method: str, rows: int) -> list[float]:
    """RMSE, vectors, and for a model with intervals: coverages, the 95% width, the log density."""
    X, y, X_test, y_test = standard_split(data, table, split, rows)
    model = fit(method, X, y, split)
    inner = model.regressor_[-1] if hasattr(model, "regressor_") else model
    n_vectors = len(getattr(inner, "relevance_", getattr(inner, "support_", X)))
    size = getattr(inner, "n_basis_functions_", n_vectors)
    found = [rmse(model.predict(X_test), y_test), size]
    if method in ("CatBoost", "fastrvm", "svr"):
        return found
    mean, std = model.predict(X_test, return_std=True)
    for coverage in COVERAGES:
        gp_bounds = norm.interval(coverage, mean, std)
        lower, upper = gp_bounds if method == "gp" else model.predict_interval(X_test, coverage)
        found.append(100 * np.mean((lower <= y_test) & (y_test <= upper)))
    return [*found, np.mean(upper - lower), norm.logpdf(y_test, mean, std).mean()]


def main() -> None:
    options = arguments(__doc__, rows=1000, tables=",".join(SPLITS))
    tables = options.tables.split(",")
    rivals = ["CatBoost", "gp", "fastrvm", "svr"][: 4 if options.rows else 2]
    jobs = [
        (
            options.data,
            table,
            split,
            method,
            options.rows // 2 if (table, options.rows) == ("kin8nm", 1000) else options.rows,
        )
        for method in (*rivals[::-1], "tuned", "RVR()")
        for table in tables
        for split in range(SPLITS[table])
    ]
    results = in_parallel(measure, jobs)

    def mean(table: str, method: str) -> np.ndarray:
        return np.mean(
            [r for job, r in results.items() if (job[1], job[3]) == (table, method)], axis=0
        )

    ratios = [
        [
            *(mean(t, "tuned")[0] / mean(t, rival)[0] for rival in rivals),
            mean(t, "tuned")[1] / mean(t, rivals[-1])[1],
        ]
        for t in tables
    ]
    print_table(
        [
            "Table",
            "RMSE",
            "published",
            "basis functions",
            *(f"RMSE over {r}'s" for r in rivals),
            f"size over {rivals[-1]}'s",
        ],
        [
            *(
                [t, mean(t, "tuned")[0], PUBLISHED.get(t, ""), mean(t, "tuned")[1], *row]
                for t, row in zip(tables, ratios, strict=True)
            ),
            ["geometric mean", "", "", "", *geometric_mean(ratios, 0)],
        ],
    )
    print_table(
        ["Table", "model", "50%", "80%", "95%", "95% width", "log density"],
        [[t, method, *mean(t, method)[2:]] for t in tables for method in ("RVR()", "tuned", "gp")],
    )


if __name__ == "__main__":
    main()
