"""Version 3 of the model file: a fitted model as sections of plain data, and back.

docs/file-formats.md defines each key. Only this module and `table_schema` know which attribute
holds which key, so an attribute can be renamed without changing the format. To extend the format,
add an optional section to `SECTIONS`, and let its absence mean what files mean today.
"""

from collections.abc import Mapping

import numpy as np

from rvm.classification import RVC
from rvm.counts import PoissonRVR
from rvm.estimator import BaseRVM
from rvm.intervals import IntervalRVM
from rvm.io.archive import Section
from rvm.io.keys import as_attributes, as_keys, set_attributes
from rvm.io.table_schema import build_table_model, describe_table_model
from rvm.regression import RVR
from rvm.solver import KERNELS, Calibration, Kernel, NoiseCurve, Uncertainty, WeightSpread
from rvm.tabular import TableModel
from rvm.target_range import TargetLimits, TargetRange
from swarm_checks import InputError

_IN_EVERY_FILE = {"task", "parameters", "inputs", "kernel", "vectors", "weights", "fit"}
_OPTIONAL = {"target", "classes", "uncertainty", "preprocessing", "terms", "warp", "reading"}
_OPTIONAL |= {"anchor", "history", "marginalization", "extrapolation", "domain"}
SECTIONS = _IN_EVERY_FILE | _OPTIONAL

_ESTIMATORS: dict[str, type[BaseRVM]] = {
    "regression": RVR,
    "counts": PoissonRVR,
    "classification": RVC,
}

_KERNEL = {
    "name": "kind",
    "gamma": "gamma",
    "degree": "degree",
    "coef0": "coef0",
    "sharpness": "sharpness",
}
_VECTORS = {"values": "relevance_vectors_", "training_rows": "relevance_"}
_FIT = {"log_evidence": "log_evidence_", "passes": "n_iter_", "stop_reason": "stop_reason_"}
_TARGETS = {
    "regression": {"scale": "target_scale_", "noise_variance": "noise_variance_"},
    "counts": {"dispersion": "dispersion_", "log_mean_range": "latent_range_"},
}
_CALIBRATION = {
    key: key
    for key in ("scale", "quantiles", "centres", "input_weight", "half_life", "usual_score")
}
_NOISE_CURVE = {"feature": "column", "knots": "knots", "values": "values"}
_COVARIANCE = {
    "root": "root",
    "basis_means": "column_means",
    "intercept_variance": "intercept_variance",
}
_UNCERTAINTY = {
    "span_root": "span_root",
    "variance_factors": "amplitudes",
    "max_unexplained": "max_unexplained",
    "novel_variance": "novel_variance",
    "fallback_variance": "fallback_variance",
    "usual_unexplained": "usual_unexplained",
    "box_low": "low",
    "box_high": "high",
    "box_decay": "decay",
    "error_quantiles": "quantiles",
    "error_centres": "centres",
}


def describe_model(rvm: BaseRVM, table: TableModel | None) -> Section:
    """Return the sections that describe a fitted RVM, and the table model around it if any."""
    task = next((name for name, kind in _ESTIMATORS.items() if type(rvm) is kind), None)
    if task is None or callable(rvm.kernel_.kind):
        what = f"The subclass {type(rvm).__name__}" if task is None else "A callable kernel"
        raise InputError(f"{what} cannot be saved, as a model file holds no code.")
    outermost = rvm if table is None else table
    sections: Section = {
        "task": task,
        "parameters": _describe_parameters(rvm, table),
        "inputs": {
            "count": outermost.n_features_in_,
            "names": getattr(outermost, "feature_names_in_", None),
        },
        "kernel": as_keys(rvm.kernel_, _KERNEL),
        "vectors": as_keys(rvm, _VECTORS),
        "weights": {
            "values": np.atleast_2d(rvm.dual_coef_),
            "intercepts": np.atleast_1d(rvm.intercept_),
        },
        "fit": as_keys(rvm, _FIT),
    }
    if isinstance(rvm, RVC):
        sections["weights"]["prior_precisions"] = rvm.weight_precision_
        sections["classes"] = {
            "labels": rvm.classes_,
            "vectors_used": rvm.used_,
            "covariances": [as_keys(spread, _COVARIANCE) for spread in rvm.spreads_],
        }
    elif isinstance(rvm, IntervalRVM):
        sections["weights"]["prior_precisions"] = [rvm.weight_precision_]
        sections["target"] = as_keys(rvm, _TARGETS[task])
        sections["target"] |= _describe_limits(outermost.target_limits_)
        if rvm.uncertainty_ is not None:
            sections["uncertainty"] = {
                "covariance": as_keys(rvm.uncertainty_.weights, _COVARIANCE),
                "noise_curves": [as_keys(c, _NOISE_CURVE) for c in rvm.uncertainty_.curves],
                **as_keys(rvm.uncertainty_, _UNCERTAINTY),
            }
    if table is not None:
        sections |= describe_table_model(table)
    elif len(rvm.terms_):  # with no table model to compute them, their values are inputs
        positions = len(rvm.kernel_.gamma) + rvm.terms_
        sections["terms"] = [{"kind": "input", "position": position} for position in positions]
    return sections


