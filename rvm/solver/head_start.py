"""What fits to the same rows, with nearly the same parameters, can share.

Nearly all of a fit's time goes into choosing its vectors, and a small change of the parameters
hardly changes which ones would serve. So they are chosen once, at some nearby parameters. Each fit
then solves for their priors and weights at its own. The result does not depend on which came first.
"""

from dataclasses import dataclass, field

from rvm.arrays import Array, Indices


@dataclass(frozen=True)
class Start:
    columns: Indices
    precisions: Array  # of their weights' priors
    noise: float
    latent: Array | None  # where to linearise a likelihood that is not quadratic


@dataclass(frozen=True)
class HeadStart:
    """The parameters at which the vectors are chosen, and what was found there for each output."""

    gamma: float
    alpha: float
    noise: float | None = None
    found: dict[int, Start] = field(default_factory=dict)
