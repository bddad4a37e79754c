"""Sparse Bayesian learning on arrays: kernels, likelihoods, the solver and its uncertainty.

The modules share these symbols. y is the target. Phi is the design matrix, with a row for each
training row and a column for each basis function k(., x_i). w holds the columns' weights, and
Phi w + intercept is the latent value: the prediction, the log odds or the log of a mean count.
"""

from rvm.solver.blockwise import blocks
from rvm.solver.calibration import COVERAGES, Calibration, gaussian_half_width, in_proportion
from rvm.solver.design import Design
from rvm.solver.evidence import Solution, Solver
from rvm.solver.head_start import HeadStart
from rvm.solver.kernels import KERNELS, RADIAL, Kernel, radial
from rvm.solver.lesson import HeldOut, Lesson
from rvm.solver.likelihoods import (
    Bernoulli,
    Gaussian,
    Likelihood,
    Poisson,
    count_deviation,
    rate_of,
)
from rvm.solver.moving import MOST_MOVED, moved_vectors
from rvm.solver.noise_level import PREDICTION, NoiseCurve
from rvm.solver.skew import LEAST_SKEW, MOST_SKEW, count_at, score_of
from rvm.solver.uncertainty import JITTER, Uncertainty, WeightSpread
from rvm.solver.uncertainty_fit import estimate_uncertainty

__all__ = [
    "COVERAGES",
    "JITTER",
    "KERNELS",
    "LEAST_SKEW",
    "MOST_MOVED",
    "MOST_SKEW",
    "PREDICTION",
    "RADIAL",
    "Bernoulli",
    "Calibration",
    "Design",
    "Gaussian",
    "HeadStart",
    "HeldOut",
    "Kernel",
    "Lesson",
    "Likelihood",
    "NoiseCurve",
    "Poisson",
    "Solution",
    "Solver",
    "Uncertainty",
    "WeightSpread",
    "blocks",
    "count_at",
    "count_deviation",
    "estimate_uncertainty",
    "gaussian_half_width",
    "in_proportion",
    "moved_vectors",
    "radial",
    "rate_of",
    "score_of",
]
