"""Regression, classes and counts. Code outside this folder never asks which one it has."""

from typing import Any

import pandas as pd

from rvm.tabular.columns import is_text
from rvm.tabular.tasks.base import Task, TaskName
from rvm.tabular.tasks.classes import Classification
from rvm.tabular.tasks.numbers import Counts, Regression
from swarm_checks import InputError

__all__ = ["TASKS", "Task", "TaskName", "find_task", "task_of"]

TASKS: dict[str, Task] = {task.name: task for task in (Regression(), Classification(), Counts())}


def find_task(name: str | None, target: pd.Series) -> Task:
    """The named task. By default, labels or two values mean classes, and the rest regression."""
    if name is None:
        name = "classification" if is_text(target) or target.nunique() == 2 else "regression"
    if name not in TASKS:
        raise InputError(f"task must be one of {', '.join(TASKS)}, not {name!r}.")
    return TASKS[name]


def task_of(model: Any) -> Task:
    """The task for which a table model was fitted."""
    return next(task for task in TASKS.values() if isinstance(model.estimator, task.estimator))
