"""The sections of a model file that describe the table model around the RVM, and back."""

import math

import numpy as np

from rvm.estimator import BaseRVM
from rvm.io.archive import Section
from rvm.io.domain_schema import build_domain, describe_domain
from rvm.io.history_schema import build_history, describe_history
from rvm.io.keys import as_attributes, as_keys
from rvm.io.marginalization_schema import build_marginalization, describe_marginalization
from rvm.tabular import (
    Anchor,
    CategoryFeature,
    Curve,
    Encoding,
    Extrapolation,
    Levels,
    NumberFeature,
    Prior,
    Reading,
    StandIn,
    TableClassifier,
    TableModel,
    TableRegressor,
    Term,
    Trend,
    Unknowns,
    Warp,
    make_table_model,
)
from rvm.tabular.domain import Domain
from rvm.tabular.preprocessing import Feature

_NUMBER = {
    "weight": "weight",
    "fill": "fill",
    "mean": "mean",
    "scale": "scale",
    "tail_compression": "tail_compression",
    "tail_origin": "origin",
    "tail_knee": "knee",
    "tail_mean": "compressed_mean",
    "tail_scale": "compressed_scale",
    "blank_weight": "blank_weight",
}
# JSON has no infinity, so these are null.
_UNLIMITED = {
    "lowest": -math.inf,
    "highest": math.inf,
    "usual_low": -math.inf,
    "usual_high": math.inf,
}
_CATEGORY = {"weight": "weight", "levels": "levels", "shares": "shares"}
_TERMS: dict[str, tuple[type[Term], dict[str, str]]] = {
    "trend": (Trend, {"slopes": "slopes"}),
    "curve": (Curve, {"column": "feature", "knots": "knots", "values": "values", "blank": "blank"}),
    "levels": (Levels, {"column": "feature", "values": "values"}),
}
_WARP = {
    "power": "power",
    "shift": "shift",
    "unit": "unit",
    "straight_from": "highest",
    "straight_below": "lowest",
    "spread": "spread",
}
_ANCHOR = {"position": "column", "level": "level", "least": "least"}
_EXTRAPOLATION = {"columns": "features"} | {k: k for k in ("lows", "highs", "curvatures", "slopes")}
_PRIOR = {
    "weights": "weights",
    "blank_weights": "blank_weights",
    "tail_compressions": "tail_compressions",
    "step_variances": "step_variances",
    "blank_variances": "blank_variances",
    "relevance": "relevance",
    "sharpness": "sharpness",
    "gamma": "gamma",
    "rbf_variance": "smooth",
    "matern_variance": "rough",
    "slope_variance": "slope_variance",
    "noise": "noise",
    "cluster_share": "cluster_share",
    "power": "power",
    "teaches": "teaches",
    "is_linear": "is_linear",
    "moves_vectors": "moves_vectors",
}


def describe_table_model(table: TableModel) -> Section:
    """Return `preprocessing`, and the optional sections that the model has."""
    columns = []
    for i, (position, feature) in enumerate(zip(table.used_, table.features_, strict=True)):
        column = {"position": position, **_describe_feature(feature)}
        if isinstance(table, TableRegressor):
            column["unknown_variance"] = table.unknowns_.variances[i]
            if stand_in := table.unknowns_.stand_ins.get(i):
                column["stand_in"] = _describe_term(stand_in.curve) | {
                    "variance": stand_in.variance
                }
        columns.append(column)
    given = {
        "weights": table.weights,
        "tail_compressions": table.tail_compressions,
        "keep_outliers": table.keep_outliers,
        "prior": table.prior and as_keys(table.prior, _PRIOR),
        # The fitted RVM's gamma has the prior's sharpness in it, which a refit would apply again.
        "gamma": (table.estimator if table.prior else table.rvm_).gamma,
    }
    sections: Section = {
        "preprocessing": {
            "parameters": given,
            "columns": columns,
            "mistyped_rows": table.excluded_rows_,
        },
        "domain": describe_domain(table.domain_),
    }
    if isinstance(table, TableRegressor):
        sections["preprocessing"]["unknown_correlation"] = table.unknowns_.correlation
        sections["preprocessing"]["unknown_most"] = table.unknowns_.most
        if table.extrapolation_:
            sections["extrapolation"] = as_keys(table.extrapolation_, _EXTRAPOLATION)
    if isinstance(table, TableClassifier) and table.marginalization_.patterns:
        sections["marginalization"] = describe_marginalization(table.marginalization_)
    if table.encoding_.terms:
        sections["terms"] = [_describe_term(term) for term in table.encoding_.terms]
    if table.warp_ is not None:
        sections["warp"] = as_keys(table.warp_, _WARP)
    if table.anchor is not None:
        sections["anchor"] = as_keys(table.anchor, _ANCHOR)
    if table.history_ is not None:
        sections["history"] = describe_history(table.history_)
    if table.reading is not None:
        sections["reading"] = _describe_reading(table.reading)
    return sections


