"""Test rows with a value that is clearly an error. They count, and a second score omits them."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from rvm.objective import RVMObjective
from rvm.tabular import TARGET, Cell, listed
from studies.problem import Problem
from swarm_checks import counted


def mark_suspect_test_rows(problem: Problem, objective: RVMObjective) -> Problem:
    """Return the problem with its suspect test cells. They have no effect on the training."""
    data, start = objective.data, len(problem.train)
    indices = np.append(problem.train, problem.test)
    X, y, _ = problem.rows(indices)
    outliers = data.screen_rows(X, y, problem.split.take(indices))
    errors = {column: rows[rows >= start] for column, rows in outliers.errors.items()}
    if len(others := start + np.flatnonzero(outliers.is_inlier[start:])):
        course, inliers = objective.folds[-1].course, outliers.rows.take(others)
        shifted = others[course.find_shifts(inliers, course.encoding.matrix(inliers.columns))]
        errors[TARGET] = np.append(errors.get(TARGET, shifted[:0]), shifted)
    names = [*data.frame.columns[data.usable], problem.target]
    cells = [
        Cell(X.index[row], names[j], y[row] if j == TARGET else X[names[j]].iloc[row])
        for j, rows in errors.items()
        for row in rows
    ]
    suspects = np.unique([indices[row] for rows in errors.values() for row in rows]).astype(np.intp)
    marked = dataclasses.replace(problem, suspect_rows=suspects, suspect_cells=cells)
    _, targets, weights = marked.rows(marked.unsuspected_rows)
    return marked if (len(targets) if weights is None else weights.any()) else problem


def describe_suspects(problem: Problem) -> Iterator[str]:
    if problem.suspect_cells:
        yield (
            f"Found {counted(len(problem.suspect_rows), 'test row')} with a value that looks like "
            f"an error: {listed(problem.suspect_cells)}. They count in every model's test scores."
        )
