"""From a prior and the training rows to the lesson that an RVM is fitted to."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver import Lesson
from rvm.tabular.decimal_shifts import Residuals
from rvm.tabular.extrapolation import MAX_DISTANCE
from rvm.tabular.preprocessing import REACH, NumberFeature, fit_features
from rvm.tabular.rows import Rows
from rvm.tabular.sampling import select_rare_rows
from rvm.tabular.tasks import Task
from rvm.tabular.teacher.made_up import (
    FAR_VARIANCE,
    between_neighbours,
    beyond_the_edge,
    recombined,
)
from rvm.tabular.teacher.posterior import Teacher
from rvm.tabular.teacher.prior import Prior
from rvm.tabular.teacher.refining import estimate_cluster_effects, refined_terms
from rvm.tabular.terms import Encoding
from rvm.tabular.warp import Warp

MOST_ROWS = 2500  # that a teacher is conditioned on; its time grows with their cube
_MOST_ROUNDS = 3
_STRAIGHT = 0.06  # an effect that bends by this share is followed for one range beyond the rows
_WARPED_REACH = 0.75
_LEAST_REACH = 0.5


@dataclass(frozen=True)
class Course:
    """All that a teacher prepares: what to fit, and how to get to and from the fit's units."""

    encoding: Encoding
    warp: Warp | None
    lesson: Lesson
    teacher: Teacher
    residuals: Residuals | None  # of the training rows; classes have none
    doubts: Array  # see `Teacher`

    def find_shifts(self, rows: Rows, matrix: Array) -> Indices:
        """Return those of the held-out `rows` whose target is clearly a decimal-shift error.

        `matrix` is their encoding.
        """
        if self.residuals is None:
            return np.empty(0, dtype=np.intp)
        expected = self.expected(matrix)
        found = self.residuals.append(rows, expected, np.ones(len(expected))).find_shifts()
        return found[found >= (start := len(self.residuals.predicted))] - start

    def expected(self, matrix: Array) -> Array:
        """The teacher's warped prediction of a number, from a matrix of `encoding`."""
        width = self.teacher.rows.shape[1]
        return self.teacher.smooth_part(matrix[:, :width]) + matrix[:, width:].sum(axis=1)


def prepare_sound_course(
    prior_for: Callable[[Rows], Prior], rows: Rows, task: Task, keep_outliers: bool
) -> tuple[Course, Indices]:
    """Prepare the course without decimal-shift errors. Return it with the rows that it keeps.

    Such errors distort the teacher, and the largest hide the smaller ones. So the suspects are
    removed in a few rounds, and then judged by a teacher that has seen none of them.
    """
    everything = kept = np.arange(len(rows.y))
    course = first = _prepare_course(prior_for(rows), rows, task)
    if keep_outliers:
        return dataclasses.replace(first, residuals=None), everything
    for _ in range(_MOST_ROUNDS):
        if course.residuals is None or not len(found := course.residuals.nominate_shifts()):
            break
        kept = np.delete(kept, found)
        course = _prepare_course(prior_for(rows.take(kept)), rows.take(kept), task)
    if course is first or course.residuals is None:
        return first, everything
    suspects = np.delete(everything, kept)
    expected = course.expected(course.encoding.matrix(rows.take(suspects).columns))
    residuals = course.residuals.append(rows.take(suspects), expected, first.doubts[suspects])
    shifted = np.sort(np.append(kept, suspects)[residuals.find_shifts()])
    if len(shifted) == 0:
        return first, everything
    if not np.array_equal(shifted, suspects):
        kept = np.delete(everything, shifted)
        course = _prepare_course(prior_for(rows.take(kept)), rows.take(kept), task)
    return dataclasses.replace(course, residuals=residuals), kept


def left_out_error(prior: Prior, rows: Rows, task: Task) -> float:
    """The RMSE, in the target's units, of a teacher that leaves each cluster out in turn."""
    targets, warp = _warped(prior, rows, task)
    features = prior.applied_to(fit_features(rows.columns))
    teacher = Teacher(prior, features, rows.columns, targets, rows.weights, rows.clusters)
    left_out = warp.invert(targets - teacher.errors) if warp else targets - teacher.errors
    return _spread(np.linalg.norm(left_out - task.as_gaussian(rows.y), axis=1), rows.weights)


