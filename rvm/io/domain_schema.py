"""The section `domain` of a model file, and back."""

import math

import numpy as np

from rvm.io.archive import Section
from rvm.io.keys import as_attributes, as_keys
from rvm.tabular.domain import ColumnDomain, Domain, JointDomain
from rvm.tabular.mahalanobis import GaussianModel

# JSON has no infinity, so these are null.
_UNLIMITED = {"low": -math.inf, "high": math.inf, "minimum": -math.inf, "maximum": math.inf}
_COLUMN = {
    "is_missing_usual": "is_missing_usual",
    "is_new_usual": "is_new_usual",
    "max_missing_rate": "max_missing_rate",
    "max_new_rate": "max_new_rate",
    "max_below_rate": "max_below_rate",
    "max_above_rate": "max_above_rate",
}
_JOINT = {"indices": "indices", "max_distance": "max_distance"}
_GAUSSIAN = {"mean": "mean", "scale": "scale", "precision": "precision"}


def describe_domain(domain: Domain) -> Section:
    joint = domain.joint
    return {
        "columns": [_describe_column(column) for column in domain.columns],
        "max_missing_count": domain.max_missing_count,
        "joint": joint and as_keys(joint, _JOINT) | as_keys(joint.gaussian, _GAUSSIAN),
    }


def build_domain(section: Section, columns: list[Section]) -> Domain:
    """Return the domain in `section`. `columns` are those of the section `preprocessing`."""
    if len(section["columns"]) != len(columns):
        raise ValueError("The domain does not have one entry for each column in use.")
    joint = section["joint"] and _build_joint(section["joint"], columns)
    return Domain(list(map(_build_column, section["columns"])), section["max_missing_count"], joint)


def _describe_column(column: ColumnDomain) -> Section:
    limits = {key: getattr(column, key) for key in _UNLIMITED}
    return as_keys(column, _COLUMN) | {
        k: v if math.isfinite(v) else None for k, v in limits.items()
    }


def _build_column(section: Section) -> ColumnDomain:
    limits = {key: section[key] for key in _UNLIMITED if section[key] is not None}
    return ColumnDomain(**as_attributes(section, _COLUMN), **limits)


def _build_joint(section: Section, columns: list[Section]) -> JointDomain:
    size = len(section["indices"])
    if [np.shape(section[key]) for key in _GAUSSIAN] != [(size,), (size,), (size, size)]:
        raise ValueError(f"The joint domain's arrays do not match its {size} indices.")
    if {columns[index]["encoding"] for index in section["indices"]} != {"number"}:
        raise ValueError("The joint domain's indices must refer to numeric columns.")
    gaussian = GaussianModel(**as_attributes(section, _GAUSSIAN))
    return JointDomain(gaussian=gaussian, **as_attributes(section, _JOINT))
