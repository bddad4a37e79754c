"""The tasks whose target is a number: a quantity, or a count."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import kl_div

from rvm.arrays import Array, Indices
from rvm.counts import PoissonRVR
from rvm.regression import RVR
from rvm.tabular.columns import as_numbers
from rvm.tabular.ridge import Ridge
from rvm.tabular.sampling import subsample
from rvm.tabular.scores import CountScores, NumberPredictions, RegressionScores, Scores
from rvm.tabular.tasks.base import Suggest, Task
from rvm.tabular.warp import Warp
from swarm_checks import InputError

_LEAST_COUNT = 0.01  # the deviance needs a mean count above 0
# Of each row. scikit-learn's metrics would check their input for longer than a trial's fit takes.
_LOSSES = {
    "rmse": lambda y, predicted: (y - predicted) ** 2,
    "mae": lambda y, predicted: np.abs(y - predicted),
    "deviance": lambda y, predicted: 2 * kl_div(y, predicted),
}


class _NumberTask(Task):
    predictions_type = NumberPredictions
    support_vector_name = "svr"
    calibrates_intervals = True
    trial_settings = {"intervals": False}
    unbounded = {"target_range": None}
    least_answer = -math.inf

    def _read_target(self, column: pd.Series) -> np.ndarray:
        return as_numbers(column)

    def as_gaussian(self, y: np.ndarray) -> Array:
        return y[:, None]

    def strata(self, y: np.ndarray) -> Array:
        return y

    def sample(self, rows: Indices, strata: Array, size: int, seed: int) -> Indices:
        return subsample(rows, strata, size, seed)

    def loss(self, model: Any, X: Any, y: np.ndarray, weights: Array | None = None) -> float:
        if not np.isfinite(predicted := model.predict(X)).all():
            return math.nan
        mean = float(np.average(_LOSSES[self.scoring](y, predicted), weights=weights))
        return math.sqrt(mean) if self.scoring == "rmse" else mean

    def outputs(self, model: Any, X: Any, coverage: float) -> list[np.ndarray]:
        return [*model.predict_all(X, coverage), model.notes(X)]

    def output_names(self, model: Any) -> list[str]:
        return ["prediction", "std", "lower", "upper", "note"]

    def naive_answers(
        self, y: np.ndarray, weights: Array | None, hints: Array, new_hints: Array
    ) -> tuple[Array, np.ndarray | None]:
        constant = np.median(y) if self.scoring == "mae" else np.average(y, weights=weights)
        answers = np.where(np.isnan(new_hints), constant, new_hints)
        return np.maximum(answers, self.least_answer), None

    def support_vector_baseline(self, suggest: Suggest, seed: int, **settings: Any) -> Any:
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVR

        svr = SVR(**settings, epsilon=suggest("epsilon", 0.003, 0.5))
        return TransformedTargetRegressor(svr, transformer=StandardScaler(), check_inverse=False)

    def is_nearly_constant(self, model: Any, X: Any, y: np.ndarray) -> bool:
        return not model.predict(X).std() > 0.15 * y.std()

    def follows_from(self, column: pd.Series, strata: pd.Series) -> bool:
        return bool(abs(column.rank().corr(strata.rank())) > 0.998)

    def exact_terms(self, numbers: pd.DataFrame, y: np.ndarray) -> list[Any]:
        scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
        target = (y - y.mean()) / y.std()
        weights = np.linalg.lstsq(scaled, target, rcond=1e-8)[0]
        exact = np.mean((scaled @ weights - target) ** 2) < 1e-5
        return list(numbers.columns[np.abs(weights) > 0.01]) if exact else []


class Regression(_NumberTask):
    name, estimator = "regression", RVR
    metrics = {"rmse": "RMSE", "mae": "MAE"}
    fits_warped_target = True
    searched = ("gamma", "alpha", "noise")
    alpha_range = (1e-6, 1e2)
    scores_type = RegressionScores

    def solver_settings(self, noise: float) -> Mapping[str, Any]:
        # With tuned widths and noise, a smaller start and an earlier stop cost under 1% of the
        # error and halve the time. Noisy data supports few vectors, so it can start smaller still.
        return {"start_vectors": 80 if noise > 0.1 else 150, "tol": 0.02}

    def scores(self, model: Any, X: Any, y: np.ndarray, weights: Array | None = None) -> Scores:
        return RegressionScores.of(model, X, y, weights)

    def linear_baseline(self) -> Any:
        return Ridge(np.logspace(-4, 4, 17))


class Counts(_NumberTask):
    name, estimator = "counts", PoissonRVR
    metrics = {"deviance": "Poisson deviance", "rmse": "RMSE", "mae": "MAE"}
    alpha_range = (1e-4, 1e3)
    scores_type = CountScores
    least_answer = _LEAST_COUNT
    grows_by_factors = True

    def _read_target(self, column: pd.Series) -> np.ndarray:
        y = as_numbers(column)
        if y.min() < 0:
            row = column.index[y.argmin()]
            raise InputError(f"Counts cannot be negative, but row {row} has {y.min():g}.")
        return y

    def taught_targets(
        self, taught: Array, unseen: Array, warp: Warp | None
    ) -> tuple[Array, Array]:
        if warp:
            taught, unseen = warp.expected(taught), warp.invert(unseen)
        return np.maximum(taught, 0.02 * np.abs(taught).mean()), unseen

    def scores(self, model: Any, X: Any, y: np.ndarray, weights: Array | None = None) -> Scores:
        deviance = self.scored_by("deviance").loss(model, X, y, weights)
        return CountScores(**RegressionScores.of(model, X, y, weights), deviance=deviance)

    def linear_baseline(self) -> Any:
        from sklearn.linear_model import PoissonRegressor

        return PoissonRegressor(alpha=1e-4, max_iter=1000)

    def support_vector_baseline(self, suggest: Suggest, seed: int, **settings: Any) -> Any:
        from sklearn.compose import TransformedTargetRegressor

        svr = super().support_vector_baseline(suggest, seed, **settings)
        return TransformedTargetRegressor(
            svr, func=np.sqrt, inverse_func=_positive_square, check_inverse=False
        )


def _positive_square(roots: Array) -> Array:
    return np.maximum(np.maximum(roots, 0) ** 2, _LEAST_COUNT)
