"""The teacher itself: a Gaussian process with a given prior, conditioned on some rows."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver import blocks, radial
from rvm.tabular.preprocessing import Feature, NumberFeature, encode
from rvm.tabular.sampling import select_rare_rows
from rvm.tabular.teacher.prior import Prior
from rvm.tabular.teacher.process import LEVEL_VARIANCE
from rvm.tabular.teacher.steps import MOST_CURVES, as_term, steps_of
from rvm.tabular.terms import Encoding, Term, Trend

_WORTH_A_TERM = 1e-4  # of the noise variance
# Of the trace. The first covers rounding, and the last makes any finite matrix positive definite.
_JITTERS = np.array([1e-13, 1e-9, 1e-5, 1.0])


class Teacher:
    """`features` carry the prior's weights. `targets` are warped, and have a column per output.

    Attributes
    ----------
    errors : each row's error had its cluster been left out
    doubts : how many times larger than usual that error is expected to be, and at least 1
    encoding : the features, with the teacher's trend and its curves as terms
    unseen_terms : the terms' values on each row, had its cluster been left out
    """

    def __init__(
        self,
        prior: Prior,
        features: Sequence[Feature],
        columns: Sequence[np.ndarray],
        targets: Array,
        weights: Array,
        clusters: Indices,
    ) -> None:
        self.prior, self.rows = prior, encode(features, columns)
        self.mean = np.average(targets, axis=0, weights=weights)
        self.variance = float(np.mean((targets - self.mean) ** 2))
        self._gamma = np.full(self.rows.shape[1], prior.gamma)

        # The trend is linear in the standardised features, whatever weights the kernel gives them.
        self._unweigh = math.sqrt(prior.slope_variance) / column_weights(features)
        steps = [
            (of_one, math.sqrt(variance))
            for of_one in steps_of(features, columns, curves=bool(prior.step_variances.any()))
            if (variance := _variance_of(prior, of_one.feature, of_one.for_blanks))
        ]
        parts = [self.rows * self._unweigh, *(size * of_one.matrix for of_one, size in steps)]
        additive = np.hstack(parts)
        kernel = self._kernel(self.rows)
        covariance = kernel + additive @ additive.T + LEVEL_VARIANCE
        if shared := prior.noise * prior.cluster_share:
            covariance += shared * (clusters[:, None] == clusters)
        else:
            clusters = np.arange(len(clusters))
        root = _invert_root(covariance, (prior.noise - shared) / weights)
        self._dual = root.T @ (root @ (targets - self.mean))
        self.mean += LEVEL_VARIANCE * self._dual.sum(axis=0)
        self.errors, variances = _leave_clusters_out(root, self._dual, clusters)
        self.doubts = np.sqrt(np.maximum(variances / np.median(variances), 1))
        # Leaving a cluster out takes its columns of K^-1, times its errors, from the dual.
        solved, codes = root.T @ (root @ additive), np.unique(clusters, return_inverse=True)[1]
        edges = np.cumsum([part.shape[1] for part in parts])[:-1]

        # A wide kernel can mimic a straight line, but only among the rows. So its straight part
        # moves to the trend, which carries on beyond them.
        self._straight = _straight_part(self.rows, kernel @ self._dual)
        self._terms: list[Term] = []
        unseen, self._outputs = [], []
        for output, dual in enumerate(self._dual.T):
            heights = [part.T @ dual for part in parts]
            heights[0] += self._straight[:, output] / self._unweigh
            lost = np.zeros((codes.max() + 1, solved.shape[1]))
            np.add.at(lost, codes, solved * self.errors[:, output, None])
            losses = [part.sum(axis=1) for part in np.hsplit(additive * lost[codes], edges)]
            found: list[tuple[Term, list[int]]] = [(Trend(heights[0] * self._unweigh), [0])]
            for number, group in itertools.groupby(
                range(len(steps)), lambda b: steps[b][0].feature
            ):
                own = list(group)
                pairs = [(steps[b][0], steps[b][1] * heights[b + 1]) for b in own]
                found.append((as_term(features[number], pairs), [b + 1 for b in own]))
            for term, places in found:
                fitted = sum(parts[b] @ heights[b] for b in places)
                if np.var(fitted) > _WORTH_A_TERM * prior.noise * self.variance:
                    self._terms.append(term)
                    self._outputs.append(output)
                    unseen.append(fitted - sum(losses[b] for b in places))
        self.encoding = Encoding(features, self._terms)
        self.unseen_terms = np.reshape(unseen, (len(unseen), len(targets))).T

    @property
    def error_share(self) -> float:
        """The mean squared leave-one-out error, as a share of the target's variance."""
        return float(np.mean(self.errors**2)) / (self.variance or 1)

    def predict(self, matrix: Array) -> Array:
        """Predict the first output from a matrix of `encoding`."""
        width = self.rows.shape[1]
        first = width + np.flatnonzero(np.array(self._outputs) == 0)
        return self.smooth_part(matrix[:, :width]) + matrix[:, first].sum(axis=1)

    def smooth_part(self, encoded: Array) -> Array:
        """The prediction of the first output without the terms."""
        parts = blocks(len(encoded), len(self.rows))
        by_kernel = np.concatenate([self._dual[:, 0] @ self._kernel(encoded[p]) for p in parts])
        return self.mean[0] + by_kernel - encoded @ self._straight[:, 0]

    def effects(self, columns: Sequence[np.ndarray]) -> tuple[Array, Array]:
        """Return how much each feature matters, and the share of that which is not a straight line.

        The first is half the mean square change of the prediction when the feature is taken from
        another row, as a share of the target's variance.
        """
        rng = np.random.default_rng(0)
        few = rng.permutation(len(self.rows))[:150]
        if len(rare := select_rare_rows(columns, few)):  # or their column would seem to be idle
            few = rng.permutation(np.append(few, rare))
        matrix = self.encoding.matrix([column[few] for column in columns])
        owner, width = owners(self.encoding.features), self.rows.shape[1]
        rows, values = np.hsplit(matrix, [width])
        difference = np.roll(rows, 1, axis=0) - rows
        changes = np.zeros((len(columns), len(few), self._dual.shape[1]))
        for term, output, own in zip(self._terms, self._outputs, values.T, strict=True):
            if isinstance(term, Trend):
                np.add.at(changes[:, :, output], owner, (difference * term.slopes).T)
            else:
                changes[term.feature, :, output] += np.roll(own, 1) - own
        np.subtract.at(changes, owner, difference.T[:, :, None] * self._straight[:, None, :])
        if not self.prior.is_ridge:
            usual = self._kernel(rows).T @ self._dual
            # A kernel sees little of the features beyond its most heavily weighted ones.
            for number in np.argsort(-np.bincount(owner, difference.var(axis=0)))[:MOST_CURVES]:
                swapped = rows + difference * (owner == number)
                changes[number] += self._kernel(swapped).T @ self._dual - usual
        squares = (changes**2).sum(axis=(1, 2))
        steps = difference.T[np.searchsorted(owner, np.arange(len(columns))).clip(max=width - 1)]
        along = (np.einsum("ij,ijk->ik", steps, changes) ** 2).sum(axis=1)
        straight = along / ((steps**2).sum(axis=1) * squares + 1e-300)
        return 0.5 * squares / changes[0].size / (self.variance or 1), 1 - straight

    def _kernel(self, points: Array) -> Array:
        return radial(self.rows, points, self._gamma, self.prior.smooth, self.prior.rough)


