"""`tune`: read a table, search, refit, score the test rows once, and save and report."""

import dataclasses
import logging
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib
import optuna
import pandas as pd
from optuna.trial import FrozenTrial

from optuna_swarm import count_finished, read_record
from rvm.objective import RVMObjective, front_of
from rvm.tabular import Effects, Predictions, TableModel
from studies import results, search, tuned_study
from studies.keywords import as_command, from_keywords, repeating_commands
from studies.options import (
    BudgetOptions,
    ColumnOptions,
    ModelOptions,
    ReadOptions,
    RunningOptions,
    SplitOptions,
    StoreOptions,
    TuneOptions,
    part,
)
from studies.output import OutputFolder, RunRecord, TuneSummary, UntunedSummary
from studies.problem import Problem, load_problem
from studies.report import Contents, plotly_figures, write_report
from studies.screen import Screen
from swarm_checks import InputError


@dataclass(frozen=True, kw_only=True)
class TuneResult(TuneSummary):
    """What `tune` returns: every entry of result.json as an attribute, and these five."""

    model: TableModel = field(repr=False)
    study: optuna.Study = field(repr=False)
    record: RunRecord = field(repr=False)  # run.json: the notes, and what was done to each column
    predictions: Predictions = field(repr=False)  # of the test rows
    effects: Effects = field(repr=False)

    def figures(self) -> dict[str, Any]:
        """The report's figures by name, as Plotly figures, which a notebook shows."""
        trials = {self.sampler: [self.study.get_trials(deepcopy=False)]}
        return plotly_figures(Contents(self.record, self, self.predictions, self.effects, trials))


def tune(
    data: pd.DataFrame | str | os.PathLike[str],
    target: Any,
    *,
    verbose: bool = False,
    **keywords: Any,
) -> TuneResult:
    """Tune a relevance vector machine on a table. This is what `optuna-swarm tune` runs.

    Parameters
    ----------
    data : data frame or path
    target : str or int
        The column to predict: its name, its number from 1, or "last".
    verbose : bool, default False
        Say what is done to each column, and show the progress.
    **keywords
        The command's options, with underscores for dashes: `trials=100`, `max_vectors=20`,
        `drop=["id"]`, `gamma=(0.01, 1)`. With `out="DIR"` the folder is written and a second call
        resumes. Without it nothing is written. None selects an option's default, except that
        `target_range=None` sets no limits.

    Raises
    ------
    ValueError
        For a mistake in the table or the options. The message spells options as the command does.
    """
    options = from_keywords(TuneOptions, data, {"target": target, **keywords})
    with search.optuna_logging(logging.WARNING if verbose else logging.ERROR):
        if options.out or options.storage or options.workers == 1:
            return _tune(options, Screen(verbose))
        # Worker processes meet in a database, so they get one for as long as they run.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            storage = os.path.join(scratch, "study.db")
            result = _tune(dataclasses.replace(options, storage=storage), Screen(verbose))
            return dataclasses.replace(result, study=tuned_study.copy_into_memory(result.study))


