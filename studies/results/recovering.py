"""Finding the run that a folder holds, also when its run.json is damaged or gone."""

import os
from typing import Any

from optuna_swarm import first_finished, read_trials
from studies.output import DEFAULTS, Kind, OutputFolder, RunRecord
from studies.results.finding import GIVEN_NAME, kind_of, stored_records
from swarm_checks import InputError


def run_to_resume(
    folder: OutputFolder, kind: Kind, storage: str | None, prefix: str | None, least_trials: int
) -> tuple[RunRecord | None, list[str]]:
    """The folder's run, if it has one, and notes. Files that are not a run's are refused."""
    if earlier := folder.earlier_run(kind):
        return earlier, []
    if not (files := folder.replaceable_files()) and (storage or not folder.database.exists()):
        return None, []
    is_ours = any(map(folder.begins_as_ours, ("run.json", "result.json", "predictions.json")))
    if not (is_ours or not files or (folder.database.exists() and folder.has_broken_record())):
        raise InputError(f"A run would replace {files[0]} in {folder.path}. Give another --out.")
    if recovered := _recover(folder, kind, storage, prefix, least_trials):
        return recovered, [f"{folder.path} has no usable run.json. It is rebuilt from the study."]
    if not files:
        return None, []
    raise InputError(
        f"{folder.path} has no usable run.json, and its study was not found. If the run had "
        "--storage or --study, give them again. Otherwise give another --out."
    )


def _recover(
    folder: OutputFolder, kind: Kind, storage: str | None, prefix: str | None, least_trials: int
) -> RunRecord | None:
    """As much of run.json as a resume needs, from the records of the run's studies."""
    address = storage or os.fspath(folder.database)
    records = stored_records(address)
    given = {name: match for name in records if (match := GIVEN_NAME.fullmatch(name))}
    names = [name for name in given if given[name]["prefix"] == prefix]
    # A server holds other people's runs too, so there only the name can tell which is ours.
    if not storage:
        names += [name for name in records if name not in given or not (names or prefix)]
    rounds = {name: int(given[name]["round"] or 1) for name in names if name in given}
    restarts = max([len(list(folder.path.glob("earlier-*/run.json"))) + 1, *rounds.values()]) - 1
    names = [name for name in names if rounds.get(name, restarts + 1) == restarts + 1]
    names = [name for name in names if name in given] or names
    if not names:
        return None
    fingerprint = records[names[0]]["fingerprint"]
    if any(records[name]["fingerprint"] != fingerprint for name in names):
        return None
    folder.refuse_other_kind(kind_of(fingerprint), kind)
    if kind == "tune" and len(names) > 1:
        return None
    counts = [len(first_finished(t, len(t))) for t in read_trials(address, names).values()]
    if not (any(counts) or folder.replaceable_files()):
        return None
    finished = folder.shows_trials("result.json", restarts)
    by_name = {} if kind == "compare" else {records[names[0]]["sampler"]["name"]: names}
    blank: dict[str, Any] = dict.fromkeys(("data", "target", "task", "metric", "command"), "")
    return RunRecord(
        **blank,
        kind=kind,
        finished=finished,
        storage=storage,
        versions={},
        fingerprint=fingerprint,
        missing=[],
        notes=[],
        warnings=[],
        columns=[],
        n_trials=max(*counts, 1 if finished else least_trials),
        studies=by_name,
        defaults=DEFAULTS,
        restarts=restarts,
    )


def prefix_of_run(run: RunRecord | None) -> str | None:
    """The --study that the run was given. Its later studies need it too, on a shared server."""
    names = (name for own in (run.studies.values() if run else ()) for name in own)
    return next((match["prefix"] for name in names if (match := GIVEN_NAME.fullmatch(name))), None)


def refuse_other_name(folder: OutputFolder, recorded: str, prefix: str | None) -> None:
    """Another --study in the same folder would replace the model with that of a new search."""
    match = GIVEN_NAME.fullmatch(recorded)
    if prefix and match and match["prefix"] != prefix:
        raise InputError(
            f"The run in {folder.path} has the study {recorded!r}. Leave out --study to resume it, "
            "or give another --out."
        )