def _invert_root(covariance: Array, noise: Array) -> Array:
    """Return the inverse Cholesky factor of covariance + diag(noise), with the jitter it needs."""
    from rvm.solver.loops import invert_cholesky

    for jitter in _JITTERS * len(covariance) * covariance.diagonal().max():
        root = np.tril(covariance)
        root.flat[:: len(root) + 1] += noise + jitter
        if invert_cholesky(root):
            return root
    raise np.linalg.LinAlgError("The teacher's kernel matrix is not finite.")


def _leave_clusters_out(root: Array, dual: Array, clusters: Indices) -> tuple[Array, Array]:
    """Return each row's error and its variance, had the row's whole cluster been left out.

    With P the cluster's block of K^-1 = root' root, they are P^-1 dual and the diagonal of P^-1.
    """
    variances = 1 / np.einsum("ij,ij->j", root, root)
    errors = dual * variances[:, None]
    distinct, sizes = np.unique(clusters, return_counts=True)
    # A single cluster cannot be left out, so its rows are left out one by one.
    for cluster in distinct[(sizes > 1) & (sizes < len(clusters))]:
        own = root[:, rows := np.flatnonzero(clusters == cluster)]
        inverse = np.linalg.pinv(own.T @ own, hermitian=True)
        errors[rows], variances[rows] = inverse @ dual[rows], inverse.diagonal()
    return errors, variances


def _straight_part(rows: Array, values: Array) -> Array:
    """The slopes of a linear fit, a little shrunk. With few rows for its columns there is none."""
    if rows.shape[1] > len(rows) / 4:
        return np.zeros((rows.shape[1], values.shape[1]))
    centred = rows - rows.mean(axis=0)
    gram = centred.T @ centred
    return np.linalg.solve(gram + np.diag(1e-3 * gram.diagonal() + 1e-100), centred.T @ values)


def owners(features: Sequence[Feature]) -> np.ndarray:
    """Return, for each column of the encoded matrix, the place of its feature."""
    places = np.repeat(np.arange(len(features)), [f.width * bool(f.weight) for f in features])
    return places if len(places) else np.zeros(1, dtype=np.intp)


def column_weights(features: Sequence[Feature]) -> Array:
    """Return, for each column of the encoded matrix, the weight that it was multiplied by."""
    weights = [
        [f.weight, f.blank_weight][: f.width]
        if isinstance(f, NumberFeature)
        else [f.weight] * f.width
        for f in features
        if f.weight
    ]
    return np.concatenate(weights or [[1.0]])


def _variance_of(prior: Prior, feature: int, for_blanks: bool) -> float:
    return float((prior.blank_variances if for_blanks else prior.step_variances)[feature])
