"""Which trials are worth finishing, and which one to keep."""

import copy
import heapq
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import moocore
import numpy as np
import optuna
from optuna.trial import FrozenTrial, TrialState

from swarm_checks import InputError

# The names of a trial's user attributes.
FOLD_ERRORS, N_VECTORS, FAILURE = "fold_errors", "n_vectors", "failure"
# The shares of the best error that a sparser model may cost: always, and at the most. Folds that
# agree closely would forbid a trade that nobody can notice, and noisy ones would allow any.
LEAST_ALLOWANCE, MOST_ALLOWANCE = 0.005, 0.02


class Choice(NamedTuple):
    lowest_error: FrozenTrial
    sparsest: FrozenTrial

    def kept(self, sparsest: bool) -> FrozenTrial:
        return self.sparsest if sparsest else self.lowest_error


def scored(trials: Sequence[FrozenTrial]) -> list[FrozenTrial]:
    """The trials that ran every fold, without those that only returned `nan_penalty`."""
    return [t for t in trials if t.state == TrialState.COMPLETE and FAILURE not in t.user_attrs]


def error_of(trial: FrozenTrial) -> float:
    return math.inf if trial.values is None else trial.values[0]


def front_of(trials: Sequence[FrozenTrial]) -> list[FrozenTrial]:
    """The trials that no other beats on both error and size, from the smallest."""
    sized = [trial for trial in scored(trials) if N_VECTORS in trial.user_attrs]
    points = np.reshape([(t.user_attrs[N_VECTORS], error_of(t)) for t in sized], (-1, 2))
    kept = np.flatnonzero(moocore.is_nondominated(points)) if sized else ()
    return sorted((sized[place] for place in kept), key=lambda t: t.user_attrs[N_VECTORS])


def pick(
    trials: Sequence[FrozenTrial], max_vectors: int | None, max_error: float | None, most: int
) -> FrozenTrial:
    """The smallest trial within `max_error`, or else the best one within `max_vectors`.

    It is a copy with a limit on its size, at `most`, as more rows would take more vectors.
    """
    choose(trials)  # it refuses a search that has no result, and says why
    front = front_of(trials)
    fitting = [
        trial
        for trial in front
        if (max_vectors is None or trial.user_attrs[N_VECTORS] <= max_vectors)
        and (max_error is None or error_of(trial) <= max_error)
    ]
    if not fitting:
        first, last = (
            f"{t.user_attrs[N_VECTORS]} at an error of {error_of(t):.4g}"
            for t in (front[0], front[-1])
        )
        raise InputError(
            f"No trial is within that limit. The basis functions run from {first} to {last}."
        )
    trial = copy.copy(fitting[-1 if max_error is None else 0])
    limit = (
        max_vectors if max_vectors and max_error is None else max(trial.user_attrs[N_VECTORS], 1)
    )
    trial.params = trial.params | {"max_vectors": min(limit, trial.params.get("max_vectors", most))}
    return trial


def choose(trials: Sequence[FrozenTrial]) -> Choice:
    """Find the best trial, and the sparsest one that is within a standard error of it.

    The standard error is that of the differences between the two trials, fold by fold. It
    is kept between `LEAST_ALLOWANCE` and `MOST_ALLOWANCE` of the best error.
    """
    finished = scored(trials)
    if not finished:
        reasons = Counter(t.user_attrs[FAILURE] for t in trials if FAILURE in t.user_attrs)
        if not reasons:
            raise InputError("No trial has finished yet, so there is no model to choose.")
        counted = " ".join(f"{count} of them: {why}" for why, count in reasons.most_common(3))
        raise InputError(f"Every trial failed. {counted} Try other ranges, or the RBF kernel.")
    best = min(finished, key=error_of)
    reference = np.array(best.user_attrs.get(FOLD_ERRORS, []))
    n_folds = len(reference)
    if n_folds == 0:
        return Choice(best, best)
    rivals = [t for t in finished if len(t.user_attrs.get(FOLD_ERRORS, [])) == n_folds]
    behind = np.array([t.user_attrs[FOLD_ERRORS] for t in rivals]) - reference
    spread = np.zeros(len(rivals))
    if n_folds > 1:
        # A trial that is wild on one fold has a large standard error, which must not excuse it.
        spread = np.minimum(behind.std(axis=1, ddof=1), reference.std(ddof=1))
    least, most = (share * reference.mean() for share in (LEAST_ALLOWANCE, MOST_ALLOWANCE))
    close = behind.mean(axis=1) <= np.clip(spread / math.sqrt(n_folds), least, most)
    candidates = [t for t, is_close in zip(rivals, close, strict=True) if is_close]
    return Choice(best, min(candidates, key=lambda t: (t.user_attrs[N_VECTORS], error_of(t))))


def report_estimate(trial: optuna.trial.BaseTrial, errors: Sequence[float], n_folds: int) -> None:
    """Report, for the last fold, the error that a trial about to be pruned would have ended with.

    Optuna takes its last report for its value. On easy first folds that would lie below the best
    trial's, so the estimate is the best error plus how far it is behind on its own folds.
    """
    assert isinstance(trial, optuna.Trial)  # no other kind is ever pruned
    complete = scored(trial.study.get_trials(deepcopy=False, states=(TrialState.COMPLETE,)))
    best = min((t for t in complete if FOLD_ERRORS in t.user_attrs), key=error_of, default=None)
    if best is not None:
        behind = np.mean(errors) - np.mean(best.user_attrs[FOLD_ERRORS][: len(errors)])
        trial.report(error_of(best) + max(float(behind), 0.0), n_folds - 1)


class HopelessPruner(optuna.pruners.BasePruner):
    """Stop a trial that is behind all the `n_leaders` best trials on the same folds by `margin`.

    Optuna's default, the median pruner, stops half of all trials however close they are, and with
    them the sparse near-winners that the one-standard-error rule looks for.
    """

    def __init__(self, n_leaders: int = 3, margin: float = 0.02) -> None:
        self.n_leaders, self.margin = n_leaders, margin

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        complete = scored(study.get_trials(deepcopy=False, states=(TrialState.COMPLETE,)))
        step = trial.last_step
        if step is None or len(complete) < self.n_leaders:
            return False
        leaders = heapq.nsmallest(self.n_leaders, complete, key=error_of)
        worst = max(leader.intermediate_values.get(step, math.inf) for leader in leaders)
        # The margin shrinks with each fold, as the running mean becomes more reliable.
        return trial.intermediate_values[step] > worst * (1 + self.margin / (step + 1))
