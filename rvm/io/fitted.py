"""Finding the fitted RVM in whatever a user hands to `save_model` or `export_c`."""

import copy
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from rvm.estimator import BaseRVM
from rvm.intervals import IntervalRVM
from rvm.tabular import Encoding, NumberFeature, TableModel, Unknowns, make_table_model
from rvm.tabular.domain import Domain
from rvm.target_range import TargetLimits
from swarm_checks import InputError


class UnfittedModelError(InputError, NotFittedError):
    """A user's mistake that is also the error which scikit-learn's users expect."""


def fitted_parts(model: Any) -> tuple[BaseRVM, TableModel | None]:
    """Return the RVM, and the table model around it if there is one.

    A search such as `GridSearchCV` stands for its `best_estimator_`.
    """
    while hasattr(model, "best_estimator_"):
        model = model.best_estimator_
    if hasattr(model, "steps") and isinstance(model, sklearn.pipeline.Pipeline):
        model = _as_table_model(model)
    table = model if isinstance(model, TableModel) else None
    rvm = getattr(table, "rvm_", model)
    if isinstance(rvm, BaseEstimator):
        try:
            # Our fits set n_features_in_ before they can fail, so that one proves nothing.
            check_is_fitted(rvm, "dual_coef_" if isinstance(rvm, BaseRVM | TableModel) else None)
        except NotFittedError:
            raise UnfittedModelError(
                f"This {type(model).__name__} is not fitted yet. Call fit first."
            ) from None
    if not isinstance(rvm, BaseRVM):
        raise InputError(
            f"A {type(rvm).__name__} cannot be saved or exported. That takes an RVR, RVC or "
            "PoissonRVR, alone or after a StandardScaler, a model from RVMObjective.fit_best, "
            "or a search whose best_estimator_ "
            "is one of those."
        )
    return rvm, table


def accepts_missing_values(model: Any) -> bool:
    """Return whether `model.predict` imputes NaN. An RVM rejects it, also after a scaler."""
    if hasattr(model, "best_estimator_"):
        return accepts_missing_values(model.best_estimator_)
    if hasattr(model, "steps"):
        return any(accepts_missing_values(step) for _, step in model.steps)
    return isinstance(model, TableModel)


def _as_table_model(pipeline: Any) -> Any:
    """A scaler and an RVM are a table model whose columns are all plain numbers."""
    *before, last = [step for _, step in pipeline.steps if step not in (None, "passthrough")]
    if not before:
        return last
    scaler, rvm = before[0], copy.copy(fitted_parts(last)[0])
    is_scaler = type(scaler) is sklearn.preprocessing.StandardScaler
    if len(before) > 1 or not is_scaler or not isinstance(last, BaseRVM):
        raise InputError(
            "A Pipeline can be saved or exported only as one StandardScaler and then an RVM."
        )
    table, size = make_table_model(clone(rvm)), scaler.n_features_in_
    means = scaler.mean_ if scaler.with_mean else np.zeros(size)
    scales = scaler.scale_ if scaler.with_std else np.ones(size)
    fills = means if scaler.mean_ is None else scaler.mean_
    table.encoding_ = Encoding(
        list(map(NumberFeature, fills.tolist(), means.tolist(), scales.tolist(), strict=True))
    )
    table.rvm_, table.used_, table.n_features_in_ = rvm, np.arange(size), size
    table.domain_ = Domain.from_features(table.features_)
    table.warp_ = table.history_ = None
    table.excluded_rows_ = np.empty(0, dtype=np.intp)
    if hasattr(scaler, "feature_names_in_"):
        table.feature_names_in_ = scaler.feature_names_in_
    if isinstance(rvm, IntervalRVM):
        # What each input tells was never measured, so a blank costs all that the model knows.
        known = float(rvm.predict(rvm.relevance_vectors_).var()) if len(rvm.relevance_) else 0.0
        table.unknowns_ = Unknowns(np.full(size, known), most=known)
        table.extrapolation_ = None
        table.target_limits_, rvm.target_limits_ = rvm.target_limits_, TargetLimits()
    return table
