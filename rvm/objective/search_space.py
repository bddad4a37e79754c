"""The parameters that a search proposes, and their ranges."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from optuna.trial import BaseTrial
from scipy.spatial.distance import pdist

from rvm.arrays import Array
from rvm.tabular.tasks import Task
from rvm.tabular.teacher import Prior
from swarm_checks import InputError

Range = float | tuple[float, float]
SEARCHABLE_KERNELS = ("rbf", "matern", "linear", "poly", "sigmoid")


def median_gamma(X: Array) -> float:
    """The gamma of a kernel whose width is half the median distance between rows."""
    distances = pdist(X[:: math.ceil(len(X) / 500)], "sqeuclidean")
    return 2 / float(np.median(distances[distances > 0])) if distances.any() else 1.0


@dataclass(frozen=True)
class SearchSpace:
    task: Task
    kernels: tuple[str, ...]  # none for the one that is more like the teacher's
    given: dict[str, tuple[float, float]]  # the user's ranges

    @classmethod
    def of(
        cls, task: Task, kernel: str | Sequence[str] | None, **given: Range | None
    ) -> SearchSpace:
        kernels = (kernel,) if isinstance(kernel, str) else tuple(kernel or ())
        if kernels == ("auto",):
            kernels = SEARCHABLE_KERNELS
        if (kernel is not None and not kernels) or set(kernels) - set(SEARCHABLE_KERNELS):
            known = ", ".join(SEARCHABLE_KERNELS)
            raise InputError(f"kernel must be auto or among {known}, not {kernel!r}.")
        ranges = {name: _as_range(name, span) for name, span in given.items() if span is not None}
        if "noise" in ranges and "noise" not in task.searched:
            raise InputError(f"noise belongs to regression, but the task is {task.name}.")
        return cls(task, kernels, ranges)

    @property
    def fingerprint(self) -> dict[str, Any]:
        given = {name: list(self.given.get(name, ())) for name in ("gamma", "alpha", "noise")}
        return {"kernel": list(self.kernels), **given}

    def ranges(
        self, X: Array, prior: Prior, teachers_error: float, held_out_error: float
    ) -> dict[str, tuple[float, float]]:
        """The ranges to search, where the user gave none.

        Two guesses at gamma exist: the median distance between rows, and the teacher's own. Its
        range covers both. The noise's range lies around the teacher's. It goes lower for a fit to
        the teacher's predictions, which are clean, but not far below the teacher's own error.

        Where neighbouring rows give each other away, the teacher sees far too little noise. Its
        error on held-out groups or times then sets the range.
        """
        gamma = median_gamma(X)
        noise = min(max(prior.noise, teachers_error / 4), 1.0)
        found = {
            "gamma": (
                min(gamma / 100, max(prior.gamma, gamma / 1000)),
                max(gamma, prior.gamma) * 5,
            ),
            "alpha": self.task.alpha_range,
            "noise": (noise / (12 if prior.teaches else 2), min(noise * 8, 1.0)),
        }
        if held_out_error > 2 * teachers_error:
            found["noise"] = (min(held_out_error, 1) / 3, min(held_out_error, 1) * 15)
        found = {name: found[name] for name in self.task.searched}
        if self.kernels == ("linear",):
            del found["gamma"]
        # Two digits, so that machines that round differently agree on the range.
        return {
            name: self.given.get(name) or (float(f"{low:.1e}"), float(f"{high:.1e}"))
            for name, (low, high) in found.items()
        }

    def suggest(self, trial: BaseTrial, ranges: dict[str, tuple[float, float]]) -> dict[str, Any]:
        params: dict[str, Any] = {}
        if len(self.kernels) > 1:
            params["kernel"] = trial.suggest_categorical("kernel", self.kernels)
        kernel = params.get("kernel", next(iter(self.kernels), None))
        for name, (low, high) in ranges.items():
            if low < high and (name, kernel) != ("gamma", "linear"):
                params[name] = trial.suggest_float(name, low, high, log=True)
        if kernel == "poly":
            params["degree"] = trial.suggest_int("degree", 2, 5)
        if kernel in ("poly", "sigmoid"):
            params["coef0"] = trial.suggest_float("coef0", -2.0, 2.0)
        return params

    def complete(self, suggested: dict[str, Any], prior: Prior) -> dict[str, Any]:
        """Add the parameters that the user fixed."""
        fixed = {name: low for name, (low, high) in self.given.items() if low == high}
        like_teacher = "matern" if prior.rough > prior.smooth else "rbf"
        return {"kernel": next(iter(self.kernels), like_teacher), **fixed, **suggested}


def _as_range(name: str, span: Range) -> tuple[float, float]:
    try:
        low, high = np.broadcast_to(np.asarray(span, dtype=float), 2).tolist()
    except TypeError, ValueError:
        low = high = math.nan
    if not 0 < low <= high < math.inf:
        raise InputError(f"{name} must be a positive number or (low, high), not {span!r}.")
    return low, high
