"""The one study of `tune`: finding it, opening it with its sampler, and running its trials."""

import functools
import math
import time
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from optuna_swarm import EarlyStopping, count_finished, optimize_until, read_record, use_sampler
from rvm.objective import HopelessPruner, RVMObjective, error_of, scored
from studies import results, search
from studies.options import (
    BudgetOptions,
    RunningOptions,
    StoreOptions,
)
from studies.output import OutputFolder, RunRecord, Stop
from studies.results import Resumption
from studies.screen import Screen
from swarm_checks import InputError

STUDY_NAME = "tune"


def find_study(
    folder: OutputFolder | None,
    earlier: RunRecord | None,
    resumption: Resumption,
    store: StoreOptions,
    screen: Screen,
) -> str:
    """The name of the study to run, which the user may have changed in the dashboard."""
    name = resumption.name(STUDY_NAME)
    name = search.study_name(name, store) if store.out or store.storage else name
    if not (folder and earlier):
        return name
    recorded = next(iter(earlier.studies.values()))[0]
    results.refuse_other_name(folder, recorded, store.study)
    if resumption.is_restart:
        return name
    found = results.find_studies(folder, earlier, store.storage)
    screen.say(*found.notes)
    if not found.trials:
        screen.say(f"The study {recorded!r} is gone, and left no results. The search starts anew.")
    return found.names[recorded]


def open_study(
    study_name: str,
    sampler_name: str | None,
    seed: int,
    budget: BudgetOptions,
    store: StoreOptions,
    fingerprint: dict[str, Any],
) -> optuna.Study:
    """The study, with the named sampler or else the one that it was last run with."""
    # This comes first, so that a mistyped name leaves no file behind.
    sampler = search.build_sampler(sampler_name or search.DEFAULT_SAMPLER, seed, budget)
    if len(directions := search.directions(fingerprint)) > 1:
        search.refuse_for_a_front(sampler)
    if not (store.out or store.storage):
        study = optuna.create_study(
            study_name=study_name, sampler=sampler, pruner=HopelessPruner(), directions=directions
        )
        use_sampler(study, sampler)
        return study
    try:
        study = search.open_stored(study_name, store, fingerprint, sampler=None)
    except InputError as error:
        if not (unknown := search.unknown_sampler(study_name, store, fingerprint)):
            raise
        if sampler_name:
            return search.open_stored(study_name, store, fingerprint, sampler)
        raise InputError(
            f"The study {study_name!r} was last run with the sampler {unknown}, which cannot be "
            "rebuilt from its record. Name the one to go on with, as in --sampler soa."
        ) from error
    recorded = read_record(study)["sampler"]
    name = sampler_name or recorded["name"]
    is_new = recorded["settings"]["seed"] is None
    if is_new or name != recorded["name"] or budget.population or budget.generations:
        use_sampler(study, search.build_sampler(name, seed, budget))
    return study


def copy_into_memory(study: optuna.Study) -> optuna.Study:
    copy = optuna.create_study(
        study_name=study.study_name,
        sampler=study.sampler,
        pruner=study.pruner,
        directions=study.directions,
    )
    copy.add_trials(study.get_trials())
    for key, value in study.user_attrs.items():
        copy.set_user_attr(key, value)
    return copy


def run_trials(
    study: optuna.Study,
    objective: RVMObjective,
    n_trials: int,
    options: RunningOptions,
    started: float,
    screen: Screen,
) -> Stop | None:
    """Return what ended the search, if not the number of trials."""
    done = count_finished(study)
    best = min(map(error_of, scored(study.get_trials(deepcopy=False))), default=math.inf)
    if done:
        screen.say(f"Resuming: {done} of {n_trials} trials are finished.")
    stopping = None
    if options.patience or options.stop_at is not None:
        # A smaller model is a gain too, and the target is one of error alone.
        tolerance, target = [options.tolerance, 0][: len(study.directions)], None
        if options.stop_at is not None:
            target = [options.stop_at, math.inf][: len(study.directions)]
        stopping = EarlyStopping(options.patience, tolerance=tolerance, target=target)
    timeout = options.timeout
    if timeout is not None:
        timeout = max(timeout - (time.monotonic() - started), 0)
    try:
        with screen.progress("Trial", done, n_trials) as advance:

            def show_progress(study: optuna.Study, trial: FrozenTrial) -> None:
                nonlocal best
                best = min([best, *map(error_of, scored([trial]))])
                status = f"best CV {objective.task.metric} {best:.5g}"
                advance(trial.state != TrialState.FAIL, status)

            callbacks: list[Any] = [show_progress, stopping] if stopping else [show_progress]
            search = functools.partial(optimize_until, study, objective, callbacks=callbacks)
            search(n_trials, timeout=timeout, workers=options.workers)
            if not count_finished(study):  # the time was up before the first, and a model needs one
                search(1)
    except KeyboardInterrupt, SystemExit:
        screen.say(
            f"Stopped with {count_finished(study)} of {n_trials} trials finished, all of them "
            "kept. Run the same command again to resume."
        )
        raise
    if (done := count_finished(study)) >= n_trials:
        return None
    early = stopping and stopping.should_stop(study)
    why = "the stopping rule was met" if early else "time is up; run again to go on"
    screen.say(f"Stopped after {done} of {n_trials} trials: {why}.")
    return "stopping rule" if early else "timeout"
