"""The tuned peers: a Gaussian process, an SVR, and fastrvm under TPE."""

from collections.abc import Callable
from typing import Any

import numpy as np
import optuna
from sklearn.compose import TransformedTargetRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

GP_TUNING_ROWS = 1000


def gaussian_process(X: np.ndarray, y: np.ndarray) -> GaussianProcessRegressor:
    """A width per feature, tuned on up to 1,000 rows and then conditioned on all."""
    # From scikit-learn's default widths and bounds, it ends in a poor optimum on small tables.
    kernel = ConstantKernel() * RBF(np.full(X.shape[1], 3.0), (0.1, 1e4)) + WhiteKernel(0.1)
    rows = np.random.default_rng(0).permutation(len(X))[:GP_TUNING_ROWS]
    tuned = GaussianProcessRegressor(kernel, normalize_y=True).fit(X[rows], y[rows])
    return GaussianProcessRegressor(tuned.kernel_, normalize_y=True, optimizer=None).fit(X, y)


def suggest_fastrvm(trial: Any) -> Any:
    import fastrvm

    return fastrvm.RVR(gamma=trial.suggest_float("gamma", 0.01, 0.5, log=True), fit_intercept=True)


def suggest_svr(trial: Any) -> SVR:
    return SVR(
        C=trial.suggest_float("C", 0.1, 1000, log=True),
        gamma=trial.suggest_float("gamma", 0.003, 3, log=True),
        epsilon=trial.suggest_float("epsilon", 0.003, 0.5, log=True),
        max_iter=100_000,
    )


def tuned_by_tpe(
    suggest: Callable[[Any], Any],
    X: np.ndarray,
    y: np.ndarray,
    n_trials: int,
    cv: Any = None,
    n_jobs: int = 1,
) -> tuple[Any, optuna.Study]:
    """The refitted model, whose `regressor_[-1]` is the peer itself, and the study."""

    def build(trial: Any) -> Any:
        scaled = make_pipeline(StandardScaler(), suggest(trial))
        return TransformedTargetRegressor(scaled, transformer=StandardScaler())

    def objective(trial: optuna.Trial) -> float:
        folds, scoring = cv or KFold(5, shuffle=True, random_state=0), "neg_root_mean_squared_error"
        return -cross_val_score(build(trial), X, y, cv=folds, scoring=scoring, n_jobs=n_jobs).mean()

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, n_trials)
    return build(study.best_trial).fit(X, y), study
