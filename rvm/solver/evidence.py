"""Sparse Bayesian learning: choose the columns, and their priors, that maximise the evidence.

The evidence is the probability of the targets, with the weights integrated out.

Adding vectors one by one is quick but stops in poor optima on wide kernels. Pruning from all rows
is accurate but cubic. So the solver starts broad, on a sample of columns, and prunes them all at
once (Tipping 2001). It then offers the other rows, a batch at a time, to greedy steps (Tipping
and Faul 2003).
"""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver.design import Design, Equations
from rvm.solver.head_start import Start
from rvm.solver.likelihoods import Likelihood
from rvm.solver.posterior import Posterior, at_mode

SMALL_START = 128  # how many rows a first, cheaper start takes
SMALL_START_SUFFICES = 44  # that start is trusted if it keeps no more vectors than this
START_SHARE = 0.8  # of the rows at most: with all, the start would interpolate and see no noise
START_NOISE = 0.01  # as a share of the target's variance
START_PASSES = 6
FADED = 0.005  # a start column is dropped once its determination is this share of the average
VECTOR_COST = 0.15  # the log evidence that a vector must add, or near-duplicates would all stay
MIN_STEP_GAIN = 0.05  # the greedy steps end when none gains this much log evidence
HEAD_START_TOL = 3  # times `tol`: a fit's last passes cost most, and matter least to a ranking
MIN_BATCH = 64  # the fewest rows offered at a time

StopReason = Literal["converged", "max_iter", "max_vectors"]


@dataclass(frozen=True)
class Solution:
    posterior: Posterior
    latent: Array  # the fitted function at each training row
    log_evidence: float
    n_iter: int
    stop_reason: StopReason


