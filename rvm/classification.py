"""Relevance vector classification."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from rvm.arrays import Array
from rvm.estimator import DEFAULT_MAX_VECTORS, BaseRVM
from rvm.solver import Bernoulli, Design, Lesson, Likelihood, WeightSpread
from swarm_checks import InputError


def compute_probabilities(log_odds: Array) -> Array:
    """Normalise one-vs-rest `log_odds`, of the shape (rows,), (rows, 1) or (rows, classes)."""
    if log_odds.size == len(log_odds):
        log_odds = np.column_stack([-log_odds, log_odds])
    return np.asarray(softmax(log_expit(log_odds), axis=1))


def select_classes(classes: np.ndarray, log_odds: Array) -> np.ndarray:
    """Return the most probable of `classes` for each row of a `decision_function`."""
    return np.asarray(classes[log_odds.argmax(axis=1) if log_odds.ndim > 1 else 1 * (log_odds > 0)])


class RVC(ClassifierMixin, BaseRVM):
    """Classification with log odds of intercept + sum_i w_i k(x, x_i), with few x_i.

    The fit uses the Laplace approximation, and sets each class against all the others.
    `BaseRVM` lists the shared parameters and attributes. With more than two classes, `dual_coef_`
    has a row and `intercept_` an entry for each, and the classes share `max_vectors`.

    Parameters
    ----------
    class_weight : "balanced" or dict, optional
        How many times a row of each class counts.

    Attributes
    ----------
    used_ : for each row of weights, the places in `relevance_` of the vectors that it uses
    spreads_ : for each row of weights, their posterior covariance
    """

    default_alpha = 1e-3

    def __init__(
        self,
        kernel: str | Callable[[Array, Array], Array] = "rbf",
        *,
        gamma: str | float | ArrayLike = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        alpha: float | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        fit_intercept: bool = True,
        max_vectors: int | None = DEFAULT_MAX_VECTORS,
        start_vectors: int | None = None,
        max_iter: int = 200,
        tol: float = 0.003,
        random_state: int | np.random.RandomState | None = 0,
        warn_at_limit: bool = True,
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
        self.class_weight = class_weight

    def decision_function(self, X: ArrayLike) -> Array:
        """Return the log odds f, shrunk by their uncertainty to f / sqrt(1 + pi var(f) / 8)."""
        X = self._checked(X)
        weights, intercepts = np.atleast_2d(self.dual_coef_), np.atleast_1d(self.intercept_)
        odds = np.empty((len(X), len(weights)))
        for rows, basis in self._bases(X):
            for k, (used, spread) in enumerate(zip(self.used_, self.spreads_, strict=True)):
                moderation = np.sqrt(1 + np.pi / 8 * spread.leverage(basis[used]))
                odds[rows, k] = (weights[k] @ basis + intercepts[k]) / moderation
        return odds[:, 0] if len(weights) == 1 else odds

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each class's probability, in the order of `classes_`."""
        return compute_probabilities(self.decision_function(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable class."""
        log_odds = self.decision_function(X)  # raises NotFittedError before classes_ is read
        return select_classes(self.classes_, log_odds)

    def apply_class_weight(self, y: np.ndarray, sample_weight: Array) -> Array:
        """Return `sample_weight` times the `class_weight` of each label in `y`."""
        classes, codes = np.unique(y, return_inverse=True)
        if self.class_weight == "balanced":
            of_class = sample_weight.sum() / len(classes) / np.bincount(codes, sample_weight)
        else:
            of_class = compute_class_weight(self.class_weight, classes=classes, y=y)
        return np.asarray(np.maximum(sample_weight * of_class[codes], 1e-12))

    def _fit(self, design: Design, lesson: Lesson) -> tuple[Likelihood, Array] | None:
        y, importance = lesson.y, lesson.importance
        if y.dtype.kind == "f" and len(np.unique(y)) > 2:
            check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(
                f"y has only one class, {self.classes_.tolist()[0]!r}. RVC needs two or more."
            )
        if self.class_weight is not None:
            counts = np.ones(len(y)) if importance is None else importance
            importance = self.apply_class_weight(y, counts)
        positives = range(len(self.classes_)) if len(self.classes_) > 2 else [1]
        limits: list[int | None] = [None] * len(positives)
        if self.max_vectors:  # the commonest classes get what does not divide evenly
            each, spare = divmod(self.max_vectors, len(positives))
            ranks = np.argsort(
                np.argsort(-np.bincount(codes, importance)[list(positives)], kind="stable")
            )
            limits = (each + (ranks < spare)).tolist()
        likelihoods = [Bernoulli(1.0 * (codes == k), importance) for k in positives]
        solutions = [
            self._solve(design, own, 1.0, limit)
            for own, limit in zip(likelihoods, limits, strict=True)
        ]
        self.used_ = self._keep(design, solutions)
        self.spreads_ = [WeightSpread.of(s, design.fit_intercept) for s in solutions]
        self.weight_precision_ = [s.posterior.ridge for s in solutions]
        return (likelihoods[0], solutions[0].latent) if len(solutions) == 1 else None
