"""Cross-conformal calibration of a fit's intervals (Vovk 2015).

A row's score is its out-of-fold residual over the standard deviation that the final fit gives it.
So a fold contributes only predictions, and the result belongs to the fit that will use it.
"""

import dataclasses
import itertools
from collections.abc import Callable

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver.calibration import Calibration, in_proportion, quantiles_of
from rvm.solver.lesson import HeldOut
from rvm.solver.likelihoods import Likelihood

_INPUT_WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0)
_HALF_LIVES = (40.0, 20.0, 10.0, 5.0)  # in steps
_SCORED_COVERAGES = np.array([0.5, 0.8, 0.9, 0.95])


def calibrate(
    held_out: HeldOut,
    likelihood: Likelihood,
    latent: Array,
    compute_variances: Callable[[float], Array],
) -> Calibration:
    """Choose the scale of lowest interval score, and take the conformal quantiles under it.

    Parameters
    ----------
    likelihood : of the held-out targets
    latent : the out-of-fold latent values, of shape (rows,)
    compute_variances : gives the rows' latent variances for a `Calibration.input_weight`
    """
    residuals = likelihood.linearise(latent)[0] - latent
    counted = np.arange(len(latent))[in_proportion(held_out.weights)]
    slopes = likelihood.compute_slopes(latent)

    def follow(deviations: Array, half_life: float | None) -> tuple[Array, float]:
        """Return the deviations times the recent errors' ratio, and the usual size of a score."""
        sizes = np.abs(residuals) / deviations
        usual = float(sizes.mean()) or 1.0
        if half_life is None or held_out.compute_error_ratios is None:
            return deviations, usual
        return deviations * held_out.compute_error_ratios(sizes / usual, half_life), usual

    def score(deviations: Array, half_life: float | None) -> float:
        deviations = follow(deviations, half_life)[0]
        return _score_intervals((slopes * residuals)[counted], (slopes * deviations)[counted])

    half_lives = _HALF_LIVES if held_out.compute_error_ratios else (None,)
    bases = [np.sqrt(compute_variances(weight)) for weight in _INPUT_WEIGHTS]
    losses = np.array([[score(base, life) for base in bases] for life in half_lives]) + 1e-300
    best = int(losses.min(axis=1).argmin())
    # A quantile loss is a log likelihood under Laplace's distribution, which weighs the candidates.
    likelihoods = (losses[best].min() / losses[best]) ** len(counted)
    weight = round(float(np.average(_INPUT_WEIGHTS, weights=likelihoods)), 2)
    half_life = half_lives[best]
    deviations, usual = follow(np.sqrt(compute_variances(weight)), half_life)

    # The scale comes first, as a count's score depends on the skew that its variance implies.
    ratios = np.abs(residuals / deviations)[counted]
    scale = float(np.mean(np.minimum(ratios, 5 * quantiles_of(ratios, 0.95)) ** 2)) or 1e-12
    scale = max(scale, likelihood.min_scale)
    variances = scale * deviations**2
    scores = likelihood.scores(latent, residuals, variances)[counted]
    spans = likelihood.compute_score_spans(latent, residuals, variances)[:, counted]
    effective_count = _estimate_effective_count(
        scores, held_out.blocks[counted], held_out.folds[counted]
    )
    found = Calibration.from_scores(scores, spans, effective_count).rescale(1.0)
    return dataclasses.replace(
        found,
        scale=scale,
        input_weight=weight,
        half_life=half_life,
        usual_score=usual / np.sqrt(scale),
    )


def _score_intervals(residuals: Array, deviations: Array) -> float:
    """Return the mean interval score (Gneiting and Raftery 2007) at a few coverages.

    Each is weighted by its share of misses, which gives the sum of the bounds' quantile losses.
    """
    levels = np.concatenate([1 - _SCORED_COVERAGES, 1 + _SCORED_COVERAGES]) / 2
    misses = residuals - quantiles_of(residuals / deviations, levels)[:, None] * deviations
    return float(np.mean(misses * (levels[:, None] - (misses < 0))))


def _estimate_effective_count(scores: Array, *partitions: Indices) -> float:
    """Return how many independent rows would tell as much, by Kish's design effect.

    The errors of one group or period may share their sign or their size, over a short or a long
    span. So the largest effect counts, among the blocks of each of the `partitions`.
    """
    design_effect = 1.0
    for values, blocks in itertools.product((scores, np.abs(scores)), partitions):
        centred = (is_high := values > np.median(values)) - is_high.mean()
        sums = np.bincount(blocks, centred)
        design_effect = max(design_effect, float(sums @ sums / (centred @ centred or 1)))
    return max(len(scores) / design_effect, min(len(scores), 2))
