"""Creating a stored study, or resuming one without mixing it up with another."""

import json
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

import optuna
from optuna.pruners import BasePruner
from optuna.samplers import BaseSampler
from optuna.storages import BaseStorage
from optuna.trial import FrozenTrial

from optuna_swarm import optuna_private
from optuna_swarm.registry import describe_sampler, make_sampler
from optuna_swarm.running.repeatable import Repeatable
from optuna_swarm.running.storage import Storage, opening
from optuna_swarm.swarms import SOASampler
from swarm_checks import InputError, refuse_changes

RECORD_KEY = "optuna_swarm"
RECORD_VERSION = 1

_logger = optuna.logging.get_logger("optuna.swarm")
# The sampler that each open study's record was last settled with.
_settled: weakref.WeakKeyDictionary[optuna.Study, BaseSampler] = weakref.WeakKeyDictionary()

Direction = Literal["minimize", "maximize"]


def open_study(
    storage: Storage,
    name: str,
    *,
    sampler: BaseSampler | None = None,
    pruner: BasePruner | None = None,
    direction: Direction | None = None,
    directions: Sequence[Direction] | None = None,
    fingerprint: Mapping[str, Any] | None = None,
) -> optuna.Study:
    """Create the study, or resume it. Any number of processes may call this at once.

    Parameters
    ----------
    storage : path, URL or JournalStorage
        An SQLite file, a PostgreSQL URL, or a journal. A new file is a journal if its name ends
        in .log or .journal.
    name : str
        The study's name. One storage can hold many studies.
    sampler : optional
        By default the recorded one, or `SOASampler()` for a new study. A change of sampler is
        logged and recorded.
    pruner : optional
        By default Optuna's, the median pruner.
    direction : optional
        By default the recorded one, or "minimize" for a new study. A conflict is refused.
    directions : list, optional
        In place of `direction`, one for each of several objectives.
    fingerprint : dict of JSON values, optional
        Whatever must not change between runs, such as a hash of the data. A change is refused.
    """
    if direction is not None and directions is not None:
        raise InputError("Give direction or directions, not both.")
    wanted = list(directions or ()) if direction is None else [direction]
    if (directions is not None and not wanted) or any(
        way not in get_args(Direction) for way in wanted
    ):
        given = direction if directions is None else directions
        raise InputError(f"direction must be 'minimize' or 'maximize', not {given!r}.")

    def open_it(opened: BaseStorage) -> optuna.Study:
        options: dict[str, Any] = {"study_name": name, "storage": opened, "pruner": pruner}
        options["sampler"] = sampler or SOASampler()
        if name in optuna.get_all_study_names(opened):  # creating it would need to write
            study = optuna.load_study(**options)
        else:
            study = optuna.create_study(**options, directions=wanted or None, load_if_exists=True)
        opening.equip(study)
        if wanted and wanted != (recorded := [way.name.lower() for way in study.directions]):
            has, given = ", ".join(recorded), ", ".join(wanted)
            raise InputError(f"The study {name!r} has the direction {has}, not {given}.")
        _reconcile(study, sampler, json.loads(json.dumps(dict(fingerprint or {}))))
        return study

    return opening.with_storage(storage, open_it, to_run=True)


def read_trials(storage: Storage, names: Iterable[str]) -> dict[str, list[FrozenTrial]]:
    """Read the trials of each named study that exists, without blocking running workers."""
    wanted = list(names)

    def load(opened: BaseStorage) -> list[optuna.Study]:
        known = set(optuna.get_all_study_names(opened))
        return [optuna.load_study(study_name=n, storage=opened) for n in wanted if n in known]

    studies = (
        [] if opening.is_missing(storage) else opening.with_storage(storage, load, to_run=False)
    )
    for study in studies:
        opening.equip(study)
    return {study.study_name: study.get_trials(deepcopy=False) for study in studies}


def read_record(study: optuna.Study) -> dict[str, Any]:
    """The study's `sampler` (name and settings), `earlier_samplers` and `fingerprint`."""
    record: dict[str, Any] = study.user_attrs.get(RECORD_KEY, {})
    if record.get("version", RECORD_VERSION) > RECORD_VERSION:
        raise InputError("A newer optuna-swarm wrote this study. Upgrade to open it.")
    return record


def use_sampler(study: optuna.Study, sampler: BaseSampler) -> None:
    """Give the study this sampler from now on, and add the change to its record."""
    unwrapped = sampler.get_wrapped_sampler() if isinstance(sampler, Repeatable) else sampler
    record, described = read_record(study), describe_sampler(unwrapped)
    study.sampler = _settled[study] = sampler
    if (before := record.get("sampler")) == described:
        return
    earlier = record.get("earlier_samplers", [])
    n_trials = len(study.get_trials(deepcopy=False))
    if before and n_trials:
        earlier = [*earlier, {**before, "until_trial": n_trials}]
        _logger.warning(f"The study was run with {before}. It goes on with {described}.")
    update = {"version": RECORD_VERSION, "sampler": described, "earlier_samplers": earlier}
    study.set_user_attr(RECORD_KEY, record | update)


def settle_sampler(study: optuna.Study) -> None:
    """Bring the record and a sampler that did not come through `open_study` into agreement."""
    if _settled.get(study) is study.sampler or isinstance(study.sampler, Repeatable):
        return
    recorded = read_record(study).get("sampler")
    # Optuna gives a study that was loaded without a sampler a new TPE with no seed.
    is_unseeded = optuna_private.is_unseeded(study.sampler)
    described = describe_sampler(study.sampler)
    is_default = is_unseeded and described["name"] == "tpe"
    if is_default and recorded and recorded["settings"] is not None:
        _restore_sampler(study, recorded)
        if recorded["name"] != "tpe":
            _logger.warning(
                f"The study has Optuna's default sampler, and goes on with its recorded one, "
                f"{recorded}. To change to TPE, call use_sampler(study, TPESampler())."
            )
    # A first record that cannot be rebuilt would only make `open_study` refuse the study.
    elif recorded or described["settings"] is not None:
        use_sampler(study, study.sampler)


def _reconcile(study: optuna.Study, sampler: BaseSampler | None, now: dict[str, Any]) -> None:
    """Check the fingerprint `now` against the study's record, and settle which sampler runs."""
    record = read_record(study)
    before = record.get("fingerprint", {})
    refuse_changes(f"The study {study.study_name!r}", before, now)
    if not now.keys() <= before.keys():
        update = {"version": RECORD_VERSION, "fingerprint": before | now}
        study.set_user_attr(RECORD_KEY, record | update)

    if sampler is not None or "sampler" not in record:
        use_sampler(study, study.sampler)
    elif (recorded := record["sampler"])["settings"] is None:
        raise InputError(
            f"The study was run with a {recorded['name']} that cannot be rebuilt from its record. "
            "Pass it again as sampler=."
        )
    else:
        _restore_sampler(study, recorded)


def _restore_sampler(study: optuna.Study, recorded: dict[str, Any]) -> None:
    study.sampler = _settled[study] = make_sampler(recorded["name"], **recorded["settings"])
