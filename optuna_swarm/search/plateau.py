"""What the surrogate fits when good trials tie on a grid.

A score such as accuracy has few values, and it saturates: most good trials lie on a rough plateau
that ends in cliffs. The cliffs then hold nearly all the variance. A model of the values takes the
differences on the plateau for noise and keeps well away from its edge, where the best points often
are. In the order of the trials, a step on the plateau counts as much as a cliff.
"""

import numpy as np
from scipy.special import ndtri

from optuna_swarm.rules import Array

MANY_TIES = 0.25  # the share of the better half that must tie for the worse half to be levelled


def plateau_scores(losses: Array) -> Array | None:
    """The normal quantiles of the losses' ranks, or None if no two in the better half tie.

    Tied losses share their mean rank. Ties at the worst loss do not count, because a constant
    penalty says nothing about the shape of the objective where it is good.
    """
    ordered = np.sort(losses)
    better = ordered[: len(ordered) // 2 + 1]
    ties = (better[1:] == better[:-1]) & (better[1:] < ordered[-1])
    if not ties.any():
        return None
    ranks = (ordered.searchsorted(losses, "left") + ordered.searchsorted(losses, "right")) / 2
    scores = ndtri(ranks / len(losses))
    # Once the worse half is level, a cliff no longer puts the swarm off the points beside it.
    return np.minimum(scores, 0) if ties.mean() >= MANY_TIES else scores
