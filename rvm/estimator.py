"""What the three estimators share: parameters, checks, the call to the solver, and prediction."""

import dataclasses
import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any, Self, TypeGuard

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_regressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rvm.arrays import Array, Indices
from rvm.row_weights import checked_weights
from rvm.solver import (
    KERNELS,
    MOST_MOVED,
    RADIAL,
    Design,
    Kernel,
    Lesson,
    Likelihood,
    Solution,
    Solver,
    blocks,
    moved_vectors,
)
from swarm_checks import InputError, whole_number
from swarm_checks.threads import one_blas_thread

DEFAULT_MAX_VECTORS = 1000
_PREDICTION_BLOCK = 2**16  # elements: a block stays in the processor's cache


class BaseRVM(BaseEstimator, ABC):
    """A sparse Bayesian kernel model: f(x) = intercept + sum_i w_i k(x, x_i).

    The x_i are the few training rows that the fit keeps, its relevance vectors. It chooses them by
    the evidence, which is the probability of the targets with the weights w_i integrated out.

    Parameters
    ----------
    kernel : {"rbf", "matern", "linear", "poly", "sigmoid", "precomputed"} or callable
        "rbf" by default. "matern" is the rougher Matérn 3/2 kernel of the same length scale. The
        others are as in scikit-learn; a callable maps two matrices of rows to their kernel matrix.
        A kernel need not be positive definite.
    gamma : "scale", "auto", float or one float per feature, default "scale"
        The RBF kernel is exp(-sum_j gamma_j (x_j - x'_j)^2). "scale" is 1 / (n_features X.var()).
    degree : int, default 3
    coef0 : float, default 1
        The polynomial kernel is (gamma x.x' + coef0)^degree, the sigmoid tanh(gamma x.x' + coef0).
    alpha : float, optional
        The prior precision that a weight never goes below, for a basis function of unit variance.
        Larger values regularise. The default is a weak prior that suits the likelihood.
    fit_intercept : bool, default True
        Whether the model has a constant term.
    max_vectors : int or None, default 1000
        A hard limit on the model's size. A fit's time grows as rows x vectors^2.
    start_vectors : int, optional
        How many rows the solver starts from: by default 400 for `RVR`, and 60 for the others.
        A larger start helps a wide kernel on nearly noise-free data, and a smaller one is quicker.
    max_iter : int, default 200
        A limit on the solver's passes.
    tol : float, default 0.003
        The solver stops when a pass gains less than this log evidence per row.
    random_state : int, RandomState or None, default 0
        Chooses the order in which rows are offered as vectors.
    warn_at_limit : bool, default True
        Whether to warn when the fit stops at `max_vectors` or `max_iter`. `stop_reason_` is set
        either way.

    Attributes
    ----------
    relevance_ : the training rows that were kept, in ascending order
    relevance_vectors_ : those rows of X
    dual_coef_, intercept_ : the posterior mean of their weights, and the constant
    terms_ : the terms of a `Lesson` that were kept. Their weights come last in `dual_coef_`.
    coef_ : one weight per feature, for the linear kernel
    log_evidence_ : the log marginal likelihood, with a flat prior on the intercept
    n_iter_ : the solver's passes
    stop_reason_ : "converged", "max_iter" or "max_vectors"; the last two are the limits
    """

    default_alpha = 1e-5
    n_features_in_: int
    stop_reason_: str
    relevance_: Indices
    relevance_vectors_: Array
    terms_: Indices
    kernel_: Kernel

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
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.max_vectors = max_vectors
        self.start_vectors = start_vectors
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.warn_at_limit = warn_at_limit

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X as it is given: scale features of different units first.

        Weights that are whole numbers count as so many repeats of a row. Any others only say how
        much the rows matter beside each other. A row of weight 0 is left out.
        """
        self._check_parameters()
        if _is_clean(X, 2) and _is_clean(y, 1) and len(X) == len(y):
            self.__dict__.pop("feature_names_in_", None)  # an earlier fit's
        else:
            X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=is_regressor(self))
        X, y = np.asarray(X), np.asarray(y)
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise InputError(f"A precomputed kernel must be square, not {X.shape}.")
        if sample_weight is None:
            return self.fit_lesson(Lesson(X, y))
        weights = checked_weights(sample_weight, len(X))
        rows = np.flatnonzero(weights)
        weights /= weights[rows].mean() if (weights % 1).any() else 1
        is_precomputed = self.kernel == "precomputed"
        kept = X[np.ix_(rows, rows)] if is_precomputed else X[rows]
        self.fit_lesson(Lesson(kept, y[rows], weights[rows]))
        self.relevance_ = rows[self.relevance_]
        if is_precomputed:  # a prediction is given a column for every row, the left-out ones too
            self.n_features_in_, self.relevance_vectors_ = len(X), X[self.relevance_]
            self.kernel_ = Kernel(self.kernel, np.zeros(len(X)))
        return self

    def fit_lesson(self, lesson: Lesson) -> Self:
        """Fit to rows that are known to be finite floats, as a tuned model's are."""
        self._check_parameters()
        self.n_features_in_ = lesson.X.shape[1]
        X, terms = np.hsplit(lesson.X, [self.n_features_in_ - lesson.n_terms])
        gamma = self._gamma_per_feature(X, lesson.importance)
        self.kernel_ = Kernel(self.kernel, gamma, int(self.degree), self.coef0)
        design = Design(
            self.kernel_,
            X,
            bool(self.fit_intercept),
            terms,
            lesson.n_real,
            head_start=lesson.head_start,
        )
        # Overflow is caught where it matters, as a FloatingPointError from the normal equations.
        with one_blas_thread(), np.errstate(over="ignore", invalid="ignore"):
            fitted = self._fit(design, lesson)
            if lesson.moves_vectors and self.may_move_vectors and fitted:
                self._move_vectors(design, lesson, *fitted)
        if self.stop_reason_ != "converged" and self.warn_at_limit:
            warnings.warn(
                f"The fit stopped at {self.stop_reason_}={getattr(self, self.stop_reason_)}. "
                "The model is valid, but a higher limit may give a better one.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return self

    @property
    def may_move_vectors(self) -> bool:
        """Moving needs a few radial vectors, which serve one output."""
        is_few = 0 < len(self.relevance_) <= MOST_MOVED
        return is_few and self.kernel in RADIAL and self.dual_coef_.ndim == 1

    def _move_vectors(
        self, design: Design, lesson: Lesson, likelihood: Likelihood, latent: Array
    ) -> None:
        """Move them, and fit again with their values as terms. `relevance_` is where they began."""
        target, weights = likelihood.linearise(latent)
        weights = np.ones(len(target)) if weights is None else weights
        rows, terms, reason = self.relevance_, self.terms_, self.stop_reason_
        centres, sharpness = moved_vectors(
            self.kernel_, self.relevance_vectors_, design.X, design.terms[:, terms], target, weights
        )
        kernel = dataclasses.replace(self.kernel_, sharpness=sharpness)
        values = np.hstack([kernel(centres, design.X).T, design.terms[:, terms]])
        self._fit(
            dataclasses.replace(design, terms=values, offers_rows=False, head_start=None), lesson
        )
        kept, kept_terms = np.split(self.terms_, [np.searchsorted(self.terms_, len(rows))])
        self.relevance_, self.relevance_vectors_ = rows[kept], centres[kept]
        self.terms_, self.stop_reason_ = terms[kept_terms - len(rows)], reason
        self.kernel_ = dataclasses.replace(kernel, sharpness=sharpness[kept])

    def _set_weights(self, weights: Array, intercepts: Array) -> None:
        """Take a row of weights per output. As in scikit-learn, a single output has no axis."""
        single = len(weights) == 1
        self.dual_coef_: Array = weights[0] if single else weights
        self.intercept_: Any = float(intercepts[0]) if single else intercepts

    @property
    def coef_(self) -> Array:
        """The weight of each feature, which only the linear kernel has."""
        if self.kernel != "linear":
            raise AttributeError("coef_ exists only for the linear kernel.")
        return self.dual_coef_[..., : len(self.relevance_)] @ self.relevance_vectors_

    @property
    def n_basis_functions_(self) -> int:
        """The model's size: its vectors and its terms."""
        return int(self.dual_coef_.shape[-1])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    @abstractmethod
    def _fit(self, design: Design, lesson: Lesson) -> tuple[Likelihood, Array] | None:
        """Set the fitted attributes. With one output, return its likelihood and latent values."""

    def _solve(
        self, design: Design, likelihood: Likelihood, noise: float | None, max_vectors: int | None
    ) -> Solution:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        return Solver(
            design,
            likelihood,
            self.alpha or self.default_alpha,
            noise,
            int(len(design.X) + design.terms.shape[1] + 1 if max_vectors is None else max_vectors),
            int(self.start_vectors or likelihood.start_columns),
            int(self.max_iter),
            self.tol,
            np.random.default_rng(seed),
        ).solve()

    def _keep(self, design: Design, solutions: Sequence[Solution]) -> list[Indices]:
        """Set the fitted attributes, and return the places of each solution's basis functions.

        The solutions, one per output, share one list of them.
        """
        posteriors = [solution.posterior for solution in solutions]
        columns = np.unique(np.concatenate([p.columns for p in posteriors]))
        self.relevance_ = columns[columns < len(design.X)]
        self.relevance_vectors_ = design.X[self.relevance_]
        self.terms_ = columns[len(self.relevance_) :] - len(design.X)
        places = [np.searchsorted(columns, posterior.columns) for posterior in posteriors]
        weights = np.zeros((len(posteriors), len(columns)))
        for row, own, posterior in zip(weights, places, posteriors, strict=True):
            row[own] = posterior.mean
        intercepts = np.array([posterior.intercept for posterior in posteriors])
        self._set_weights(weights, intercepts)
        self.log_evidence_ = sum(solution.log_evidence for solution in solutions)
        self.n_iter_ = max(solution.n_iter for solution in solutions)
        self.stop_reason_ = max(solution.stop_reason for solution in solutions)
        return places

    def _checked(self, X: ArrayLike) -> Array:
        """Return X as an array of floats, once it is known to suit the fitted model."""
        if (
            _is_clean(X, 2)
            and X.shape[1] == getattr(self, "n_features_in_", None)
            and hasattr(self, "dual_coef_")
            and not hasattr(self, "feature_names_in_")
        ):
            return X
        check_is_fitted(self, "dual_coef_")
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))

    def _bases(self, X: Array) -> Iterator[tuple[slice, Array]]:
        """Yield the basis functions' values on X, a block of rows at a time to bound the memory."""
        centres: Any = self.relevance_ if self.kernel == "precomputed" else self.relevance_vectors_
        width = len(self.kernel_.gamma)
        is_long = len(X) * len(centres) > _PREDICTION_BLOCK
        for rows in blocks(len(X), self.n_basis_functions_, _PREDICTION_BLOCK):
            basis = self.kernel_(centres, X[rows, :width], compiled=is_long)
            if len(self.terms_):
                basis = np.vstack([basis, X[rows][:, width + self.terms_].T])
            yield rows, basis

    def _gamma_per_feature(self, X: Array, importance: Array | None) -> Array:
        n_features = X.shape[1]
        if isinstance(self.gamma, str):
            variance = 1.0
            if self.gamma == "scale":
                mean = np.average(X.mean(axis=1), weights=importance)
                variance = np.average(((X - mean) ** 2).mean(axis=1), weights=importance)
            return np.full(n_features, 1 / (n_features * (variance or 1.0)))
        gamma = np.asarray(self.gamma, dtype=float)
        if gamma.shape not in ((), (n_features,)):
            raise InputError(f"gamma has shape {gamma.shape}, but X has {n_features} features.")
        return np.broadcast_to(gamma, n_features).copy()

    def _check_parameters(self) -> None:
        if not callable(self.kernel) and self.kernel not in KERNELS:
            raise InputError(f"kernel must be one of {KERNELS} or callable, not {self.kernel!r}.")
        if not _is_gamma(self.gamma):
            raise InputError(f"gamma must be 'scale', 'auto' or not negative, not {self.gamma!r}.")
        for name in ("degree", "max_iter"):
            whole_number(name, getattr(self, name), 1)
        for name in ("max_vectors", "start_vectors"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1)
        for name in ("alpha", "noise"):
            value = getattr(self, name, None)
            if value is not None and not (_is_finite(value) and value > 0):
                raise InputError(f"{name} must be a positive number, not {value!r}.")
        if not (_is_finite(self.tol) and self.tol >= 0):
            raise InputError(f"tol must be a number, 0 or more, not {self.tol!r}.")
        if not _is_finite(self.coef0):
            raise InputError(f"coef0 must be a finite number, not {self.coef0!r}.")


def _is_clean(values: Any, ndim: int) -> TypeGuard[Array]:
    """Such an array skips scikit-learn's checks, which cost ten times a one-row prediction."""
    return bool(
        type(values) is np.ndarray
        and values.dtype == np.float64
        and values.ndim == ndim
        and values.size
        and np.isfinite(values).all()
    )


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _is_gamma(gamma: Any) -> bool:
    if isinstance(gamma, str):
        return gamma in ("scale", "auto")
    try:
        values = np.asarray(gamma, dtype=float)
    except TypeError, ValueError:
        return False
    return bool(np.isfinite(values).all() and (values >= 0).all())
