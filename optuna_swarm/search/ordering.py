"""Putting a turn's candidates in order, by what surrogates of the trials near the leader expect.

Both functions also return the hyperparameters for the next turn, as JSON.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from optuna_swarm.rules import Array
from optuna_swarm.search.aim import Aim
from optuna_swarm.search.archive import Archive
from optuna_swarm.search.plateau import plateau_scores
from optuna_swarm.search.surrogate import ANY_WARP, MILD_WARP, NO_WARP, Hyperparameters, Surrogate

Stored = dict[str, Any]
# From this trend on, a quadratic explains the losses. Ties then come from its symmetry, and ranks
# would only spoil the fit.
BOWL_TREND = 2.0
LATEST_FITTED = 0.25  # with several objectives, the share of the fitted trials that are the latest
_NORMALS = ndtri((np.arange(8) + 0.5) / 8)


def best_first(
    candidates: Array, archive: Archive, stored: Stored, n_fitted: int, ranks_plateaus: bool
) -> tuple[Array, Stored]:
    """By expected improvement. If the surrogate cannot be fitted, they keep their order."""
    hyperparameters = Hyperparameters.from_json(stored, archive.space.names)
    fitted = _nearest(archive, hyperparameters, n_fitted)
    losses, violations = archive.losses[fitted], archive.violations[fitted]
    # Along a continuous parameter, ties also come from the terraces of a rounded bowl. The
    # losses lead to its bottom much sooner than their ranks do.
    may_rank = ranks_plateaus and archive.space.is_grid and hyperparameters.trend < BOWL_TREND
    ranked = plateau_scores(losses) if may_rank and _can_fit(losses) else None
    targets, warps = (losses, ANY_WARP) if ranked is None else (ranked, NO_WARP)
    surrogate, stored = _fit(archive, fitted, targets, hyperparameters, warps)
    if surrogate is None:
        return candidates, stored
    scores = surrogate.score(candidates, violations if np.isfinite(violations).all() else None)
    return candidates[np.argsort(-scores, kind="stable")], stored


def most_gaining_first(
    candidates: Array,
    archive: Archive,
    stored: Stored,
    n_fitted: int,
    aim: Aim,
    rng: np.random.Generator,
) -> tuple[Array, Stored]:
    """By expected gain in hypervolume. Each objective has a surrogate, as do the constraints."""
    outputs, usable = [*archive.attempt.objectives.T], archive.n_usable
    if is_constrained := np.isfinite(archive.violations[:usable]).all():
        outputs.append(archive.violations)
    latest = np.argsort([-result.number for result in archive.results[:usable]])
    earlier, each = stored.get("each", []), []
    draws = np.empty((len(_NORMALS), len(candidates), len(outputs)))
    for place, output in enumerate(outputs):
        known = earlier[place] if place < len(earlier) else {}
        hyperparameters = Hyperparameters.from_json(known, archive.space.names)
        near = _nearest(archive, hyperparameters, n_fitted)
        # A far point that went badly must be remembered, or it would look promising again.
        far = latest[~np.isin(latest, near)][: int(LATEST_FITTED * n_fitted)]
        fitted = np.append(near[: len(near) - len(far)], far)
        # A strong warp rules out much gain, but along a front an objective may still fall far.
        surrogate, known = _fit(archive, fitted, output[fitted], hyperparameters, MILD_WARP)
        normals = rng.permutation(_NORMALS)
        draws[:, :, place] = surrogate.draws(candidates, normals) if surrogate else output[0]
        each.append(known)
    scores = aim.gains(draws[:, :, : len(aim.direction)], rng)
    if is_constrained:
        violation, spread = draws[:, :, -1].mean(axis=0), draws[:, :, -1].std(axis=0) + 1e-100
        # Until something is feasible, only that is sought.
        scores = (
            scores * ndtr(-violation / spread)
            if archive.violations[0] <= 0
            else -violation / spread
        )
    return candidates[np.argsort(-scores, kind="stable")], {"each": each}


def _can_fit(losses: Array) -> bool:
    # The surrogate halves the losses, which can make the very smallest floats equal.
    return len(losses) >= 4 and bool(losses.min() / 2 != losses.max() / 2)


def _fit(
    archive: Archive,
    fitted: NDArray[np.intp],
    losses: Array,
    hyperparameters: Hyperparameters,
    warps: Array,
) -> tuple[Surrogate | None, Stored]:
    space = archive.space
    if not _can_fit(losses):
        return None, hyperparameters.to_json(space.names)
    try:
        surrogate = Surrogate(
            archive.points[fitted], losses, space.n_choices, hyperparameters, warps=warps
        )
    except np.linalg.LinAlgError:
        stored = hyperparameters.to_json(space.names)
        stored["noise"] += 1  # more noise moves the next turn's kernel away from singular
        return None, stored
    return surrogate, surrogate.improved_hyperparameters().to_json(space.names)


def _nearest(archive: Archive, hyperparameters: Hyperparameters, size: int) -> NDArray[np.intp]:
    """The `size` rows that have a loss and lie nearest the leader, as the surrogate measures it."""
    known = np.flatnonzero(np.isfinite(archive.losses))
    if len(known) <= size:
        return known
    squares = (archive.points[known] - archive.points[0]) ** 2
    squares = np.where(
        archive.space.n_choices > 0, squares > 0, squares / (squares[:size].mean(axis=0) + 1e-24)
    )
    distances = np.einsum("ij,j", squares, np.exp(2 * hyperparameters.sensitivity))
    return known[np.argsort(distances, kind="stable")[:size]]
