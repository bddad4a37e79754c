"""The three samplers that come with the package. Each one only names its move rules."""

from optuna_swarm.rules import (
    AdaptiveAquila,
    AdaptiveParticle,
    AdaptiveSeagull,
    ClassicAquila,
    ClassicParticle,
    ClassicSeagull,
    ProgramAquila,
)
from optuna_swarm.sampler import SwarmSampler


class PSOSampler(SwarmSampler):
    """Particle swarm optimisation. `SwarmSampler` lists the arguments that all swarms share.

    Parameters
    ----------
    c1, c2 : float, default 1.5
        The pulls toward a particle's own best point and toward the swarm's.
    inertia : float, default 0.5, or 0.9 when classic
        The share of its velocity that a particle keeps.
    final_inertia : float, default 0.4
        Classic only: the inertia falls linearly to this value.
    max_velocity : float, default 0.2
        Classic only: the longest step, as a share of each range.
    """

    variants = {"adaptive": AdaptiveParticle, "classic": ClassicParticle}


class SOASampler(SwarmSampler):
    """Seagull optimisation. `SwarmSampler` lists the arguments that all swarms share.

    Parameters
    ----------
    jitter : float, default 0.7
        Adaptive only: the size of a move's Gaussian part, relative to the members' spread.
    fc : float, default 2
        Classic only: the factor on a move's length at the start. It falls linearly to 0.
    """

    variants = {"adaptive": AdaptiveSeagull, "classic": ClassicSeagull}


class AOSampler(SwarmSampler):
    """The Aquila optimiser. `SwarmSampler` lists the arguments that all swarms share.

    Parameters
    ----------
    variant : {"adaptive", "classic", "program-classic"}, default "adaptive"
        "program-classic" is the classic form as the authors' MATLAB program has it.
    alpha : float, default 0.1
        The weight of (leader - mean) in the third move, the descent.
    delta : float, default 0.1
        Classic only: the weight of the random point in the third move, the descent.
    spiral_growth : float, default 0.00565, or 0.0265 with "program-classic"
        Classic only: how fast the radius of the second move's spiral grows from one coordinate
        to the next. The authors call it U.
    levy_scale : float, default 0.01, or 1 with "program-classic"
        Classic only: the scale of the Lévy step.
    """

    variants = {
        "adaptive": AdaptiveAquila,
        "classic": ClassicAquila,
        "program-classic": ProgramAquila,
    }