def build_table_model(sections: Section, unfitted: BaseRVM, fitted: BaseRVM) -> TableModel:
    """Return the table model that the sections describe, around an RVM that is already built."""
    given, columns = sections["preprocessing"]["parameters"], sections["preprocessing"]["columns"]
    table = make_table_model(
        unfitted.set_params(gamma=given["gamma"]),
        given["weights"],
        given["tail_compressions"],
        reading=_build_reading(sections["reading"]) if "reading" in sections else None,
        prior=None if given["prior"] is None else Prior(**as_attributes(given["prior"], _PRIOR)),
        anchor=Anchor(**as_attributes(sections["anchor"], _ANCHOR))
        if "anchor" in sections
        else None,
        history=build_history(sections["history"]) if "history" in sections else None,
        keep_outliers=given["keep_outliers"],
    )
    table.history_ = table.history
    table.rvm_ = fitted
    table.used_ = np.array([column["position"] for column in columns], dtype=np.intp)
    table.encoding_ = Encoding(
        [_build_feature(column) for column in columns],
        [_build_term(term) for term in sections.get("terms", ())],
    )
    _check_encoding(table.encoding_, len(fitted.kernel_.gamma))
    table.domain_ = (
        build_domain(sections["domain"], columns)
        if "domain" in sections
        else Domain.from_features(table.features_)
    )
    if table.anchor and table.anchor.column not in table.used_:
        raise ValueError("The anchor's column is not among those in use.")
    table.warp_ = _build_warp(sections["warp"]) if "warp" in sections else None
    table.excluded_rows_ = sections["preprocessing"]["mistyped_rows"]
    if isinstance(table, TableRegressor):
        table.unknowns_ = _build_unknowns(sections["preprocessing"])
        table.extrapolation_ = None
        if section := sections.get("extrapolation"):
            table.extrapolation_ = _build_extrapolation(section, table.encoding_)
    if isinstance(table, TableClassifier) and "marginalization" in sections:
        table.marginalization_ = build_marginalization(
            sections["marginalization"], table.features_, np.size(fitted.intercept_)
        )
    return table


def _build_unknowns(preprocessing: Section) -> Unknowns:
    columns, stand_ins = preprocessing["columns"], {}
    for number, column in enumerate(columns):
        if section := column.get("stand_in"):
            curve = Curve(**as_attributes(section, _TERMS["curve"][1]))
            if {columns[curve.feature]["encoding"], column["encoding"]} != {"number"}:
                raise ValueError("Only a number can stand in, and only for a number.")
            stand_ins[number] = StandIn(curve, section["variance"])
    variances = np.array([column["unknown_variance"] for column in columns])
    return Unknowns(
        variances, preprocessing["unknown_correlation"], stand_ins, preprocessing["unknown_most"]
    )


