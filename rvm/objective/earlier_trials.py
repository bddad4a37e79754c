"""Studies that an earlier release began. Their parameters are of use, but not their scores."""

import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import optuna
import pandas as pd
from optuna.trial import BaseTrial, FixedTrial, FrozenTrial, TrialState

from rvm.objective.selection import error_of, scored
from rvm.tabular import Dataset, digest, is_text

FINGERPRINT = "rvm_fingerprint"
# This number rises when the same parameters on the same data come to score differently.
FINGERPRINT_VERSION = 3
# Plain `study.optimize` cannot leave an earlier release's study. There the new trials carry the
# attribute SCORED_BY, and their fingerprint is kept beside the old one.
SCORED_BY, LATER_FINGERPRINT = "rvm_version", f"{FINGERPRINT}_{FINGERPRINT_VERSION}"
CONTINUED_IN = "rvm_continued_in"  # the name of the study that took an old one's place
N_STARTING_POINTS = 3
_FIRST_KERNELS = ["rbf", "linear", "poly", "sigmoid"]  # what "auto" meant in version 1

Params = dict[str, Any]
logger = optuna.logging.get_logger("optuna.rvm")


def is_earlier(fingerprint: Mapping[str, Any] | None) -> bool:
    return fingerprint is not None and fingerprint["version"] < FINGERPRINT_VERSION


def is_same_kernel_choice(before: Sequence[str], now: Sequence[str]) -> bool:
    """Whether two lists of kernels differ only in what the default, or "auto", has come to mean."""
    if list(before) == _FIRST_KERNELS:
        return set(now) == {*_FIRST_KERNELS, "matern"}
    return list(before) == ["rbf"] and not now


def users_choices(
    before: Mapping[str, Any], now: Mapping[str, Any], data: Dataset
) -> dict[str, Any]:
    """The entries of an earlier release's fingerprint that the upgrade alone does not move.

    The folds may move, as they now leave out faulty rows and sample rare classes otherwise.
    """
    moved = {"version", "folds"}
    if before["features"] == _digest_of_first_features(data):
        moved.add("features")
    if before["version"] == 1 and is_same_kernel_choice(before["kernel"], now["kernel"]):
        moved.add("kernel")
    return {key: value for key, value in before.items() if key not in moved}


def _digest_of_first_features(data: Dataset) -> str:
    """Version 1 left out a column of one number and blanks, and took more columns for free text."""

    def was_usable(column: pd.Series) -> bool:
        if is_text(column):
            return bool(column.nunique() <= max(10, column.count() / 2))
        return bool(column.nunique() > 1)

    columns = zip(data.usable, data.as_given, strict=True)
    return digest(values for i, values in columns if was_usable(data.frame.iloc[:, i]))


def later_trials(trials: Sequence[FrozenTrial]) -> list[FrozenTrial]:
    """Those trials of an earlier release's study that this release has scored."""
    return [t for t in trials if t.user_attrs.get(SCORED_BY) == FINGERPRINT_VERSION]


def best_params(
    trials: Sequence[FrozenTrial], ranges: Mapping[str, tuple[float, float]]
) -> dict[int, Params]:
    """By their numbers, the parameters of the best few trials, clipped into the present ranges."""
    ranked = sorted(scored(later_trials(trials)) or scored(trials), key=error_of)
    found: dict[int, Params] = {}
    for trial in ranked:
        params = dict(trial.params)
        for name, (low, high) in ranges.items():
            if low < high:
                params[name] = min(max(params.get(name, math.sqrt(low * high)), low), high)
        if params not in found.values():
            found[trial.number] = params
        if len(found) == N_STARTING_POINTS:
            break
    return found


def start_from(study: optuna.Study, points: Mapping[int, Params]) -> None:
    """Make these the first trials of a study, unless it has begun."""
    if not study.get_trials(deepcopy=False):
        for params in points.values():
            study.enqueue_trial(params, skip_if_exists=True)


def hand_over(old: optuna.Study, new: optuna.Study, points: Mapping[int, Params]) -> None:
    """Give the new study the user's attributes and its first trials, and say where it is."""
    taken = {*new.user_attrs, CONTINUED_IN}
    for key, value in old.user_attrs.items():
        if key not in taken and not key.startswith(FINGERPRINT):
            new.set_user_attr(key, value)
    start_from(new, points)
    old.set_user_attr(CONTINUED_IN, new.study_name)
    logger.warning(
        f"An earlier release scored the study {old.study_name!r}, and its scores do not compare "
        f"with this one's. It stays whole, and the search goes on in {new.study_name!r}, which "
        "starts from its best trials."
    )


def join(study: optuna.Study, fingerprint: Mapping[str, Any], points: Mapping[int, Params]) -> None:
    """Prepare an earlier release's study for trials of this one."""
    study.set_user_attr(LATER_FINGERPRINT, dict(fingerprint))
    for params in points.values():
        study.enqueue_trial(params)
    logger.warning(
        f"An earlier release scored the study {study.study_name!r}, and its scores do not compare "
        "with this one's. fit_best and choose use only the new trials, and none is pruned. The "
        "sampler and study.best_value still see both kinds: optuna_swarm.optimize_until avoids "
        "that, by starting a new study beside this one."
    )


def comparable_trials(
    study: optuna.Study,
    objective: Callable[[BaseTrial], Any],
    ranges: Mapping[str, tuple[float, float]],
) -> list[FrozenTrial]:
    """An old study's new trials or, if it has none, its best ones scored again, but not stored."""
    if name := study.user_attrs.get(CONTINUED_IN):
        logger.warning(
            f"The search of {study.study_name!r} went on in the study {name!r}. Open that one to "
            "choose among its trials."
        )
    trials = study.get_trials(deepcopy=False)
    if scored(later := later_trials(trials)):
        return later
    points = best_params(trials, ranges)
    return [scored_at(objective, params, number) for number, params in points.items()]


class _AnyPoint(FixedTrial):
    """A trial whose given parameters may lie outside their ranges."""

    def __init__(self, params: Params, number: int) -> None:
        super().__init__(params, number)
        self.point = params

    def suggest_float(self, name: str, low: float, high: float, **keywords: Any) -> float:
        value = self.point[name]
        return super().suggest_float(name, min(low, value), max(high, value), **keywords)


def scored_at(objective: Callable[[BaseTrial], Any], params: Params, number: int) -> FrozenTrial:
    """Run one trial outside any study. If its fit fails, it has no value."""
    trial, value = _AnyPoint(params, number), None
    with contextlib.suppress(optuna.TrialPruned):
        value = objective(trial)
    finished = optuna.trial.create_trial(
        state=TrialState.PRUNED if value is None else TrialState.COMPLETE,
        values=None if value is None else np.ravel(value).tolist(),
        params=trial.params,
        distributions=trial.distributions,
        user_attrs=trial.user_attrs,
    )
    finished.number = number
    return finished
