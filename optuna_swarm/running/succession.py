"""Moving a `Study` on to a new one, when the objective's scores no longer compare with its own."""

import copy
import threading
from typing import Any

import optuna

from optuna_swarm import optuna_private
from optuna_swarm.running.storage import opening
from optuna_swarm.running.storage.guarded import Guarded
from optuna_swarm.running.study import RECORD_KEY, read_record

_lock = threading.Lock()  # of several threads that run one study, only the first moves it


def leave_outdated(study: optuna.Study, objective: Any) -> None:
    """If the objective finds the study outdated, make `study` stand for its successor.

    The caller's object is changed, so that a script that goes on to read it sees the new trials.
    The successor's name follows from the old one, so every process and later run finds the same.
    """
    with _lock:
        while hasattr(objective, "is_outdated") and objective.is_outdated(study):
            objective.check_study(study)  # a refusal must leave no new study behind
            storage: Any = optuna_private.storage_with_cache(study)
            # A guard serves only the study that it was made for.
            is_guarded = isinstance(storage, Guarded)
            successor = optuna.create_study(
                storage=storage.inner if is_guarded else storage,
                study_name=f"{study.study_name}-continued",
                directions=study.directions,
                load_if_exists=True,
            )
            if (record := read_record(study)) and not read_record(successor):
                successor.set_user_attr(RECORD_KEY, record | {"earlier_samplers": []})
            if is_guarded:
                opening.equip(successor)
            objective.hand_over(study, successor)
            optuna_private.point_at(study, successor)
            study.sampler = copy.copy(study.sampler)  # a swarm's copy forgets the trials it read
