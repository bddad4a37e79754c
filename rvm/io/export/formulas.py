"""From a row's inputs to its prediction, as docs/file-formats.md gives it.

An input is a number, or a label's place among its column's levels, and -1 for a new label.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rvm.arrays import Array
from rvm.classification import RVC
from rvm.counts import PoissonRVR
from rvm.estimator import BaseRVM
from rvm.intervals import IntervalRVM
from rvm.io.export.graph import (
    Node,
    clip,
    constant,
    counting,
    curve,
    distances,
    each,
    evaluate,
    joined,
    times,
    total,
)
from rvm.io.export.marginalization import correct_log_odds
from rvm.io.export.sample import sample_rows
from rvm.io.fitted import accepts_missing_values, fitted_parts
from rvm.solver import JITTER, LEAST_SKEW, MOST_SKEW, PREDICTION, RADIAL, Uncertainty, WeightSpread
from rvm.tabular import CategoryFeature, Curve, NumberFeature, TableModel, Trend, Unknowns, Warp
from rvm.tabular.extrapolation import MAX_DISTANCE, PARABOLA_RANGES, normalise_range
from rvm.tabular.history import RECENT_ERRORS
from rvm.tabular.marginalization import Marginalization
from rvm.tabular.preprocessing import Feature
from rvm.target_range import TargetLimits
from swarm_checks import InputError

Simplify = Callable[[Node], Node]
_SLIGHT = 0.03  # a change in the log of the noise level


@dataclass(frozen=True)
class Formulas:
    rvm: BaseRVM
    table: TableModel | None
    names: list[str]  # of the inputs
    levels: dict[int, dict[str, int]]  # for each category among them, each label's place
    outputs: dict[str, Node]  # "probabilities", or "prediction" and maybe "std", "lower", "upper"
    accepts_missing: bool  # if not, an input that is not finite makes every output NaN


def formulas_of(model: Any, with_std: bool, coverage: float, compact: bool = False) -> Formulas:
    """`compact` simplifies the variance: see `simplified`."""
    rvm, table = fitted_parts(model)
    if callable(rvm.kernel_.kind) or rvm.kernel_.kind == "precomputed":
        raise InputError("Only a model with a named kernel can be exported.")
    if table is None:
        numbered = [f"x{i}" for i in range(rvm.n_features_in_)]
        names, levels = list(getattr(rvm, "feature_names_in_", numbered)), {}
    else:
        names, levels = table.needed_columns, _levels(table)
    inputs = [Node("input", 1, data=number) for number in range(len(names))]
    if table is None:  # with no table model to compute the terms, their values are inputs
        width = len(rvm.kernel_.gamma)
        row = _Row(joined(inputs[:width]), [inputs[width + term] for term in rvm.terms_])
    else:
        row = _encoded(table, inputs[: len(table.features_)])
        row = replace(row, extrapolation=_compute_extrapolation(table, inputs, row.is_missing))
        if names[-1] == RECENT_ERRORS:  # NaN and 0 both mean that the caller has none
            is_absent = each("or", each("isnan", inputs[-1]), each("eq", inputs[-1], 0.0))
            row = replace(row, ratio=each("where", is_absent, 1.0, inputs[-1]))
    parts = [*([_kernel(rvm, row.x)] if len(rvm.relevance_) else []), *row.terms]
    basis = joined(parts) if parts else None

    def simplified(part: Node) -> Node:
        """A curve keeps fewer knots, and a part that needs a matrix takes its usual value."""
        if not compact:
            return part
        if part.op == "curve":
            return curve(part.args[0], *_thinned(*part.data))
        return constant(float(np.median(evaluate([part], sample_rows(rvm, table), np.float64))))

    if isinstance(rvm, RVC):
        outputs = {"probabilities": _probabilities(rvm, table, row, basis, simplified)}
    else:
        assert isinstance(rvm, IntervalRVM)
        outputs = _numbers(rvm, table, row, basis, with_std, coverage, simplified)
    if not (accepts_missing := accepts_missing_values(model)):
        # fmin, fmax and curves discard a NaN, so it is added to each output after them.
        zero_or_nan = total(joined(inputs) * 0.0)
        outputs = {name: output + zero_or_nan for name, output in outputs.items()}
    return Formulas(rvm, table, names, levels, outputs, accepts_missing)


@dataclass(frozen=True)
class _Row:
    x: Node
    terms: list[Node]
    unknown: Node | float = 0.0  # the variance that unknown inputs add
    offset: Node | float = 0.0  # these two undo the anchor
    factor: Node | float = 1.0
    is_missing: Sequence[Node] = ()  # for each input
    extrapolation: Node | float = 0.0  # the variance that inputs beyond their training range add
    ratio: Node | float = 1.0  # of a forecast's recent errors


def _levels(table: TableModel) -> dict[int, dict[str, int]]:
    levels = {}
    for number, feature in enumerate(table.features_):
        if isinstance(feature, CategoryFeature):
            places = {level: place for place, level in enumerate(feature.levels)}
            if table.reading is not None and "" in places:
                places |= dict.fromkeys(table.reading.missing_labels(feature.levels), places[""])
            if table.reading is not None:
                spellings = table.reading.spellings.get(table.feature_columns[number], {})
                places |= {text: places[own] for text, own in spellings.items() if own in places}
            # The reader of text files drops leading spaces, so the exports ignore them too.
            levels[number] = {text.lstrip(" "): index for text, index in places.items()}
    return levels


def _encoded(table: TableModel, inputs: list[Node]) -> _Row:
    features, reading = table.features_, table.reading
    lacks = []
    for name, feature, value in zip(table.feature_columns, features, inputs, strict=True):
        if isinstance(feature, CategoryFeature):
            is_one = each("where", each("eq", value, counting(len(feature.levels))), 1.0, 0.0)
            lacks.append(each("eq", total(is_one), 0.0))
        else:
            codes = (
                [each("eq", value, code) for code in reading.missing_numbers(name)]
                if reading
                else []
            )
            lacks.append(
                functools.reduce(functools.partial(each, "or"), codes, each("isnan", value))
            )

    def along(term: Curve, values: Sequence[Node], is_blank: Sequence[Node | None]) -> Node:
        found = curve(values[term.feature], term.knots, term.values)
        blank = is_blank[term.feature]
        return found if blank is None else each("where", blank, term.blank, found)

    unknowns: Unknowns = getattr(table, "unknowns_", Unknowns(np.zeros(len(inputs))))
    values, variances = list(inputs), [constant(variance) for variance in unknowns.variances]
    is_blank: list[Node | None] = list(lacks)
    for number, stand_in in unknowns.stand_ins.items():
        values[number] = each(
            "where", lacks[number], along(stand_in.curve, inputs, lacks), inputs[number]
        )
        variances[number] = each(
            "where", lacks[stand_in.curve.feature], variances[number], stand_in.variance
        )
        is_blank[number] = None
    for number, imputer in getattr(table, "marginalization_", Marginalization()).imputers.items():
        values[number] = each("where", lacks[number], along(imputer, inputs, lacks), inputs[number])
        is_blank[number] = None
    parts = [
        _feature(feature, value, blank)
        for feature, value, blank in zip(features, values, is_blank, strict=True)
        if feature.weight
    ]
    x, terms = joined(parts or [constant(0.0)]), []
    for term in table.encoding_.terms:
        if isinstance(term, Trend):
            terms.append(total(x * term.slopes))
        elif isinstance(term, Curve):
            terms.append(along(term, values, is_blank))
        else:
            is_level = each("eq", values[term.feature], counting(len(term.values)))
            terms.append(total(each("where", is_level, term.values, 0.0)))

    added = joined(each("where", lack, v, 0.0) for lack, v in zip(lacks, variances, strict=True))
    unknown = total(added)
    if unknowns.correlation:
        unknown += unknowns.correlation * (_square(total(each("sqrt", added))) - unknown)
    unknown = clip(unknown, -math.inf, math.inf if unknowns.most is None else unknowns.most)
    if (anchor := table.anchor) is None:
        return _Row(x, terms, unknown, is_missing=lacks)
    place = table.used_.tolist().index(anchor.column)
    recent = each("where", lacks[place], anchor.level, inputs[place])
    if anchor.least is None:
        return _Row(x, terms, unknown, offset=recent - anchor.level, is_missing=lacks)
    return _Row(
        x, terms, unknown, factor=each("max", recent, anchor.least) / anchor.level, is_missing=lacks
    )


def _compute_extrapolation(
    table: TableModel, inputs: list[Node], is_missing: Sequence[Node]
) -> Node | float:
    if not (found := getattr(table, "extrapolation_", None)) or len(found.features) == 0:
        return 0.0
    positions, limits = [], []
    for j, low, high in zip(found.features, found.lows, found.highs, strict=True):
        unlimited, centre, own_limits = normalise_range(table.features_[j], low, high)
        value = each("where", is_missing[j], low, inputs[j])
        positions.append(_feature(unlimited, value, None) - centre)
        limits.append(own_limits)
    position = clip(joined(positions), -MAX_DISTANCE, MAX_DISTANCE)
    t = each("max", each("max", position, -1.0 * position) - 0.5, 0.0)
    bend = found.curvatures * t * (1.0 + each("min", t, PARABOLA_RANGES))
    lost = found.slopes * (position - clip(position, *np.transpose(limits)))
    return total(_square(bend) + _square(lost))


def _feature(feature: Feature, value: Node, is_blank: Node | None) -> Node:
    if isinstance(feature, CategoryFeature):
        marks = each("where", each("eq", value, counting(feature.width)), 1.0, 0.0)
        return (marks - total(marks) * feature.shares) * feature.weight
    assert isinstance(feature, NumberFeature)
    value = value if is_blank is None else each("where", is_blank, feature.fill, value)
    value = clip(value, feature.lowest, feature.highest)
    share = feature.tail_compression if feature.compressed_scale else 0.0
    encoded = (value - feature.mean) * (feature.weight * (1 - share) / feature.scale)
    if share:
        tail = each("asinh", (value - feature.origin) / feature.knee) - feature.compressed_mean
        encoded += tail * (feature.weight * share / feature.compressed_scale)
    if not feature.blank_weight:
        return encoded
    mark = constant(0.0) if is_blank is None else each("where", is_blank, feature.blank_weight, 0.0)
    return joined([encoded, mark])


def _kernel(rvm: BaseRVM, x: Node) -> Node:
    kernel, vectors = rvm.kernel_, rvm.relevance_vectors_
    if kernel.kind in RADIAL:
        roots = np.sqrt(kernel.gamma)
        squares = distances(vectors * roots, x * (roots if np.ptp(roots) else roots[0]))
        squares = squares if kernel.sharpness is None else squares * kernel.sharpness
        if kernel.kind == "rbf":
            return each("exp", -1.0 * squares)
        r = each("sqrt", 6.0 * squares)
        return (1.0 + r) * each("exp", -1.0 * r)
    if kernel.kind == "linear":
        return times(vectors, x)
    inner = times(vectors * kernel.gamma, x) + kernel.coef0
    return each("pow", inner, kernel.degree) if kernel.kind == "poly" else each("tanh", inner)


def _output(basis: Node | None, weights: Array, intercept: float) -> Node:
    return constant(intercept) if basis is None else total(basis * weights) + intercept


def _leverage(spread: WeightSpread, basis: Node | None) -> Node:
    if basis is None:
        return constant(spread.intercept_variance)
    whitened = times(spread.root, basis - spread.column_means, is_lower=True)
    return total(_square(whitened)) + spread.intercept_variance


def _probabilities(
    rvm: RVC, table: TableModel | None, row: _Row, basis: Node | None, simplified: Simplify
) -> Node:
    weights, intercepts, odds = np.atleast_2d(rvm.dual_coef_), np.atleast_1d(rvm.intercept_), []
    for k, (used, spread) in enumerate(zip(rvm.used_, rvm.spreads_, strict=True)):
        own = basis[used] if basis and len(used) else None
        moderation = each("sqrt", 1.0 + math.pi / 8 * simplified(_leverage(spread, own)))
        odds.append(_output(own, weights[k][used], intercepts[k]) / moderation)
    patterns = getattr(table, "marginalization_", Marginalization()).patterns
    log_odds = correct_log_odds(joined(odds), patterns, row.is_missing)
    against = joined([log_odds, -1.0 * log_odds]) if len(odds) == 1 else -1.0 * log_odds
    chances = 1.0 / (1.0 + each("exp", each("min", against, 80.0)))  # e^80 still fits a float
    return chances / total(chances)


def _numbers(
    rvm: IntervalRVM,
    table: TableModel | None,
    row: _Row,
    basis: Node | None,
    with_std: bool,
    coverage: float,
    simplified: Simplify,
) -> dict[str, Node]:
    warp, limits = table.warp_ if table else None, (table or rvm).target_limits_
    mean = latent = _output(basis, rvm.dual_coef_, rvm.intercept_)
    if isinstance(rvm, PoissonRVR):
        latent = clip(latent, *rvm.latent_range_)
        mean = each("exp", latent)
    expected = mean
    if warp:
        expected = _mean_of(_unwarped(warp, mean, each("sqrt", row.unknown + warp.spread**2)))
    outputs = {"prediction": clip(expected * row.factor + row.offset, *limits.range)}
    if not with_std or (uncertainty := rvm.uncertainty_) is None:
        return outputs

    if isinstance(rvm, PoissonRVR):
        relative = _variance(uncertainty, row.x, basis, latent, 1.0 / mean, simplified)
        variance = each("max", _square(mean) * relative, mean)
    else:
        variance = _variance(uncertainty, row.x, basis, latent, 1.0, simplified)
        variance *= rvm.target_scale_**2
    squared_ratio = row.ratio * row.ratio
    variance, added = variance * squared_ratio, row.unknown + row.extrapolation * squared_ratio
    deviation = whole = each("sqrt", variance + added)
    if warp:
        points = _unwarped(warp, mean, whole)
        deviation = each("sqrt", _mean_of(_square(points - _mean_of(points))))
    outputs["std"] = deviation * row.factor
    if isinstance(rvm, PoissonRVR) and uncertainty.centres is None:
        return outputs  # the intervals of version 1's counts have no closed form

    centre, half, of_unknown = uncertainty.multiples(coverage)
    reach = each("sqrt", half**2 * variance + of_unknown**2 * added)
    margins = centre * each("sqrt", variance) + joined([-1.0 * reach, reach])
    if isinstance(rvm, PoissonRVR):
        bounds = each("floor", _count_at(margins / whole, mean, whole) * row.factor + 0.5)
    else:
        bounds = (_inverted(warp, mean + margins) if warp else mean + margins) * row.factor
    return outputs | _clip_interval(limits, bounds + row.offset, rvm.is_counts)


def _clip_interval(limits: TargetLimits, bounds: Node, is_counts: bool) -> dict[str, Node]:
    (low, high), lower, upper = limits.range, bounds[0], bounds[1]
    if limits.keeps_width:
        margin = (upper - lower) / 2.0
        if is_counts:  # the bounds are whole numbers, so this rounds up
            margin = each("max", each("floor", margin + 0.5), float(low > 0))
        lower = each("min", lower, high - margin) if math.isfinite(high) else lower
        upper = each("max", upper, low + margin) if math.isfinite(low) else upper
    return {"lower": clip(lower, low, high), "upper": clip(upper, low, high)}


def _variance(
    u: Uncertainty,
    x: Node,
    basis: Node | None,
    latent: Node,
    noise: Node | float,
    simplified: Simplify,
) -> Node:
    a, b, c = u.amplitudes.tolist()
    variance = a * (simplified(_leverage(u.weights, basis)) + noise) + c
    novelty = constant(0.0)
    if len(u.low):
        novelty = 1.0 - each("exp", -1.0 * total(_square(x - clip(x, u.low, u.high)) * u.decay))
    if u.span_root is not None:
        unexplained = constant(1.0)
        if basis and len(u.span_root):
            spanned = total(_square(times(u.span_root, basis[: len(u.span_root)], is_lower=True)))
            unexplained = simplified(each("max", 1.0 - spanned, 0.0))
        variance += each("min", b * unexplained, u.max_unexplained)
        unusual = (unexplained - u.usual_unexplained) / (1 + JITTER - u.usual_unexplained)
        novelty = each("max", novelty, unusual)
    if u.curves:
        logs = [
            simplified(curve(latent if c.column == PREDICTION else x[c.column], c.knots, c.values))
            for c in u.curves
        ]
        variance *= each("exp", 2.0 * sum(logs[1:], logs[0]))
    return variance + u.novel_variance * novelty + u.fallback_variance * _square(_square(novelty))


def _thinned(knots: Array, values: Array) -> tuple[Array, Array]:
    """Douglas and Peucker's rule: from the ends, add the knot that is missed most, while any is."""
    kept = np.isin(np.arange(len(knots)), [0, len(knots) - 1])
    while (missed := abs(np.interp(knots, knots[kept], values[kept]) - values)).max() > _SLIGHT:
        kept[missed.argmax()] = True
    return knots[kept], values[kept]


