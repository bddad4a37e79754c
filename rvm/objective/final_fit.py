"""The settings of the final fit that a trial has no time to find."""

import functools
from dataclasses import dataclass, replace

from sklearn.base import clone

from rvm.estimator import BaseRVM
from rvm.objective.fitting import FoldFitter, Params
from rvm.solver import MOST_MOVED, RADIAL
from rvm.tabular import Dataset, Fold, FoldPredictions, Prior, TableModel, TableRegressor, sharpened
from rvm.target_range import GivenRange, check_target_range
from swarm_checks.threads import one_blas_thread

_LARGE_TABLE_TOL = 0.004


@dataclass(frozen=True)
class FinalFit:
    estimator: BaseRVM  # not fitted
    prior: Prior  # for all of the table's columns
    folds: list[FoldPredictions]  # which calibrate the intervals; classes have none


def settle_final_fit(
    params: Params,
    fitter: FoldFitter,
    data: Dataset,
    prior: Prior,
    target_range: GivenRange,
    widths_are_free: bool,
) -> FinalFit:
    """Held-out rows decide whether the vectors move, and whether a large table's widths narrow."""
    task, estimator = fitter.task, fitter.estimator(params)

    @functools.cache
    def fit_folds(moves: bool) -> list[tuple[Fold, BaseRVM]]:
        fits = fitter.fit_all({**params, **task.trial_settings}, moves)
        return list(zip(fitter.folds, fits, strict=True))

    def compute_loss(moves: bool) -> float:
        return sum(fold.loss(fitted, task) for fold, fitted in fit_folds(moves))

    is_small = bool(estimator.max_vectors and estimator.max_vectors <= MOST_MOVED)
    moves, fits = is_small and compute_loss(True) < compute_loss(False), {}
    is_large_regression = task.fits_warped_target and not data.is_taught
    if is_large_regression and widths_are_free and estimator.kernel in RADIAL and not moves:
        estimator.set_params(tol=_LARGE_TABLE_TOL)  # `tol` is per row, and there are many
        fold = data.large_fold(prior)
        with one_blas_thread():
            prior, fitted = sharpened(
                prior, clone(estimator).set_params(intervals=False), fold, task
            )
        fits = {len(fitter.folds) - 1: (fold, fitted)}
    if task.calibrates_intervals:
        estimator.set_params(target_range=target_range)
        # The large fold is the most like the final fit, but it is only one period or set of groups.
        fits = dict(enumerate(fit_folds(moves))) | fits if data.is_clustered or not fits else fits
    return FinalFit(
        estimator,
        replace(prior, moves_vectors=moves).spread_over(data.usable, data.frame.shape[1]),
        [data.predict_held_out(*pair, number) for number, pair in fits.items()],
    )


def keep_inferences(model: TableModel) -> TableModel:
    """Make a fitted model's calibration and inferred limits its parameters, for a clone to keep."""
    if isinstance(model, TableRegressor):
        model.set_params(estimator__calibration=model.rvm_.calibration_)
        model.rvm_.set_params(calibration=model.rvm_.calibration_)
        if check_target_range(model.estimator.target_range) is None:
            model.set_params(estimator__target_range=model.target_limits_)
    return model
