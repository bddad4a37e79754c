"""The weights' Gaussian posterior for given columns and priors, at the likelihood's mode."""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from rvm.arrays import Array, Indices
from rvm.solver.design import Design, Equations
from rvm.solver.likelihoods import Likelihood

MAX_NEWTON_STEPS = 50


@dataclass(frozen=True)
class Posterior:
    """The Gaussian N(mean, noise root' root) over the weights of the columns in the model.

    A column's ridge is its weight's prior precision times the noise variance: what ridge regression
    adds to the diagonal of the normal equations. An infinite ridge leaves the column out.
    """

    equations: Equations
    ridges: Array  # one for every column of `equations`
    noise: float
    kept: Indices  # the places in `equations` of the columns whose ridge is finite
    root: Array
    mean: Array
    unit_variance: Array  # the diagonal of root' root
    misfit: float  # the deviance plus sum(ridge mean^2)

    @classmethod
    def of(cls, equations: Equations, ridges: Array, noise: float) -> Posterior:
        from rvm.solver import loops

        kept = (ridges < math.inf).nonzero()[0]
        root, (mean, variance) = np.zeros((len(kept), len(kept))), np.zeros((2, len(kept)))
        misfit = loops.factorise(equations.gram, kept, ridges, root, mean, variance)
        if not math.isfinite(misfit):
            raise np.linalg.LinAlgError("The posterior's precision matrix is singular.")
        return cls(equations, ridges, noise, kept, root, mean, variance, max(misfit, 0.0))

    @property
    def columns(self) -> Indices:
        return self.equations.columns[self.kept]

    @property
    def ridge(self) -> Array:
        """The ridges of the kept columns only."""
        return self.ridges[self.kept]

    @property
    def intercept(self) -> float:
        means = self.equations.means
        return float(means[-1] - means[self.kept] @ self.mean)

    @property
    def determination(self) -> Array:
        """How far the data and not the prior fix each weight, from 0 to 1 (MacKay's gamma)."""
        return np.maximum(1 - self.ridge * self.unit_variance, 1e-12)

    def estimated_noise(self, freedom: float) -> float:
        """Return the deviance per degree of freedom that the weights have not used up."""
        residual = self.misfit - self.ridge @ self.mean**2
        return float(residual / max(freedom - self.determination.sum(), 1))

    def log_evidence(self, freedom: float) -> float:
        """Return the log evidence, without the terms that neither priors nor noise change."""
        # The Occam factor is the posterior's volume over the prior's. It penalises each weight.
        occam = 0.5 * np.log(self.ridge).sum() + np.log(self.root.diagonal()).sum()
        return float(occam - 0.5 * (freedom * math.log(self.noise) + self.misfit / self.noise))


def at_mode(
    guess: Posterior, design: Design, likelihood: Likelihood, tolerance: float
) -> tuple[Posterior, Array]:
    """Return the Laplace approximation for the priors of `guess`, and its mode's latent values.

    This is Newton's method, with each step halved until it helps. The problem is convex, so it
    converges.
    """
    columns, ridge = guess.columns, guess.ridge
    if likelihood.quadratic:
        return guess, design.combine(columns, guess.mean) + guess.intercept

    def cost(latent: Array, weights: Array) -> float:
        return likelihood.deviance(latent) + float(ridge @ weights**2)

    weights = np.zeros(len(columns))
    latent = np.full(len(design.X), likelihood.level() if design.fit_intercept else 0.0)
    lowest, newton = cost(latent, weights), guess
    for iteration in range(MAX_NEWTON_STEPS):
        latent_step = design.combine(columns, newton.mean) + newton.intercept - latent
        weight_step, before = newton.mean - weights, lowest
        for length in 0.5 ** np.arange(20 if iteration else 3):
            trial = latent + length * latent_step, weights + length * weight_step
            if (value := cost(*trial)) < lowest:
                (latent, weights), lowest = trial, value
                break
        if iteration and before - lowest <= tolerance * guess.noise:
            break
        equations = design.equations(columns, *likelihood.linearise(latent))
        newton = Posterior.of(equations, np.maximum(ridge, equations.least_ridges), guess.noise)
    return dataclasses.replace(newton, misfit=lowest), latent
