"""Finding a run's studies in its storage, where the dashboard may have renamed or deleted them."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import optuna
import sqlalchemy
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock
from optuna.trial import FrozenTrial

from optuna_swarm import dashboard_argument, hide_password, read_record, read_trials
from studies.output import (
    POPULATION_ENTRY,
    SEED_ENTRY,
    VERSION_ENTRY,
    EarlierSampler,
    Kind,
    OutputFolder,
    RunRecord,
)
from studies.results.resuming import Resumption
from swarm_checks import InputError, changed_entries

# The name that a run gives a study: --study, what the study is for, and a number after a restart.
GIVEN_NAME = re.compile(r"(?:(?P<prefix>.+)/)?(?:tune|[^/]+-seed\d+)(?:-(?P<round>\d+))?")


@dataclass(frozen=True, kw_only=True)
class _WantedStudy:
    """A study that a run expects, and what shows whether it ever had trials."""

    name: str
    sampler: str | None = None  # with the seed, this tells the studies of a comparison apart
    seed: int | None = None
    had_trials: bool


@dataclass(frozen=True)
class FoundStudies:
    names: dict[str, str]  # from each wanted name to the study's present one
    trials: dict[str, list[FrozenTrial]]  # by present name, for the studies that exist
    notes: list[str]


def storage_of_run(given: str | None, earlier: RunRecord | None) -> str | None:
    """The given storage or else the recorded one, in a form that holds in any working folder."""
    if not given:
        # Without its password a URL may still do: the driver looks in PGPASSWORD and ~/.pgpass.
        recorded = ((earlier and earlier.storage) or "").replace(":***@", "@")
        return re.sub(r"password=\*\*\*&?", "", recorded).rstrip("?&") or None
    if "://" not in given:
        return os.fspath(Path(given).expanduser().absolute())
    if given.startswith("sqlite:///") and not re.search(r"[?%]|:memory:|///$", given + os.getcwd()):
        return f"sqlite:///{Path(given.removeprefix('sqlite:///')).absolute().as_posix()}"
    return given


def _wanted_studies(folder: OutputFolder, run: RunRecord) -> list[_WantedStudy]:
    if run.kind == "tune":
        shown = (folder.shows_trials(f, run.restarts) for f in ("result.json", "tables/trials.csv"))
        name = next(iter(run.studies.values()))[0]
        return [_WantedStudy(name=name, had_trials=run.finished or any(shown))]
    results = {path.stem for path in folder.path.glob("runs/*.json")}
    return [
        _WantedStudy(
            name=name,
            sampler=sampler,
            seed=seed,
            had_trials=job_name(sampler, seed, run.restarts) in results,
        )
        for sampler, names in run.studies.items()
        for seed, name in enumerate(names, run.seed)
    ]


def job_name(method: str, seed: int, restarts: int) -> str:
    return Resumption(restarts).name(f"{method}-seed{seed}")


def find_studies(folder: OutputFolder, run: RunRecord, storage: str | None) -> FoundStudies:
    """Follow the studies that were renamed, and refuse to go on without one that had trials."""
    address = storage or os.fspath(folder.database)
    wanted = _wanted_studies(folder, run)
    names = {study.name: study.name for study in wanted}
    trials = read_trials(address, names)
    # Whoever opens a deleted study by its name leaves an empty one behind.
    missing = [s for s in wanted if s.name not in trials or (s.had_trials and not trials[s.name])]
    records = stored_records(address) if missing else {}
    notes = []
    for study in missing:
        twins = [
            name
            for name, record in records.items()
            if name not in names and _is_record_of(record, study, run.fingerprint)
            # Until it has run, a study cannot be told from that of another run on the server.
            if study.had_trials or not (storage and GIVEN_NAME.fullmatch(name))
        ]
        found = read_trials(address, twins) if twins else {}
        twins = [name for name in found if found[name] or not study.had_trials]
        lost = (
            f"The study {study.name!r} of the run in {folder.path} is no longer in "
            f"{hide_password(address)}"
        )
        if len(twins) > 1:
            raise InputError(
                f"{lost}, and {' and '.join(map(repr, twins))} have its data and settings. In the "
                f"dashboard, rename the right one to {study.name!r}."
            )
        if twins:
            names[study.name] = twins[0]
            trials[twins[0]] = found[twins[0]]
            notes.append(f"{lost}. Going on with {twins[0]!r}, which has its data and settings.")
        elif study.had_trials:
            raise InputError(
                f"{lost}{'' if _may_exist(address) else ', which is missing'}. Put it back, or say "
                "where it is with --storage. To search afresh, give another --out: the model and "
                "the results here stay as they are."
            )
    return FoundStudies(names, trials, notes)


def earlier_trials(
    folder: OutputFolder, run: RunRecord, storage: str | None
) -> dict[tuple[str, int], list[FrozenTrial]]:
    """By sampler and seed, the trials of a run that new studies are about to start beside."""
    if not run.studies:  # a comparison whose run.json was lost does not know its studies
        return {}
    found = find_studies(folder, run, storage)
    return {
        (sampler, seed): found.trials.get(found.names[name], [])
        for sampler, names in run.studies.items()
        for seed, name in enumerate(names, run.seed)
    }


def earlier_samplers(record: Mapping[str, Any]) -> list[EarlierSampler]:
    """From a study's record."""
    return [EarlierSampler(s["name"], s["until_trial"]) for s in record.get("earlier_samplers", [])]


def _is_record_of(
    record: dict[str, Any], study: _WantedStudy, fingerprint: Mapping[str, Any]
) -> bool:
    theirs = record["fingerprint"]
    return (
        kind_of(theirs) == kind_of(fingerprint)
        and theirs.get(VERSION_ENTRY) == fingerprint.get(VERSION_ENTRY)
        and not changed_entries(theirs, fingerprint)
        and study.sampler in (None, record["sampler"]["name"])
        and study.seed in (None, (record["sampler"]["settings"] or {}).get("seed"))
    )


def kind_of(fingerprint: Mapping[str, Any]) -> Kind:
    return "compare" if POPULATION_ENTRY in fingerprint else "tune"


def _may_exist(address: str) -> bool:
    """False for a file that is not there, which Optuna would create if it were asked to read it."""
    if address.startswith("sqlite") and "://" in address:
        address = sqlalchemy.make_url(address).database or ""
    return "://" in address or address.startswith("file:") or Path(address).exists()


def stored_records(address: str) -> dict[str, dict[str, Any]]:
    """By name, the record of each study that a run of `tune` or `compare` left in a storage."""
    read_trials(address, [])  # this explains a storage that cannot be used
    if not _may_exist(address):
        return {}
    storage: optuna.storages.BaseStorage
    url = dashboard_argument(address)
    if "://" in url:
        storage = optuna.storages.RDBStorage(url, skip_table_creation=True)
    else:
        storage = optuna.storages.JournalStorage(JournalFileBackend(url, JournalFileOpenLock(url)))
    try:
        studies = storage.get_all_studies()
    finally:
        if isinstance(storage, optuna.storages.RDBStorage):
            storage.engine.dispose()
    records = {study.study_name: read_record(study) for study in studies}  # type: ignore[arg-type]
    return {
        name: record
        for name, record in records.items()
        if SEED_ENTRY in record.get("fingerprint", {}) and "sampler" in record
    }
