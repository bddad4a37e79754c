"""Learning a prior from one fold's training rows."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array, Indices
from rvm.tabular.preprocessing import Feature, NumberFeature, encode
from rvm.tabular.ridge import Ridge
from rvm.tabular.teacher.posterior import Teacher, owners
from rvm.tabular.teacher.prior import Prior, weighted
from rvm.tabular.teacher.process import Parameters, Process
from rvm.tabular.teacher.steps import MOST_CURVES, Steps, steps_of
from rvm.tabular.warp import Warp

# The widths are found on few rows, where a step is cheap, and then adjusted on more.
FIRST_ROWS, FIRST_EVALUATIONS = 250, 25
MOST_ROWS, LATER_EVALUATIONS = 700, 10
NEGLIGIBLE = 0.005  # of the noise variance: a feature with less effect is left out
_CHANCE_ROWS = 4
_PENALTIES = np.logspace(-9, 2, 34)  # of a ridge, per column
_HARDLY_WARPED = 0.9
_FREE_NUMBERS = 2  # about how many more than a ridge the process fits, apart from its widths


@dataclass(frozen=True)
class Limits:
    """What the user allows the prior to do."""

    per_feature: bool = True  # without it, all features share one width and no tail is compressed
    max_features: int | None = None
    is_linear: bool = (
        False  # then no number gets a curve or a compressed tail, and nothing is warped
    )


def learn_prior(
    features: Sequence[Feature],
    columns: Sequence[np.ndarray],
    targets: Array,
    weights: Array,
    clusters: Indices,
    limits: Limits,
    warps: bool,
    teaches: bool,
) -> Prior:
    """Maximise the evidence on these rows, of which any first part must be a fair sample."""
    ones = np.ones(len(features))
    plain = encode(features, columns)
    tail_shift = (
        encode(
            weighted(features, ones, ones * (limits.per_feature and not limits.is_linear), ones),
            columns,
        )
        - plain
    )
    n_numbers = sum(isinstance(f, NumberFeature) and bool(f.weight) for f in features)
    steps = steps_of(features, columns, curves=n_numbers <= MOST_CURVES and not limits.is_linear)
    owner, is_blank = owners(features), _marks_blanks(features)
    process = Process(
        plain,
        tail_shift,
        np.unique(2 * owner + is_blank, return_inverse=True)[1],
        np.hstack([np.empty((len(plain), 0)), *(of_one.matrix for of_one in steps)]),
        np.repeat(np.arange(len(steps)), [of_one.matrix.shape[1] for of_one in steps]),
        targets,
        weights,
        clusters,
        warps and not limits.is_linear and bool(targets.min() >= 0 and np.ptp(targets)),
    )
    shared = dataclasses.replace(process, group=np.zeros_like(process.group))
    is_wide = process.n_groups > max(len(plain) / 10, 16)
    candidates = [process, shared] if is_wide else [process]
    process, best = _best_of(candidates if limits.per_feature else [shared])
    prior = _as_prior(process, best, steps, owner, is_blank, len(features), teaches)
    warp = Warp.of(targets, prior.power) if prior.power < 1 else None
    warped = warp.apply(targets) if warp else targets
    teacher = Teacher(prior, prior.applied_to(features), columns, warped, weights, clusters)

    if is_wide and np.ptp(targets):
        left_out = warp.invert(warped - teacher.errors) if warp else warped - teacher.errors
        # The process has had more to adjust on these rows, so its error on them flatters it.
        flattery = math.exp(2 * (_FREE_NUMBERS + _cost_of_choice(process, best)) / len(plain))
        own_error = flattery * float(np.mean(weights[:, None] * (left_out - targets) ** 2))
        ridge = Ridge(_PENALTIES * plain.shape[1]).fit(plain, targets, weights)
        if ridge.error_ < own_error:
            noise = ridge.error_ / float(targets.var(axis=0).mean())
            linear = _as_ridge(prior, ridge.penalty_, noise)
            rival = Teacher(
                linear, linear.applied_to(features), columns, targets, weights, clusters
            )
            # The ridge's own error leaves single rows out, which flatters it where they cluster.
            if not process.has_clusters or np.mean(weights[:, None] * rival.errors**2) < own_error:
                prior, teacher = linear, rival

    effects = teacher.effects(columns)[0]
    # The weakest go, but only as long as all of them together do not matter either.
    order = np.argsort(effects)
    together = np.cumsum(np.sqrt(effects[order]))[np.argsort(order)] ** 2  # if they all agreed
    # By chance, a useless feature takes up one row's worth of noise, and seldom over four.
    negligible = prior.noise * max(NEGLIGIBLE, _CHANCE_ROWS / len(plain))
    weak = (effects < negligible) & (together < 6 * negligible)
    wanted = ~weak if limits.per_feature else ones > 0
    return dataclasses.replace(prior, relevance=effects, is_linear=limits.is_linear).keeping(
        wanted, limits.max_features
    )


def _best_of(candidates: Sequence[Process]) -> tuple[Process, Parameters]:
    n_rows = len(candidates[0].plain)
    n_first = n_rows if n_rows < 1.3 * FIRST_ROWS else FIRST_ROWS
    found = []
    for process in candidates:
        first = process.on(slice(n_first))
        for start in first.starts():
            evaluations = FIRST_EVALUATIONS + LATER_EVALUATIONS * (n_first == n_rows)
            cost, parameters = first.descend(start, evaluations)
            cost += (len(candidates) > 1) * _cost_of_choice(process, parameters) / n_first
            found.append((cost, process, parameters))
    _, process, parameters = min(found, key=lambda entry: entry[0])
    if n_first < n_rows:
        if process.n_groups <= MOST_CURVES:  # a feature that few rows had no use for gets a retry
            scales = np.maximum(parameters.log_scales, process.usual_log_scale - 1.5)
            parameters = parameters._replace(log_scales=scales)
        parameters = process.descend(parameters, LATER_EVALUATIONS)[1]
    return process, parameters


def _cost_of_choice(process: Process, parameters: Parameters) -> float:
    """In log evidence, what it costs to name a few of many features. The evidence omits that."""
    n_picked = np.count_nonzero(parameters.log_scales > process.usual_log_scale - 1)
    return int(n_picked) * math.log(process.n_groups)


def _as_ridge(prior: Prior, penalty: float, noise: float) -> Prior:
    nothing = np.zeros(len(prior.weights))
    return dataclasses.replace(
        prior,
        weights=np.sign(prior.weights),
        blank_weights=np.sign(prior.blank_weights),
        tail_compressions=nothing,
        step_variances=nothing,
        blank_variances=nothing,
        gamma=0.5 / len(nothing),
        smooth=0.0,
        rough=0.0,
        slope_variance=max(noise, 1e-6) / penalty,
        noise=max(noise, 1e-6),
        power=1.0,
    )


def _as_prior(
    process: Process,
    best: Parameters,
    steps: Sequence[Steps],
    owner: np.ndarray,
    is_blank: np.ndarray,
    n_features: int,
    teaches: bool,
) -> Prior:
    # The first row of each is for the values, and the second for the blanks.
    weights, compressions, variances = np.zeros((3, 2, n_features))
    weights[is_blank, owner] = np.exp(best.log_scales[process.group])
    compressions[is_blank, owner] = best.compressions[process.group] * process.tail_shift.any(
        axis=0
    )
    for of_one, variance in zip(steps, process.step_variances(best), strict=True):
        variances[int(of_one.for_blanks), of_one.feature] = variance
    shared = math.exp(best.shared) * process.has_clusters
    return Prior(
        weights=weights[0],
        blank_weights=weights[1],
        tail_compressions=compressions[0],
        step_variances=variances[0],
        blank_variances=variances[1],
        relevance=np.zeros(n_features),
        sharpness=np.ones(n_features),
        gamma=0.5,  # the process's RBF kernel is exp(-|z - z'|^2 / 2)
        smooth=math.exp(best.smooth),
        rough=math.exp(best.rough),
        slope_variance=process.slope_variance(best),
        noise=(noise := math.exp(best.noise) + shared),
        cluster_share=shared / noise,
        power=best.power if best.power < _HARDLY_WARPED else 1.0,
        teaches=teaches,
    )


def _marks_blanks(features: Sequence[Feature]) -> np.ndarray:
    """For each column of the encoded matrix, 1 if it marks a number's blanks, and otherwise 0."""
    marks = [
        [0, 1][: f.width] if isinstance(f, NumberFeature) else [0] * f.width
        for f in features
        if f.weight
    ]
    return np.concatenate(marks or [[0]])