def build_model(sections: Section) -> BaseRVM | TableModel:
    """Return the fitted model that the sections describe."""
    rvm = _build_rvm(sections)
    model: BaseRVM | TableModel = rvm
    if "preprocessing" in sections:
        model = build_table_model(sections, _build_unfitted(sections), rvm)
    elif "terms" in sections:
        positions = np.array([term["position"] for term in sections["terms"]], dtype=np.intp)
        rvm.terms_ = positions - len(rvm.kernel_.gamma)
        if rvm.terms_.min() < 0 or positions.max() >= sections["inputs"]["count"]:
            raise ValueError("A term is not among the inputs that follow the kernel's.")
    if isinstance(rvm, IntervalRVM):
        if model is not rvm:  # the table model keeps the range
            rvm.set_params(target_range=None).target_limits_ = TargetLimits()
        model.target_limits_ = _build_limits(sections["target"])
    model.n_features_in_ = sections["inputs"]["count"]
    if (names := sections["inputs"]["names"]) is not None:
        model.feature_names_in_ = np.array(names, dtype=object)
    return model


def _describe_parameters(rvm: BaseRVM, table: TableModel | None) -> Section:
    parameters: Section = rvm.get_params(deep=False)
    if isinstance(rvm, IntervalRVM):
        given = (rvm if table is None else table.estimator).target_range
        if isinstance(given, TargetLimits):
            given = _describe_limits(given)
        elif not isinstance(given, str | None):
            given = TargetRange.checked(given).ends
        parameters["target_range"] = given
    if isinstance(rvm.random_state, np.random.RandomState):
        parameters["random_state"] = None  # the fit has moved it on, so it would repeat nothing
    if isinstance(class_weight := parameters.get("class_weight"), Mapping):
        parameters["class_weight"] = list(class_weight.items())  # JSON's keys can only be text
    if (calibration := parameters.get("calibration")) is not None:
        parameters["calibration"] = as_keys(calibration, _CALIBRATION)
    return parameters


def _describe_limits(limits: TargetLimits) -> Section:
    return {
        "range": limits.range.ends,
        "range_evidence": limits.evidence,
        "usual_range": limits.usual_range.ends,
        "keeps_width": limits.keeps_width,
    }


def _build_limits(section: Section) -> TargetLimits:
    low_evidence, high_evidence = section["range_evidence"]
    return TargetLimits(
        TargetRange.checked(section["range"]),
        (low_evidence, high_evidence),
        TargetRange.checked(section["usual_range"]),
        section["keeps_width"],
    )


def _build_unfitted(sections: Section) -> BaseRVM:
    parameters = dict(sections["parameters"])
    if isinstance(class_weight := parameters.get("class_weight"), list):
        parameters["class_weight"] = dict(class_weight)
    if isinstance(parameters.get("target_range"), list):
        parameters["target_range"] = tuple(parameters["target_range"])
    elif isinstance(parameters.get("target_range"), dict):
        parameters["target_range"] = _build_limits(parameters["target_range"])
    if (calibration := parameters.get("calibration")) is not None:
        parameters["calibration"] = Calibration(**as_attributes(calibration, _CALIBRATION))
    return _ESTIMATORS[sections["task"]](**parameters)


def _build_rvm(sections: Section) -> BaseRVM:
    rvm, weights = _build_unfitted(sections), sections["weights"]
    rvm.kernel_ = Kernel(**as_attributes(sections["kernel"], _KERNEL))
    n_encoded, n_terms = len(rvm.kernel_.gamma), len(sections.get("terms", ()))
    rvm.terms_, rvm.n_features_in_ = np.arange(n_terms), n_encoded + n_terms
    set_attributes(rvm, sections["vectors"], _VECTORS)
    set_attributes(rvm, sections["fit"], _FIT)
    sharpness = rvm.kernel_.sharpness
    n_outputs, n_weights = weights["values"].shape
    if (
        rvm.kernel_.kind not in KERNELS
        or rvm.relevance_vectors_.shape != (n_weights - n_terms, n_encoded)
        or (sharpness is not None and sharpness.shape != (n_weights - n_terms,))
        or weights["intercepts"].shape != (n_outputs,)
    ):
        raise ValueError("The kernel, the vectors, the terms and the weights do not fit together.")
    rvm._set_weights(weights["values"], weights["intercepts"])
    if isinstance(rvm, RVC):
        classes, labels = sections["classes"], sections["classes"]["labels"]
        rvm.classes_ = np.array(labels, dtype=object) if isinstance(labels, list) else labels
        rvm.used_ = classes["vectors_used"]
        rvm.spreads_ = [_build_spread(covariance) for covariance in classes["covariances"]]
        rvm.weight_precision_ = weights["prior_precisions"]
    elif isinstance(rvm, IntervalRVM):
        set_attributes(rvm, sections["target"], _TARGETS[sections["task"]])
        (rvm.weight_precision_,) = weights["prior_precisions"]
        rvm.uncertainty_, rvm.calibration_ = None, rvm.calibration if rvm.intervals else None
        if (uncertainty := sections.get("uncertainty")) is not None:
            spread = _build_spread(uncertainty["covariance"])
            curves = tuple(
                NoiseCurve(**as_attributes(curve, _NOISE_CURVE))
                for curve in uncertainty["noise_curves"]
            )
            if not all(
                -1 <= c.column < n_encoded and c.knots.shape == c.values.shape for c in curves
            ):
                raise ValueError("A curve of the noise level does not fit the features.")
            fields = as_attributes(uncertainty, _UNCERTAINTY)
            rvm.uncertainty_ = Uncertainty(spread, curves=curves, **fields)
    return rvm


def _build_spread(covariance: Section) -> WeightSpread:
    return WeightSpread(**as_attributes(covariance, _COVARIANCE))