def _count_at(score: Node, mean: Node, std: Node) -> Node:
    skew = clip((2.0 * _square(std) / mean - 1.0) / std, LEAST_SKEW, MOST_SKEW)
    # With the cube root as 1 + d, the cube less 1 is d (3 + d (3 + d)), which does not cancel.
    d = each("max", skew * (score - skew / 6.0) / 6.0, -1.0)
    count = mean + 0.5 + 2.0 * std * d * (3.0 + d * (3.0 + d)) / skew
    return each("max", each("floor", count), 0.0)


def _inverted(warp: Warp, warped: Node) -> Node:
    inside = clip(warped, -math.inf if warp.lowest is None else warp.lowest, warp.highest)
    ratio = each("pow", each("max", 1.0 + warp.power * inside, 0.0), 1 / warp.power)
    ratio += warp.compute_slope(warp.highest) * each("max", warped - warp.highest, 0.0)
    if warp.lowest is None:
        return each("max", warp.unit * ratio - warp.shift, 0.0)
    ratio += warp.compute_slope(warp.lowest) * each("min", warped - warp.lowest, 0.0)
    return warp.unit * ratio - warp.shift


def _unwarped(warp: Warp, mean: Node, std: Node) -> Node:
    """The target at the three points of the Gauss-Hermite rule."""
    return _inverted(warp, mean + (counting(3) - 1.0) * (math.sqrt(3) * std))


def _mean_of(points: Node) -> Node:
    return (total(points) + 3.0 * points[1]) / 6.0


def _square(value: Node) -> Node:
    return value * value
