"""The slopes of a table model that is linear, in the units of its own columns."""

from typing import Any

import numpy as np

from rvm.arrays import Array
from rvm.tabular.preprocessing import NumberFeature
from rvm.tabular.teacher import owners
from rvm.tabular.terms import Curve, Trend


def line_of(model: Any) -> tuple[Array, Any] | None:
    """`coef_` and `intercept_`, or None if the model is not linear in its numbers.

    A column that is left out has the slope 0. A category has NaN, and its effects add to the line.
    """
    rvm, features, terms = model.rvm_, model.features_, model.encoding_.terms
    numbers = {i: f for i, f in enumerate(features) if isinstance(f, NumberFeature)}
    is_bent = any(f.tail_compression and f.compressed_scale for f in numbers.values())
    is_bent |= any(isinstance(term, Curve) and np.ptp(term.values) > 0 for term in terms)
    if getattr(rvm, "kernel", None) != "linear" or is_bent or model.warp_ or model.anchor:
        return None
    weights = np.atleast_2d(rvm.dual_coef_)
    encoded, intercept = np.atleast_2d(rvm.coef_).copy(), np.array(rvm.intercept_, ndmin=1)
    for term, weight in zip(terms, weights.T[len(rvm.relevance_) :], strict=True):
        if isinstance(term, Trend):
            encoded += weight[:, None] * term.slopes
        elif isinstance(term, Curve):  # it is flat, and tells only of blanks
            intercept += weight * term.values[0]
    slopes = np.zeros((len(weights), model.n_features_in_))
    slopes[:, np.delete(model.used_, list(numbers))] = np.nan
    for i, feature in numbers.items():
        if feature.weight:
            slope = (
                encoded[:, np.searchsorted(owners(features), i)] * feature.weight / feature.scale
            )
            slopes[:, model.used_[i]] = slope
            intercept -= slope * feature.mean
    return (slopes[0], float(intercept[0])) if len(weights) == 1 else (slopes, intercept)
