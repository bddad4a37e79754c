"""Every use of Optuna's private API, so that an upgrade has one file to check.

No private module is imported at the top, so the samplers still load when one has moved.
"""

import contextlib
import functools
import importlib
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from optuna import Study
from optuna.samplers import BaseSampler
from optuna.storages import BaseStorage, JournalStorage, RDBStorage
from optuna.trial import FrozenTrial

# How the keys begin under which a pruner's notes and the constraints are kept. Unlike the
# sampler's note, they belong to one run of a trial.
NOTES_OF_ONE_RUN = ("completed_rung_", "constraints")

_NOTE_PART = 2045  # characters

# The schema that our SQL was written for.
SCHEMA_REVISION = "v3.2.0.a"
_SCHEMA_VERSION = 12
_COLUMNS = {
    "studies": "study_id study_name",
    "study_user_attributes": "study_user_attribute_id study_id key value_json",
    "trials": "trial_id number study_id state datetime_start datetime_complete",
    "trial_params": "param_id trial_id param_name param_value distribution_json",
    "trial_values": "trial_value_id trial_id objective value value_type",
    "trial_intermediate_values": (
        "trial_intermediate_value_id trial_id step intermediate_value intermediate_value_type"
    ),
    "trial_user_attributes": "trial_user_attribute_id trial_id key value_json",
    "trial_system_attributes": "trial_system_attribute_id trial_id key value_json",
    "trial_heartbeats": "trial_heartbeat_id trial_id heartbeat",
}


def whole_study(study: Study) -> Study:
    """The real study: `HyperbandPruner` shows a sampler only the trials of one bracket."""
    return getattr(study, "_study", study)


def set_trial_system_attr(study: Study, trial: FrozenTrial, key: str, value: Any) -> None:
    study._storage.set_trial_system_attr(trial._trial_id, key, value)


def leave_dashboard_note(study: Study, text: str) -> None:
    """Give the study a note in optuna-dashboard, unless it has one, which the user may have edited.

    It is stored as `optuna_dashboard.save_note` would, whose import takes a quarter of a second.
    """
    storage, number = study._storage, study._study_id
    if "dashboard:note_ver" not in storage.get_study_system_attrs(number):
        for part, start in enumerate(range(0, len(text), _NOTE_PART)):
            key = f"dashboard:note_str:{part}"
            storage.set_study_system_attr(number, key, text[start : start + _NOTE_PART])
        storage.set_study_system_attr(number, "dashboard:note_ver", 1)


def trial_id(trial: FrozenTrial) -> int:
    return trial._trial_id


def study_id(study: Study) -> int:
    return study._study_id


def storage_of(study: Study) -> BaseStorage:
    """The storage itself, without the cache that Optuna puts around a database."""
    behind = getattr(study._storage, "_backend", None)
    return behind if isinstance(behind, RDBStorage) else study._storage


def storage_with_cache(study: Study) -> BaseStorage:
    return study._storage


def journal_file(storage: JournalStorage) -> Path | None:
    """The file of a journal, or None if it is kept elsewhere, as in Redis."""
    path = getattr(getattr(storage, "_backend", None), "_file_path", None)
    return None if path is None else Path(path).absolute()


def replace_storage(study: Study, storage: BaseStorage) -> None:
    study._storage = storage


def point_at(study: Study, other: Study) -> None:
    """Make a `Study` stand for another stored study. Its sampler and its pruner stay."""
    study.study_name, study._study_id = other.study_name, other._study_id
    study._storage = other._storage
    forget_cached_trials(study)


def forget_cached_trials(study: Study) -> None:
    """Clear the cache through which Optuna's samplers read the trials, as `Study.ask` does."""
    study._thread_local.cached_all_trials = None


@contextlib.contextmanager
def optimizing(study: Study) -> Iterator[None]:
    """Let callbacks and objectives call `study.stop()`, as they may inside `Study.optimize`."""
    study._thread_local.in_optimize_loop = True
    try:
        yield
    finally:
        study._thread_local.in_optimize_loop = False


def clear_stop(study: Study) -> None:
    study._stop_flag = False


def stop_requested(study: Study) -> bool:
    return study._stop_flag


def random_states(sampler: BaseSampler) -> list[Any]:
    """The random generators of one of Optuna's samplers, and of the samplers inside it."""
    found = []
    for _, part in sorted(vars(sampler).items()):
        if type(part).__name__ == "LazyRandomState":
            found.append(part)
        elif isinstance(part, BaseSampler):
            found += random_states(part)
    return found


def seed_of(sampler: BaseSampler) -> int:
    """The seed that one of Optuna's samplers was built with, or a fresh one if it had none."""
    if "_first_seed" not in vars(sampler):
        # An unused Mersenne Twister's state begins with its seed.
        seeded = [state._rng for state in random_states(sampler) if state._rng is not None]
        states: list[Any] = [np.random.RandomState.get_state(rng) for rng in seeded]
        vars(sampler)["_first_seed"] = int(states[0][1][0]) if states else secrets.randbits(32)
    return int(vars(sampler)["_first_seed"])


def is_unseeded(sampler: BaseSampler) -> bool:
    """Whether one of Optuna's samplers was given no seed, and was never used or recorded."""
    states = random_states(sampler)
    return "_first_seed" not in vars(sampler) and all(state._rng is None for state in states)


@dataclass(frozen=True)
class Tables:
    """Optuna's tables by name, and its ways to store a number that may not be finite."""

    by_name: dict[str, Any]
    store_value: Callable[[float], tuple[Any, Any]]
    load_value: Callable[[Any, Any], float]
    store_report: Callable[[float], tuple[Any, Any]]
    load_report: Callable[[Any, Any], float]


@functools.cache
def database_tables() -> Tables | None:
    """Optuna's tables, or None if they are not the ones that we know. This loads SQLAlchemy."""
    try:
        models = importlib.import_module("optuna.storages._rdb.models")
        tables = dict(models.BaseModel.metadata.tables)
        value, report = models.TrialValueModel, models.TrialIntermediateValueModel
        is_known = (
            models.SCHEMA_VERSION == _SCHEMA_VERSION
            # Optuna has changed the meaning of its times before without a new schema version.
            and hasattr(models.TrialModel, "_datetime_start_utc")
            and all(set(tables[t].columns.keys()) == set(c.split()) for t, c in _COLUMNS.items())
        )
        found = Tables(
            tables,
            value.value_to_stored_repr,
            value.stored_repr_to_value,
            report.intermediate_value_to_stored_repr,
            report.stored_repr_to_intermediate_value,
        )
    except ImportError, AttributeError, KeyError:
        return None
    return found if is_known else None
