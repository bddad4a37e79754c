"""Choosing the most accurate point of the front that fits into so many bytes."""

import functools
import math

import numpy as np
import optuna
from optuna.trial import FrozenTrial

from rvm import export_c
from rvm.objective import N_VECTORS, RVMObjective, front_of
from rvm.tabular import TableModel
from studies.problem import Problem
from studies.results.scoring import fit_trial, refitted
from swarm_checks import InputError

_MOST_GUESSES = 4  # after so many, each fit halves the range


def pick_by_bytes(
    study: optuna.Study, objective: RVMObjective, problem: Problem, refit: bool | None, limit: int
) -> tuple[FrozenTrial, TableModel]:
    """The bytes are the constants of `export --float32 --compact`, so each candidate is fitted."""
    sizes = [max(t.user_attrs[N_VECTORS], 1) for t in front_of(study.get_trials(deepcopy=False))]

    @functools.cache
    def fitted(size: int) -> tuple[FrozenTrial, TableModel]:
        # The front has gaps. Within one, the point below it may use the room.
        trial = objective.pick(study, False, size, None)
        trial.params["max_vectors"] = size
        return trial, fit_trial(trial, objective, problem)

    @functools.cache
    def n_bytes(size: int) -> float:
        model = refitted(fitted(size)[1], fitted(size)[0], objective, problem, refit)[0]
        try:
            source = export_c(model, float32=True, compact=True)
        except InputError:  # floats are too coarse for it
            return math.inf
        return source.table_bytes + source.literal_bytes

    # A fit may take seconds, so each guess follows the line through the last two. The first takes
    # a vector for a float of each feature, a weight, a width and two numbers of its interval.
    per_vector = 4.0 * (int(np.count_nonzero(objective.prior.weights)) + 4)
    within, beyond, guess = sizes[0] - 1, sizes[-1] + 1, limit / 2 / per_vector
    last = None
    while beyond - within > 1:
        tried = int(np.clip(guess, within + 1, beyond - 1))
        within, beyond = (tried, beyond) if n_bytes(tried) <= limit else (within, tried)
        if last is not None and 0 < (n_bytes(tried) - n_bytes(last)) / (tried - last) < math.inf:
            per_vector = (n_bytes(tried) - n_bytes(last)) / (tried - last)
        guess, last = tried + (limit - n_bytes(tried)) / per_vector, tried
        # Where the size no longer changes the bytes, the line would creep.
        if not math.isfinite(guess) or n_bytes.cache_info().currsize > _MOST_GUESSES:
            guess = (within + beyond) / 2
    if within < sizes[0]:
        fewest = n_bytes(sizes[0])
        least = f"takes {fewest:.0f}" if fewest < math.inf else "is too fine for floats"
        raise InputError(
            f"No model fits into {limit} bytes: the smallest {least}. Much of that describes the "
            "inputs, so start a new run with --max-features."
        )
    return fitted(within)
