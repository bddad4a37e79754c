"""The section of a model file that holds a classifier's `Marginalization`, and back."""

from collections.abc import Sequence

import numpy as np

from rvm.io.archive import Section
from rvm.io.keys import as_attributes, as_keys
from rvm.tabular.marginalization import Marginalization, MissingPattern
from rvm.tabular.preprocessing import Feature, NumberFeature
from rvm.tabular.terms import Curve

_IMPUTER = {"source": "feature", "knots": "knots", "values": "values", "blank": "blank"}


def describe_marginalization(marginalization: Marginalization) -> Section:
    patterns = marginalization.patterns
    return {
        "imputers": [
            {"column": index, **as_keys(imputer, _IMPUTER)}
            for index, imputer in marginalization.imputers.items()
        ],
        "patterns": [pattern.columns.tolist() for pattern in patterns],
        "offsets": np.array([pattern.offsets for pattern in patterns]),
        "variances": np.array([pattern.variances for pattern in patterns]),
    }


def build_marginalization(
    section: Section, features: Sequence[Feature], output_count: int
) -> Marginalization:
    """Raise ValueError if `section` does not fit the `features` or the `output_count`."""
    imputers = {s["column"]: Curve(**as_attributes(s, _IMPUTER)) for s in section["imputers"]}
    numbers = {i for i, feature in enumerate(features) if isinstance(feature, NumberFeature)}
    for index, imputer in imputers.items():
        if not {index, imputer.feature} <= numbers or imputer.values.shape != imputer.knots.shape:
            raise ValueError(f"The imputer of column {index} does not fit the columns it reads.")
    patterns = []
    for columns, offsets, variances in zip(
        section["patterns"], section["offsets"], section["variances"], strict=True
    ):
        is_valid = offsets.shape == variances.shape == (output_count,) and (variances >= 0).all()
        if not (is_valid and columns and set(columns) <= set(range(len(features)))):
            raise ValueError(f"The missingness pattern {columns} does not fit the model.")
        patterns.append(MissingPattern(np.array(columns, dtype=np.intp), offsets, variances))
    return Marginalization(imputers, patterns)
