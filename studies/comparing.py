"""`compare`: samplers and baselines over several seeds, on the same rows, folds and budget.

The test rows are the same for every run. Each seed has its own folds, which all methods share, so
the methods' errors pair up by seed.
"""

import contextlib
import dataclasses
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import optuna

from optuna_swarm import first_finished, machine_name, optimize_until
from rvm.objective import RVMObjective, choose, error_of, scored
from studies import results, search
from studies.keywords import as_command
from studies.options import (
    BudgetOptions,
    ColumnOptions,
    CompareOptions,
    ModelOptions,
    ReadOptions,
    SplitOptions,
    StoreOptions,
    part,
)
from studies.output import (
    POPULATION_ENTRY,
    BaselineRun,
    CompareSummary,
    OutputFolder,
    RunRecord,
    SamplerRun,
)
from studies.problem import Problem, load_problem
from studies.report import write_report
from studies.screen import Screen
from swarm_checks import InputError


@dataclass(frozen=True)
class Job:
    """One method with one seed. It holds all that a worker on another machine needs."""

    method: str
    seed: int
    problem: Problem
    model: ModelOptions
    budget: BudgetOptions
    store: StoreOptions
    record: RunRecord

    @property
    def name(self) -> str:
        return results.job_name(self.method, self.seed, self.record.restarts)

    @property
    def is_baseline(self) -> bool:
        return self.method not in self.record.studies

    def objective(self, n_threads: int | None) -> RVMObjective:
        return search.make_objective(self.problem, self.model, self.seed, n_threads)

    def study(self) -> optuna.Study:
        sampler = search.build_sampler(self.method, self.seed, self.budget)
        name = self.record.studies[self.method][self.seed - self.record.seed]
        return search.open_stored(name, self.store, self.record.fingerprint, sampler)

    def stored_run(self, folder: OutputFolder) -> Any:
        kind = BaselineRun if self.is_baseline else SamplerRun
        return folder.read_run(self.name, kind, self.record)

    def is_done(self, folder: OutputFolder) -> bool:
        """Whether its stored result is for the present number of trials and choice among them."""
        run = self.stored_run(folder)
        is_current = run is not None and run.n_trials == self.record.n_trials
        return is_current and (self.is_baseline or run.best == self.model.best)

    def execute(self) -> tuple[str, SamplerRun | BaselineRun]:
        objective, n_trials = self.objective(n_threads=1), self.record.n_trials
        with search.optuna_logging(logging.WARNING):
            if self.is_baseline:
                run = results.run_baseline(self.method, objective, self.problem, n_trials)
                return self.name, run
            return self.name, self._search(objective, n_trials)

    def _search(self, objective: RVMObjective, n_trials: int) -> SamplerRun:
        study = self.study()
        search.annotate(study, self.record)
        objective.ranges  # noqa: B018 - learning the widths is no part of a sampler's first trial
        optimize_until(study, objective, n_trials)
        trials = first_finished(study.get_trials(deepcopy=False), n_trials)
        choice = choose(trials)
        chosen = choice.kept(sparsest=not self.model.best)
        model = results.fit_trial(chosen, objective, self.problem)
        lowest = error_of(choice.lowest_error)
        first_near_best = next(t for t in scored(trials) if error_of(t) <= 1.01 * lowest)
        return SamplerRun(
            **vars(
                results.describe_model(model, chosen, choice.lowest_error, objective, self.problem)
            ),
            n_trials=n_trials,
            lowest_cv_score=lowest,
            best=self.model.best,
            trials_to_1_percent=trials.index(first_near_best) + 1,
            seconds=search.seconds_of(trials),
        )