def _build_extrapolation(section: Section, encoding: Encoding) -> Extrapolation:
    found = Extrapolation(**as_attributes(section, _EXTRAPOLATION))
    is_numeric = all(isinstance(encoding.features[j], NumberFeature) for j in found.features)
    shapes = {array.shape for array in vars(found).values()}
    if not (is_numeric and len(shapes) == 1 and (found.lows < found.highs).all()):
        raise ValueError("The extrapolation does not fit the columns.")
    return found


def _describe_feature(feature: Feature) -> Section:
    if isinstance(feature, CategoryFeature):
        return {"encoding": "category", **as_keys(feature, _CATEGORY)}
    limits = {key: getattr(feature, key) for key in _UNLIMITED}
    finite = {key: limit if math.isfinite(limit) else None for key, limit in limits.items()}
    return {"encoding": "number", **as_keys(feature, _NUMBER), **finite}


def _build_feature(column: Section) -> Feature:
    if column["encoding"] == "category":
        return CategoryFeature(**as_attributes(column, _CATEGORY))
    if column["encoding"] != "number":
        raise ValueError("A column is neither a number nor a category.")
    limits = {key: far if column[key] is None else column[key] for key, far in _UNLIMITED.items()}
    return NumberFeature(**as_attributes(column, _NUMBER), **limits)


def _describe_term(term: Term) -> Section:
    name = next(name for name, (kind, _) in _TERMS.items() if type(term) is kind)
    return {"kind": name, **as_keys(term, _TERMS[name][1])}


def _build_term(section: Section) -> Term:
    kind, names = _TERMS[section["kind"]]
    return kind(**as_attributes(section, names))


def _check_encoding(encoding: Encoding, n_encoded: int) -> None:
    """Refuse parts that do not fit together now, or the first prediction would fail obscurely."""
    if max(sum(f.width for f in encoding.features if f.weight), 1) != n_encoded:
        raise ValueError("The columns do not give the features that the kernel takes.")
    for term in encoding.terms:
        if isinstance(term, Trend):
            fits = term.slopes.shape == (n_encoded,)
        elif isinstance(feature := encoding.features[term.feature], CategoryFeature):
            fits = isinstance(term, Levels) and term.values.shape == (len(feature.levels),)
        else:
            fits = isinstance(term, Curve) and term.values.shape == (len(term.knots),)
        if not fits:
            raise ValueError("A term does not fit the columns that it reads.")


def _build_warp(section: Section) -> Warp:
    warp = Warp(**as_attributes(section, _WARP))
    if not (warp.power > 0 and warp.unit > 0 and (warp.lowest or -math.inf) <= warp.highest):
        raise ValueError("The warp has no inverse.")
    return warp


def _describe_reading(reading: Reading) -> Section:
    return {
        "columns": reading.columns,
        "has_header": reading.has_header,
        "target": reading.target,
        "decimal": reading.decimal,
        "missing": reading.missing,
        # These are pairs because a column named "array" would, as a key, pass for an array.
        "codes": list(reading.codes.items()),
        "date_orders": list(reading.date_orders.items()),
        "magnitude_columns": reading.magnitude_columns,
        "boolean_columns": reading.boolean_columns,
        "spellings": [(name, list(own.items())) for name, own in reading.spellings.items()],
    }


def _build_reading(section: Section) -> Reading:
    if section["decimal"] not in (None, "", ".", ","):
        raise ValueError("The decimal mark is neither a point nor a comma.")
    return Reading(
        columns=tuple(section["columns"]),
        has_header=section["has_header"],
        target=section["target"],
        decimal=section["decimal"],
        missing=tuple(section["missing"]),
        codes={name: tuple(map(float, codes)) for name, codes in section["codes"]},
        date_orders=dict(section["date_orders"]),
        magnitude_columns=tuple(section.get("magnitude_columns", ())),
        boolean_columns=tuple(section.get("boolean_columns", ())),
        spellings={name: dict(pairs) for name, pairs in section.get("spellings", ())},
    )