@dataclass
class Solver:
    """One fit. `BaseRVM` explains the settings."""

    design: Design
    likelihood: Likelihood
    alpha: float  # the least prior precision, for a column scaled to unit variance
    fixed_noise: float | None
    max_vectors: int
    start_vectors: int
    max_iter: int
    tol: float  # in log evidence per row
    rng: np.random.Generator
    n_iter: int = 0

    @property
    def freedom(self) -> float:
        """The degrees of freedom: the rows, less one for an intercept."""
        return self.likelihood.n_rows - self.design.fit_intercept

    def solve(self) -> Solution:
        """Search for the vectors, or take them from the design's head start."""
        if (head_start := self.design.head_start) is None:
            return self._search()
        output = hash(self.likelihood.y.tobytes())  # each class has a solver of its own
        if (start := head_start.found.get(output)) is None:
            kernel = self.design.kernel
            kernel = dataclasses.replace(kernel, gamma=np.full_like(kernel.gamma, head_start.gamma))
            nearby = dataclasses.replace(
                self,
                design=dataclasses.replace(self.design, kernel=kernel),
                alpha=head_start.alpha,
                tol=HEAD_START_TOL * self.tol,
                fixed_noise=head_start.noise or self.fixed_noise,
            )._search()
            found = nearby.posterior
            latent = None if self.likelihood.quadratic else nearby.latent
            start = Start(found.columns, found.ridge / found.noise, found.noise, latent)
            head_start.found[output] = start
        return self._adjust(start)

    def _adjust(self, start: Start) -> Solution:
        """Fit the priors and the weights of these columns, and offer no others."""
        latent: Any = start.latent
        equations = self.design.equations(start.columns, *self.likelihood.linearise(latent))
        noise = self.fixed_noise or start.noise
        ridges = np.maximum(start.precisions * noise, self._floors(equations, noise, self.alpha))
        posterior = self._refine(equations, np.where(equations.usable, ridges, math.inf), noise)
        if self.likelihood.quadratic:
            latent = self._mode(posterior)[1]
        return self._solution(posterior, latent, "converged")

    def _search(self) -> Solution:
        candidates = self.rng.permutation(self.design.distinct_rows())
        terms = self.design.term_columns
        n_start = min(self.start_vectors, math.ceil(START_SHARE * len(candidates)))
        # Noisy data and few features need few vectors, and a small start finds those as well.
        for size in (SMALL_START, n_start) if n_start > 2 * SMALL_START else (n_start,):
            self.n_iter = 0
            posterior, latent = self._start_broad(np.append(candidates[:size], terms))
            if len(posterior.kept) <= min(SMALL_START_SUFFICES, self.max_vectors - 1):
                break
        untried = candidates[size:]
        converged = False
        while not converged and self.n_iter < self.max_iter:
            if len(untried) == 0:
                untried = np.setdiff1d(candidates, posterior.columns, assume_unique=True)
            target, weights = self.likelihood.linearise(latent)
            surprise = (target - latent) ** 2 * (1 if weights is None else weights)
            if (importance := self.likelihood.importance) is not None:
                surprise /= importance  # a row that counts twice is no more surprising
            batch, untried = _next_batch(untried, surprise, len(posterior.kept))
            if len(terms):
                batch = np.append(batch, terms[~np.isin(terms, posterior.columns)])
            equations = self.design.equations(np.append(posterior.columns, batch), target, weights)
            ridges = np.append(posterior.ridge, np.full(len(batch), math.inf))
            extended = self._mode(self._refine(equations, ridges, posterior.noise))
            gain = self._merit(extended[0]) - self._merit(posterior)
            if gain > 0:
                posterior, latent = extended
            converged = gain <= self.tol * self.likelihood.n_rows
        return self._solution(posterior, latent, "converged" if converged else "max_iter")

    def _solution(self, posterior: Posterior, latent: Array, reason: StopReason) -> Solution:
        """Put the vectors in the order of their rows, and find the mode to full precision."""
        order = posterior.kept[np.argsort(posterior.columns)]
        posterior = Posterior.of(
            posterior.equations.select(order), posterior.ridges[order], posterior.noise
        )
        if not self.likelihood.quadratic:
            posterior, latent = at_mode(posterior, self.design, self.likelihood, tolerance=1e-9)
        if len(posterior.kept) >= self.max_vectors:
            reason = "max_vectors"
        log_evidence = posterior.log_evidence(self.freedom) + self.likelihood.log_constant()
        if self.design.fit_intercept:  # the integral over its flat prior
            log_evidence += 0.5 * math.log(2 * math.pi / posterior.equations.total_weight)
        return Solution(posterior, latent, log_evidence, self.n_iter, reason)

    def _start_broad(self, columns: Indices) -> tuple[Posterior, Array]:
        """Begin with all these columns in the model, and prune them."""
        level = self.likelihood.level() if self.design.fit_intercept else 0.0
        equations = self.design.equations(
            columns, *self.likelihood.linearise(np.full(len(self.design.X), level))
        )
        # A weak prior and little noise let columns that only help together show their worth.
        spread = equations.gram[-1, -1] / self.likelihood.n_rows
        noise = self.fixed_noise or max(START_NOISE * spread, self.likelihood.min_noise)
        ridges = self._floors(equations, noise, max(self.alpha, self.likelihood.start_precision))
        posterior = Posterior.of(equations, np.where(equations.usable, ridges, math.inf), noise)
        for iteration in range(min(START_PASSES, self.max_iter - 1)):
            if iteration % 3 == 0 and not self.likelihood.quadratic:
                posterior = self._mode(posterior)[0]
            posterior = self._reestimate_all(posterior)
        equations = posterior.equations.select(posterior.kept)
        return self._mode(self._refine(equations, posterior.ridge, posterior.noise))

    def _reestimate_all(self, posterior: Posterior) -> Posterior:
        """Apply MacKay's update, precision = determination / mean^2, and drop faded columns."""
        self.n_iter += 1
        if len(posterior.kept) == 0:
            return posterior
        noise, share, old = self._noise(posterior), posterior.determination, posterior.ridge
        floors = self._floors(posterior.equations, noise, self.alpha)[posterior.kept]
        ridge = np.maximum(share * noise / (posterior.mean**2 + 1e-100), floors)
        new_share = share / (share + (1 - share) * ridge / old)
        fading = (ridge * posterior.noise > old * noise) & (new_share < FADED * share.mean())
        ridges = posterior.ridges.copy()
        ridges[posterior.kept] = np.where(fading, math.inf, ridge)
        return Posterior.of(posterior.equations, ridges, noise)

    def _refine(self, equations: Equations, ridges: Array, noise: float) -> Posterior:
        """Take greedy steps over all the columns, then over those kept if the noise has moved."""
        self.n_iter += 1
        ridges = np.maximum(ridges, equations.least_ridges)
        posterior = Posterior.of(equations, ridges, noise)
        newcomers = np.flatnonzero((ridges == math.inf) & equations.usable)
        for _ in range(2):
            posterior = Posterior.of(equations, self._greedy(posterior, newcomers, noise), noise)
            newcomers, noise = newcomers[:0], self._noise(posterior)
            if abs(math.log(noise / posterior.noise)) < 0.02:
                break
        return posterior

    def _greedy(self, posterior: Posterior, newcomers: Indices, noise: float) -> Array:
        """Return the ridges after greedy steps among the kept columns and the best newcomers."""
        from rvm.solver import loops

        gram, kept, root = posterior.equations.gram, posterior.kept, posterior.root
        rest = np.append(newcomers, len(gram) - 1)
        whitened = gram.take(rest, 0).take(kept, 1) @ root.T
        room = max(32, len(kept) // 2)
        if len(newcomers) > room:  # a step's time grows with the square of the number of columns
            # Tipping and Faul's s and q: q^2 / s is the squared error that a column could remove.
            sparsity = gram[rest, rest] - np.einsum("ij,ij->i", whitened, whitened)
            quality = gram[-1, rest] - whitened @ whitened[-1]
            promise = quality[:-1] ** 2 / np.maximum(
                sparsity[:-1], posterior.equations.least_ridges[newcomers]
            )
            best = np.append(np.argsort(-promise)[:room], -1)
            rest, whitened = rest[best], whitened[best]
        n = len(kept)
        # `take_greedy_steps` describes this matrix.
        swept = np.zeros((n + len(rest),) * 2)
        precision = root.copy()
        loops.square_lower(precision)
        swept[:n, :n] = -precision
        swept[n:, :n] = whitened @ root
        swept[n:, n:] = gram.take(rest, 0).take(rest, 1) - whitened @ whitened.T
        working = np.append(kept, rest[:-1])
        ridges = posterior.ridges.copy()
        ridge = ridges[working]
        floors = self._floors(posterior.equations, noise, self.alpha)[working]
        loops.take_greedy_steps(
            swept, ridge, floors, noise, VECTOR_COST, MIN_STEP_GAIN, self.max_vectors
        )
        ridges[working] = ridge
        return ridges

    def _floors(self, equations: Equations, noise: float, precision: float) -> Array:
        """Return each column's least ridge, given the least precision at unit variance."""
        variances = equations.squares / equations.total_weight
        return np.maximum(precision * noise * variances, equations.least_ridges)

    def _noise(self, posterior: Posterior) -> float:
        learned = max(posterior.estimated_noise(self.freedom), self.likelihood.min_noise)
        return self.fixed_noise or learned

    def _mode(self, posterior: Posterior) -> tuple[Posterior, Array]:
        return at_mode(posterior, self.design, self.likelihood, tolerance=0.5)

    def _merit(self, posterior: Posterior) -> float:
        """Return what the solver maximises: the log evidence, less the cost of the vectors."""
        return posterior.log_evidence(self.freedom) - VECTOR_COST * len(posterior.kept)


def _next_batch(untried: Indices, surprise: Array, n_kept: int) -> tuple[Indices, Indices]:
    """Return the next rows to offer as vectors, and those that remain untried.

    Half are the worst fitted, which find narrow peaks. The others are a random sample, because
    `untried` is already shuffled.
    """
    size = max(MIN_BATCH, n_kept)
    worst = np.argsort(-surprise[untried])[: size // 2]
    others = np.delete(untried, worst)
    return np.append(untried[worst], others[: size - len(worst)]), others[size - len(worst) :]
