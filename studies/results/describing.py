"""The record of a run: its data, its settings, and what is done to each column."""

import dataclasses
import importlib.metadata
import platform
from collections import Counter
from typing import Any

import numpy as np

from optuna_swarm import hide_password
from rvm.objective import RVMObjective
from rvm.tabular import TableModel, data_warnings, is_text
from studies.output import DEFAULTS, SEED_ENTRY, ColumnUse, Kind, RunRecord
from studies.problem import Problem, Role
from studies.results.baselines import MAX_BASELINE_ROWS
from studies.results.resuming import Resumption
from swarm_checks import first_few

_PACKAGES = ("optuna-swarm", "optuna", "numpy", "scipy", "numba", "scikit-learn", "pandas")
_MOST_COLUMN_LINES, _MOST_NAMED = 40, 5


def seed_of_run(given: int | None, earlier: RunRecord | None) -> int:
    if given is not None:
        return given
    return earlier.seed if earlier else 0


def run_fingerprint(problem: Problem, objective: RVMObjective, seed: int) -> dict[str, Any]:
    """What must stay the same when a run is resumed."""
    settings = objective.fingerprint
    names = [name for name in settings if name not in ("features", "target", "weights")]
    return {
        **problem.fingerprint,
        SEED_ENTRY: seed,
        **{f"the {name.replace('_', ' ')}": settings[name] for name in names},
    }


def describe_run(
    problem: Problem,
    objective: RVMObjective,
    *,
    kind: Kind,
    data: str,
    command: str,
    storage: str | None,
    missing: list[str] | None,
    fingerprint: dict[str, Any],
    n_trials: int,
    studies: dict[str, list[str]],
    resumption: Resumption,
) -> RunRecord:
    return RunRecord(
        kind=kind,
        finished=False,
        data=data,
        target=problem.target,
        task=problem.task.name,
        metric=problem.task.metric,
        command=command,
        storage=storage and hide_password(storage),
        versions={"Python": platform.python_version()}
        | {name: importlib.metadata.version(name) for name in _PACKAGES},
        fingerprint=fingerprint,
        missing=missing or [],
        notes=[*_notes(problem, objective), *resumption.notes],
        warnings=data_warnings(objective.data, problem.target, _from_the_past(problem)),
        columns=_columns(problem, objective),
        n_trials=n_trials,
        studies=studies,
        defaults=DEFAULTS,
        restarts=resumption.restarts,
    )


def finished_run(
    run: RunRecord, model: TableModel, problem: Problem, objective: RVMObjective
) -> RunRecord:
    """The record with the columns and limits of `model`, whose search had this objective."""
    uses = dict.fromkeys(model.source_columns, "needed for its history")
    uses |= dict.fromkeys(model.feature_columns, "used by the refit on all rows")
    columns = [
        dataclasses.replace(column, use=uses[column.name])
        if column.name in uses and column.use.startswith("left out")
        else column
        for column in _columns(problem, objective)
    ]
    limits = model.target_limits_.describe_limits() if problem.task.is_number else []
    return dataclasses.replace(run, notes=[*run.notes, *limits], columns=columns, finished=True)


def _columns(problem: Problem, objective: RVMObjective) -> list[ColumnUse]:
    relevance = objective.feature_relevance | dict.fromkeys(problem.left_out, 0.0)
    made = history.names if (history := problem.extended.history) else []
    return [
        ColumnUse(name, _column_use(name, share, problem, objective), share)
        for name, share in relevance.items()
        if share or name not in made or name in problem.left_out  # most history goes unused
    ]


def announcement(run: RunRecord) -> list[str]:
    """The lines that are shown before a search starts."""
    return [
        f"Predicting {run.target!r} ({run.task}). " + " ".join(run.notes),
        *(f"  {line}" for line in column_lines(run.columns)),
        *(f"Warning: {warning}" for warning in run.warnings),
    ]


def column_lines(columns: list[ColumnUse]) -> list[str]:
    """A line for each column or, as nobody reads hundreds of them, a summary of a wide table."""
    if len(columns) <= _MOST_COLUMN_LINES:
        return [f"{column.name}: {column.use}" for column in columns]
    roles = {role.value for role in Role}
    unused = Counter(column.use for column in columns if column.use.startswith("left out"))
    used = [column for column in columns if column.use not in roles and column.use not in unused]
    leading = sorted(used, key=lambda column: -column.relevance)[:_MOST_NAMED]
    lines = [
        f"{len(used)} of {len(columns)} columns are used. The most relevant: "
        + ", ".join(f"{column.name} ({column.relevance:.1%})" for column in leading)
    ]
    for use, count in unused.most_common():
        names = (column.name for column in columns if column.use == use)
        lines.append(f"{count} {use}: {first_few(names, _MOST_NAMED)}")
    return [*lines, *(f"{column.name}: {column.use}" for column in columns if column.use in roles)]


def _from_the_past(problem: Problem) -> list[str]:
    """Of a forecast's columns, only one that is known in advance can give the target away."""
    history = problem.extended.history
    if history is None or not history.ahead:
        return []
    return [name for name in problem.X if name not in history.ahead_of_time]


def _notes(problem: Problem, objective: RVMObjective) -> list[str]:
    validation = f"{problem.n_folds} folds" if problem.n_folds > 1 else "one validation set"
    notes = [
        f"{len(problem.y)} rows: {len(problem.train)} to train on, with {validation}, and "
        f"{len(problem.test)} locked away to test.",
        *problem.notes,
    ]
    if objective.data.is_sampled:
        notes.append("The search runs on a sample of the rows; the final model is fitted on all.")
    if len(problem.train) > MAX_BASELINE_ROWS:
        notes.append(f"Kernel models shown for comparison are fitted on {MAX_BASELINE_ROWS} rows.")
    return notes


def _column_use(name: str, relevance: float, problem: Problem, objective: RVMObjective) -> str:
    if reason := problem.left_out.get(name) or objective.data.left_out.get(name):
        return reason.value if isinstance(reason, Role) else f"left out ({reason.value})"
    data, prior = objective.data, objective.prior
    place = int(np.searchsorted(data.usable, problem.X.columns.get_indexer([name])[0]))
    if not prior.weights[place]:
        return "left out (too little effect)"
    column = data.frame[name]
    use = f"{column.nunique()} categories" if is_text(column) else "number"
    if n_missing := int(column.isna().sum()):
        filling = "as one more category" if is_text(column) else "filled with the median"
        if not is_text(column) and (prior.blank_weights[place] or prior.blank_variances[place]):
            filling = "marked as blank"
        use += f", {n_missing} missing, {filling}"
    return f"{use}, relevance " + (f"{relevance:.1%}" if relevance >= 0.0005 else "under 0.1%")
