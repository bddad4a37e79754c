"""What `RVR` and `PoissonRVR` share: the parameters and the methods of their intervals."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from rvm.arrays import Array
from rvm.estimator import DEFAULT_MAX_VECTORS, BaseRVM
from rvm.solver import Calibration, Lesson, Uncertainty
from rvm.target_range import GivenRange, TargetLimits, TargetRange, TrainingFit, check_target_range
from swarm_checks import InputError


class IntervalRVM(RegressorMixin, BaseRVM):
    """A relevance vector machine that predicts a number, with an interval around it.

    `BaseRVM` lists the other parameters and attributes.

    Parameters
    ----------
    intervals : bool, default True
        Whether `fit` estimates the uncertainty. Without it the fit is quicker and the predictions
        are the same, but the model gives no standard deviation and no interval.
    calibration : rvm.solver.Calibration, optional
        A correction to the intervals, learned from held-out rows. Without one they are matched to
        the leave-one-out residuals alone. It has no effect when `intervals` is False.
    target_range : "auto", (low, high) or None, default "auto"
        Predictions and intervals stay inside it. "auto" infers a limit where the targets pile up,
        or at 0, 1 or 100 if the fit expects many targets beyond it and there are none. None sets
        no limit, also at one end.

    Attributes
    ----------
    target_range_ : the low and the high limit in force, infinite where there is none
    target_limits_ : that range, with the evidence for each limit
    uncertainty_ : the terms of the variance, or None when `intervals` is False
    calibration_ : `calibration`, or in a tuned model the one that its folds gave
    """

    is_counts = False
    uncertainty_: Uncertainty | None
    calibration_: Calibration | None
    weight_precision_: Array

    def __init__(
        self,
        kernel: str | Callable[[Array, Array], Array] = "rbf",
        *,
        gamma: str | float | ArrayLike = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        alpha: float | None = None,
        fit_intercept: bool = True,
        max_vectors: int | None = DEFAULT_MAX_VECTORS,
        start_vectors: int | None = None,
        max_iter: int = 200,
        tol: float = 0.003,
        random_state: int | np.random.RandomState | None = 0,
        warn_at_limit: bool = True,
        intervals: bool = True,
        calibration: Calibration | None = None,
        target_range: GivenRange = "auto",
    ) -> None:
        super().__init__(
            kernel,
            gamma=gamma,
            degree=degree,
            coef0=coef0,
            alpha=alpha,
            fit_intercept=fit_intercept,
            max_vectors=max_vectors,
            start_vectors=start_vectors,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
            warn_at_limit=warn_at_limit,
        )
        self.intervals = intervals
        self.calibration = calibration
        self.target_range = target_range

    def fit_lesson(self, lesson: Lesson) -> Self:
        super().fit_lesson(lesson)
        self.target_limits_ = TargetLimits()
        if self.target_range is not None:
            X, y = lesson.X[: lesson.n_real], lesson.y[: lesson.n_real].astype(float)
            fit = TrainingFit(X, y, self._moments(X, False)[0], self.is_counts)
            self.target_limits_ = TargetLimits.from_fit(self.target_range, fit)
        return self

    @property
    def target_range_(self) -> TargetRange:
        return self.target_limits_.range

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the mean and, if asked, a new observation's standard deviation, noise included."""
        mean, std = self._moments(self._checked(X), return_std)
        mean = self.target_range_.clip(mean)
        return (mean, std) if return_std else mean

    def predict_interval(self, X: ArrayLike, coverage: ArrayLike = 0.95) -> tuple[Array, Array]:
        """Return a lower and an upper bound that hold this share of new observations.

        For several coverages, each bound has a column for each. The bounds follow the real tails
        of the errors. For counts they are whole numbers, both included, and so they hold at least
        this share.
        """
        return self.bounds(*self._moments(self._checked(X), True), coverage)

    def bounds(
        self, mean: Array, std: Array, coverage: ArrayLike, unknown: Array | float = 0.0
    ) -> tuple[Array, Array]:
        """Return the intervals of predictions that are already made.

        `unknown` is the standard deviation that inputs which are not known add to each row.
        """
        shares = np.asarray(coverage)
        if shares.ndim > 1 or shares.size == 0 or shares.dtype.kind not in "fiu":
            raise InputError(f"coverage must be a share such as 0.95, or a list, not {coverage!r}.")
        found = [self._bounds(mean, std, unknown, share) for share in shares.ravel().tolist()]
        lower, upper = np.stack(found, axis=-1)
        lower, upper = self.target_limits_.clip_interval(lower, upper, self.is_counts)
        return (lower, upper) if shares.ndim else (lower[:, 0], upper[:, 0])

    @abstractmethod
    def _moments(self, X: Array, with_std: bool) -> tuple[Array, Array]:
        """The mean, not yet kept inside the range, and the standard deviation or an empty array."""

    @abstractmethod
    def _bounds(
        self, mean: Array, std: Array, unknown: Array | float, coverage: float
    ) -> tuple[Array, Array]: ...

    def _uncertainty(self) -> Uncertainty:
        """Return `uncertainty_`, or say why there is none."""
        if getattr(self, "uncertainty_", None) is None:
            check_is_fitted(self, "dual_coef_")
        if self.uncertainty_ is None:
            raise InputError(
                "This model was fitted with intervals=False, so it has no standard deviation and "
                "no interval. Fit it again with intervals=True."
            )
        return self.uncertainty_

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_target_range(self.target_range)
        if not isinstance(self.calibration, Calibration | None):
            raise InputError(
                f"calibration must be a rvm.solver.Calibration or None, not {self.calibration!r}."
            )