def _tune(options: TuneOptions, screen: Screen) -> TuneResult:
    is_picked = not (options.pick_vectors is None and options.pick_error is None)
    if options.best + is_picked + bool(options.max_bytes) > 1:
        raise InputError("--best, --pick and --max-bytes each choose the trial to save. Give one.")
    command = as_command("tune", options)
    is_front = options.front or bool(options.max_bytes)
    started, budget = time.monotonic(), part(options, BudgetOptions)
    folder = OutputFolder(options.out) if options.out else None
    store, earlier = part(options, StoreOptions), None
    if folder:
        store, earlier = search.earlier_run(folder, "tune", store, screen)
    seed = results.seed_of_run(options.seed, earlier)

    with screen.track_stage("Reading and checking the table"):
        problem = load_problem(
            part(options, ReadOptions),
            part(options, ColumnOptions),
            part(options, SplitOptions),
            seed,
        )
        n_threads = max(joblib.cpu_count() // options.workers, 1)
        objective = search.make_objective(
            problem, part(options, ModelOptions), seed, n_threads, is_front
        )
        fingerprint = results.run_fingerprint(problem, objective, seed)
    resumption = results.resume_or_restart(folder, earlier, fingerprint, command)
    # A study that starts beside an earlier one has no record of its own sampler yet.
    name = options.sampler or (
        next(iter(earlier.studies)) if earlier and resumption.is_restart else None
    )
    study_name = tuned_study.find_study(folder, earlier, resumption, store, screen)
    old = {}
    if folder and earlier and resumption.is_restart:
        old = results.earlier_trials(folder, earlier, store.storage)
    study = tuned_study.open_study(study_name, name, seed, budget, store, fingerprint)
    with screen.track_stage("Preparing the folds"):
        for trials in old.values():
            objective.start_from(study, trials)
        problem = results.mark_suspect_test_rows(problem, objective)
        parameter_count = len(objective.ranges)
    sampler = read_record(study)["sampler"]["name"]

    record = results.describe_run(
        problem,
        objective,
        kind="tune",
        data=options.data.name if isinstance(options.data, Path) else "a data frame",
        command=command,
        storage=store.storage,
        missing=options.missing,
        fingerprint=fingerprint,
        n_trials=search.trial_budget(budget, earlier, [study.sampler], parameter_count),
        studies={sampler: [study.study_name]},
        resumption=resumption,
    )
    options = dataclasses.replace(options, seed=seed, storage=store.storage, study=store.study)
    record = _with_samplers(record, options, study, record.n_trials)
    screen.say(*results.announcement(record))
    if folder:
        folder.write_record(record)
    if folder or options.storage:
        search.annotate(study, record)

    earlier_seconds = search.seconds_of(study.get_trials(deepcopy=False))
    stop = tuned_study.run_trials(
        study, objective, record.n_trials, part(options, RunningOptions), started, screen
    )
    chosen = objective.pick(study, not options.best, options.pick_vectors, options.pick_error)
    with screen.track_stage("Fitting the chosen trial"), ThreadPoolExecutor(1) as pool:
        untuned = pool.submit(results.score_untuned, objective, problem)
        if limit := options.max_bytes:
            chosen, model = results.pick_by_bytes(study, objective, problem, options.refit, limit)
            screen.say(f"export --float32 --compact writes at most {limit} bytes of constants.")
        else:
            model = results.fit_trial(chosen, objective, problem)
    with screen.track_stage("Scoring and refitting the model"):
        summary = _summary(
            study, objective, problem, chosen, model, untuned.result(), sampler, seed
        )
        predictions = results.predictions_on_test(model, problem)
        model, summary = results.model_to_save(
            model, summary, chosen, objective, problem, options.refit
        )
        effects = results.effects_in(model, summary, chosen, objective)
    seconds = earlier_seconds + time.monotonic() - started
    summary = dataclasses.replace(summary, seconds=seconds, stopped_by=stop)
    record = _with_samplers(record, options, study, summary.n_trials)
    note_count = len(record.notes)
    with screen.track_stage("Checking the model"):
        record = results.finished_run(record, model, problem, objective)
    screen.say(*record.notes[note_count:])
    if folder:
        with screen.track_stage("Writing the results"):
            folder.finish(record, summary, model, predictions, effects)
            write_report(folder, {sampler: [study.get_trials(deepcopy=False)]})
    return TuneResult(
        **vars(summary),
        model=model,
        study=study,
        record=record,
        predictions=predictions,
        effects=effects,
    )


def _with_samplers(
    run: RunRecord, options: TuneOptions, study: optuna.Study, n_trials: int
) -> RunRecord:
    """The run, with the samplers that its study has had and the commands that would repeat it."""
    record = read_record(study)
    command = repeating_commands(options, record, n_trials)
    return dataclasses.replace(
        run, command=command, earlier_samplers=results.earlier_samplers(record)
    )


def _summary(
    study: optuna.Study,
    objective: RVMObjective,
    problem: Problem,
    chosen: FrozenTrial,
    model: TableModel,
    untuned: UntunedSummary,
    sampler: str,
    seed: int,
) -> TuneSummary:
    choice = objective.choose(study)
    front = front_of(study.get_trials(deepcopy=False))
    described = dataclasses.replace(
        results.describe_model(model, chosen, choice.lowest_error, objective, problem),
        block_score=results.score_on_blocks(model, objective, problem),
    )
    return TuneSummary(
        **vars(described),
        n_trials=count_finished(study),
        lowest_error_trial=results.describe_trial(choice.lowest_error, objective),
        ranges=objective.ranges,
        feature_relevance=objective.feature_relevance,
        front=[results.describe_trial(t, objective) for t in front] if objective.front else None,
        untuned=untuned,
        sampler=sampler,
        seed=seed,
        seconds=0.0,  # known once the run is over
    )
