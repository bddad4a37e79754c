"""Turning a version 1 manifest into a version 2 one, as data and without any arithmetic.

Version 1 stored each object as `{"class": name, "state": attributes}`. The names in this module
are those that the classes and attributes had then, and must not follow later renamings.
"""

from typing import Any

import numpy as np

from rvm.io.archive import Section

_TASKS = {"RVR": "regression", "PoissonRVR": "counts", "RVC": "classification"}
_PARAMETERS = (
    "kernel",
    "gamma",
    "degree",
    "coef0",
    "alpha",
    "noise",
    "class_weight",
    "fit_intercept",
    "max_vectors",
    "start_vectors",
    "max_iter",
    "tol",
    "random_state",
)


def migrate(manifest: Section) -> Section:
    """Return the version 2 sections for the model in a version 1 manifest."""
    model = manifest["model"]
    state = model["state"]
    if model["class"] in ("TableRegressor", "TableClassifier"):
        sections = _rvm(state["rvm_"]) | {"preprocessing": _preprocessing(state)}
    else:
        sections = _rvm(model)
    names = _untagged(state.get("feature_names_in_"))
    return sections | {"inputs": {"count": state["n_features_in_"], "names": names}}


def _rvm(model: Section) -> Section:
    task, state = _TASKS[model["class"]], model["state"]
    kernel, precisions = state["kernel_"]["state"], state["weight_precision_"]
    parameters = {name: _untagged(state[name]) for name in _PARAMETERS if name in state}
    parameters["warn_at_limit"] = not state.get("_draft", False)
    sections: Section = {
        "task": task,
        "parameters": parameters,
        "kernel": {
            "name": kernel["kind"],
            **_pick(kernel, "gamma", "degree", "coef0"),
            "sharpness": None,
        },
        "vectors": {"values": state["relevance_vectors_"], "training_rows": state["relevance_"]},
        "weights": {
            "values": np.atleast_2d(state["dual_coef_"]),
            "intercepts": np.atleast_1d(state["intercept_"]),
            "prior_precisions": precisions if task == "classification" else [precisions],
        },
        "fit": {
            "log_evidence": state["log_evidence_"],
            "passes": state["n_iter_"],
            "stop_reason": state["stop_reason_"],
        },
    }
    if task == "classification":
        sections["classes"] = {
            "labels": _untagged(state["classes_"]),
            "vectors_used": state["used_"],
            "covariances": [_covariance(spread["state"]) for spread in state["spreads_"]],
        }
        return sections
    if task == "regression":
        target = {"scale": state["target_scale_"], "noise_variance": state["noise_variance_"]}
    else:
        target = {"dispersion": state["dispersion_"], "log_mean_range": state["latent_range_"]}
    sections["target"] = target | {"range": None}
    # Version 1 kept a tuned model's calibrated variance, but not the calibration that made it.
    parameters |= {"intervals": "uncertainty_" in state, "calibration": None, "target_range": None}
    if "uncertainty_" in state:
        sections["uncertainty"] = _uncertainty(state["uncertainty_"]["state"])
    return sections


def _covariance(state: Section) -> Section:
    return {"basis_means": state["column_means"], **_pick(state, "root", "intercept_variance")}


def _uncertainty(state: Section) -> Section:
    return {
        "covariance": _covariance(state["weights"]["state"]),
        "variance_factors": state["amplitudes"],
        "novel_variance": state["far"],
        "fallback_variance": state["drift"],
        "box_low": state["low"],
        "box_high": state["high"],
        "box_decay": state["decay"],
        "error_quantiles": state["quantiles"],
        "error_centres": None,
        "noise_curves": [],
        **_pick(state, "span_root", "usual_unexplained"),
    }


def _preprocessing(state: Section) -> Section:
    columns = []
    for i, (position, feature) in enumerate(zip(state["used_"], state["features_"], strict=True)):
        encode = {"NumberFeature": _number, "CategoryFeature": _category}[feature["class"]]
        column = {"position": int(position), **encode(feature["state"])}
        if "level_variances_" in state:
            column["unknown_variance"] = float(state["level_variances_"][i])
        columns.append(column)
    given = {"weights": _untagged(state["weights"]), "tail_compressions": _untagged(state["bends"])}
    given |= {"prior": None, "gamma": _untagged(state["rvm_"]["state"]["gamma"])}
    return {
        "parameters": given,
        "columns": columns,
        "mistyped_rows": np.empty(0, dtype=np.intp),
        "sample": None,
        "unknown_correlation": 0.0,
        "unknown_most": None,
    }


def _number(state: Section) -> Section:
    return {
        "encoding": "number",
        **_pick(state, "weight", "fill", "mean", "scale"),
        "tail_compression": state["bend"],
        "tail_origin": state["origin"],
        "tail_knee": state["knee"],
        "tail_mean": state["bent_mean"],
        "tail_scale": state["bent_scale"],
        "blank_weight": 0.0,
        "lowest": None,
        "highest": None,
        "usual_low": None,
        "usual_high": None,
    }


def _category(state: Section) -> Section:
    return {"encoding": "category", **_pick(state, "weight", "levels", "shares")}


def _pick(state: Section, *keys: str) -> Section:
    return {key: state[key] for key in keys}


def _untagged(value: Any) -> Any:
    """Version 1 wrapped a dictionary's pairs and an array of objects. Version 2 has plain lists."""
    if isinstance(value, dict):
        return value["pairs"] if "pairs" in value else value["objects"]
    return value
