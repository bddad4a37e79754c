"""The parts of a search that `tune` and `compare` share: objective, samplers and stored studies."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import optuna
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial

from optuna_swarm import (
    SwarmSampler,
    first_finished,
    is_swarm_name,
    leave_dashboard_note,
    make_sampler,
    open_study,
    sampler_names,
)
from rvm.objective import HopelessPruner, RVMObjective
from studies.errors import advising
from studies.options import BudgetOptions, ModelOptions, StoreOptions
from studies.output import Kind, OutputFolder, RunRecord
from studies.problem import Problem
from studies.results import prefix_of_run, run_to_resume, storage_of_run, stored_records
from studies.screen import Screen
from swarm_checks import InputError, changed_entries

DEFAULT_SAMPLER, DEFAULT_TRIALS = "soa", 60
_ON_PRUNED = (
    "A pruned trial's value is an estimate from the folds that it ran. Where trials are pruned, "
    "the contour plot of optuna-dashboard 0.21 puts values on the wrong trials, unless you "
    'turn on "Use Plotly Python library" in its settings.'
)


def make_objective(
    problem: Problem, options: ModelOptions, seed: int, n_threads: int | None, front: bool = False
) -> RVMObjective:
    """The objective is given the training rows only."""
    train, kernels = problem.train, options.kernel
    limits = _parse_limits(options.target_range)
    if problem.cap and limits == "auto":
        limits = 0, problem.cap
    return RVMObjective(
        problem.X.iloc[train],
        problem.y[train],
        cv=problem.n_folds if problem.n_folds > 1 else len(problem.test) / len(train),
        split=problem.split.take(train),
        seed=seed,
        sample_weight=None if problem.weights is None else problem.weights[train],
        task=problem.task.name,
        scoring=problem.task.scoring,
        kernel=None if kernels is None else [name.strip() for name in kernels.split(",")],
        gamma=_parse_range("gamma", options.gamma),
        alpha=_parse_range("alpha", options.alpha),
        noise=_parse_range("noise", options.noise),
        feature_widths=not options.one_width,
        max_features=options.max_features,
        max_vectors=options.max_vectors,
        front=front,
        target_range=limits,
        optional=problem.extended.optional,
        history=problem.extended.history,
        anchor=problem.extended.anchor,
        keep_outliers=problem.keep_outliers,
        drop_row_numbers=False,  # they were found on the whole table, where it is easier
        n_threads=n_threads,
    )


def build_sampler(name: str, seed: int, options: BudgetOptions) -> BaseSampler:
    settings: dict[str, Any] = {}
    if options.population and is_swarm_name(name):
        settings["population_size"] = options.population
    if options.generations and name.endswith("-classic"):
        settings["n_generations"] = options.generations
    return make_sampler(name, seed=seed, **settings)


def trial_budget(
    options: BudgetOptions,
    earlier: RunRecord | None,
    samplers: Sequence[BaseSampler],
    dimension: int,
) -> int:
    """The total of trials: --trials, or the earlier run's, or whole generations, or the default."""
    if earlier and not (options.trials or options.generations):
        return earlier.n_trials
    swarms = [sampler for sampler in samplers if isinstance(sampler, SwarmSampler)]
    generations = options.generations or max((s.n_generations or 0 for s in swarms), default=0)
    if options.trials or not generations:
        return options.trials or DEFAULT_TRIALS
    if not swarms and not options.population:
        raise InputError("--generations needs a swarm or --population. Otherwise give --trials.")
    return generations * (options.population or max(s.population(dimension) for s in swarms))


def seconds_of(trials: Sequence[FrozenTrial]) -> float:
    """The time of the trials that count. A failed one may have lain dead for hours."""
    counted = first_finished(trials, len(trials))
    return sum(trial.duration.total_seconds() for trial in counted if trial.duration)


def earlier_run(
    folder: OutputFolder, kind: Kind, options: StoreOptions, screen: Screen
) -> tuple[StoreOptions, RunRecord | None]:
    """The options with the storage that the folder's run uses, and that run if there is one."""
    given = storage_of_run(options.storage, None)
    earlier, notes = run_to_resume(folder, kind, given, options.study, DEFAULT_TRIALS)
    screen.say(*notes)
    storage, prefix = storage_of_run(given, earlier), options.study or prefix_of_run(earlier)
    return dataclasses.replace(options, storage=storage, study=prefix), earlier


def study_name(name: str, options: StoreOptions) -> str:
    return f"{options.study}/{name}" if options.study else name


def _address(options: StoreOptions) -> str:
    if storage := options.storage or (options.out and OutputFolder(options.out).database):
        return os.fspath(storage)
    raise InputError("A stored study needs --out or --storage.")


def directions(fingerprint: Mapping[str, Any]) -> Any:
    return ["minimize"] * (1 + fingerprint.get("the front", False))


def refuse_for_a_front(sampler: BaseSampler) -> None:
    is_classic = isinstance(sampler, SwarmSampler) and sampler.n_generations
    if is_classic or isinstance(sampler, optuna.samplers.CmaEsSampler):
        raise InputError(
            "This sampler takes one objective. With --front, give soa, pso, ao or tpe."
        )


def open_stored(
    name: str, options: StoreOptions, fingerprint: Mapping[str, Any], sampler: BaseSampler | None
) -> optuna.Study:
    """Open the study of this full name, which `study_name` gives for a new one."""
    with advising("On a shared server, --study NAME starts a new run." if options.storage else ""):
        return open_study(
            _address(options),
            name,
            sampler=sampler,
            pruner=HopelessPruner(),
            directions=directions(fingerprint),
            fingerprint=fingerprint,
        )


def unknown_sampler(name: str, options: StoreOptions, fingerprint: Mapping[str, Any]) -> str | None:
    """The study's recorded sampler, if it cannot be rebuilt and nothing else bars a resume."""
    record = stored_records(_address(options)).get(name)
    if record is None or changed_entries(record["fingerprint"], fingerprint):
        return None
    sampler = record["sampler"]
    is_known = sampler["settings"] is not None and sampler["name"] in sampler_names()
    return None if is_known else str(sampler["name"])


def annotate(study: optuna.Study, run: RunRecord) -> None:
    lines = [
        f"Data: {run.data}",
        f"Target: {run.target} ({run.task}); the value is the CV {run.metric}",
        *run.notes,
        *(f"{column.name}: {column.use}" for column in run.columns),
        f"Command: {run.command}",
    ]
    # In an indented block, Markdown does not take a column's name for markup.
    block = "\n".join("    " + " ".join(line.splitlines()) for line in lines)
    leave_dashboard_note(study, f"### The data and the search\n\n{block}\n\n{_ON_PRUNED}\n")


@contextlib.contextmanager
def optuna_logging(level: int) -> Iterator[None]:
    """By default Optuna logs a line for each trial."""
    before = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(max(level, before))
    try:
        yield
    finally:
        optuna.logging.set_verbosity(before)


def _parse_limits(text: str) -> Any:
    if text.lower() in ("auto", "none"):
        return None if text.lower() == "none" else "auto"
    try:
        low, high = (None if e.lower() in ("", "none") else float(e) for e in text.split(":"))
        if low is None or high is None or low < high:
            return low, high
    except ValueError:
        pass
    raise InputError(f"--target-range takes LOW:HIGH, with either left out, or none, not {text!r}.")


def _parse_range(name: str, text: str | None) -> Any:
    if text is None:
        return None
    try:
        return [float(end) for end in text.split(":")]
    except ValueError:
        raise InputError(f"--{name} takes a number or LOW:HIGH, not {text!r}.") from None
