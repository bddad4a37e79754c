"""The tuned model's intervals on everyday tables, beside CatBoost's, MAPIE's and a release's.

The tables, folds, `--release` and `--cache` are those of everyday.py. The interval score of a 90%
interval is its width plus 20 times the distance by which a row falls outside; lower is better.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from everyday import MOST_ROWS, fit_rvm, in_processes, outer_folds, serve
from scipy.special import ndtri

COVERAGES = (0.5, 0.8, 0.95)  # beside the 90% that every method gives


def catboost(X: pd.DataFrame, y: np.ndarray, X_test: pd.DataFrame) -> tuple[Any, ...]:
    from catboost import CatBoostRegressor

    text = {name: "" for name in X if X[name].dtype.kind not in "fi"}
    quiet = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    model = CatBoostRegressor(loss_function="RMSEWithUncertainty", cat_features=[*text], **quiet)
    mean, variance = model.fit(X.fillna(text), y).predict(X_test.fillna(text)).T
    reach = np.sqrt(variance) * ndtri(0.95)
    return mean, mean - reach, mean + reach


def mapie(X: pd.DataFrame, y: np.ndarray, X_test: pd.DataFrame) -> tuple[Any, ...]:
    """Quantile boosting on three quarters of the rows, conformalised on the rest."""
    from mapie.regression import ConformalizedQuantileRegressor
    from sklearn.ensemble import GradientBoostingRegressor

    both = pd.get_dummies(pd.concat([X, X_test])).astype(float)
    both, n = both.fillna(both[: len(y)].median()).to_numpy(), len(y) * 3 // 4
    boosting = GradientBoostingRegressor(loss="quantile", random_state=0)
    model = ConformalizedQuantileRegressor(boosting, confidence_level=0.9)
    model.fit(both[:n], y[:n]).conformalize(both[n : len(y)], y[n:])
    median, bounds = model.predict_interval(both[len(y) :])
    return median, *np.sort(bounds[:, :, 0], axis=1).T


def judged(y: np.ndarray, predicted: Any, lower: Any, upper: Any) -> list[float]:
    """The interval score, the coverage, the worst third's, and the share of impossible bounds."""
    miss = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    thirds = np.array_split((miss == 0)[np.argsort(predicted, kind="stable")], 3)
    impossible = np.mean(lower < 0) * (y.min() >= 0)
    score = np.mean(upper - lower + 20 * miss)
    return [score, np.mean(miss == 0), min(third.mean() for third in thirds), impossible]


def holds(model: Any, X: pd.DataFrame, y: np.ndarray, coverage: float) -> np.ndarray:
    lower, upper = model.predict_interval(X, coverage)
    return (lower <= y) & (y <= upper)


def score(method: str, path: Path) -> list[float]:
    """`judged`, and for an RVM each coverage, and that at 95% with the main input blank."""
    rows = []
    for X, y, X_test, y_test in outer_folds(path, "regression", MOST_ROWS):
        if peer := {"catboost": catboost, "mapie": mapie}.get(method):
            rows.append([y_test, *peer(X, y, X_test)])
            continue
        model, relevance = fit_rvm(X, y, "regression")
        blanked = X_test.assign(**{max(relevance, key=relevance.get): np.nan})
        held = [holds(model, X_test, y_test, coverage) for coverage in COVERAGES]
        held.append(holds(model, blanked, y_test, 0.95))
        rows.append([y_test, model.predict(X_test), *model.predict_interval(X_test, 0.9), *held])
    columns = np.hstack(rows)
    return [*judged(*columns[:4]), *columns[4:].mean(axis=1)]


def main() -> None:
    from common import arguments, geometric_mean, print_table

    options = arguments(__doc__, release="", cache="")
    tables = sorted((options.data / "tables").glob("*.csv"))
    methods = ["ours", "release", "catboost", "mapie"]
    found = in_processes(__file__, methods, [(path,) for path in tables], options)
    ratios = np.array([found["ours"][0] / found[name][0] for name in methods[1:]]).T
    rows = [[path.stem + " *" * (i % 2 == 0), *ratios[i]] for i, path in enumerate(tables)]
    halves = {"Used for tuning (*)": ratios[::2], "Held out": ratios[1::2], "All": ratios}
    rows += [[name, *geometric_mean(part, 0)] for name, part in halves.items()]
    print_table(["90% interval score over", "release's", "CatBoost's", "MAPIE's"], rows)
    measures = ["90%", "worst third at 90%", "lower bound below 0"]
    measures += [*(f"{share:.0%}" for share in COVERAGES), "95%, main input blank"]
    means = {name: [*100 * found[name][1:].mean(axis=1), *[""] * 4] for name in methods}
    print_table(
        ["Per cent of rows, mean over the tables", *methods],
        [[title, *(means[name][i] for name in methods)] for i, title in enumerate(measures)],
    )
    print(f"\nWith the main input blank, the worst table holds {found['ours'][-1].min():.1%}.")


if __name__ == "__main__":
    serve(score) if sys.argv[1:2] == ["--score"] else main()