def _warped(prior: Prior, rows: Rows, task: Task) -> tuple[Array, Warp | None]:
    targets = task.as_gaussian(rows.y)
    if prior.power == 1 or targets.min() < 0 or not np.ptp(targets):
        return targets, None
    warp = Warp.of(targets, prior.power)
    return warp.apply(targets), warp


def _prepare_course(prior: Prior, rows: Rows, task: Task) -> Course:
    features = prior.applied_to(fit_features(rows.columns))
    targets, warp = _warped(prior, rows, task)
    seen = task.sample(np.arange(len(targets)), task.strata(rows.y), MOST_ROWS, seed=0)
    seen = np.union1d(seen, select_rare_rows(rows.columns, seen))
    sample = rows.take(seen)
    teacher = Teacher(
        prior, features, sample.columns, targets[seen], sample.weights, sample.clusters
    )
    encoding = _trusting_straight_lines(teacher, sample.columns)
    X = encoding.matrix(rows.columns)
    width, n_real = teacher.rows.shape[1], len(X)

    fitted = teacher.predict(X)
    errors = targets[:, 0] - fitted
    errors[seen] = teacher.errors[:, 0]
    left_out = targets[:, 0] - errors
    doubts = np.ones(n_real)
    doubts[seen] = teacher.doubts
    residuals = Residuals.estimate(rows, left_out, doubts, warp) if task.is_number else None
    if warp:
        warp = warp.match_mean(left_out, rows.y, rows.weights)
    importance = None if np.ptp(rows.weights) == 0 else rows.weights

    real = targets[:, 0] if task.fits_warped_target else rows.y
    if prior.teaches:
        made_up, parents = between_neighbours(sample.columns, teacher.rows)
        X = np.vstack([X, encoding.matrix(made_up)])
        taught = np.append(fitted, teacher.predict(X[n_real:]))
        importance = np.append(rows.weights, rows.weights[seen][parents])
        importance *= n_real / importance.sum()
        far, anchors = beyond_the_edge(sample.columns, encoding, teacher)
        if not task.fits_warped_target:
            mixed = encoding.matrix(recombined(rows.columns))
            far, anchors = np.vstack([far, mixed]), np.append(anchors, teacher.predict(mixed))
        X, taught = np.vstack([X, far]), np.append(taught, anchors)
        # Out there the teacher only guesses, so such a row counts for less than a real one.
        worth = min(prior.noise / FAR_VARIANCE, 0.3)
        importance = np.append(importance, np.full(len(far), worth))
        y, unseen = task.taught_targets(taught, fitted + errors, warp)
        lesson = Lesson(X, y, importance, len(encoding.terms), unseen, real)
    else:
        shared = np.zeros(n_real)
        if prior.cluster_share:  # an RVM would fit what a cluster's rows share as a signal
            shared = estimate_cluster_effects(rows.clusters, targets[:, 0] - fitted, rows.weights)
            real = real - shared if task.fits_warped_target else real
        if len(seen) < n_real and task.is_number and not prior.is_linear:
            rest = targets[:, 0] - shared - teacher.smooth_part(X[:, :width])
            encoding = refined_terms(encoding, rows.columns, rest, rows.weights)
            X = encoding.matrix(rows.columns)
        else:  # the terms have seen these rows' targets, and the RVM would trust them too much
            X[seen, width:] = teacher.unseen_terms
        lesson = Lesson(X, real, importance, len(encoding.terms))
    fits_warp = warp if task.fits_warped_target else None
    return Course(encoding, fits_warp, lesson, teacher, residuals, doubts)


def _trusting_straight_lines(teacher: Teacher, columns: Sequence[np.ndarray]) -> Encoding:
    """A straight effect is followed far beyond the rows. One that bends could go either way."""
    # What is straight on a warped scale grows ever faster in the target's own units.
    furthest = REACH if teacher.prior.power == 1 else _WARPED_REACH
    bent = teacher.effects(columns)[1].clip(0)
    reaches = np.clip(_STRAIGHT / (bent + 1e-9), _LEAST_REACH, furthest)
    if teacher.prior.is_linear:  # the user has asked for a line
        reaches[:] = MAX_DISTANCE
    features = [
        feature.reaching(reach)
        if isinstance(feature, NumberFeature) and feature.weight
        else feature
        for feature, reach in zip(teacher.encoding.features, reaches.tolist(), strict=True)
    ]
    return Encoding(features, teacher.encoding.terms)


def _spread(errors: Array, weights: Array) -> float:
    return float(np.sqrt(np.average(errors**2, weights=weights)))