def compare(options: CompareOptions, screen: Screen) -> tuple[RunRecord, CompareSummary]:
    assert options.out is not None
    started, folder = time.monotonic(), OutputFolder(options.out)
    store, earlier = search.earlier_run(folder, "compare", part(options, StoreOptions), screen)
    seed = results.seed_of_run(options.seed, earlier)
    seeds = list(range(seed, seed + options.seeds))
    model, budget = part(options, ModelOptions), part(options, BudgetOptions)
    # Workers may run in another folder.
    store = dataclasses.replace(store, out=options.out.absolute())

    with screen.track_stage("Reading and checking the table"):
        problem = load_problem(
            part(options, ReadOptions),
            part(options, ColumnOptions),
            part(options, SplitOptions),
            seed,
        )
    samplers = list(dict.fromkeys(name.strip() for name in options.samplers.split(",")))
    built = [search.build_sampler(name, seed, budget) for name in samplers]
    objective = search.make_objective(problem, model, seed, None)
    fingerprint = results.run_fingerprint(problem, objective, seed)
    fingerprint |= {POPULATION_ENTRY: budget.population, "the generations": budget.generations}
    command = as_command("compare", options)
    resumption = results.resume_or_restart(folder, earlier, fingerprint, command)
    with screen.track_stage("Preparing the folds"):
        parameter_count = len(objective.ranges)
    record = results.describe_run(
        problem,
        objective,
        kind="compare",
        data=options.data.name,
        command=command,
        storage=store.storage,
        missing=options.missing,
        fingerprint=fingerprint,
        n_trials=search.trial_budget(budget, earlier, built, parameter_count),
        studies={
            name: [_study_name(name, s, resumption.restarts, earlier, store) for s in seeds]
            for name in samplers
        },
        resumption=resumption,
    )
    problem = results.mark_suspect_test_rows(problem, objective)
    given = dataclasses.replace(
        options, seed=seed, trials=record.n_trials, storage=store.storage, study=store.study
    )
    record = dataclasses.replace(record, command=as_command("compare", given))
    if earlier:
        record = _follow_studies(folder, record, store, screen)
    screen.say(*results.announcement(record))
    jobs = {
        method: [Job(method, s, problem, model, budget, store, record) for s in seeds]
        for method in samplers + results.baseline_names(problem.task)
    }
    if earlier and resumption.is_restart:
        old = results.earlier_trials(folder, earlier, store.storage)
        for job in (job for name in samplers for job in jobs[name]):
            if trials := old.get((job.method, job.seed)):
                own = objective if job.seed == seed else job.objective(None)
                own.start_from(job.study(), trials)
    jobs[samplers[0]][0].study()  # a storage that cannot be used is refused before anything starts
    folder.write_record(record)

    seed_by_seed = [job for of_seed in zip(*jobs.values(), strict=True) for job in of_seed]
    with _backend(options.scheduler, shared_storage=bool(store.storage)):
        _execute(seed_by_seed, folder, options.workers, screen)
    runs = {method: [job.stored_run(folder) for job in own] for method, own in jobs.items()}
    # The saved trial may lie 2% behind the best, which is more than the samplers differ by.
    scores = {name: [run.lowest_cv_score for run in runs[name]] for name in samplers}
    winner = min(samplers, key=lambda name: np.mean(scores[name]))
    best = int(np.argmin(scores[winner]))
    record = _follow_studies(folder, record, store, screen)  # the dashboard may have been in use
    job, kept = dataclasses.replace(jobs[winner][best], record=record), runs[winner][best]
    trial = job.study().get_trials(deepcopy=False)[kept.trial]
    objective = objective if job.seed == seed else job.objective(None)
    with screen.track_stage("Fitting the chosen trial"):
        fitted = results.fit_trial(trial, objective, problem)
        kept = dataclasses.replace(
            kept,
            seconds=time.monotonic() - started,
            split=results.describe_split(problem),  # a run stored as version 1 lacks it
            block_score=results.score_on_blocks(fitted, objective, problem),
        )
    summary = CompareSummary(
        **vars(kept),
        winner=winner,
        sampler=winner,
        seed=job.seed,
        seeds=seeds,
        methods={name: _by_seed(own, len(problem.train)) for name, own in runs.items()},
        paired_tests=results.paired_tests(scores),
    )
    with screen.track_stage("Scoring and refitting the model"):
        predictions = results.predictions_on_test(fitted, problem)
        fitted, summary = results.model_to_save(
            fitted, summary, trial, objective, problem, options.refit
        )
        note_count = len(record.notes)
        record = results.finished_run(record, fitted, problem, objective)
    screen.say(*record.notes[note_count:])
    with screen.track_stage("Writing the results"):
        effects = results.effects_in(fitted, summary, trial, objective)
        folder.finish(record, summary, fitted, predictions, effects)
        write_report(folder, storage=store.storage)
    return record, summary


def _study_name(
    sampler: str, seed: int, restarts: int, earlier: RunRecord | None, store: StoreOptions
) -> str:
    """The name under which the earlier run knew this study, or else a new one."""
    if earlier and earlier.restarts == restarts and store.out:
        for recorded in earlier.studies.get(sampler, [])[seed - earlier.seed :][:1]:
            results.refuse_other_name(OutputFolder(store.out), recorded, store.study)
            return recorded
    return search.study_name(results.job_name(sampler, seed, restarts), store)


def _follow_studies(
    folder: OutputFolder, record: RunRecord, store: StoreOptions, screen: Screen
) -> RunRecord:
    found = results.find_studies(folder, record, store.storage)
    screen.say(*found.notes)
    studies = {key: [found.names[name] for name in own] for key, own in record.studies.items()}
    return dataclasses.replace(record, studies=studies)


def _execute(jobs: list[Job], folder: OutputFolder, workers: int | None, screen: Screen) -> None:
    pending = [job for job in jobs if not job.is_done(folder)]
    done = len(jobs) - len(pending)
    parallel = joblib.Parallel(n_jobs=workers or -1, return_as="generator_unordered", batch_size=1)
    try:
        with screen.progress("Run", done, len(jobs)) as advance:
            calls = [joblib.delayed(Job.execute)(job) for job in pending]
            for name, run in parallel(calls) if calls else ():
                folder.write_run(name, run)
                done += 1
                advance(1, name)
    except KeyboardInterrupt, SystemExit:
        screen.say(
            f"Stopped with {done} of {len(jobs)} runs finished. Run the same command to resume."
        )
        raise


@contextlib.contextmanager
def _backend(scheduler: str | None, shared_storage: bool) -> Iterator[None]:
    """Send joblib's work to processes on this machine, or to a Dask cluster."""
    if not scheduler:
        with joblib.parallel_config(backend="loky", inner_max_num_threads=1):
            yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('--scheduler needs Dask: pip install "dask[distributed]"') from error
    try:
        client = Client(scheduler, timeout=15)
    except ValueError as error:
        raise InputError(f"--scheduler {scheduler} is no Dask address: {error}") from error
    with client:
        machines = set(client.run(machine_name).values())
        if not shared_storage and machines - {machine_name()}:
            raise InputError("Workers on other machines cannot share study.db. Give --storage.")
        with joblib.parallel_config(backend="dask"):
            yield


def _by_seed(runs: Sequence[SamplerRun | BaselineRun], n_train: int) -> dict[str, list[Any]]:
    """Each measure of one method as a list by seed, with None where a baseline has none."""
    measures = "cv_score lowest_cv_score n_vectors trials_to_1_percent seconds params".split()  # noqa: SIM905
    return {
        **{name: [getattr(run, name, None) for run in runs] for name in measures},
        **{f"test_{name}": [run.test[name] for run in runs] for name in runs[0].test},
        "share_pruned": [1 - run.n_vectors / n_train if run.n_vectors else None for run in runs],
    }
