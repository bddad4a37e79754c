"""Fitting `uncertainty`'s equation (1) to a solution's leave-one-out residuals."""

import numpy as np

from rvm.arrays import Array
from rvm.solver.calibration import (
    Calibration,
    in_proportion,
    quantiles_of,
)
from rvm.solver.design import Design
from rvm.solver.evidence import Solution
from rvm.solver.kernels import RADIAL
from rvm.solver.lesson import Lesson
from rvm.solver.likelihoods import Likelihood
from rvm.solver.noise_level import noise_level
from rvm.solver.uncertainty import (
    JITTER,
    Uncertainty,
    WeightSpread,
    compute_unexplained,
    sum_column_squares,
)
from rvm.solver.variance_shape import LeaveOneOutErrors


def estimate_uncertainty(
    solution: Solution,
    design: Design,
    likelihood: Likelihood,
    novel_variance: float,
    fallback_variance: float,
    lesson: Lesson,
    calibration: Calibration | None,
    scale: float = 1.0,
    offset: float = 0.0,
) -> tuple[Uncertainty, Calibration | None]:
    """Fit equation (1) to the leave-one-out residuals, which need no refit.

    The lesson's held-out rows then calibrate it, or else `calibration` does. The one that did is
    returned too. A fit to a teacher's predictions has no residuals of its own. `Lesson` explains
    the `unseen_targets` that it takes them from. The solver saw (target - offset) / scale.
    """
    from rvm.solver import loops

    X, kernel, columns = design.X[: design.n_real], design.kernel, solution.posterior.columns
    spread, own = WeightSpread.of(solution, design.fit_intercept), columns[columns < len(X)]
    span_root = None
    if kernel.kind in RADIAL:
        root = np.tril(kernel(X[own], X[own])) + JITTER * np.eye(len(own))
        span_root = root if loops.invert_cholesky(root) else None

    def of_block(rows: slice) -> Array:
        basis = design.basis(columns, rows)
        rest = (
            np.zeros(basis.shape[1]) if span_root is None else compute_unexplained(span_root, basis)
        )
        by_vectors = solution.posterior.mean[: len(own)] @ basis[: len(own)]
        return np.array([spread.leverage(basis), rest, by_vectors])

    leverage, unexplained, by_vectors = np.hstack(
        [*design.by_blocks(of_block, len(X), len(columns))]
    )
    if span_root is not None:  # a vector explains its own row, so there only the others count
        unexplained[own] = np.minimum(1 / sum_column_squares(span_root), 1)
    latent = solution.latent[: len(X)]
    if lesson.unseen_targets is None or lesson.real_targets is None:
        whitened = spread.whiten(design.basis(columns, own))
        own_covariance = np.einsum("ij,ij->j", spread.root[:, : len(own)], whitened)
        residual, noise_part = _leave_one_out(
            solution, likelihood, leverage, own_covariance, unexplained[own]
        )
        left_out = likelihood.linearise(latent)[0] - residual
        # The other vectors were chosen with this row in view, which no formula undoes.
        share = len(own) / len(X)
        residual *= 1 + 0.7 * share * (1 - share)
    else:
        (target, weights), (real, _) = (
            type(likelihood)((targets - offset) / scale).linearise(latent)
            for targets in (lesson.unseen_targets, lesson.real_targets)
        )
        left_out = latent + real - target
        residual, noise_part = target - latent, leverage + (1 if weights is None else 1 / weights)

    # With Gaussian noise, c would only repeat a.
    parts = np.array([noise_part, unexplained, np.full(len(X), not likelihood.quadratic), leverage])
    counted = np.arange(len(X))
    if likelihood.importance is not None:
        counted = counted[in_proportion(likelihood.importance[: len(X)])]
    # A prediction that has seen its row would tell of that row's error, as no later one can. So
    # would one that varies only because it leaves its row out, as the mean of the others does.
    predicted = left_out * (left_out.var() > residual.var() / len(X)) * scale + offset
    if kernel.kind == "precomputed":
        X = X[:, :0]
    log_means = None
    if not likelihood.quadratic:
        log_means = np.unique(quantiles_of(latent, np.linspace(0, 1, 5)))
    errors = LeaveOneOutErrors(
        X, parts, predicted, residual, counted, likelihood, log_means, scale, offset
    )
    shape = errors.fit_shape(counted)
    variances = shape.amplitudes @ parts[:3] * noise_level(shape.curves, X, predicted) ** 2
    scores = likelihood.scores(latent[counted], residual[counted], variances[counted])
    own_calibration = Calibration.from_scores(scores).at_least(likelihood.min_scale)
    if lesson.held_out:
        calibration = errors.calibrate(lesson.held_out, shape, own_calibration.scale)
    used = calibration.at_least(likelihood.min_scale) if calibration else own_calibration
    shape, weight = shape.shrink(used.input_weight, log_means), used.input_weight
    factor = own_calibration.scale * (used.scale if calibration else 1)
    max_unexplained = novel_variance * (max(used.scale, 1) if calibration else 1)
    if lesson.is_encoded:
        novel_variance, X = min(novel_variance, float(by_vectors.var())), X[:, :0]
    decay = 2 * kernel.gamma if kernel.kind in RADIAL else 1 / (X.shape[1] * X.var(axis=0) + 1e-100)
    uncertainty = Uncertainty(
        WeightSpread(
            spread.root * weight**0.5, spread.column_means, spread.intercept_variance * weight
        ),
        span_root,
        factor * shape.amplitudes,
        max_unexplained,
        novel_variance,
        fallback_variance,
        float(quantiles_of(unexplained, 0.99)),
        X.min(axis=0),
        X.max(axis=0),
        decay[: X.shape[1]],
        np.array(used.quantiles),
        np.array(used.centres or np.zeros(len(used.quantiles))),
        shape.curves,
    )
    return uncertainty, calibration


def _leave_one_out(
    solution: Solution,
    likelihood: Likelihood,
    leverage: Array,
    own_covariance: Array,
    isolation: Array,
) -> tuple[Array, Array]:
    """Return each row's residual had it been left out, and its variance divided by the noise.

    For each vector, `own_covariance` is the covariance of its weight with the fit at its own row,
    and `isolation` is the share of that row's kernel that the other vectors cannot express. The
    constants here and the caller's were set on public tables, so that the intervals cover from
    nearly noise-free to nearly interpolating fits.
    """
    posterior, vectors = solution.posterior, slice(len(isolation))  # the terms come after them
    own, unit_variance = posterior.columns[vectors], posterior.unit_variance[vectors]
    target, row_weights = likelihood.linearise(solution.latent)
    weight = np.ones(len(target)) if row_weights is None else row_weights
    residual, share = target - solution.latent, len(own) / len(target)
    # With the basis fixed, leaving a row out divides its residual by 1 - weight * leverage.
    unseen = 1 - np.clip(leverage * weight, 0, 1 - 1e-9)
    left_out = residual / unseen

    # A row that is left out takes its own basis function with it. A refit would find a stand-in,
    # unless the row is isolated or most rows are vectors already, so part of that loss counts.
    # `bare` and `without` are `unseen` and `left_out` for a fit that lacks the row's function.
    bare = np.minimum(unseen[own] + weight[own] * own_covariance**2 / unit_variance, 1)
    without = (residual[own] + own_covariance * posterior.mean[vectors] / unit_variance) / bare
    lost = np.maximum(share**1.5, isolation**0.25)
    left_out[own] += lost * (without - left_out[own])
    unseen[own] += lost * (bare - unseen[own])
    importance = 1 if likelihood.importance is None else likelihood.importance
    return left_out, importance / (weight * unseen)
